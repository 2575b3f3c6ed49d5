"""Attention follows the branch that can see the class, and some graphs fool both."""

import functools
from itertools import product

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.figures import style
from dashboard.figures.classification import attention, quality
from dashboard.figures.graphs import draw_graph
from dashboard.figures.section import Section
from dashboard.views.classification.graph_sections import wl_round
from dashboard.views.classification.tabs import show_wl_round
from dashboard.widgets.follow_up import shared_job
from dashboard.widgets.lesson import Lesson
from dashboard.widgets.sections import show as show_section
from dashboard.widgets.sections import show_row
from engine.classification.result import Result
from engine.classification.worlds import look_alikes, loop_world, ring_world

GUESSES = ("Features", "Each decides some", "Structure", "Neither can")
RIVALS = {"two pentagons": 1, "pentagon and heptagon": 2}


def show() -> None:
    lesson = Lesson("classification")
    left, right = st.columns(2, gap="medium")
    with right:
        world = lesson.knob("world", "World", ["tails", "loops"], default="tails")
    with left:
        label = "Percent of graphs whose class is in the shape"
        percent = lesson.knob("shape", label, [0, 25, 50, 75, 100], 50, disabled=world == "loops")
    knob = 1.0 if world == "loops" else percent / 100
    picture = st.container()
    truth = 3 if world == "loops" else {0: 0, 100: 2}.get(percent, 1)
    revealed = lesson.guess(GUESSES, right=GUESSES[truth])
    with picture:
        result = shared_job("classification", "lesson", knob=knob, world=world)
        _picture(world, knob, result if revealed else None)

    show_section(Section("Two graphs that WL cannot tell apart"))
    lesson.text("Look-alikes")
    left, right = st.columns(2, gap="medium")
    with left:
        rounds = lesson.knob("round", "Round", list(range(6)), 1)
    with right:
        rival = lesson.knob("against", "Two hexagons against", list(RIVALS), "two pentagons")
    show_wl_round(_look_alikes(RIVALS[rival], rounds))
    lesson.finish(
        fails_at={"world": "loops", "reveal": True, "round": 5, "against": "two pentagons"}
    )


def _picture(world: str, knob: float, result: Result | None) -> None:
    """Some graphs of the world; after the reveal, what the model made of it."""
    if result is None:
        show_row(*_samples(world, knob))
        return
    left, right = st.columns(2, gap="medium")
    in_shape = _in_shape(result.given.index, world)
    groups = {
        "Class in the shape": (result.tested & in_shape, style.PAIR[0]),
        "Class in the numbers": (result.tested & ~in_shape, style.PAIR[1]),
    }
    with left, st.container(gap="xsmall"):
        bars = quality.accuracy_bars(result.accuracies(), "Accuracy on unseen graphs", 27)
        show_section(Section("", content=bars), key="classification:lesson:accuracy")
        weights = attention.overall_bars(result, result.fresh)
        show_section(Section("", content=weights), key="classification:lesson:weights")
    with right:
        caption = "A point is an unseen graph, coloured by where its class was planted."
        show_section(Section("", "", attention.graph_points(result, groups, height=270), caption))


@functools.cache
def _samples(world: str, knob: float) -> list[Section]:
    """A graph of each class and kind, its nodes coloured by the sign of `signal`."""
    graphs = ring_world(40, knob, seed=1) if world == "tails" else loop_world(40, seed=1)
    signs = graphs.node_features[:, 0] > 0
    colours = {node: style.BLUE if up else style.ORANGE for node, up in enumerate(signs)}
    in_shape, sections = _in_shape(graphs.ids, world), []
    for (where, kind), name in product({"shape": in_shape, "numbers": ~in_shape}.items(), "AB"):
        if (chosen := kind & (graphs.classes == name).to_numpy()).any():
            picture = draw_graph(graphs, int(chosen.argmax()), node_colours=colours, height=270)
            sections.append(Section("", "", picture, f"Class {name}, planted in the {where}."))
    return sections


def _in_shape(ids: pd.Index, world: str) -> np.ndarray:
    return np.asarray(ids.astype(str).str.startswith("shape")) | (world == "loops")


@functools.cache
def _look_alikes(rival: int, rounds: int) -> list[Section]:
    return wl_round(look_alikes()[[0, rival]], rounds)
