"""A small app around the graph view, as the pages use it: in a fragment and in a lazy tab."""

import streamlit as st

from dashboard.figures.network import Drawing, Edge, Key, Node
from dashboard.figures.style import ANSWER
from dashboard.widgets.graph_view import graph_view
from tests.browser import HOSTILE

TOOLTIP = '<a href="markup">x</a><img src="markup.png">'


@st.fragment
def picture():
    seen = st.session_state.setdefault("seen", [])
    nodes = tuple(Node(name, name, TOOLTIP, shape="box") for name in HOSTILE[:3])
    edges = (Edge(*HOSTILE[:2], "first", dashed=bool(seen)), Edge(*HOSTILE[1:3]))
    drawing = Drawing(nodes, edges, (Key(HOSTILE[0], ANSWER),), HOSTILE[3])
    click = graph_view(drawing, "a__key", clicks="both", on_click=seen.append)
    st.text(f"Returned {click and click.key}; heard {len(seen)}")


st.title("Graph view")
first, second = st.tabs(["Empty", "Graph"], on_change="rerun")
if second.open:
    with second:
        picture()
st.container(height=1500)
