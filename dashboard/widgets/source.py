"""Choosing the data: an example, an upload, or a saved model with new data."""

import io
import secrets
import zipfile
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from dashboard.backend import jobs
from dashboard.text import code
from dashboard.widgets.run_view import RunView
from engine import running
from engine.core.memo import Memo
from engine.data.files import DataFile
from engine.jobs.cache import digest
from engine.registry import Method

T = TypeVar("T")
EXAMPLE, UPLOAD, SAVED = "Example", "Upload", "Saved model"
_EXAMPLES = Memo(24)  # Their files, and what is derived from them, serve every visitor.


@dataclass
class Selection:
    """Some files, and what the visitor has chosen about them so far."""

    files: list[DataFile] = field(default_factory=list)
    model_file: DataFile | None = None
    example: str | None = None
    defaults: dict[str, Any] = field(default_factory=dict)  # An example's or a run's options.
    settings: dict[str, Any] = field(default_factory=dict)
    memo: Memo = field(default_factory=lambda: Memo(24))
    edition: str = field(default_factory=lambda: secrets.token_hex(4))  # New with every upload.

    @property
    def model(self) -> Any:
        if (file := self.model_file) is None:
            return None
        return self.memo.get("model", lambda: running.load(file))

    def key(self, *parts: object) -> str:
        """A widget key that changes with the files, and with how they are read."""
        return ":".join(map(str, (self.edition, self._reading()[:6], *parts)))

    def cached(self, function: Callable[..., T], *arguments: Hashable) -> T:
        """`function(files, *arguments)`, remembered."""
        key = (self._reading(), function, *arguments)
        return self.memo.get(key, lambda: function(self.files, *arguments))

    def replace(self, files: list[DataFile], model_file: DataFile | None) -> None:
        """Other files have other columns, so the roles start afresh. The settings stay."""
        vars(self).update(vars(Selection(files, model_file, settings=self.settings)))

    def _reading(self) -> str:
        return digest([file.options.changed() for file in self.files])


@dataclass
class Draft:
    """A page's data panel. It outlives the widgets, which Streamlit drops when they are hidden."""

    method: Method
    run_id: str | None = None  # The run that it was made from, or last started.
    kind: str = EXAMPLE
    example: str | None = None
    selections: dict[str, Selection] = field(default_factory=dict)
    token: str = field(default_factory=lambda: secrets.token_hex(4))


def draft_for(method: Method, run: RunView | None) -> Draft:
    """The visitor's draft. A run that was opened by its link brings its own data and choices."""
    key = f"{method.name}:draft"
    if key not in st.session_state or (run and st.session_state[key].run_id != run.record.id):
        st.session_state[key] = Draft(method) if run is None else _restored(method, run)
    draft = st.session_state[key]
    if st.query_params.pop("data", None) == "upload":
        draft.kind, draft.token = UPLOAD, secrets.token_hex(4)
    return draft


def example_selection(method: Method, name: str) -> Selection:
    example = method.examples[name]
    files, memo = _EXAMPLES.get((method.name, name), lambda: (example.files(), Memo(48)))
    return Selection(list(files), None, name, dict(example.roles), dict(example.settings), memo)


def choose_source(draft: Draft, upload_help: str, several_files: bool) -> Selection:
    """Draw the choice. Raises `InputError` if an example cannot be fetched."""
    draft.kind = st.segmented_control(
        "Data",
        [EXAMPLE, UPLOAD, SAVED],
        default=draft.kind,
        required=True,
        key=f"{draft.token}:kind",
        label_visibility="collapsed",
    )
    if draft.kind == EXAMPLE:
        return _choose_example(draft)
    selection = draft.selections.setdefault(draft.kind, Selection())
    if draft.kind == SAVED:
        _upload_model(selection)
    else:
        st.caption(upload_help)
    _upload_files(selection, "New data" if draft.kind == SAVED else "Your data", several_files)
    _offer_templates(draft.method)
    return selection


def _restored(method: Method, run: RunView) -> Draft:
    record = run.record
    draft = Draft(method, record.id)
    if record.example in method.examples:
        draft.example = slot = record.example
        if record.given_model is None:
            selection = example_selection(method, record.example)
            selection.defaults, selection.settings = record.options, _settings_in(method, run)
            draft.selections[slot] = selection
            return draft
    if run.owned:
        draft.kind = UPLOAD if record.given_model is None else SAVED
        files, model = jobs().files(record), jobs().given_model(record)
        draft.selections[draft.kind] = Selection(
            files, model, None, record.options, _settings_in(method, run)
        )
    return draft


def _settings_in(method: Method, run: RunView) -> dict[str, Any]:
    return {k: v for k, v in run.record.options.items() if k in method.settings_type.names()}


def _choose_example(draft: Draft) -> Selection:
    examples = draft.method.examples
    names = list(examples)
    name = draft.example = st.selectbox(
        "Example",
        names,
        index=names.index(draft.example or names[0]),
        format_func=lambda name: examples[name].title,
        key=f"{draft.token}:example",
        label_visibility="collapsed",
    )
    st.caption(examples[name].about)
    if name not in draft.selections:
        with st.spinner("Getting the example"):
            draft.selections[name] = example_selection(draft.method, name)
    return draft.selections[name]


def _upload_files(selection: Selection, label: str, several: bool) -> None:
    key = f"{selection.edition}:files"

    def take() -> None:
        uploads = st.session_state[key] if several else [st.session_state[key]]
        kept = selection.files if several else []
        new = [DataFile(upload.name, upload.getvalue()) for upload in uploads if upload]
        selection.replace(list({f.name: f for f in kept + new}.values()), selection.model_file)

    def remove(file: DataFile) -> None:
        selection.replace([f for f in selection.files if f is not file], selection.model_file)

    st.file_uploader(label, accept_multiple_files=several, key=key, on_change=take)
    if selection.files:
        with st.container(horizontal=True, gap="xsmall"):
            for position, file in enumerate(selection.files):
                _chip(file, f"{key}:{position}", remove)


def _upload_model(selection: Selection) -> None:
    key = f"{selection.edition}:model"

    def take() -> None:
        if upload := st.session_state[key]:
            selection.replace(selection.files, DataFile(upload.name, upload.getvalue()))

    if selection.model_file is None:
        st.file_uploader("Model file (.safetensors)", key=key, on_change=take)
    else:
        _chip(selection.model_file, key, lambda _: selection.replace(selection.files, None))


def _chip(file: DataFile, key: str, remove: Callable[[DataFile], None]) -> None:
    st.button(
        code(file.name),
        key=f"{key}:remove",
        icon=":material/close:",
        icon_position="right",
        help="Remove this file",
        on_click=remove,
        args=(file,),
    )


def _offer_templates(method: Method) -> None:
    templates: list[DataFile] = _EXAMPLES.get(method.name, method.module("inputs").templates)
    alone = len(templates) == 1
    st.download_button(
        "Download a template" if alone else "Download templates",
        lambda: templates[0].content if alone else _zipped(templates),
        templates[0].name if alone else f"{method.name}-templates.zip",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _zipped(files: list[DataFile]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for file in files:
            archive.writestr(file.name, file.content)
    return content.getvalue()
