"""A file's cells on their way to being a table, and what every step needs to know of cells."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.limits import check_limit

Cells: TypeAlias = pa.ChunkedArray

_GAP_WORDS = ("NA", "N/A", "N.A.", "NaN", "NaT", "<NA>", "NULL", "None", "missing", "\\N")
_EXCEL_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
# These stand for a gap among numbers, dates and truth values. Among text they are text.
GAPS = frozenset(
    [spelling for word in _GAP_WORDS for spelling in (word, word.lower(), word.title())]
    + ["NAN", "NONE", "MISSING", "?", ".", "-", "--", "–", "—", *_EXCEL_ERRORS]
)
_BYTES_A_CELL = 8
_ROWS_AROUND_A_TABLE = 100
_SAMPLE_SIZE = 200


@dataclass(frozen=True)
class Grid:
    """Every cell of a sheet or a text file as text, titles and blank rows included."""

    subject: str  # How messages name the file: "'trial.csv'".
    columns: list[Cells]
    first_row: int = 1  # The number that a spreadsheet shows beside the first row.
    lengths: np.ndarray | None = None  # In a text file, the number of cells in each row.
    native: frozenset[int] = frozenset()  # Columns that held a workbook's own fractions.


@dataclass(frozen=True)
class Column:
    """One column's cells below the header. A blank is null."""

    name: str
    cells: Cells
    written: Cells  # Before padding was trimmed.
    native: bool = False  # Its numbers were the file's own, so their decimal mark is ".".


@dataclass(frozen=True)
class Body:
    """A table's named columns, before they have types."""

    subject: str
    columns: list[Column]
    rows: np.ndarray  # Each row's number in the file.
    header: int | None = None
    notes: list[str] = field(default_factory=list)


def check_size(rows: int, columns: int, subject: str) -> None:
    """Refuse a shape that is over the limits, before any memory is spent on it."""
    check_limit("columns", columns, subject)
    check_limit("rows", rows, subject)
    shape = f"With its {columns:,} columns laid out in memory, {subject}"
    check_limit("unpacked_bytes", rows * columns * _BYTES_A_CELL, shape)


def check_grid_size(rows: int, columns: int, subject: str) -> None:
    """`check_size`, with room for the titles and blank rows that are not yet told from data."""
    check_size(max(rows - _ROWS_AROUND_A_TABLE, 0), columns, subject)


def distinct_names(names: Iterable[str]) -> list[str]:
    """Column names with blanks filled in, and "_2", "_3", … after repeats."""
    given = list(names)
    taken, result = set(given), []
    repeats: dict[str, int] = {}
    for position, written in enumerate(given, start=1):
        name = stem = written or f"column_{position}"
        if not written or written in repeats:
            while name in taken:
                repeats[stem] = repeats.get(stem, 1) + 1
                name = f"{stem}_{repeats[stem]}"
        repeats.setdefault(written, 1)
        taken.add(name)
        result.append(name)
    return result


def tidied(cells: Cells) -> Cells:
    """Cells without padding, and with one spelling for text that looks the same."""
    # A look at the bytes spares most columns any copy.
    texts = [np.frombuffer(chunk.buffers()[2] or b"", np.uint8) for chunk in cells.chunks]
    if any(text.max(initial=0) > 127 for text in texts):
        cells = pc.replace_substring(pc.utf8_normalize(cells, "NFC"), "\u00a0", " ")
    elif all(text.min(initial=127) > ord(" ") for text in texts):
        return cells
    return pc.utf8_trim_whitespace(cells)


def without(cells: Cells, unwanted: Iterable[str]) -> Cells:
    """Cells with null in place of the `unwanted` texts."""
    texts = pa.array(list(unwanted), cells.type)
    if (pc.min(pc.binary_length(cells)).as_py() or 0) > pc.max(pc.binary_length(texts)).as_py():
        return cells
    found = pc.is_in(cells, texts)
    return pc.if_else(found, None, cells) if pc.any(found).as_py() else cells


def sample(cells: Cells) -> Cells:
    """Some filled cells from all along a column, to rule a type out cheaply."""
    filled = cells.drop_null()
    if len(filled) <= _SAMPLE_SIZE:
        return filled
    return filled.take(np.linspace(0, len(filled) - 1, _SAMPLE_SIZE).astype(np.int64))


def all_match(cells: Cells, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(cells, pattern), min_count=0).as_py()


def any_match(cells: Cells, pattern: str) -> bool:
    return pc.any(pc.match_substring_regex(cells, pattern), min_count=0).as_py()


def mask(flags: Cells) -> np.ndarray:
    """Arrow's truth values as NumPy's, with null as false."""
    return flags.fill_null(False).to_numpy()
