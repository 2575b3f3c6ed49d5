"""One row's two potential outcomes, and how they change if its covariates were different."""

import datetime
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.figures.effects.headline import two_outcomes
from dashboard.figures.effects.units import Units
from dashboard.figures.section import Section
from dashboard.text import code
from dashboard.views.effects import sentences
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import show, show_notes
from engine.core.outcome import Outcome
from engine.data.ids import id_text
from engine.effects.cells import numbers, text_cells
from engine.effects.encoding import CategoryColumn, Column
from engine.effects.result import Scored

_EDITS_AT_FIRST = 3
_EPOCH = datetime.date(1970, 1, 1)
Edits = tuple[tuple[str, Any], ...]


def _editable(outcome: Outcome) -> dict[str, Column]:
    """The columns that the model reads, with those that drive the effect first."""
    columns = {column.name: column for column, _ in outcome.model.encoding_.spans()}
    first = [] if isinstance(outcome.result, Scored) else outcome.result.drivers["column"]
    return {name: columns[name] for name in [*first, *columns]}


def _calendar(day: datetime.date) -> tuple[datetime.date, datetime.date]:
    """Streamlit's own range is ten years either way."""
    return min(day, datetime.date(1900, 1, 1)), max(day, datetime.date(2100, 1, 1))


def _field(column: Column, cell: pd.Series, key: str) -> tuple[Any, Any]:
    """The cell's value, and what the user has made of it. None is a gap."""
    label = code(column.name)
    if isinstance(column, CategoryColumn):
        text = None if text_cells(cell).isna()[0] else text_cells(cell)[0]
        options = list(dict.fromkeys([*column.levels, *filter(None, [text])]))
        index = None if text is None else options.index(text)
        return text, st.selectbox(label, options, index, key=key, placeholder="blank")
    number = float(numbers(cell, column.kind)[0])
    if column.kind == "date":
        day = None if np.isnan(number) else _EPOCH + datetime.timedelta(days=number)
        return day, st.date_input(label, day, *_calendar(day or _EPOCH), key=key)
    value = None if np.isnan(number) else number
    step = 10 ** np.floor(np.log10(column.scale))
    return value, st.number_input(
        label, value=value, step=float(step), format="%g", key=key, placeholder="blank"
    )


def _outcomes(outcome: Outcome, row: int, edits: Edits) -> tuple[Section, list[str]]:
    model, units = outcome.model, Units.of(outcome.result.findings)
    recorded = edited = outcome.data.table.iloc[[row]]
    answers = model.potential_outcomes(recorded)
    effect, without, given = answers.iloc[0]
    sentence = (
        f"For this row, expect {sentences.outcome_name(units.question)} to be "
        f"{units.level(given)} with the treatment and {units.level(without)} without: **an effect "
        f"of {units.amount(effect)}**."
    )
    if edits:
        edited = recorded.copy()
        for name, value in edits:
            edited[name] = [value]
        answers = pd.concat([answers, model.potential_outcomes(edited)])
        sentence += f" With your changes it is **{units.number(answers['effect'].iloc[1])}**."
    caption = (
        "Averages for rows like this one: no single row's effect can be observed, or given an "
        "honest interval. A change shows a different kind of row, not what changing that column "
        "would cause."
    )
    if not outcome.result.findings.heterogeneity.varies:
        caption += " **The data does not show that the effect varies**, so prefer the average."
    figure = two_outcomes(answers, ["As recorded", "With changes"][: len(answers)], units)
    return Section("", sentence, figure, caption), model.encoding_.surprises(edited)


def _ids(outcome: Outcome) -> pd.Index | None:
    """The text of the first column that names each row, under that column's name."""
    for name, column in outcome.data.table.items():
        if (
            column.dtype.kind in "iuO"
            and name not in outcome.model.covariates_
            and column.is_unique
        ):
            return id_text(column).rename(name)
    return None


def _choose_row(run: RunView) -> int:
    ids, state, key = run.cached(_ids), st.session_state, run.key("row")
    left, right = st.columns(2)
    row = left.number_input("Row", 1, len(run.outcome.data.table), key=key) - 1
    if ids is None:
        return row
    typed = run.key("id", row)

    def find() -> None:
        for place in np.flatnonzero(ids == state[typed].strip())[:1]:
            state[key] = int(place) + 1
            del state[typed]

    label = f"Or find by {code(ids.name)}"
    if wanted := right.text_input(label, placeholder=str(ids[row]), key=typed, on_change=find):
        st.caption(f"No row has {code(wanted)} in {code(ids.name)}.")
    return row


def one_person(run: RunView) -> None:
    table, columns = run.outcome.data.table, run.cached(_editable)
    controls, picture = st.columns([2, 3], gap="medium")
    with controls:
        row = _choose_row(run)
        names = st.multiselect(
            "What if these were different?",
            list(columns),
            list(columns)[:_EDITS_AT_FIRST],
            key=run.key("edited"),
        )
        edits, sides = [], st.columns(2)
        for place, name in enumerate(names):
            with sides[place % 2]:
                key = run.key("edit", row, name)
                before, after = _field(columns[name], table[name].iloc[[row]], key)
            edits += [(name, after)] * (after != before)
    with picture:
        section, notes = run.cached(_outcomes, row, tuple(edits))
        show(section, run.key("person"))
        show_notes(notes)
    show(Section("", content=table.iloc[[row]]))
