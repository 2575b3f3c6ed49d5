"""The path that every method's page follows: data, train, answer, tabs."""

from collections.abc import Callable, Mapping

import streamlit as st

from dashboard.backend import jobs
from dashboard.navigation import page_path
from dashboard.provenance import describe
from dashboard.widgets.current_run import current_run, start_run
from dashboard.widgets.data_panel import ChooseRoles, Inputs, data_panel
from dashboard.widgets.downloads import downloads
from dashboard.widgets.progress import watch
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import input_errors_shown, show_error
from dashboard.widgets.source import example_selection
from dashboard.widgets.visitor import visitor
from engine.core.errors import InputError, listing
from engine.jobs.queue import Status
from engine.registry import METHODS, Method

Tab = Callable[[RunView], None]
_SETBACKS = {
    "cancelled": "This run was cancelled.",
    "interrupted": "This run did not finish, because the server stopped. Its data is kept.",
}


def method_page(
    name: str,
    *,
    roles: ChooseRoles,
    lesson: Callable[[], None],
    upload_help: str,
    several_files: bool = True,
    model_alone: bool = False,
) -> RunView:
    """Draw everything above the answer. The script stops here until a run has finished."""
    method = METHODS[name]
    if _heading(method) == "Lesson":
        lesson()
        st.stop()

    # Whatever stands above the panel shares one place, so that the panel never moves.
    with st.container():
        run = None
        with input_errors_shown():
            _start_demo(method)
            run = current_run(method)
        status = None if run is None else jobs().status(run.record)
        set_back = status is not None and not status.active and status.state != "done"
        if run is not None and status is not None and set_back:
            _show_setback(run, status)
        inputs = Inputs(method, roles, upload_help, several_files, model_alone)
        data_panel(inputs, run, unfolded=run is None or set_back)
    if run is None or status is None or set_back:
        st.stop()

    st.container(key="about-run").caption(describe(run.record))
    if status.active:
        _show_progress(run)
        st.stop()
    try:
        with st.spinner("Opening the result"):
            jobs().open(run.record)
    except InputError as error:
        show_error(error)
        st.stop()
    return run


@st.fragment
def result_tabs(run: RunView, tabs: Mapping[str, Tab], more_downloads: Tab | None = None) -> None:
    """The page's own tabs, then the downloads. Only the open one runs."""
    everything = {**tabs, "Download": lambda run: downloads(run, more_downloads)}
    shown = st.tabs(list(everything), key=f"{run.record.method}:tab", on_change="rerun")
    for tab, draw in zip(shown, everything.values(), strict=True):
        if tab.open:
            with tab, input_errors_shown():
                draw(run)


def hand_over(run: RunView, target: str, label: str) -> None:
    """A button that trains the method `target` on this run's data and model."""
    if st.button(
        label, key=run.key("hand-over"), icon=":material/arrow_forward:", disabled=not run.owned
    ):
        method, record = METHODS[target], run.record
        roles = {k: v for k, v in record.options.items() if k in method.roles_type.names()}
        with input_errors_shown():
            run_id = start_run(
                method, jobs().files(record), roles, record.example, jobs().model_file(record)
            )
            st.switch_page(page_path(target), query_params={"run": run_id})


def _heading(method: Method) -> str:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.title(method.title, anchor=False, width="content")
        st.caption(method.question)
        return st.segmented_control(
            "View",
            ["Analyse", "Lesson"],
            default="Analyse",
            required=True,
            key="view",
            bind="query-params",
            label_visibility="collapsed",
        )


def _start_demo(method: Method) -> None:
    if name := st.query_params.pop("demo", None):
        if name not in method.examples:
            raise InputError(f"There is no example '{name}'. There are {listing(method.examples)}.")
        chosen = example_selection(method, name)
        start_run(method, chosen.files, chosen.defaults | chosen.settings, name)


def _show_progress(run: RunView) -> None:
    who = visitor()
    watch(
        lambda: jobs().status(run.record),
        (lambda: jobs().cancel(who, run.record)) if run.owned else None,
        run.key("training"),
    )
    st.caption("You can use other pages or close this one. The run waits for you under My runs.")


def _show_setback(run: RunView, status: Status) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if status.state == "failed":
            show_error(status.message)
        else:
            st.info(_SETBACKS[status.state], icon=":material/info:")
        if run.owned:
            st.button("Retry", on_click=jobs().retry, args=(visitor(), run.record))
