"""Covariates to features: centred, scaled unless binary, clipped at ±5, with gaps marked."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.limits import check_limit
from engine.core.stored import require, stored
from engine.effects.cells import YES_NO, Kind, check_table, kind_of, numbers, text_cells

_CLIP = 5.0
_LEAST_ROWS = 5  # Rarer categories are pooled.
_CELL_BUDGET = 100_000_000  # Rows × category features, which is 400 MB.


@stored("effects.NumberColumn")
@dataclass(frozen=True)
class NumberColumn:
    """A gap takes the median, `fill`. If training had gaps, a second feature marks them."""

    name: Any
    kind: Kind
    centre: float
    scale: float
    fill: float
    gap_share: float
    varies: bool

    def __post_init__(self) -> None:
        sound = np.isfinite([self.centre, self.scale, self.fill, self.gap_share]).all()
        require(sound and self.scale > 0 and self.kind in ("number", "date"), "a broken column")

    @classmethod
    def fit(cls, column: pd.Series, kind: Kind) -> "NumberColumn":
        values = numbers(column, kind)
        known = values[~np.isnan(values)]
        if not len(known):
            return cls(column.name, kind, 0.0, 1.0, 0.0, 0.0, varies=False)
        low, lower, median, upper, high = np.quantile(
            known, [0, 0.005, 0.5, 0.995, 1], method="nearest"
        )
        # One mistyped number must not squeeze all the others together.
        usual = known.clip(lower, upper) if upper > lower else known
        size = float(np.abs(usual).max()) or 1.0
        binary = np.isin(known, (low, high)).all()
        scale = float(high - low if binary else (usual / size).std() * size) or 1.0
        centre, gaps = float((usual / size).mean() * size), 1 - len(known) / len(values)
        return cls(column.name, kind, centre, scale, float(median), gaps, bool(high > low))

    def labels(self) -> list[str]:
        return [str(self.name)] * self.varies + [f"{self.name} is blank"] * (self.gap_share > 0)

    def encode(self, column: pd.Series) -> list[np.ndarray]:
        values = numbers(column, self.kind)
        gaps = np.isnan(values)
        scaled = ((np.where(gaps, self.fill, values) - self.centre) / self.scale).clip(
            -_CLIP, _CLIP
        )
        return [scaled] * self.varies + [gaps - self.gap_share] * (self.gap_share > 0)

    def sides(self, feature: int, cut: float) -> tuple[str, str]:
        """The rows at or below a cut in one of this column's features, and those above it."""
        if feature or not self.varies:
            return f"{self.name} is not blank", f"{self.name} is blank"
        value = self.centre + cut * self.scale
        shown = f"{round(value, 2 - int(np.floor(np.log10(self.scale)))):,.10g}"
        if self.kind == "date":
            shown = str(np.datetime64(int(value), "D"))
        sides = [f"{self.name} ≤ {shown}", f"{self.name} > {shown}"]
        if self.gap_share > 0:
            sides[self.fill > value] += " or blank"
        return sides[0], sides[1]


@stored("effects.CategoryColumn")
@dataclass(frozen=True)
class CategoryColumn:
    """`shares` are of each level, then of the pooled rare levels, then of gaps.

    An unseen level counts as a rare one. Where training had none, it counts as the average.
    """

    name: Any
    levels: tuple[str, ...]
    shares: np.ndarray

    def __post_init__(self) -> None:
        require(self.shares.shape == (len(self.levels) + 2,), "categories without shares")
        require(np.isfinite(self.shares).all(), "shares that are not numbers")
        require(len(set(self.levels)) == len(self.levels), "a category listed twice")

    @classmethod
    def fit(cls, column: pd.Series, most: int) -> "CategoryColumn":
        counts = (
            text_cells(column)
            .value_counts()
            .sort_index()
            .sort_values(ascending=False, kind="stable")
        )
        kept = counts[counts >= _LEAST_ROWS].head(most).sort_index()
        sizes = np.r_[kept, counts.sum() - kept.sum(), len(column) - counts.sum()]
        return cls(column.name, tuple(kept.index), sizes / len(column))

    def _slots(self) -> np.ndarray:
        """Those that get a feature. Of two, one says it all."""
        present = np.flatnonzero(self.shares)
        return present if len(present) > 2 else present[1:]

    def _word(self, slot: int) -> str:
        return (*self.levels, "a rare value", "blank")[slot]

    def labels(self) -> list[str]:
        return [f"{self.name} is {self._word(slot)}" for slot in self._slots()]

    def slot_of(self, column: pd.Series) -> np.ndarray:
        text = text_cells(column)
        slot = pd.Index(self.levels, dtype="str").get_indexer(text)
        # A new file may spell yes and no another way, or hold nothing else and be typed as bool.
        for place, level in enumerate(self.levels):
            if level.lower() in YES_NO and (slot < 0).any():
                slot[(slot < 0) & (text.str.lower().map(YES_NO) == YES_NO[level.lower()])] = place
        return np.where(
            text.isna(), len(self.levels) + 1, np.where(slot < 0, len(self.levels), slot)
        )

    def encode(self, column: pd.Series) -> list[np.ndarray]:
        slot = self.slot_of(column)
        seen = self.shares[slot] > 0
        return [(seen * ((slot == s) - self.shares[s])).astype(np.float32) for s in self._slots()]

    def sides(self, feature: int, cut: float) -> tuple[str, str]:
        word, present = self._word(self._slots()[feature]), np.flatnonzero(self.shares)
        other = self._word(present[0]) if len(present) == 2 else f"not {word}"
        return f"{self.name} is {other}", f"{self.name} is {word}"


