"""The tabs that need none of the user's data: the simulator and the paper's experiments."""

import functools

import numpy as np
import streamlit as st

from dashboard.figures.discovery.evidence import diagram
from dashboard.figures.discovery.experiments import MEASURES, experiment
from dashboard.figures.discovery.names import verdict_name
from dashboard.figures.section import Section
from dashboard.figures.style import TRUTH
from dashboard.views.discovery import sections, sentences
from dashboard.widgets.follow_up import shared_job
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import show, show_row
from engine.discovery.result import PairResult
from engine.discovery.simulation import STRUCTURES, Structure, World, draw_world

_SHAPES = {"As in the paper": None, "Sparse": 0.3, "Weak": 10.0}
_TRADE = (
    "The published rule always answers. The recommended one may say undecided, so on few rows it "
    "is right less often, but seldom wrong."
)
_EXPERIMENTS = {
    1: "All confounded, by rows",
    2: "All confounded, by values",
    3: "Confounded or X → Y",
    4: "Half of each, by rows",
}


def _true_states(world: World) -> str:
    if world.states is None:
        return ""
    cause = "x" if world.structure == "x_causes_y" else "y"
    groups = (np.flatnonzero(world.states == state) + 1 for state in np.unique(world.states))
    listed = ("{" + ", ".join(f"{cause}{value}" for value in group) + "}" for group in groups)
    return f"True states: {' '.join(listed)}."


@functools.lru_cache(maxsize=128)
def _simulated(structure: Structure, rows: int, shape: str, seed: int) -> list[list[Section]]:
    """A column of sections for the truth, and one for each variant."""
    from engine.discovery.simulator import judged  # It imports numba.

    world = draw_world(structure, np.random.default_rng(seed), concentration=_SHAPES[shape])
    values = "X has {} values and Y has {}.".format(*world.joint.shape)
    truth = diagram(structure, "X", "Y", TRUTH)
    columns = [[Section("The truth", "", truth, f"{values} {_true_states(world)}")]]
    for variant in ("recommended", "published"):
        result = judged(world, rows, seed, variant)
        said = Section(variant.capitalize(), sentences.verdict(result))
        columns.append([said, sections.flow(result, height=280)])
    return columns


def simulator(run: RunView) -> None:
    controls = st.columns(4, gap="medium")
    structure = controls[0].selectbox(
        "True structure",
        STRUCTURES,
        format_func=lambda s: "Independent" if s == "independent" else verdict_name(s, "X", "Y"),
    )
    rows = controls[1].select_slider("Rows", [100, 300, 1000, 3000, 10_000, 100_000], 3000)
    shape = controls[2].selectbox("Distributions", _SHAPES)
    seed = controls[3].number_input("World number", 0, 10**6, 1)
    columns = st.columns([2, 3, 3], gap="medium")
    for at, parts in enumerate(_simulated(structure, rows, shape, seed)):
        with columns[at]:
            for position, section in enumerate(parts):
                show(section, f"simulated-{at}-{position}")


def compare(run: RunView) -> None:
    if isinstance(run.outcome.result, PairResult):
        show(run.cached(sections.variants))
    show(Section("The paper's four experiments", _TRADE))
    with st.container(horizontal=True, gap="large"):
        measure = st.segmented_control(
            "Show", MEASURES, default="right", required=True, format_func=MEASURES.__getitem__
        )
        repeats = st.segmented_control("Pairs a point", [100, 1000], default=100, required=True)
    table = shared_job("discovery", "experiments", repeats=repeats)
    if table is not None:
        show_row(
            *(
                Section("", f"**{title}**", experiment(table, number, measure))
                for number, title in _EXPERIMENTS.items()
            )
        )
        st.caption(
            "Simulated pairs of 1,000 rows, unless the axis says otherwise. As in the paper, "
            "finding no dependence counts as right for a confounded pair; Confounders named is "
            "the stricter measure. Undecided is neither right nor wrong."
        )
