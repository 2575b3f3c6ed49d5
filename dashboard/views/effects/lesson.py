"""The lesson: adjustment undoes confounding, for as long as the confounder is on record."""

import functools
from typing import get_args

import streamlit as st

from dashboard.figures.effects.lesson import estimates, patients
from dashboard.figures.section import Section
from dashboard.widgets import sections
from dashboard.widgets.follow_up import shared_job
from dashboard.widgets.lesson import Lesson
from engine.effects.worlds import LESSON_EFFECT, LESSON_STRENGTHS, Recorded, recovery


@functools.cache
def _patients(confounding: float, recorded: Recorded) -> Section:
    world = recovery(confounding, recorded)
    without, given = world.groupby("drug")["health"].mean()
    caption = f"Each mark is a patient. The raw difference is **{given - without:+.1f}**."
    return Section("", "", patients(world), caption)


def show() -> None:
    lesson = Lesson("effects")
    left, right = st.columns(2, gap="medium")
    with left:
        label = "Confounding: how much severity decides who gets the drug"
        confounding = lesson.knob("confounding", label, LESSON_STRENGTHS, default=1.5)
    with right:
        recorded = lesson.knob("recorded", "Severity is recorded", get_args(Recorded), "exactly")
    left, right = st.columns(2, gap="medium")
    revealed = lesson.guess(["It helps", "It does nothing", "It harms"], "It helps")
    with left:
        sections.show(_patients(confounding, recorded), "lesson-patients")
    lesson.finish(fails_at={"confounding": 1.5, "recorded": "not at all", "reveal": True})
    with right:
        # One job holds every setting of the knobs, so that none of them waits for a worker.
        table = shared_job("effects", "lesson")
        if table is None:
            return
        table = table[table["recorded"] == recorded]
        here = table[table["confounding"] == confounding].iloc[0]
        caption = "The mean health of those who got the drug, less that of the others."
        if revealed:
            caption = (
                f"Adjusted: **{here['estimate']:+.1f}** (95% interval {here['low']:+.1f} to "
                f"{here['high']:+.1f}). The truth is **{LESSON_EFFECT:+.1f}**."
            )
        figure = estimates(table, confounding, revealed)
        sections.show(Section("", "", figure, caption), "lesson-estimates")
