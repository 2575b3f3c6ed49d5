"""The lesson: compression shows in one direction only, unless something hidden causes both."""

import dataclasses
import functools

import numpy as np
import streamlit as st

from dashboard.figures.discovery.evidence import diagram, evidence_bars
from dashboard.figures.discovery.mapping import heat_map
from dashboard.figures.discovery.names import verdict_name
from dashboard.figures.section import Section
from dashboard.figures.style import TRUTH
from dashboard.widgets import sections
from dashboard.widgets.lesson import Lesson
from engine.discovery.result import Compression, Mapping
from engine.discovery.simulation import teaching_world

_CHOICES = {
    "x_causes_y": "X causes Y",
    "y_causes_x": "Y causes X",
    "confounded": "Something causes both",
}
_HEIGHT = 250


def _ungrouped(mapping: Mapping) -> Mapping:
    one_state = Compression(np.zeros(len(mapping.counts), int), 0.0, {})
    return dataclasses.replace(mapping, compression=one_state)


@functools.cache
def _pictures(name: str, rows: int, revealed: bool) -> list[Section]:
    """Both heat maps, and once revealed the truth and the method's evidence."""
    from engine.discovery.simulator import judged  # It imports numba.

    world = teaching_world(name)
    result = judged(world, rows, seed=0)
    pictures = []
    for mapping in (result.mapping(reverse=False), result.mapping(reverse=True)):
        figure = heat_map(mapping if revealed else _ungrouped(mapping), _HEIGHT, revealed)
        caption = f"How {mapping.effect.name} is spread, for each value of {mapping.cause.name}."
        pictures.append(Section("", content=figure, caption=caption))
    if revealed:
        said = verdict_name(result.finding.verdict, "X", "Y")
        pictures += [
            Section("", content=diagram(world.structure, "X", "Y", TRUTH)),
            Section("", "", evidence_bars(result, 145), f"Green is the truth. CHCR: **{said}**."),
        ]
    return pictures


def show() -> None:
    lesson = Lesson("discovery")
    left, right = st.columns([1, 3])
    with left:
        name = lesson.knob("world", "World", ["A", "B", "C"], default="A")
    with right:
        rows = lesson.knob("rows", "Rows", [50, 150, 500, 2000, 20_000], default=20_000)
    columns = st.columns([4, 4, 3], gap="medium")
    revealed = lesson.guess(list(_CHOICES.values()), _CHOICES[teaching_world(name).structure])
    for at, picture in enumerate(_pictures(name, rows, revealed)):
        with columns[min(at, 2)]:
            sections.show(picture, f"lesson-{at}")
    if not revealed:
        columns[2].caption("Look for rows that repeat each other, on the left and on the right.")
    lesson.finish(fails_at={"world": "C", "rows": 20_000, "reveal": True})
