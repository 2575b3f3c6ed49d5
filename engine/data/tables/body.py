"""Takes the table out of a grid: without titles, blank rows and columns, totals and footnotes."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.errors import InputError
from engine.data.export import FORMULA_START
from engine.data.tables import numbers
from engine.data.tables.grid import (
    GAPS,
    Body,
    Cells,
    Column,
    Grid,
    check_size,
    distinct_names,
    mask,
    tidied,
    without,
)
from engine.data.tables.header import ROWS_SEEN, Kind, Top, kind_of

_MOST_FOOTNOTES = 30
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|合计|总计|合計|итого|всего):?", re.I)


def find_body(grid: Grid, header: int | None, guarded: bool) -> Body:
    """The columns below the header, which is row `header`: 0 for none, `None` to find it.

    In a `guarded` file, an apostrophe before a formula-like text is `to_csv`'s, and goes.
    """
    sheet = _Sheet(grid)
    names_at, notes = sheet.take_header(header)
    notes += sheet.drop_footnotes() + sheet.drop_total()
    if not len(sheet.rows):
        raise InputError(f"{grid.subject} has a header but no rows below it.")
    notes += sheet.check_lengths(names_at)

    names = sheet.row(names_at) if names_at is not None else [""] * len(sheet.cells)
    kept = [i for i, name in enumerate(names) if name or sheet.has_values(i)]
    check_size(len(sheet.rows), len(kept), grid.subject)
    written = [" ".join(names[i].split("\n")) for i in kept]
    if guarded:
        written = _unguarded(pa.array(written)).to_pylist()
    distinct = distinct_names(written)
    notes += [
        f"The repeated name '{old}' became '{new}'."
        for old, new in zip(written, distinct, strict=True)
        if old and old != new
    ]
    columns = []
    for name, i in zip(distinct, kept, strict=True):
        cells, raw = sheet.below(sheet.cells[i]), sheet.below(grid.columns[sheet.positions[i]])
        cells = without(_unguarded(cells) if guarded else cells, [""])
        columns.append(Column(name, cells, raw, sheet.positions[i] in grid.native))
    found = 0 if names_at is None else names_at + grid.first_row
    return Body(grid.subject, columns, sheet.rows + grid.first_row, found, notes)


def _unguarded(cells: Cells) -> Cells:
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, f"^'({FORMULA_START})", r"\1", max_replacements=1)


class _Sheet:
    """A grid's filled columns, and the rows that are still held to be data."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.positions: list[int] = []
        self.cells: list[Cells] = []
        self.filled: list[np.ndarray] = []
        for position, column in enumerate(grid.columns):
            cells = tidied(column)
            filled = mask(pc.not_equal(cells, ""))
            if filled.any():
                self.positions.append(position)
                self.cells.append(cells)
                self.filled.append(filled)
        if not self.cells:
            raise InputError(f"{grid.subject} is empty.")
        self.rows = np.flatnonzero(np.logical_or.reduce(self.filled))
        self.starts_with_values = False

    def row(self, at: int) -> list[str]:
        return [cells[at].as_py() for cells in self.cells]

    def below(self, cells: Cells) -> Cells:
        first, count = int(self.rows[0]), len(self.rows)
        unbroken = self.rows[-1] - first + 1 == count
        return cells.slice(first, count) if unbroken else cells.take(self.rows)

    def has_values(self, column: int) -> bool:
        return bool(self.filled[column][self.rows].any())

    def take_header(self, header: int | None) -> tuple[int | None, list[str]]:
        """Leave only the rows below the header, and return where it is."""
        if header == 0:
            return None, []
        if header is not None:
            if header - self.grid.first_row not in self.rows:
                raise InputError(
                    f"Row {header:,} of {self.grid.subject} is empty, so it cannot be the header."
                )
            self.rows = self.rows[self.rows > header - self.grid.first_row]
            return header - self.grid.first_row, []

        seen = self.rows[:ROWS_SEEN]
        heads = [cells.slice(0, int(seen[-1]) + 1).take(seen).to_pylist() for cells in self.cells]
        top = Top([list(row) for row in zip(*heads, strict=True)], seen.tolist())
        start = top.start()
        self.starts_with_values = top.kinds_below(start)[0] in (Kind.NUMBER, Kind.DATE)
        notes = [f"Skipped {self._span(seen[:start])} above the table."] if start else []
        if not top.is_header(start):
            self.rows = self.rows[start:]
            return None, [*notes, "The first row looks like data, so the columns are numbered."]
        self.rows = self.rows[start + 1 :]
        if top.is_units(start + 1):
            notes.append(f"Skipped {self._span(self.rows[:1])}, which seems to hold units.")
            self.rows = self.rows[1:]
        if top.contrast(start) or top.filled[start] > 2:
            notes += self._drop_repeats(top.rows[start])
        return int(seen[start]), notes

    def drop_footnotes(self) -> list[str]:
        """Drop sentences below the table that stand alone in the first column."""
        count = 0
        while count < min(_MOST_FOOTNOTES, len(self.rows) - 1):
            first, *others = self.row(int(self.rows[-1 - count]))
            is_sentence = re.search(r"[ :]|^```", first) and kind_of(first) is Kind.WORD
            if any(others) or not others or not is_sentence:
                break
            count += 1
        if not count:
            return []
        is_set_off = self.rows[-count] - self.rows[-count - 1] > 1
        is_fence = self.row(int(self.rows[-count]))[0] == "```"
        if not (is_set_off or is_fence or self.starts_with_values):
            return []
        footnotes, self.rows = self.rows[-count:], self.rows[:-count]
        return [f"Skipped {self._span(footnotes)} below the table."]

    def drop_total(self) -> list[str]:
        """Drop a last row that is called "Total" and holds a column's sum, or nothing else."""
        if len(self.rows) < 3 or len(self.cells) < 2:
            return []
        last = self.row(int(self.rows[-1]))
        label, *others = [position for position, cell in enumerate(last) if cell]
        if not _TOTAL.fullmatch(last[label]):
            return []
        where = self._span(self.rows[-1:])
        if others and not any(self._ends_in_sum(position) for position in others):
            return [f"Kept {where} as data: it is called '{last[label]}', but holds no sum."]
        self.rows = self.rows[:-1]
        return [f"Skipped {where}, which holds totals."]

    def check_lengths(self, names_at: int | None) -> list[str]:
        """Refuse values beyond the header's last cell, and note rows that stop short of it."""
        if self.grid.lengths is None:
            return []
        lengths = self.grid.lengths[self.rows]
        width = np.bincount(lengths).argmax() if names_at is None else self.grid.lengths[names_at]
        beyond = [f for at, f in zip(self.positions, self.filled, strict=True) if at >= width]
        if beyond and (long := np.logical_or.reduce(beyond)[self.rows]).any():
            model = "most rows have" if names_at is None else "the header has"
            raise InputError(
                f"Row {self.rows[long.argmax()] + 1:,} of {self.grid.subject} has "
                f"{lengths[long.argmax()]:,} cells, but {model} {width:,}. Put quotes around any "
                "cell that holds the delimiter, name every column, or set the delimiter or the "
                "header row."
            )
        short = self.rows[lengths <= max((at for at in self.positions if at < width), default=0)]
        if not len(short):
            return []
        more = f" and {len(short) - 1:,} more" if len(short) > 1 else ""
        return [f"Cells are missing at the end of row {short[0] + 1:,}{more}; they count as blank."]

    def _drop_repeats(self, names: list[str]) -> list[str]:
        """Drop the copies of the header that joining several files leaves."""
        repeats = self.rows
        for cells, name in zip(self.cells, names, strict=True):
            if len(repeats):
                repeats = repeats[mask(pc.equal(cells, name))[repeats]]
        if not len(repeats):
            return []
        self.rows = np.setdiff1d(self.rows, repeats)
        return [f"Skipped the repeated header, first in {self._span(repeats[:1])}."]

    def _ends_in_sum(self, position: int) -> bool:
        readings = numbers.read(without(self.below(self.cells[position]), {"", *GAPS}))
        return any(
            np.isclose(np.nansum(values[:-1]), values[-1], rtol=0.005)
            for values in readings.values()
        )

    def _span(self, rows: np.ndarray) -> str:
        first, last = rows[0] + self.grid.first_row, rows[-1] + self.grid.first_row
        return f"row {first:,}" if first == last else f"rows {first:,} to {last:,}"
