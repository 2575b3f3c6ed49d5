"""A table's first rows and how its file was read, with controls to correct that."""

from collections import Counter
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.text import code, counted, plain
from engine.core.errors import InputError
from engine.data.files import DataFile
from engine.data.read_options import Reading, ReadOptions

_ROWS_SHOWN = 50
_COLUMNS_SHOWN = 200
_NOTES_SHOWN = 2
_HEIGHT = 178  # The header and five compact rows.
_DELIMITERS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Space"}
_CHOICES = {
    "delimiter": _DELIMITERS,
    "decimal": {".": "Point (1,234.5)", ",": "Comma (1.234,5)"},
    "date_order": {"day-first": "Day first", "month-first": "Month first"},
    "encoding": {
        "utf-8": "UTF-8",
        "utf-16": "UTF-16",
        "cp1252": "Western (cp1252)",
        "cp1250": "Central European (cp1250)",
        "cp1251": "Cyrillic (cp1251)",
        "gb18030": "Chinese (gb18030)",
        "big5": "Chinese (big5)",
        "cp932": "Japanese (cp932)",
        "cp949": "Korean (cp949)",
    },
}
_SPECS = {spec.name: spec for spec in ReadOptions.specs()}
_RENAME_COLUMNS = ("sheet", "delimiter", "header", "encoding")


def preview(file: DataFile, key: str) -> DataFile:
    """Show `file`, and return it with the user's corrections: itself, if there are no new ones.

    Pass the result in on the next rerun, so that the table is not read again. Why a file cannot
    be read is the caller's to show, when it asks for `.table`.
    """
    chosen = {
        name: st.session_state.setdefault(f"{key}:{name}", _as_state(name, value))
        for name, value in file.options.values().items()
    }
    options = ReadOptions.of({k: None if v in ([], "") else v for k, v in chosen.items()})
    if options != file.options:
        file = replace(file, options=options)
    try:
        with st.spinner("Reading the file"):
            table, reading = file.table, file.reading
    except InputError:
        table = reading = None

    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(_summary(file, table, reading), width="stretch")
        with st.popover(
            "Correct the reading",
            type="primary" if table is None else "tertiary",
            icon=":material/edit:",
            key=f"{key}:corrections",
        ):
            _controls(file, table, reading, key)
    if table is None or reading is None:
        _first_lines(file)
    else:
        _first_rows(table)
        if notes := reading.notes[:_NOTES_SHOWN]:
            more = len(reading.notes) - len(notes)
            rest = f" ({counted(more, 'more note')} under *Correct the reading*)" if more else ""
            st.caption(f":material/info: {plain(' '.join(notes))}{rest}")
    return file


def _as_state(name: str, value: object) -> object:
    return list(value) if isinstance(value, tuple) else [] if name == "text_columns" else value


def _type_of(column: pd.Series) -> str:
    names = {"i": "number", "f": "number", "b": "true/false", "M": "date"}
    return names.get(column.dtype.kind, "text")


def _summary(file: DataFile, table: pd.DataFrame | None, reading: Reading | None) -> str:
    if table is None or reading is None:
        return f"{code(file.name)} could not be read as a table."
    types = Counter(_type_of(column) for _, column in table.items())
    shares = ", ".join(f"{count:,} {name}" for name, count in types.most_common())
    parts = [f"**{counted(len(table), 'row')}**, {counted(table.shape[1], 'column')} ({shares})"]
    if reading.sheet is not None:
        parts.append(f"sheet {code(reading.sheet)}")
    if reading.delimiter is not None:
        name = _DELIMITERS.get(reading.delimiter, "").lower() or code(reading.delimiter)
        parts.append(f"{name}-separated")
    if reading.decimal == ",":
        parts.append("decimal comma")
    if reading.date_order is not None:
        parts.append(f"{reading.date_order} dates")
    if reading.encoding not in (None, "ascii", "utf-8", "utf-8-sig"):
        parts.append(plain(reading.encoding))
    return " · ".join(parts)


def _first_rows(table: pd.DataFrame) -> None:
    shown = table.iloc[:_ROWS_SHOWN, :_COLUMNS_SHOWN]
    st.dataframe(
        shown,
        hide_index=True,
        height=_HEIGHT if len(shown) > 5 else "content",
        row_height=28,
        placeholder="",
        column_config={
            name: st.column_config.Column(help=f"Read as {_type_of(shown[name])}") for name in shown
        },
    )


def _first_lines(file: DataFile) -> None:
    """The start of a text file as it is written, to correct the reading by."""
    start = file.content[:2000]
    if start.strip() and b"\0" not in start:
        st.code("\n".join(start.decode(errors="replace").splitlines()[:6]), language=None)


def _controls(
    file: DataFile, table: pd.DataFrame | None, reading: Reading | None, key: str
) -> None:
    sheets = reading.sheets if reading else file.sheets
    kind = reading.format if reading else "workbook" if sheets else "text"
    choices = _CHOICES | {"sheet": {sheet: sheet for sheet in sheets}}
    names = {
        "text": ["delimiter", "header", "decimal", "date_order", "encoding"],
        "workbook": ["sheet", "header", "decimal", "date_order"],
        "Parquet": ["date_order"],
    }[kind]

    def changed(name: str) -> None:
        if name in _RENAME_COLUMNS:
            st.session_state[f"{key}:text_columns"] = []

    st.caption("What is left empty is detected.")
    sides = st.columns(2, width=460)
    for position, name in enumerate(names):
        found, labels = getattr(reading, name, None), choices.get(name, {})
        shared = {
            "key": f"{key}:{name}",
            "help": _SPECS[name].help if name == "header" else None,
            "placeholder": "Detect" if found is None else str(labels.get(found, found)),
            "on_change": changed,
            "args": (name,),
        }
        side: Any = sides[position % 2]
        if name == "header":
            side.number_input(_SPECS[name].label, min_value=0, value=None, step=1, **shared)
        else:
            given = getattr(file.options, name)
            labels = labels if given in (None, *labels) else labels | {given: given}
            side.selectbox(_SPECS[name].label, list(labels), None, labels.get, **shared)
    st.multiselect(
        _SPECS["text_columns"].label,
        list(file.options.text_columns or ()) if table is None else list(table),
        key=f"{key}:text_columns",
        help=_SPECS["text_columns"].help,
        placeholder="Such as codes that look like numbers",
        width=460,
    )
    if reading and len(reading.notes) > _NOTES_SHOWN:
        st.caption(plain("\n".join(reading.notes)), width=460)
