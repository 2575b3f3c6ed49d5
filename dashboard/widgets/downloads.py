"""The Download tab: tables, model, report and code."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dashboard.backend import jobs
from dashboard.provenance import script
from dashboard.report import report_html
from dashboard.widgets.run_view import RunView
from engine.core.outcome import Outcome
from engine.data.export import safe_file_name, to_csv


def downloads(run: RunView, more: Callable[[RunView], None] | None) -> None:
    service, record = jobs(), run.record
    files, code = st.columns(2, gap="medium")
    with files:
        st.markdown("#### Results")
        with st.container(horizontal=True):
            for name, table in run.cached(Outcome.tables).items():
                label = f"{name.replace('_', ' ').capitalize()} (CSV)"
                _button(label, partial(to_csv, table), f"{name}.csv")
        if more is not None:
            more(run)
        st.markdown("#### Keep and share")
        with st.container(horizontal=True):
            _button(
                "Model",
                lambda: service.model_file(record).content,
                f"{record.method}-model.safetensors",
            )
            _button(
                "Report",
                lambda: report_html(record, run.outcome, service.follow_ups(record)).encode(),
                f"{record.method}-report.html",
            )
        st.caption(
            "Upload the model under *Saved model* to answer for new data without training. The "
            "report is one file that opens offline, and includes the checks you have run. "
            "Anyone who has this page's address can view this run and download these files."
        )
    with code:
        st.markdown("#### Show the code")
        st.code(script(record), language="python", wrap_lines=True)
        st.caption("Run beside your files, this gives the same numbers on the same machine.")


def _button(label: str, content: Callable[[], bytes], name: str) -> None:
    st.download_button(
        label, content, safe_file_name(name), on_click="ignore", icon=":material/download:"
    )
