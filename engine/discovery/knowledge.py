"""What the user knows about a network before seeing the data."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from engine.core.errors import InputError, listing
from engine.data.ids import text_of
from engine.discovery.settings import NetworkSettings


@dataclass(frozen=True)
class Knowledge:
    """Matrices over the variables, in which [u, v] speaks of u → v."""

    required: np.ndarray
    forbidden: np.ndarray
    before: np.ndarray  # u must come ahead of v, by tiers and chains of required edges.

    @classmethod
    def of(
        cls, settings: NetworkSettings, names: Sequence[Any], left_out: Sequence[Any] = ()
    ) -> Self:
        """Check the settings against the columns `names`, and refuse contradictions by name."""
        texts = [text_of(name) for name in (*names, *left_out)]
        numbers = {text: number for number, text in enumerate(texts)}

        def number(name: Any, setting: str) -> int:
            if text_of(name) not in numbers:
                raise InputError(
                    f"The setting '{setting}' names '{name}', which is not among the network's "
                    f"columns: {listing(texts)}."
                )
            return numbers[text_of(name)]

        required, forbidden = np.zeros((2, len(texts), len(texts)), bool)
        for cause, effect in settings.forbidden:
            forbidden[number(cause, "forbidden"), number(effect, "forbidden")] = True
        tier = np.full(len(texts), np.nan)
        for level, columns in enumerate(settings.tiers, 1):
            for name in columns:
                if tier[number(name, "tiers")] < level:
                    raise InputError(f"'{name}' is in two tiers. Keep it in one.")
                tier[number(name, "tiers")] = level
        for cause, effect in settings.required:
            u, v = number(cause, "required"), number(effect, "required")
            edge = f"'{cause}' → '{effect}'"
            if forbidden[u, v]:
                raise InputError(f"{edge} is both required and forbidden. Remove one of the two.")
            if max(u, v) >= len(names):
                raise InputError(
                    f"{edge} is required, but '{texts[max(u, v)]}' is constant or like an ID, "
                    "and is left out. Remove that edge."
                )
            required[u, v] = True

        reaches = _closure(required)
        for u, v in np.argwhere(required & reaches.T)[:1]:
            loop = _chain(required, v, u, texts) if u != v else f"'{texts[u]}'"
            raise InputError(f"The required edges form a loop: '{texts[u]}' → {loop}. Remove one.")
        earlier = tier[:, None] < tier
        for u, v in np.argwhere(reaches & earlier.T)[:1]:
            raise InputError(
                f"{_chain(required, u, v, texts)} is required, but '{texts[u]}' is in tier "
                f"{tier[u]:.0f}, after '{texts[v]}' in tier {tier[v]:.0f}. Change one of the two."
            )
        used = np.s_[: len(names), : len(names)]
        before = _closure(required | earlier)
        return cls(required[used], (forbidden | before.T)[used], before[used].copy())

    def random_order(self, rng: np.random.Generator) -> np.ndarray:
        """An order of the variables that respects `before`."""
        keys = rng.random(len(self.before))
        latest = np.maximum(keys, np.where(self.before, keys[:, None], 0).max(axis=0))
        return np.lexsort((self.before.sum(axis=0), latest))


def _closure(edges: np.ndarray) -> np.ndarray:
    reaches = edges.copy()
    for middle in np.flatnonzero(edges.any(axis=0) & edges.any(axis=1)):
        reaches[reaches[:, middle]] |= reaches[middle]
    return reaches


def _chain(edges: np.ndarray, start: int, end: int, names: list[str]) -> str:
    """A shortest path, written out."""
    paths, seen = [[start]], {start}
    for path in itertools.takewhile(lambda path: path[-1] != end, paths):
        for step in set(np.flatnonzero(edges[path[-1]]).tolist()) - seen:
            seen.add(step)
            paths.append([*path, step])
    found = next(path for path in paths if path[-1] == end)
    return " → ".join(f"'{names[step]}'" for step in found)
