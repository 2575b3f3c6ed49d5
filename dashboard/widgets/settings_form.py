"""Widgets for a settings class, from its declared fields."""

import contextlib
from collections.abc import Callable
from typing import Any

import streamlit as st

from dashboard.text import plain
from engine.core.settings import Settings, Spec

_COLUMNS = 4
_LARGEST = 2**53 - 1  # The browser's numbers are doubles.


def main_settings(kind: type[Settings], values: dict[str, Any], key: Callable[..., str]) -> None:
    """The few that stand beside the Train button. `values` holds the choices, and is updated."""
    for spec in _shown(kind):
        if spec.main:
            with contextlib.nullcontext() if spec.kind is bool else st.container(width=210):
                _field(spec, values, key(spec.name))


def other_settings(kind: type[Settings], values: dict[str, Any], key: Callable[..., str]) -> None:
    specs = [spec for spec in _shown(kind) if not spec.main]
    for start in range(0, len(specs), _COLUMNS):
        columns = st.columns(_COLUMNS, vertical_alignment="bottom")
        for column, spec in zip(columns, specs[start:], strict=False):
            with column:
                _field(spec, values, key(spec.name))


def _shown(kind: type[Settings]) -> list[Spec]:
    """Lists and values of the user's data need the data, so the page's own widgets set them."""
    return [spec for spec in kind.specs() if spec.kind in (bool, int, float, str)]


def _field(spec: Spec, values: dict[str, Any], key: str) -> None:
    value = values.get(spec.name, spec.default)
    common: dict[str, Any] = {"label": spec.label, "help": plain(spec.help), "key": key}
    choices = list(spec.choices or ((True, False) if spec.kind is bool and spec.optional else ()))
    if choices:
        choices = [None, *choices] if spec.optional else choices
        value = st.selectbox(
            options=choices, index=choices.index(value), format_func=_choice, **common
        )
    elif spec.kind is bool:
        value = st.checkbox(value=value, **common)
    elif spec.kind is str:
        value = st.text_input(value=value or "", **common) or spec.default
    else:
        value = _number(spec, value, common)
    values[spec.name] = value


def _number(spec: Spec, value: float | None, common: dict[str, Any]) -> float | None:
    # Only a box that starts empty can be emptied again.
    st.session_state.setdefault(common["key"], None if value is None else spec.kind(value))
    typed = st.number_input(
        min_value=None if spec.low is None else spec.kind(spec.low),
        max_value=None if spec.high is None else spec.kind(min(spec.high, _LARGEST)),
        value=None,
        step=1 if spec.kind is int else abs(spec.default or 1.0) / 10,
        format="%d" if spec.kind is int else "%g",
        placeholder="automatic" if spec.default is None else f"{spec.default:g}",
        **common,
    )
    return spec.default if typed is None else typed


def _choice(value: Any) -> str:
    if value is None:
        return "automatic"
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)