Column = NumberColumn | CategoryColumn


@stored("effects.Encoding")
@dataclass(frozen=True)
class Encoding:
    columns: tuple[Column, ...]

    def __post_init__(self) -> None:
        require(all(isinstance(column, Column) for column in self.columns), "an unknown column")

    @classmethod
    def fit(cls, table: pd.DataFrame, names: Sequence[Hashable]) -> "Encoding":
        kinds = {name: kind_of(table[name]) for name in names}
        texts = max(1, list(kinds.values()).count("category"))
        most = int(np.clip(_CELL_BUDGET / (len(table) * texts), 8, 100))
        encoding = cls(
            tuple(
                CategoryColumn.fit(table[name], most)
                if kind == "category"
                else NumberColumn.fit(table[name], kind)
                for name, kind in kinds.items()
            )
        )
        check_limit("columns", encoding.width, "The table, with a column for each category,")
        return encoding

    @property
    def width(self) -> int:
        """With nothing to go by there is one feature, always 0."""
        return max(1, len(self.labels()))

    def labels(self) -> list[str]:
        return [label for column in self.columns for label in column.labels()]

    def spans(self) -> list[tuple[Column, slice]]:
        """The columns that have features, each with where those stand."""
        found, start = [], 0
        for column in self.columns:
            if count := len(column.labels()):
                found.append((column, slice(start, start + count)))
                start += count
        return found

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        check_table(table)
        if missing := [column.name for column, _ in self.spans() if column.name not in table]:
            raise InputError(
                f"The model was trained with {listing(missing)}, which this table lacks. "
                "Add each as a column; its cells may be empty."
            )
        features = np.zeros((len(table), self.width), np.float32)
        for column, span in self.spans():
            features[:, span] = np.transpose(column.encode(table[column.name]))
        return features

    def notes(self) -> list[str]:
        """What training could not use in full."""
        notes = []
        if idle := [column.name for column in self.columns if not column.labels()]:
            notes.append(f"Not used, being constant, empty or all rare values: {listing(idle)}.")
        for column, _ in self.spans():
            if isinstance(column, CategoryColumn) and column.shares[-2] > 0.1:
                notes.append(
                    f"In '{column.name}', {column.shares[-2]:.0%} of rows have rare values, which "
                    "were pooled. Differences between those values are not adjusted for."
                )
        return notes

    def surprises(self, table: pd.DataFrame) -> list[str]:
        """What a new table holds that training gave no guide to."""
        notes = []
        for column, _ in self.spans():
            cells = table[column.name]
            if isinstance(column, CategoryColumn):
                odd = column.slot_of(cells) == len(column.levels)
                what = f"a value that is new or rare ({listing(cells[odd].unique(), 3)})"
            else:
                scaled = (numbers(cells, column.kind) - column.centre) / column.scale
                odd, what = np.abs(scaled) > _CLIP, "a value far outside the usual range"
            if odd.any():
                notes.append(f"In '{column.name}', {odd.sum():,} of {len(odd):,} rows have {what}.")
        return notes
