"""Removing edges finds a planted motif, and redundant causes fool one removal at a time."""

import functools

import numpy as np
import streamlit as st

from dashboard.figures import style
from dashboard.figures.explanation.charts import contribution_bars
from dashboard.figures.graphs import draw_graph
from dashboard.figures.section import Section
from dashboard.views.explanation.learning import edge_names
from dashboard.widgets.lesson import Lesson
from dashboard.widgets.sections import show as show_section
from engine.explanation import walkthrough

FOUND, MISSED = "It finds the guilty bonds", "It finds nothing"
_HEIGHT = 280


def show() -> None:
    lesson = Lesson("explanation")
    left, right = st.columns(2, gap="medium")
    with left:
        causes = lesson.knob("causes", "The molecule has", list(walkthrough.CAUSES), "one NO₂")
    with right:
        removal = lesson.knob(
            "removal", "Remove bonds", list(walkthrough.REMOVALS), "one at a time"
        )
    before, after, bars, truth = _sections(causes, removal)
    left, right = st.columns(2, gap="medium")
    revealed = lesson.guess([FOUND, MISSED], right=truth)
    with left:
        show_section(after if revealed else before, key="explanation:lesson:molecule")
    with right:
        if revealed:
            show_section(bars, key="explanation:lesson:scores")
        else:
            lesson.text("Method")
    lesson.finish(fails_at={"causes": "two NO₂", "removal": "one at a time", "reveal": True})


@functools.cache
def _sections(causes: str, removal: str) -> tuple[Section, Section, Section, str]:
    """The molecule before and after the reveal, the bonds' scores, and the right guess."""
    graphs, scores = walkthrough.lesson(causes, removal)
    found = scores > 0
    lit = np.flatnonzero(found).tolist()
    plain = draw_graph(graphs, 0, height=_HEIGHT)
    marked = draw_graph(graphs, 0, highlighted=lit, truth=True, meaning="Found", height=_HEIGHT)
    in_turn = walkthrough.REMOVALS[removal] is not None
    bars = contribution_bars(
        edge_names(graphs, np.arange(graphs.n_edges)),
        scores,
        [style.ANSWER] * graphs.n_edges,
        "Rise in the loss without it" if in_turn else "Mean gain in probability",
        _HEIGHT,
    )
    assert graphs.true_edges is not None
    score = f"{found[graphs.true_edges].sum()} of the {graphs.true_edges.sum()} guilty bonds"
    return (
        Section("", "", plain, "The model calls this molecule toxic, with a probability of 95%."),
        Section("", "", marked, f"Removing bonds {removal} finds **{score}**."),
        Section("", "", bars, "Each bond's score. At 0, the model never missed it."),
        FOUND if lit else MISSED,
    )
