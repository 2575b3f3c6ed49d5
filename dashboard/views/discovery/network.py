"""A network's headline and tabs. A click on an edge or a square opens that pair's mapping."""

from typing import Any

import pandas as pd
import streamlit as st

from dashboard.figures.discovery.network import drawing, edge_name
from dashboard.figures.network import Drawing
from dashboard.figures.section import Section
from dashboard.views.discovery import sections, sentences
from dashboard.widgets.graph_view import graph_view
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import input_errors_shown, show, show_notes, show_row
from engine.core.outcome import Outcome
from engine.data.graphml import write_graphml
from engine.data.ids import text_of
from engine.discovery.result import NetworkResult, PairResult


def _pair(outcome: Outcome, x: Any, y: Any) -> PairResult:
    from engine.discovery.all_pairs import one_pair  # It imports numba.

    variables = {variable.name: variable for variable in outcome.result.variables}
    return one_pair(outcome.data, variables[x], variables[y], outcome.settings)


def _drawing(outcome: Outcome, chosen: int | None) -> Drawing:
    return drawing(outcome.result, chosen)


def _edge_names(outcome: Outcome) -> list[str]:
    edges = outcome.result.edges.itertuples()
    return [edge_name(text_of(e.source), text_of(e.target), e.directed) for e in edges]


def _edge_flow(outcome: Outcome, row: int) -> Section:
    """A directed edge is drawn the way that the network has it."""
    edge = outcome.result.edges.iloc[row]
    pair = _pair(outcome, edge["source"], edge["target"])
    better = not (edge["directed"] and pair.finding.reverse)
    mapping = pair.mapping(pair.finding.reverse == better)
    caption = f"These two columns alone: {sentences.compression(mapping)}."
    return Section("", content=sections.flow(pair, better, height=270).content, caption=caption)


@st.fragment
def headline(run: RunView) -> None:
    show(run.cached(sections.answer))
    names, key = run.cached(_edge_names), run.key("edge")
    picture, detail = st.columns([2, 1], gap="medium")
    chosen = detail.selectbox(
        "Edge (or click one)", range(len(names)), format_func=names.__getitem__, key=key
    )
    with picture:
        graph_view(
            run.cached(_drawing, chosen),
            run.key("network"),
            clicks="edges",
            on_click=lambda click: st.session_state.update({key: click.key}),
        )
    if chosen is not None:
        with detail, input_errors_shown():
            show(run.cached(_edge_flow, chosen), run.key("edge-flow"))
    show_notes(run.outcome.result.notes)


def _pair_names(outcome: Outcome) -> list[str]:
    pairs = outcome.result.pairs.itertuples()
    return [f"{text_of(pair.x)} and {text_of(pair.y)}" for pair in pairs]


def _pair_sections(outcome: Outcome, row: int) -> list[Section]:
    pair = _pair(outcome, *outcome.result.pairs.iloc[row][["x", "y"]])
    return [
        Section("", sentences.verdict(pair)),
        sections.flow(pair, height=280),
        sections.heat_map(pair),
        sections.evidence(pair),
    ]


def all_pairs(run: RunView) -> None:
    names, key, state = run.cached(_pair_names), run.key("pair"), st.session_state
    if not names:
        st.markdown("No two columns both vary in the rows that have both.")
        return
    picture, detail = st.columns([3, 2], gap="medium")
    with picture:
        points = show(run.cached(sections.matrix), run.key("matrix"), clickable=True)
    clicked = int(pd.Series(points[0]["customdata"]).iloc[0]) if points else None
    # A square stays selected, so only a new click may overrule the list.
    if clicked is not None and clicked != state.get(f"{key}:clicked"):
        state[key] = clicked
    state[f"{key}:clicked"] = clicked
    with detail:
        row = st.selectbox(
            "Pair (or click a square)", range(len(names)), format_func=names.__getitem__, key=key
        )
        verdict, flow, heat_map, evidence = run.cached(_pair_sections, row)
        show(verdict)
        show(flow, run.key("pair-flow"))
    show_row(heat_map, evidence, widths=[3, 2])


def edges(run: RunView) -> None:
    show(run.cached(sections.edges))


def trust(run: RunView) -> None:
    show_row(run.cached(sections.strengths), run.cached(sections.assumptions))
    show(sections.real_pairs())


def graphml(result: NetworkResult) -> bytes:
    """A directed graph, in which an edge of open direction has `directed` false."""
    nodes = pd.DataFrame({"node": [variable.name for variable in result.variables]})
    return write_graphml(nodes, result.edges, directed=True)


def downloads(run: RunView) -> None:
    result = run.outcome.result
    st.download_button(
        "Network (GraphML)",
        lambda: graphml(result),
        "network.graphml",
        on_click="ignore",
        icon=":material/download:",
    )
