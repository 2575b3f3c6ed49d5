"""The answer: one sentence, and one case to choose, resize and take apart."""

import numpy as np
import streamlit as st

from dashboard.figures.network import Drawing
from dashboard.figures.network_svg import drawing_svg
from dashboard.views.explanation import case_sections, sections
from dashboard.views.explanation.case_sections import Choice
from dashboard.widgets.graph_view import Click, graph_view
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import input_errors_shown
from dashboard.widgets.sections import show as show_section
from engine.data.export import safe_file_name
from engine.explanation.explanation import Explanation
from engine.explanation.export import case_id, explanation_graphml

LEARNING_TAB = "How Gem learns"


@st.fragment
def show(run: RunView) -> None:
    show_section(run.cached(sections.answer))
    choice = _choose(run)
    before = st.session_state.get(run.key("choice"), choice)
    st.session_state[run.key("choice")] = choice
    if choice != before and st.session_state.get("explanation:tab") == LEARNING_TAB:
        st.rerun()  # That tab follows the case, and lies outside this fragment.
    if choice is None:
        st.info("No case fits that choice.")
        return
    with input_errors_shown():
        _show_case(run, choice)


def chosen(run: RunView) -> Choice | None:
    """What the answer shows at present."""
    return st.session_state.get(run.key("choice"))


def _choose(run: RunView) -> Choice | None:
    result, task = run.outcome.result, run.outcome.data.task
    filters = run.cached(case_sections.filters)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        which = st.selectbox(
            "List",
            filters,
            format_func=filters.__getitem__,
            key=run.key("list"),
            on_change=st.session_state.update,
            args=({run.key("search"): ""},),
            width=190,
        )
        search = st.text_input("Or find an ID", key=run.key("search"), width=120).strip()
        names = run.cached(case_sections.listed, which, search)
        index = st.selectbox(
            task.capitalize(),
            names,
            format_func=names.__getitem__,
            key=run.key("case", which, search),
            width=190,
        )
        largest = run.cached(case_sections.largest_k)
        k = st.slider("Edges in the explanation (K)", 1, largest, result.k, key=run.key("k"))
        with st.container(gap=None, width="content"):
            connected = st.toggle("Connected", result.connected, key=run.key("connected"))
            refine = st.toggle(
                "Refine",
                key=run.key("refine"),
                help="Also search this one case by removing edges, and keep the better answer.",
            )
    return None if index is None else Choice(index, k, connected, refine)


def _show_case(run: RunView, choice: Choice) -> None:
    outcome, index = run.outcome, choice.index
    graphs, removals = outcome.data, run.key("removed", index)
    removed: frozenset[int] = st.session_state.get(removals, frozenset())
    one = run.cached(case_sections.explanation, choice)

    def clicked(click: Click) -> None:
        if click.kind == "edge":
            st.session_state[removals] = removed ^ {click.key}
        elif len(found := np.flatnonzero(graphs.cases == click.key)):
            search = st.session_state[run.key("search")] = case_id(graphs, int(found[0]))
            st.session_state.pop(run.key("case", st.session_state[run.key("list")], search), None)

    picture = run.cached(case_sections.drawing, index, one, removed)
    left, right = st.columns([5, 3], gap="medium")
    with left, st.container(gap="xsmall"):
        on_nodes = graphs.task == "node"
        graph_view(
            picture, run.key("picture"), clicks="both" if on_nodes else "edges", on_click=clicked
        )
        hint = "Click an edge to remove it or put it back"
        st.caption(
            f"{hint}, or a node to explain it. The edges nearest to the glowing node are drawn."
            if on_nodes
            else f"{hint}. Hover over it for its weight."
        )
    with right, st.container(gap="xsmall"):
        st.markdown(case_sections.sentence(outcome, choice, one))
        show_section(run.cached(case_sections.verdicts, index, one, removed), run.key("verdicts"))
        with st.container(horizontal=True, gap="xsmall"):
            _downloads(run, index, one, picture)
            if removed:
                st.button("Put edges back", on_click=st.session_state.pop, args=(removals,))


def _downloads(run: RunView, index: int, one: Explanation, picture: Drawing) -> None:
    graphs = run.outcome.data
    for label, suffix, content in (
        ("GraphML", "graphml", lambda: explanation_graphml(graphs, index, one)),
        ("Image", "svg", lambda: drawing_svg(picture)),
    ):
        name = safe_file_name(f"explanation-{case_id(graphs, index)}.{suffix}")
        st.download_button(label, content, name, on_click="ignore", icon=":material/download:")
