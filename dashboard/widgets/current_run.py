"""Which run a page shows. Its ID is kept both in the session and in the URL."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from dashboard.backend import jobs
from dashboard.widgets.progress import wait_briefly
from dashboard.widgets.run_view import RunView
from dashboard.widgets.visitor import visitor
from engine.core.errors import InputError
from engine.data.files import DataFile
from engine.registry import Method


def current_run(method: Method) -> RunView | None:
    """Raises `InputError` if the URL names a run that cannot be shown."""
    linked = st.query_params.get("run")
    run_id = linked or st.session_state.get(_key(method))
    record = jobs().store.find(run_id) if run_id else None
    if record is None or record.method != method.name:
        st.query_params.pop("run", None)
        if linked:
            raise InputError("There is no such run on this page. It may have been deleted.")
        return None
    _remember(method, record.id)
    return RunView(record, jobs().owns(visitor(), record))


def start_run(
    method: Method,
    files: Sequence[DataFile],
    options: Mapping[str, Any],
    example: str | None = None,
    model: DataFile | None = None,
) -> str:
    """Queue a run, make it the page's own, and return its ID."""
    record = jobs().start(visitor(), method.name, files, options, example=example, model=model)
    _remember(method, record.id)
    wait_briefly(lambda: jobs().status(record), 0.3)
    return record.id


def _remember(method: Method, run_id: str) -> None:
    st.session_state[_key(method)] = run_id
    if st.query_params.get("run") != run_id:  # A page switch clears the URL.
        st.query_params["run"] = run_id


def _key(method: Method) -> str:
    return f"{method.name}:run"
