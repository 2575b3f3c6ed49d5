"""Lists, reopens, retries and deletes a visitor's runs."""

import datetime

import streamlit as st

from dashboard.backend import jobs
from dashboard.navigation import page_path
from dashboard.provenance import describe
from dashboard.text import code, counted
from dashboard.widgets.visitor import visitor
from engine.jobs.run import Run
from engine.registry import METHODS

_PAGE_SIZE = 20
_BADGES = {
    "waiting": ":blue-badge[Waiting]",
    "running": ":blue-badge[Running]",
    "done": ":green-badge[Finished]",
    "failed": ":red-badge[Failed]",
    "cancelled": ":gray-badge[Cancelled]",
    "interrupted": ":orange-badge[Did not finish]",
}


def show_storage_note() -> None:
    days = jobs().keep_days
    until = "until you delete it" + (f", or for {counted(int(days), 'day')}" if days else "")
    st.caption(
        "Each run keeps a copy of your files, its model and its results on the computer that "
        f"serves Whyboard, in {code(jobs().store.folder)}, {until}. This list belongs to this "
        "browser, through a cookie. Anyone with a run's address can view it, and no more."
    )


def show_list() -> None:
    runs = jobs().runs_of(visitor())
    if not runs:
        st.info("You have no runs yet. Train on any page, and the run will be listed here.")
        return
    pages = -(-len(runs) // _PAGE_SIZE)
    page = st.number_input(f"Page, of {pages}", 1, pages, width=160) if pages > 1 else 1
    shown = runs[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]
    busy = any(jobs().status(run).active for run in shown)

    @st.fragment(run_every=2 if busy else None)
    def rows() -> None:
        if busy and not any(jobs().status(run).active for run in shown):
            st.rerun()
        for run in shown:
            _row(run)

    rows()


def _row(run: Run) -> None:
    status = jobs().status(run)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{METHODS[run.method].title}** {_BADGES[status.state]} · {_when(run)}  \n"
            + describe(run),
            width="stretch",
        )
        st.page_link(page_path(run.method), label="Open", query_params={"run": run.id})
        if status.active:
            if st.button("Cancel", key=f"{run.id}:cancel"):
                jobs().cancel(visitor(), run)
                st.rerun()
        elif status.state != "done" and st.button("Retry", key=f"{run.id}:retry"):
            jobs().retry(visitor(), run)
            st.rerun()
        with st.popover("Delete", key=f"{run.id}:confirm"):
            st.markdown("This removes the run's files, model and results for good.")
            if st.button("Delete this run", key=f"{run.id}:delete", type="primary"):
                jobs().delete(visitor(), run)
                st.rerun()


def _when(run: Run) -> str:
    """In the browser's time zone."""
    zone = datetime.timezone(-datetime.timedelta(minutes=st.context.timezone_offset or 0))
    return f"{datetime.datetime.fromtimestamp(run.created, zone):%d %b %Y, %H:%M}"
