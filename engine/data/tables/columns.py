"""Gives each column its type, and settles from the whole file what one column leaves open."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.errors import InputError, listing
from engine.data.read_options import Reading, ReadOptions
from engine.data.tables import dates, numbers
from engine.data.tables.grid import GAPS, Body, Cells, Column, all_match, mask, sample, without

Readings = dict[str | None, np.ndarray]

_TRUTH = r"(?i)^(?:yes|no|true|false)$"
_MOST_NOTES = 12
_NUMERIC_SHARE = 0.7  # From this share of numbers on, the words in a column are strays.


def type_columns(
    body: Body, options: ReadOptions, reading: Reading
) -> tuple[pd.DataFrame, Reading]:
    """The typed table, and `reading` with the decimal mark, date order and notes added."""
    names = [column.name for column in body.columns]
    if unknown := [name for name in options.text_columns or () if name not in names]:
        raise InputError(
            f"{body.subject} has no column {listing(unknown)} to keep as text. "
            f"Its columns are {listing(names, 20)}."
        )
    typer = _Typer(body, options, reading)
    for column in body.columns:
        typer.add(column)
    decimal, order = typer.settle_numbers(), typer.settle_dates()
    frame = pd.DataFrame({name: typer.values[name] for name in names})
    notes = [*reading.notes, *typer.notes]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES - 1 :] = [f"{len(notes) - _MOST_NOTES + 1:,} more notes are left out."]
    return frame, replace(reading, decimal=decimal, date_order=order, notes=tuple(notes))


class _Typer:
    def __init__(self, body: Body, options: ReadOptions, reading: Reading) -> None:
        self.body, self.options, self.reading = body, options, reading
        self.values: dict[str, Any] = {}
        self.numbers: list[tuple[Column, Readings]] = []
        self.dates: list[tuple[Column, Readings]] = []
        self.notes: list[str] = []

    def add(self, column: Column) -> None:
        if column.name in (self.options.text_columns or ()):
            self.values[column.name] = _text(without(column.written.cast(pa.large_string()), [""]))
        elif column.cells.null_count == len(column.cells):
            self.values[column.name] = np.full(len(column.cells), np.nan)
        elif not pa.types.is_large_string(column.cells.type):
            self.values[column.name] = _typed_already(column.cells)
        else:
            self._add_text(column)

    def _add_text(self, column: Column) -> None:
        cells = without(column.cells, GAPS)
        # In Parquet, digits that are stored as text are meant as text.
        may_be_numbers = self.reading.format != "Parquet"
        if may_be_numbers and (readings := self._numbers(column, cells)):
            self.numbers.append((column, readings))
            self._note_unit(column, numbers.unit_of(cells))
        elif readings := dates.read(cells, self.options.date_order):
            self.dates.append((column, readings))
        elif (truths := _truths(cells)) is not None:
            self.values[column.name] = truths
        else:
            self.values[column.name] = _text(column.cells)
            self._note_strays(column, cells, may_be_numbers)
            return
        if cells.null_count > column.cells.null_count:
            words = column.cells.filter(cells.is_null()).drop_null().unique().to_pylist()
            self.notes.append(f"In '{column.name}', {listing(words)} counts as missing.")

    def _numbers(self, column: Column, cells: Cells) -> Readings:
        readings = numbers.read(cells)
        if column.native:
            values = readings.get(".", readings.get(None))
            return {} if values is None else {None: values}
        allowed = (None, self.options.decimal) if self.options.decimal else readings
        return {mark: values for mark, values in readings.items() if mark in allowed}

    def settle_numbers(self) -> str | None:
        marks = _proven(self.numbers)
        delimiter = self.reading.delimiter
        for column, readings in self.numbers:
            mark = next(iter(readings))
            if len(readings) > 1 and len(marks) == 1:
                (mark,) = marks
            elif len(readings) > 1:
                example, row = self._first_difference(column, readings)
                # Commas between columns leave the point; semicolons are chosen to free the comma.
                if delimiter != "," and ("," in example or delimiter == ";"):
                    raise InputError(
                        f"In {self.body.subject}, '{example}' (column '{column.name}', row "
                        f"{row:,}) could have a decimal mark or a thousands mark, and nothing in "
                        "the file tells which. Set the decimal mark (decimal) to '.' or ','."
                    )
                mark = "."
                if "," in example:
                    self.notes.append(
                        f"In '{column.name}', the comma in '{example}' marks thousands."
                    )
            self.values[column.name] = readings[mark]
        if len(marks) > 1:
            commas = [column.name for column, readings in self.numbers if list(readings) == [","]]
            self.notes.append(f"The decimal mark is a comma in {listing(commas)}, else a point.")
        return self.options.decimal or max(marks, default=None)

    def settle_dates(self) -> str | None:
        orders = _proven(self.dates)
        for column, readings in self.dates:
            if len(readings) > 1 and len(orders) != 1:
                example, row = self._first_difference(column, readings)
                raise InputError(
                    f"In {self.body.subject}, the date '{example}' (column '{column.name}', row "
                    f"{row:,}) could start with the day or with the month, and nothing in the "
                    "file tells which. Set the date order (date_order) to 'day-first' or "
                    "'month-first'."
                )
            order = min(orders) if len(readings) > 1 else next(iter(readings))
            self.values[column.name] = readings[order]
        return min(orders, default=None)

    def _first_difference(self, column: Column, readings: Readings) -> tuple[str, int]:
        one, other = readings.values()
        at = int(np.argmax((one != other) & ~pd.isna(one)))
        return column.cells[at].as_py(), int(self.body.rows[at])

    def _note_unit(self, column: Column, unit: str) -> None:
        if unit == "%":
            self.notes.append(f"In '{column.name}', percentages are fractions: 25% is 0.25.")
        elif unit:
            self.notes.append(f"In '{column.name}', the unit '{unit}' is left out.")

    def _note_strays(self, column: Column, cells: Cells, may_be_numbers: bool) -> None:
        """Say why a column that is mostly numbers or dates stays text."""
        some = sample(cells)
        if not len(some):
            return
        stays = f"'{column.name}' is read as text"
        if np.mean([dates.looks_like_date(cell) for cell in some.to_pylist()]) >= _NUMERIC_SHARE:
            self.notes.append(f"{stays}, because not all its cells are valid dates in one order.")
            return
        numeric = pc.match_substring_regex(some, numbers.LOOKS_NUMERIC)
        if not may_be_numbers or mask(numeric).mean() < _NUMERIC_SHARE:
            return
        strays = np.flatnonzero(
            mask(pc.invert(pc.match_substring_regex(cells, numbers.LOOKS_NUMERIC)))
        )
        if len(strays):
            first = f"'{cells[int(strays[0])].as_py()[:40]}' in row {self.body.rows[strays[0]]:,}"
            more = f" and {len(strays) - 1:,} more are" if len(strays) > 1 else " is"
            self.notes.append(f"{stays}, because {first}{more} not numeric.")
        elif not all_match(cells, r"^[-+]?\d+$"):
            self.notes.append(f"{stays}, because its numbers are not all written one way.")


def _proven(columns: list[tuple[Column, Readings]]) -> set[str]:
    """The decimal marks or date orders that are the only fit for some column."""
    return {key for _, readings in columns if len(readings) == 1 for key in readings if key}


def _truths(cells: Cells) -> Any:
    """True and false as booleans, and yes and no in lower case; `None` for other text."""
    some = sample(cells)
    if not (len(some) and all_match(some, _TRUTH) and all_match(cells, _TRUTH)):
        return None
    words = pc.utf8_lower(cells)
    if {"yes", "no"}.issuperset(words.unique().drop_null().to_pylist()):
        return _text(words)
    return _typed_already(pc.or_(pc.equal(words, "true"), pc.equal(words, "yes")))


def _typed_already(cells: Cells) -> pd.Series:
    if pa.types.is_boolean(cells.type) and cells.null_count:
        return cells.to_pandas().astype("boolean")
    return cells.to_pandas()


def _text(cells: Cells) -> pd.Series:
    return pd.Series(pd.array(cells, dtype="str"))
