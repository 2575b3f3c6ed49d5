"""Choosing the treatment, its two arms, the outcome and the covariates."""

import dataclasses
from collections.abc import Hashable, Sequence
from typing import Any

import streamlit as st

from dashboard.text import code, codes, counted, plain
from dashboard.views.effects import sentences
from dashboard.widgets.source import Selection
from engine.core.errors import InputError
from engine.data.files import DataFile
from engine.data.ids import text_of
from engine.effects import arms, inputs
from engine.effects.inputs import Roles, Study
from engine.effects.suspects import find_suspects

_MOST_VALUES = 200
_MOST_REASONS = 6
_TRUTH = "true_effect"
_NO_TRUTH = "(not known)"


def choose(selection: Selection) -> dict[str, Any]:
    table = inputs.only_table(selection.files)
    if selection.model is not None:
        return _for_saved_model(selection)
    if table.shape[1] < 2:
        raise InputError("The table needs a treatment and an outcome, but has only one column.")
    names, defaults = list(table.columns), selection.defaults
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="small")

    def pick(role: str, options: list[str], guess: Any, *depends: object) -> str:
        spec, wanted = next(s for s in Roles.specs() if s.name == role), text_of(guess)
        return row.selectbox(
            spec.label,
            options,
            options.index(wanted) if wanted in options else 0,
            key=selection.key(role, *depends),
            help=spec.help,
            persist_state="session",
            width=185,
        )

    treatment = pick("treatment", names, defaults.get("treatment", selection.cached(_treatment)))
    values, yes = selection.cached(_values, treatment)
    treated = control = None
    if 2 <= len(values) <= _MOST_VALUES:
        usual = inputs.guess_control(values)
        likely = yes or next(value for value in reversed(values) if value != usual)
        treated = pick("treated", values, defaults.get("treated", likely), treatment)
        others = [value for value in values if value != treated]
        if len(others) > 1:
            control = pick("control", others, defaults.get("control", usual), treatment, treated)
    guess = defaults.get("outcome") or selection.cached(_outcome, treatment)
    outcome = pick("outcome", names, guess, guess)
    event = None
    if labels := selection.cached(_labels, outcome):
        event = pick("event", labels, defaults.get("event", labels[-1]), outcome)
    numeric = [name for name in names if table[name].dtype.kind in "iuf"]
    truth = pick("truth", [_NO_TRUTH, *numeric], defaults.get("truth", _TRUTH))
    if len(values) > _MOST_VALUES:
        raise InputError(
            f"The column '{treatment}' has {len(values):,} values. A treatment needs a few arms, "
            "such as yes and no: choose another column, or group its values first."
        )

    roles = Roles(
        treatment=treatment,
        outcome=outcome,
        treated=None if treated == yes else treated,
        control=control,
        event=event,
        truth=None if truth == _NO_TRUTH else truth,
    )
    row.caption(selection.cached(_summary, roles), width="stretch")
    return dataclasses.replace(roles, covariates=_covariates(selection, roles, names)).changed()


def _covariates(selection: Selection, roles: Roles, names: list[str]) -> tuple[str, ...] | None:
    """None if they are all the other columns, which is what an example may have said."""
    free = tuple(n for n in names if n not in (roles.treatment, roles.outcome, roles.truth))
    suspects, defaults = selection.cached(_suspects, roles, free), selection.defaults
    start = [name for name in free if name not in suspects]
    if (defaults.get("treatment"), defaults.get("outcome")) == (roles.treatment, roles.outcome):
        start = [name for name in free if name in defaults.get("covariates", free)]
    ticked = st.multiselect(
        f"Covariates: **was each one known before {code(roles.treatment)}?** No check can tell. "
        "Remove any that was measured afterwards, because it can distort the effect.",
        free,
        start,
        key=selection.key("covariates", roles.treatment, roles.outcome, roles.truth),
        placeholder="None, so nothing is adjusted for",
        persist_state="session",
    )
    chosen = tuple(name for name in free if name in ticked)
    if unticked := [name for name in suspects if name not in chosen]:
        st.caption(f"Unticked: {_reasons(suspects, unticked)}")
    if kept := selection.cached(_suspects, roles, chosen):
        st.warning(_reasons(kept, list(kept)), icon=":material/warning:")
    return None if chosen == free else chosen


def _reasons(suspects: dict[Hashable, str], names: list[Hashable]) -> str:
    more = f" Also suspect: {codes(names[_MOST_REASONS:])}." * (len(names) > _MOST_REASONS)
    return " ".join(plain(suspects[name]) for name in names[:_MOST_REASONS]) + more


def _for_saved_model(selection: Selection) -> dict[str, Any]:
    model = selection.model
    question, needed = model.findings_.question, [c.name for c, _ in model.encoding_.spans()]
    st.caption(
        f"This model gives the effect of {sentences.contrast(question)} on "
        f"{sentences.outcome_name(question)}. It reads {codes(needed, 12) or 'no column'}."
    )
    model.encoding_.encode(selection.files[0].table.head())  # It names any missing column.
    return {}


def _treatment(files: Sequence[DataFile]) -> str | None:
    return inputs.guess_treatment(files[0].table)


def _outcome(files: Sequence[DataFile], treatment: str) -> str:
    table = files[0].table
    return inputs.guess_outcome(table, treatment, _TRUTH) or table.columns[-1]


def _values(files: Sequence[DataFile], name: str) -> tuple[list[str], str | None]:
    """A column's values with one spelling of each, and its 1, true or yes."""
    column = files[0].table[name]
    return arms.arm_names(column), arms.yes_value(column)


def _labels(files: Sequence[DataFile], name: str) -> list[str]:
    return arms.event_choices(files[0].table[name])[:_MOST_VALUES]


def _summary(files: Sequence[DataFile], roles: Roles) -> str:
    found = Study(files[0].table, roles).arms()
    sizes = f"{found.treated.sum():,} treated, {counted(int((~found.treated).sum()), 'control')}."
    return f"{sizes} {sentences.left_out(found.left_out, 3)}"


def _suspects(
    files: Sequence[DataFile], roles: Roles, names: tuple[str, ...]
) -> dict[Hashable, str]:
    return find_suspects(files[0].table, Study(files[0].table, roles).arms(), names)
