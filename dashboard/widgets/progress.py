"""A job's live progress."""

import time
from collections.abc import Callable

import streamlit as st

from dashboard.text import plain
from engine.jobs.queue import Status

Ask = Callable[[], Status | None]
_TICK = 0.05


def wait_briefly(ask: Ask, seconds: float) -> None:
    """Give a quick job the time to finish, which spares the page a progress bar."""
    started = time.monotonic()
    while (status := ask()) is not None and status.active:
        # A free worker takes a job at once, so one that still waits stands behind others.
        if time.monotonic() - started > (seconds if status.state == "running" else _TICK):
            break
        time.sleep(_TICK)


def watch(ask: Ask, cancel: Callable[[], None] | None, key: str) -> None:
    """Show progress each second, and redraw the page when the job ends."""

    @st.fragment(run_every=1)
    def poll() -> None:
        status = ask()
        if status is None or not status.active:
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(status.fraction, _describe(status))
            if cancel is not None:
                st.button("Cancel", key=f"{key}:cancel", on_click=cancel)

    # A fragment is told apart from another of the same function by where it stands.
    with st.container():
        poll()


def _describe(status: Status) -> str:
    if status.state == "waiting":
        return f"Waiting for a free worker: number {status.place} in the queue"
    return plain(f"{status.message} ({status.fraction:.0%})")
