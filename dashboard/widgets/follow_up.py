"""Work that a tab or a lesson sends to the queue."""

from typing import Any

import streamlit as st

from dashboard.backend import jobs
from dashboard.widgets.progress import wait_briefly, watch
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import show_error
from dashboard.widgets.visitor import visitor
from engine.jobs.cache import digest
from engine.jobs.queue import Status


def follow_up(
    run: RunView, name: str, label: str, /, *, about: str = "", auto: bool = False, **options: Any
) -> Any:
    """The result of the run's follow-up `name`. Until there is one: a button, progress, None."""
    service, record, who = jobs(), run.record, visitor()
    key = run.key("follow-up", name, digest(options))

    def ask() -> Status | None:
        return service.follow_up_status(record, name, options)

    def start() -> None:
        service.start_follow_up(who, record, name, options)
        wait_briefly(ask, 0.5)

    def cancel() -> None:
        service.cancel_follow_up(who, record, name, options)

    if auto and run.owned and ask() is None:
        start()
    status = ask()
    if status is not None and status.state == "done":
        return service.follow_up(record, name, options)
    if status is not None and status.active:
        watch(ask, cancel if run.owned else None, key)
        return None
    if status is not None and status.state == "failed":
        show_error(status.message)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(label, key=key, on_click=start, disabled=not run.owned)
        st.caption(about if run.owned else "Only the visitor who made this run can start this.")
    return None


def shared_job(method: str, name: str, /, **options: Any) -> Any:
    """The value of a job on nobody's data. While it is computed: progress, and None."""
    service, who = jobs(), visitor()
    key = f"shared:{digest(method, name, options)}"

    def ask() -> Status:
        return service.shared(who, method, name, options)[0]

    def retry() -> None:
        service.shared(who, method, name, options, retry=True)

    wait_briefly(ask, 1.5)
    status, value = service.shared(who, method, name, options)
    if status.active:
        watch(ask, None, key)
    elif status.state == "failed":
        show_error(status.message)
        st.button("Try again", key=key, on_click=retry)
    return value
