"""Finds the character between a text file's columns."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from engine.core.errors import InputError

NAMES = {"tab": "\t", "\\t": "\t", "space": " "}

_CANDIDATES = ("\t", ";", ",", "|", "::")
_SAMPLE_CHARACTERS = 2**19
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 4000
_COMMA_NUMBER = re.compile(r"\W{0,2}\d[\d. ]*,\d+\W{0,2}")
_UNSPLIT = re.compile(r"[\t;,|]|::")
_NUMBER = re.compile(r"[-+]?[\d.]+([eE][-+]?\d+)?")

# The csv module refuses a cell of over 128 KiB; the limit on bytes is the one that we state.
csv.field_size_limit(2**31 - 1)


def named(delimiter: str) -> str:
    """The delimiter that a user means by an option such as "tab"."""
    meant = NAMES.get(delimiter.lower(), delimiter)
    if meant not in _CANDIDATES and (len(meant) != 1 or meant in '"\n\r\0'):
        raise InputError(
            f"The delimiter must be one character, 'tab' or 'space', but is {delimiter!r}."
        )
    return meant


def first_rows(text: str, delimiter: str) -> list[list[str]]:
    """The first rows that hold anything, roughly split."""
    head = text[:_SAMPLE_CHARACTERS]
    if len(text) > len(head):
        head = head.rpartition("\n")[0] or head
    if len(delimiter) > 1:
        head, delimiter = head.replace(delimiter, "\x1f"), "\x1f"
    rows = csv.reader(io.StringIO(head), delimiter=delimiter, skipinitialspace=delimiter != " ")
    return list(islice((row for row in rows if row), _SAMPLE_ROWS))


def usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells in a row; the larger in a tie."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=1)


def detect(text: str) -> str | None:
    """The delimiter that splits `text` most evenly, or `None` if it has one column."""
    lines = [line for line in text[:_SAMPLE_CHARACTERS].split("\n") if line.strip()]
    lines = lines[:_SAMPLE_ROWS]
    if _is_one_column_of_decimals(lines):
        return None
    scores = {mark: _score(first_rows(text, mark)) for mark in _CANDIDATES}
    best = max(scores, key=scores.__getitem__)
    if scores[best]:
        return best
    return " " if _is_spaced([line.split() for line in lines]) else None


def _score(rows: list[list[str]]) -> float:
    """The shares of rows that split, of rows of the usual width, and of cells split in full."""
    split = [row for row in rows if len(row) > 1]
    # Many title lines may stand above a short table, and rows may stop short of their header.
    ends_as_table = len(split) > 1 and all(len(row) > 1 for row in rows[-len(split) :])
    if not split or not (2 * len(split) > len(rows) or ends_as_table or len(rows[0]) > 1):
        return 0.0
    width = usual_width(split)
    cells = list(islice((cell.strip() for row in split for cell in row), _SAMPLE_CELLS))
    whole = sum(not _UNSPLIT.search(cell) or bool(_COMMA_NUMBER.fullmatch(cell)) for cell in cells)
    even = sum(len(row) == width for row in split)
    return (len(split) + even) / len(rows) + whole / len(cells)


def _is_one_column_of_decimals(lines: list[str]) -> bool:
    """Whether this is one name above numbers like 1,5, which a comma would cut in two."""
    if len(lines) < 2 or not re.fullmatch(r"[^\W\d][^,;|\t]*", lines[0]):
        return False
    numbers = [line.strip() for line in lines[1:]]
    fractions = [number for number in numbers if not _NUMBER.fullmatch(number)]
    has_title = " " in lines[0].strip() and len(fractions) == len(numbers)
    return not has_title and all(re.fullmatch(r"-?[\d.]+,\d+", number) for number in fractions)


def _is_spaced(rows: list[list[str]]) -> bool:
    """Whether spaces make even columns with numbers in them, as words in a name do not."""
    rows = [row for row in rows if not row[0].startswith("#")]
    if len(rows) < 2 or len({len(row) for row in rows[:-1]}) > 1 or len(rows[0]) < 2:
        return False
    columns = zip(*rows[1:], strict=False)
    return any(all(_NUMBER.fullmatch(cell) for cell in column) for column in columns)
