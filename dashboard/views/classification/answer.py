"""The sentence, the accuracy and the attention weights."""

import streamlit as st

from dashboard.views.classification import one_graph, sections
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import show as show_section


@st.fragment
def show(run: RunView) -> None:
    show_section(run.cached(sections.answer))
    left, right = st.columns(2, gap="medium")
    with left, st.container(gap="xsmall"):
        show_section(run.cached(sections.accuracies), key=run.key("accuracy"))
        show_section(run.cached(sections.overall), key=run.key("overall"))
    with right:
        points = show_section(run.cached(sections.each_graph), run.key("points"), clickable=True)
    # A selection outlives the click that made it, and only a new one may open the graph.
    clicked = int(points[0]["customdata"][0]) if points else None
    if clicked != st.session_state.get(run.key("opened")):
        st.session_state[run.key("opened")] = clicked
        if clicked is not None:
            one_graph.pop_up(run, clicked)
