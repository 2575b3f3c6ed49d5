"""What discovery can be told: about a pair, about a network, and on the page, which does both."""

import contextlib
import json
import math
import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from engine.core.errors import InputError
from engine.core.settings import MethodSettings, setting

MOST_BINS = 1000


@dataclass(frozen=True, kw_only=True)
class ColumnSettings(MethodSettings):
    """How columns become categories."""

    bins: int | dict[Any, Any] | None = setting(
        None,
        "Bins",
        "Cut numeric columns into this many equally full bins. By column, give a number of bins "
        'or the cut points: {"age": [18, 65], "income": 4}.',
    )
    gaps: Literal["unknown", "value"] = setting(
        "unknown",
        "Blank and ? cells",
        "'unknown': a pair skips such rows, and a network fills them in from the other columns. "
        "'value': a gap is a category of its own.",
    )
    pool_below: int = setting(
        0, "Pool rare values", "Values with fewer rows than this count as one.", low=0
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.bins, str):  # As a command line gives it.
            with contextlib.suppress(ValueError):
                object.__setattr__(self, "bins", json.loads(self.bins))
        if isinstance(self.bins, dict):
            bins = {column: _checked_bins(wanted) for column, wanted in self.bins.items()}
            object.__setattr__(self, "bins", bins)
        elif self.bins is not None and not isinstance(_checked_bins(self.bins), int):
            raise InputError("Cut points in 'bins' need their column, as in {'age': [18, 65]}.")


def _checked_bins(wanted: Any) -> int | list[float]:
    if isinstance(wanted, numbers.Integral) and 2 <= int(wanted) <= MOST_BINS:
        return int(wanted)
    cuts = list(wanted) if isinstance(wanted, Iterable) else []
    if cuts and all(isinstance(cut, numbers.Real) and math.isfinite(cut) for cut in cuts):
        return sorted({float(cut) for cut in cuts})
    raise InputError(
        f"The setting 'bins' takes a whole number from 2 to {MOST_BINS:,}, or a list of cut "
        f"points for a column, but got {wanted!r}."
    )


@dataclass(frozen=True, kw_only=True)
class PairSettings(ColumnSettings):
    """The settings of `CHCR`."""

    confidence: float = setting(
        0.9,
        "Evidence needed",
        "The share of the evidence that one explanation needs, or the pair is undecided.",
        low=0.5,
        high=0.9999,
    )


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(ColumnSettings):
    """The settings of `CausalNetwork`."""

    max_parents: int = setting(
        4, "Most causes a column", "In a network, the most direct causes of one.", low=1, high=8
    )
    restarts: int = setting(
        8, "Restarts", "How many random orders a network's search starts from.", low=1, high=1000
    )
    resamples: int = setting(
        30,
        "Resamples",
        "How many bootstrap resamples measure the strength of a network's edges; 0 for none.",
        low=0,
        high=10_000,
    )
    required: tuple[Any, ...] = setting(
        (), "Required edges", "Pairs of (cause, effect) that the network must have."
    )
    forbidden: tuple[Any, ...] = setting(
        (), "Forbidden edges", "Pairs of (cause, effect) that the network may not have."
    )
    tiers: tuple[Any, ...] = setting(
        (), "Time tiers", "Lists of columns, earliest first. Nothing causes an earlier tier."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("required", "forbidden", "tiers"):
            groups = tuple(_checked_group(name, group) for group in getattr(self, name))
            object.__setattr__(self, name, groups)


def _checked_group(setting_name: str, group: Any) -> tuple[Any, ...]:
    is_list = isinstance(group, Iterable) and not isinstance(group, str)
    columns = tuple(group) if is_list else (group,)
    if setting_name != "tiers" and len(columns) != 2:
        raise InputError(
            f"The setting '{setting_name}' must be a list of (cause, effect) pairs, "
            f"but holds {group!r}."
        )
    return columns


@dataclass(frozen=True, kw_only=True)
class DiscoverySettings(NetworkSettings, PairSettings):
    """The page's and the command's settings, of which a pair and a network each take theirs."""

    def only(self, kind: type[ColumnSettings]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in kind.names()}


SETTINGS = DiscoverySettings
