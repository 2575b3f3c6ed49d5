"""One graph: its picture, its votes, its patterns and its nearest training graphs."""

import streamlit as st

from dashboard.views.classification import graph_sections
from dashboard.widgets.page import hand_over
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import show as show_section


def show(run: RunView) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        which = st.selectbox("List", graph_sections.FILTERS, key=run.key("list"))
        search = st.text_input("Or find an ID", key=run.key("search")).strip()
        names = run.cached(graph_sections.listed, which, search)
        index = st.selectbox(
            "Graph", names, format_func=names.__getitem__, key=run.key("graph", which, search)
        )
        hand_over(run, "explanation", "Explain this model with Gem")
    if index is None:
        st.info("No graph fits that choice.")
        return
    if len(names) == graph_sections.MOST_LISTED:
        st.caption(f"The list stops at {len(names)} graphs. Find any other by its ID.")
    _details(run, index, "tab")


@st.dialog("One graph", width="large")
def pop_up(run: RunView, index: int) -> None:
    _details(run, index, "dialog")


def _details(run: RunView, index: int, place: str) -> None:
    found = run.cached(graph_sections.details, index)
    show_section(found.sentence)
    left, right = st.columns([3, 2], gap="medium")
    with right:
        show_section(found.votes, key=run.key(place, "votes"))
        show_section(found.weights, key=run.key(place, "weights"))
    with left:
        row = None
        if names := found.pattern_names:
            row = st.selectbox(
                "Pattern to highlight",
                [*names, -1],
                format_func=lambda row: names.get(row, "Highlight no pattern"),
                key=run.key(place, "pattern", index),
                label_visibility="collapsed",
            )
        picture = run.cached(graph_sections.drawing, index, None if row == -1 else row)
        show_section(picture, key=run.key(place, "drawing"))
    if found.pattern_table is None:
        st.caption("Patterns are shown for the recommended variant with the WL kernel.")
    else:
        show_section(found.pattern_table)
    if found.neighbours:
        for side, section in zip(st.columns(2, gap="medium"), found.neighbours, strict=False):
            with side:
                show_section(section, key=run.key(place, "nearest"))
