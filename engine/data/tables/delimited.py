"""Splits CSV and its kin into a grid of cells."""

import csv
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from engine.core.errors import InputError
from engine.core.limits import limit
from engine.data.tables import delimiters
from engine.data.tables.grid import Grid, check_grid_size

_UNIT_SEPARATOR = "\x1f"  # Stands in where the delimiter is not one ASCII character.
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_BLOCK_BYTES = 2**25


def read(text: str, name: str, delimiter: str | None) -> tuple[Grid, str | None]:
    """The cells of `text`, and the delimiter between them (`None` for a single column)."""
    subject = f"'{name}'"
    found = None if delimiter is None else delimiters.named(delimiter)
    if hint := _EXCEL_HINT.match(text):
        found, text = found or delimiters.named(hint[1]), text[hint.end() - 1 :]
    found = found or delimiters.detect(text)
    mark = found if found and len(found.encode()) == 1 else _UNIT_SEPARATOR
    if found == " ":
        text = re.sub(r"(?m)^ | $", "", re.sub(r"[ \t]+", " ", text))
    elif found and found != mark:
        text = text.replace(found, mark)
    if "\0" in text or text.endswith("\n\n") or not text.endswith("\n"):
        text = text.replace("\0", "").rstrip("\n") + "\n"

    width = delimiters.usual_width(delimiters.first_rows(text, mark))
    data = text.encode(errors="replace")
    if '"' in text and not _is_well_quoted(data, mark):
        data = _requoted(text, mark, subject).encode(errors="replace")
    check_grid_size(_count_rows(data), width, subject)
    return _split(data, mark, width, subject), found


def _is_well_quoted(data: bytes, mark: str) -> bool:
    ends = f"\\x{ord(mark):02x}\\n"
    padding = "" if mark == " " else " *"
    cell = f'(?:"(?:[^"]|"")*"|{padding}(?:[^" {ends}][^{ends}]*)?)'
    to_last_quote = pa.array([data[: data.index(b"\n", data.rindex(b'"')) + 1]], pa.large_binary())
    return pc.match_substring_regex(to_last_quote, f"\\A(?:{cell}[{ends}])*\\z")[0].as_py()


def _requoted(text: str, mark: str, subject: str) -> str:
    """`text` with padding around quoted cells removed, and quotes that are mere text escaped."""
    ends = re.escape(mark) + "\\n"
    padding = "" if mark == " " else " *+"
    # Where a tab follows an open quote, the file was not written with quoting in mind.
    inside = '[^"\t]' if mark == "\t" else '[^"]'
    quoted = f'("(?:{inside}|"")*+"){padding}(?=[{ends}])'

    def mend(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        if mark != "\t" and match[2].count('"') < 2:
            line = text.count("\n", 0, match.start()) + 1
            raise InputError(
                f"Line {line:,} of {subject} opens a quote that does not close at the end of a "
                f"cell: {match[2][:40]}. Close it, and double any quote inside the cell."
            )
        return '"' + match[2].replace('"', '""') + '"'

    return re.sub(f'(?<![^{ends}]){padding}(?:{quoted}|("[^{ends}]*))', mend, text)


def _count_rows(data: bytes) -> int:
    """The number of lines, less those inside quotes if that could matter to the limit."""
    lines = data.count(b"\n")
    if lines <= limit("rows") or b'"' not in data:
        return lines
    rows, inside = 0, False
    for start in range(0, len(data), _BLOCK_BYTES):
        block = np.frombuffer(data, np.uint8)[start : start + _BLOCK_BYTES]
        quoted = np.logical_xor.accumulate(block == ord('"')) ^ inside
        rows += int(np.count_nonzero((block == ord("\n")) & ~quoted))
        inside = bool(quoted[-1])
    return rows


def _split(data: bytes, mark: str, width: int, subject: str) -> Grid:
    """Arrow splits the rows of the usual width, and hands over the rest."""
    uneven: dict[int, str] = {}
    widest = width

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        nonlocal widest
        uneven[row.number - 1], widest = row.text, max(widest, row.actual_columns)
        return "skip"

    names = [str(position) for position in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            # Rows are numbered only without threads.
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
            arrow_csv.ParseOptions(
                delimiter=mark,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid as error:
        raise InputError(
            f"{subject} cannot be split into rows, or has a row of over "
            f"{_BLOCK_BYTES // 2**20} MB. Check that it is a table."
        ) from error
    count = len(table) + len(uneven)
    check_grid_size(count, widest, subject)
    lengths = np.full(count, width, np.int32)
    if not uneven:
        return Grid(subject, table.columns, lengths=lengths)

    rows = list(csv.reader(uneven.values(), delimiter=mark))
    lengths[list(uneven)] = [len(row) for row in rows]
    order = np.empty(count, np.int64)
    order[np.delete(np.arange(count), list(uneven))] = np.arange(len(table))
    order[list(uneven)] = np.arange(len(table), count)
    blank = pa.repeat(pa.scalar("", pa.large_string()), len(table))
    columns = []
    for position in range(widest):
        usual = table.column(position).chunks if position < width else [blank]
        others = [row[position] if position < len(row) else "" for row in rows]
        columns.append(pa.chunked_array([*usual, pa.array(others, pa.large_string())]).take(order))
    return Grid(subject, columns, lengths=lengths)
