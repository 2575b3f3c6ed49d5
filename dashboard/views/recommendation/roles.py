"""Which file is the log, which holds facts, and what their columns mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from dashboard.views.recommendation.sections import describe
from dashboard.widgets.sections import show_notes
from dashboard.widgets.source import Selection
from engine.core.errors import InputError
from engine.data.files import DataFile
from engine.recommendation import inputs
from engine.recommendation.log import Log, ratings_of, require_something_to_learn, usual_threshold
from engine.recommendation.roles import Roles, describing_columns, file_named, guess_roles

_SPECS = {spec.name: spec for spec in Roles.specs()}
_LOG_COLUMNS = ("user", "item", "rating", "liked", "time")
# A choice for each key makes the earlier choices for these roles meaningless.
_OUTDATES = {
    "log": (*_LOG_COLUMNS, "triples", "name", "facts"),
    "triples": ("name", "facts"),
    "rating": ("liked",),
}
_MOST_ROWS_CHECKED = 300_000  # A longer log is first read by its job, not by the server.
Chosen = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class _Survey:
    """The roles with the guesses filled in, and what each could be instead."""

    roles: Roles
    files: list[str]
    columns: list[str]
    item_columns: list[str]
    liked: float | None
    rows: int


def choose(selection: Selection) -> dict[str, Any]:
    """Draw the roles, and return those that are not guesses."""
    defaults = {name: value for name, value in selection.defaults.items() if name in _SPECS}
    chosen = st.session_state.setdefault(selection.key("roles"), defaults)
    frozen = tuple(Roles.of(chosen).changed().items())
    trained = selection.model and selection.model.log_
    if trained and inputs.lists_users(selection.cached(inputs.tables_in)):
        st.caption("One column, read as the IDs of the users who should get lists.")
        return {}
    with st.spinner("Reading the files"):
        # A selection has one model, so the key need not name it.
        survey = selection.memo.get(
            selection.key("survey", frozen), lambda: _survey(selection.files, frozen, trained)
        )
    _pickers(selection, survey, chosen, with_facts=not trained)
    if trained:
        st.caption("Each user's rows are added to what the model knows of them.")
    elif survey.rows <= _MOST_ROWS_CHECKED:
        with st.spinner("Joining the files"):
            show_notes(selection.cached(_summary, frozen))
    return dict(frozen)


def _survey(files: list[DataFile], chosen: Chosen, trained: Log | None) -> _Survey:
    files, roles = inputs.tables_in(files), Roles.of(dict(chosen))
    roles = inputs.roles_for(trained, files, roles) if trained else guess_roles(files, roles)
    table, liked = file_named(files, roles.log).table, roles.liked
    if liked is None and roles.rating in table:
        try:
            liked = usual_threshold(ratings_of(table[roles.rating], ""))
        except InputError:
            liked = None  # Reading the log says why, below the pickers that can mend it.
    names, item_columns = [file.name for file in files], list(describing_columns(files, roles))
    return _Survey(roles, names, list(table), item_columns, liked, len(table))


def _summary(files: list[DataFile], chosen: Chosen) -> list[str]:
    log = inputs.read(files, Roles.of(dict(chosen)))
    require_something_to_learn(log)
    return [describe(log), " ".join(log.notes)]


def _pickers(
    selection: Selection, survey: _Survey, chosen: dict[str, Any], with_facts: bool
) -> None:
    roles = survey.roles

    def remember(role: str, key: str) -> None:
        for outdated in _OUTDATES.get(role, ()):
            chosen.pop(outdated, None)
        chosen[role] = st.session_state[key]

    def widget(role: str, value: Any) -> dict[str, Any]:
        # The value is in the key, so that a new guess replaces what the widget held.
        spec, key = _SPECS[role], selection.key(role, roles.log, value)
        return {"label": spec.label, "help": spec.help, "key": key} | {
            "on_change": remember,
            "args": (role, key),
        }

    def pick(role: str, options: Sequence[str]) -> None:
        value = getattr(roles, role)
        st.selectbox(
            options=options,
            index=options.index(value) if value in options else None,
            format_func=lambda name: name or "(none)",
            **widget(role, value),
        )

    with st.container(horizontal=True):
        if len(survey.files) > 1:
            pick("log", survey.files)
        pick("user", survey.columns)
        pick("item", survey.columns)
        pick("rating", ["", *survey.columns])
        if survey.liked is not None:
            st.number_input(
                value=survey.liked, step=0.5, format="%g", **widget("liked", survey.liked)
            )
        if with_facts:
            pick("time", ["", *survey.columns])
    if not with_facts or len(survey.files) == 1:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pick("triples", ["", *(name for name in survey.files if name != roles.log)])
        if survey.item_columns:
            pick("name", ["", *survey.item_columns])
            facts = [name for name in roles.facts or () if name in survey.item_columns]
            st.multiselect(options=survey.item_columns, default=facts, **widget("facts", facts))
        if roles.triples:
            heads = roles.heads_are_items
            st.checkbox(value=heads, **widget("heads_are_items", heads))
