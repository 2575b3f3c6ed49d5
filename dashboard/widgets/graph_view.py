"""The one graph component: shows a `Drawing`, and hands clicks back."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import streamlit as st

from dashboard.figures.network import Drawing, library

_SENT = "graph_view_library_sent"
_KINDS = {None: [], "nodes": ["node"], "edges": ["edge"], "both": ["node", "edge"]}

_component = st.components.v2.component(
    "whyboard_graph", js=Path(__file__).with_suffix(".js").read_text("utf-8"), isolate_styles=False
)


@dataclass(frozen=True)
class Click:
    """The node or edge that was clicked, by its key in the drawing."""

    kind: Literal["node", "edge"]
    key: Hashable


def graph_view(
    drawing: Drawing,
    key: str | None = None,
    *,
    clicks: Literal["nodes", "edges", "both"] | None = None,
    on_click: Callable[[Click], object] | None = None,
) -> Click | None:
    """Show `drawing`. Like a button, a click is returned once, in the rerun that it causes.

    `on_click` is called before that rerun, so it can change what is drawn; it needs a `key`.
    Under one key, zoom and dragged nodes stay put while only colours and widths change.
    """
    key = key and key.replace("__", "_-_")  # Streamlit keeps "__" for itself in these keys.
    if on_click and not (key and clicks):
        raise ValueError("on_click needs a key, and the kinds of clicks.")

    def clicked() -> None:
        if on_click and key and (click := _click(drawing, st.session_state[key].get("click"))):
            on_click(click)

    data = {"drawing": drawing.payload, "clicks": _KINDS[clicks]}
    if not st.session_state.get(_SENT):
        data["library"] = library()
        st.session_state[_SENT] = True
    result = _component(
        key=key,
        data=data,
        height=drawing.height,
        on_click_change=clicked,
        on_missing_change=lambda: st.session_state.pop(_SENT, None),
    )
    return _click(drawing, result.get("click"))


def _click(drawing: Drawing, event: Any) -> Click | None:
    """What the browser reported, unless it was looking at another drawing."""
    if not event or event["scene"] != drawing.payload["scene"]:
        return None
    if event["kind"] == "node":
        return Click("node", drawing.nodes[event["index"]].key)
    edge = drawing.edges[event["index"]]
    return Click("edge", (edge.source, edge.target) if edge.key is None else edge.key)
