"""Draws sections, notes and errors on a page."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from dashboard.figures.section import Section
from dashboard.text import plain
from engine.core.errors import InputError
from engine.jobs.cache import digest

_ROWS_WITHOUT_SCROLLING = 16
_TOOLBAR = {
    "displaylogo": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
}


def show(section: Section, key: str | None = None, clickable: bool = False) -> list[Any]:
    """Draw `section`. If its chart is `clickable`, return the points that are selected."""
    key = key or f"section-{digest(section.title, section.sentence, section.caption)}"
    if section.title:
        st.markdown(f"#### {section.title}", anchors=False)
    if section.sentence:
        _sentence(section)
    points = _content(section, key, clickable)
    if section.caption:
        st.caption(section.caption)
    return points


def show_row(*sections: Section, widths: Sequence[float] | None = None) -> None:
    """Draw sections side by side."""
    columns = st.columns(widths or len(sections), gap="medium")
    for column, section in zip(columns, sections, strict=True):
        with column:
            show(section)


def show_notes(notes: Iterable[str]) -> None:
    """The engine's plain-text remarks on the data."""
    if text := "  \n".join(plain(note) for note in notes):
        st.caption(text)


def show_error(message: object) -> None:
    st.error(plain(message), icon=":material/error:")


@contextmanager
def input_errors_shown() -> Iterator[None]:
    """Show an `InputError` where it arises, and carry on below the block."""
    try:
        yield
    except InputError as error:
        show_error(error)


def _sentence(section: Section) -> None:
    if section.tone == "warning":
        st.warning(section.sentence, icon=":material/warning:")
    elif section.tone == "answer":
        st.container(key=f"answer-{secrets.token_hex(4)}").markdown(section.sentence)
    else:
        st.markdown(section.sentence)


def _content(section: Section, key: str, clickable: bool) -> list[Any]:
    content = section.content
    if isinstance(content, go.Figure):
        if clickable:
            state = st.plotly_chart(
                content, key=key, config=_TOOLBAR, on_select="rerun", selection_mode="points"
            )
            return list(state["selection"]["points"])
        st.plotly_chart(content, key=key, config=_TOOLBAR)
    elif isinstance(content, pd.DataFrame):
        st.dataframe(
            content,
            height="content" if len(content) <= _ROWS_WITHOUT_SCROLLING else "auto",
            hide_index=not any(content.index.names),
            placeholder="–",
        )
    elif content is not None:
        from dashboard.widgets.graph_view import graph_view

        graph_view(content, key=key)
    return []
