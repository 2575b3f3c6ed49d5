"""A planted exposure bias, what the counterfactual removes of it, and what it leaves."""

import pandas as pd
import streamlit as st

from dashboard.figures.recommendation import measures
from dashboard.figures.section import Section
from dashboard.widgets.follow_up import shared_job
from dashboard.widgets.lesson import Lesson
from dashboard.widgets.sections import show as show_section
from engine.recommendation.lesson import PROMOTIONS, STRENGTHS

GUESSES = ("Little or none", "Some of it", "All of it, or more")
_LEAST_BIAS = 0.05  # A smaller excess of promoted films is within the world's noise.


def show() -> None:
    lesson = Lesson("recommendation")
    left, right = st.columns(2, gap="medium")
    with left:
        promotion = lesson.knob("promotion", "Promotion", list(PROMOTIONS), "strong")
    with right:
        debias = lesson.knob("debias", "Strength of debiasing", STRENGTHS, 1.0)
    picture = st.container()
    with picture:
        found = shared_job("recommendation", "lesson", promotion=promotion)
    removed = None if found is None else _removed(found, debias)
    right_guess = None if removed is None else GUESSES[(removed > 0.15) + (removed > 0.9)]
    revealed = lesson.guess(GUESSES, right_guess)
    if found is not None:
        with picture:
            _picture(found, debias, removed, revealed)
    lesson.finish(fails_at={"promotion": "targeted", "debias": 1.0, "reveal": True})


def _removed(found: pd.DataFrame, debias: float) -> float | None:
    """The share of the factual lists' excess of promoted films that debiasing takes away."""
    excess = (found["promoted"] - found["fair_promoted"]).set_axis(found["debias"])
    return float(1 - excess[debias] / excess[0]) if excess[0] > _LEAST_BIAS else None


def _picture(found: pd.DataFrame, debias: float, removed: float | None, revealed: bool) -> None:
    left, right = st.columns(2, gap="medium")
    caption = "Lists free of the bias would match the green bar."
    if revealed:
        caption += (
            " There is no bias to remove."
            if removed is None
            else f" Debiasing removes **{max(removed, 0):.0%}** of the excess."
        )
    with left:
        bars = measures.promoted_bars(found, debias, revealed)
        show_section(Section("", "", bars, caption), "recommendation:lesson:shares")
    if revealed:
        with right:
            caption = "How much viewers would like their top ten. No real log can tell you this."
            curve = measures.appeal_curve(found, debias)
            show_section(Section("", "", curve, caption), "recommendation:lesson:appeal")
