"""From data to the Train button: source, preview, column roles and settings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from dashboard.widgets.current_run import start_run
from dashboard.widgets.preview import preview
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import input_errors_shown
from dashboard.widgets.settings_form import main_settings, other_settings
from dashboard.widgets.source import SAVED, Draft, Selection, choose_source, draft_for
from engine import running
from engine.registry import Method

ChooseRoles = Callable[[Selection], dict[str, Any]]


@dataclass(frozen=True)
class Inputs:
    """What a page says about the data that it takes."""

    method: Method
    roles: ChooseRoles
    upload_help: str
    several_files: bool
    model_alone: bool


@st.fragment
def data_panel(inputs: Inputs, run: RunView | None, unfolded: bool) -> None:
    """Nothing in it runs while it is folded."""
    panel = st.expander(
        "Data and settings",
        unfolded,
        # A new key is what makes `unfolded` count again.
        key=f"{inputs.method.name}:panel:{run and run.record.id}:{unfolded}",
        icon=":material/tune:",
        on_change="rerun",
    )
    if panel.open:
        with panel, input_errors_shown():
            _fill(inputs, draft_for(inputs.method, run))


def _fill(inputs: Inputs, draft: Draft) -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left:
        selection = choose_source(draft, inputs.upload_help, inputs.several_files)
    with right:
        _preview(selection)

    options = None
    trains = draft.kind != SAVED
    with input_errors_shown():
        if selection.model_file is not None:
            trains = running.trains_on(inputs.method, running.method_of(selection.model))
        if draft.kind != SAVED or selection.model_file is not None:
            if selection.files:
                options = inputs.roles(selection)
            elif inputs.model_alone and not trains:
                options = {}
    if _train_row(inputs.method, selection, trains, ready=options is not None):
        chosen = _options(inputs.method, (selection.settings if trains else {}) | (options or {}))
        draft.run_id = start_run(
            inputs.method, selection.files, chosen, selection.example, selection.model_file
        )
        st.rerun()


def _preview(selection: Selection) -> None:
    tables = [i for i, file in enumerate(selection.files) if file.is_table]
    if not tables:
        return
    shown = tables[0]
    if len(tables) > 1:
        names = [file.name for file in selection.files]
        shown = st.selectbox(
            "File to preview",
            tables,
            format_func=names.__getitem__,
            key=f"{selection.edition}:previewed",
            label_visibility="collapsed",
        )
    selection.files[shown] = preview(selection.files[shown], f"{selection.edition}:{shown}")


def _train_row(method: Method, selection: Selection, trains: bool, ready: bool) -> bool:
    def key(name: str) -> str:
        return f"{selection.edition}:setting:{name}"

    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    pressed = row.button(
        "Train" if trains else "Apply the model",
        key="train",
        type="primary",
        icon=":material/play_arrow:",
        disabled=not ready,
    )
    if trains:
        with row:
            main_settings(method.settings_type, selection.settings, key)
            unfolded = st.toggle("More settings", key=f"{method.name}:more-settings")
        if unfolded:
            other_settings(method.settings_type, selection.settings, key)
    return pressed


def _options(method: Method, chosen: dict[str, Any]) -> dict[str, Any]:
    """Checked, and without defaults, so that equal choices make equal runs."""
    options: dict[str, Any] = {}
    for kind in method.roles_type, method.settings_type:
        options |= kind.of({k: v for k, v in chosen.items() if k in kind.names()}).changed()
    return options
