"""Finds the header among a file's first rows, from how they differ from the rows below."""

import re
import statistics
from collections import Counter
from enum import Enum, auto

from engine.data.tables import dates, numbers
from engine.data.tables.grid import GAPS

ROWS_SEEN = 100
_MOST_TITLE_ROWS = 40
_YEARS = range(1900, 2101)
_NUMBER = re.compile(numbers.LOOKS_NUMERIC)
_BRACKETED = re.compile(r"[(\[].*[)\]]")


class Kind(Enum):
    GAP = auto()
    WORD = auto()
    NUMBER = auto()
    DATE = auto()


def kind_of(cell: str) -> Kind:
    if not cell or cell in GAPS:
        return Kind.GAP
    if dates.looks_like_date(cell):
        return Kind.DATE
    return Kind.NUMBER if _NUMBER.match(cell) else Kind.WORD


class Top:
    """The first rows that hold anything, with their numbers in the file."""

    def __init__(self, rows: list[list[str]], row_numbers: list[int]) -> None:
        self.rows = rows
        self.row_numbers = row_numbers
        self.kinds = [[kind_of(cell) for cell in row] for row in rows]
        self.filled = [sum(map(bool, row)) for row in rows]
        self.usual = statistics.median_high(self.filled)

    def start(self) -> int:
        """The table's first row: the header if it has one, below any titles."""
        above = 0
        for at in range(min(_MOST_TITLE_ROWS, len(self.rows) - 1)):
            if at and self._is_header_below_titles(at, above):
                return at
            is_comment = self.rows[at][0].startswith("# ") and self.filled[at] != self.usual
            above = max(above, 1 if is_comment else self.filled[at])
        at = 0
        while at < min(_MOST_TITLE_ROWS, len(self.rows) - 1) and self._is_lone_title(at):
            at += 1
        return at

    def is_header(self, at: int) -> bool:
        """Whether row `at` holds names rather than the first values."""
        if self.contrast(at):
            return True
        if not self._is_words(at):
            return self._are_number_labels(at)
        return not self._resembles_rows_below(at)

    def is_units(self, at: int) -> bool:
        """Whether row `at`, just below the header, holds units such as "kg", or only dashes."""
        if at >= len(self.rows) - 1 or not self._is_words(at):
            return False
        if not self.contrast(at):
            return len(self.rows[at]) > 1 and not "".join(self.rows[at]).strip("-–—")
        pairs = zip(self.rows[at], self.kinds_below(at), strict=True)
        over_text = [cell for cell, kind in pairs if kind is Kind.WORD and cell not in GAPS]
        below = {cell for row in self.rows[at + 1 :] for cell in row if cell and cell not in GAPS}
        is_unique = below.isdisjoint(self.rows[at])
        return is_unique and all(not cell or _BRACKETED.fullmatch(cell) for cell in over_text)

    def contrast(self, at: int) -> int:
        """In how many columns of numbers or dates row `at` holds something else."""
        return sum(
            below in (Kind.NUMBER, Kind.DATE) and kind not in (Kind.GAP, below)
            for kind, below in zip(self.kinds[at], self.kinds_below(at), strict=True)
        )

    def kinds_below(self, at: int) -> list[Kind]:
        """What each column mostly holds below row `at`."""
        below = []
        for position in range(len(self.rows[at])):
            counts = Counter(row[position] for row in self.kinds[at + 1 :])
            del counts[Kind.GAP]
            below.append(max(counts, key=lambda k: (counts[k], k.value), default=Kind.GAP))
        return below

    def _is_words(self, at: int) -> bool:
        return Kind.NUMBER not in self.kinds[at] and Kind.DATE not in self.kinds[at]

    def _is_lone_title(self, at: int) -> bool:
        # ",value" is the header that pandas writes for a Series.
        names_series = len(self.rows[at]) == 2 and not self.rows[at][0]
        return self.filled[at] == 1 < self.usual and self._is_words(at) and not names_series

    def _is_header_below_titles(self, at: int, above: int) -> bool:
        """`above` is the most cells that a row above `at` has."""
        filled = self.filled[at]
        if filled < max(2, above, self.usual - 1) or not self._is_words(at):
            return False
        before, own, after = self.row_numbers[at - 1 : at + 2]
        is_set_off = own - before > 1 and after - own == 1
        if filled == above:
            return is_set_off and self.contrast(at) > 0 and self.is_header(at) and at == 1
        if len(self.rows[0]) == 2 and not self.rows[0][0]:
            return False
        # Below a header that leaves its index unnamed, one stray word must not be enough.
        needed = 1 if self.rows[0][0] else 2
        return is_set_off or 2 * above <= filled or self.contrast(at) >= needed

    def _are_number_labels(self, at: int) -> bool:
        """Whether the numbers in row `at` are years, or count the columns, unlike those below."""
        where = [i for i, kind in enumerate(self.kinds[at]) if kind is Kind.NUMBER]
        cells = [self.rows[at][i] for i in where]
        below = [row[i] for row in self.rows[at + 1 :] for i in where if row[i]]
        if not (cells and below and all(cell.isdecimal() and len(cell) < 5 for cell in cells)):
            return False
        labels = [int(cell) for cell in cells]
        if all(label in _YEARS for label in labels) and len(set(labels)) == len(labels):
            years = sum(cell.isdecimal() and len(cell) == 4 and cell < "2200" for cell in below)
            return 2 * years < len(below)
        counts = labels[0] in (0, 1) and labels == list(range(labels[0], labels[0] + len(labels)))
        fractions = all(not cell.lstrip("-").isdecimal() for cell in below)
        return counts and (len(labels) >= 5 or (fractions and len(labels) >= 2))

    def _resembles_rows_below(self, at: int) -> bool:
        """Whether the words in row `at` recur in their columns, or are IDs of the same pattern."""
        row = self.rows[at]
        if {"source", "target"} & set(row):  # Also what a flow network calls its two ends.
            return False
        others = [other for other in self.rows[at + 1 :] if other != row]
        alike = 0
        for position, cell in enumerate(row):
            column = [other[position] for other in others]
            pattern = _pattern(cell)
            is_id = pattern != cell and 2 * sum(_pattern(c) == pattern for c in column) > len(
                column
            )
            alike += bool(cell) and (is_id or (len(cell) > 1 and cell in column))
        return 2 * alike > self.filled[at]


def _pattern(cell: str) -> str:
    return re.sub(r"\d+", "#", cell)
