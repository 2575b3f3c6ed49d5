"""The paper's simulation: both variants and the peers, on the same pairs.

python -m benchmarks.discovery.pairs [--seed N] [--repeats N] [--peer-repeats N] [WORLD:ROWS...]
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from benchmarks.common import print_table
from benchmarks.discovery import peers
from engine.discovery.experiments import EDGES, is_right, verdict_of
from engine.discovery.simulation import STRUCTURES, draw_world

Rule = Callable[[np.ndarray], str]
CONCENTRATIONS = {"paper": None, "sparse": 0.3, "weak": 10.0}
_PARTS = [f"paper:{rows}" for rows in (1000, 3000, 10_000, 100_000)]
_PARTS += [f"{world}:{rows}" for world in ("sparse", "weak") for rows in (1000, 10_000)]


def as_rows(counts: np.ndarray) -> np.ndarray:
    """A row of two codes for each observation."""
    return np.argwhere(counts).repeat(counts[counts > 0], axis=0)


def _test(counts: np.ndarray) -> str:
    return "undecided" if chi2_contingency(counts).pvalue < peers.ALPHA else "independent"


def _peer(name: str, counts: np.ndarray) -> str:
    """A link with no arrow counts as undecided, and so never as a false edge."""
    joined, arrows = peers.search(name, as_rows(counts))
    if arrows.any():
        return "x_causes_y" if arrows[0, 1] else "y_causes_x"
    return "undecided" if joined.any() else "independent"


OURS: dict[str, Rule] = {
    "recommended": partial(verdict_of, variant="recommended"),
    "recommended, confidence 0.999": partial(verdict_of, variant="recommended", confidence=0.999),
    "published": partial(verdict_of, variant="published"),
    "χ² test": _test,
}
THEIRS: dict[str, Rule] = {name: partial(_peer, name) for name in peers.PEERS}


def trials(world: str, rows: int, repeats: int, peer_repeats: int, seed: int) -> pd.DataFrame:
    """Each pair's true structure and verdicts. The peers, which are slow, judge the first ones."""
    rng, found = np.random.default_rng([seed, rows, list(CONCENTRATIONS).index(world)]), []
    for done, structure in enumerate(STRUCTURES * repeats):
        rules = OURS | THEIRS if done < peer_repeats * len(STRUCTURES) else OURS
        counts = draw_world(structure, rng, concentration=CONCENTRATIONS[world]).sample(rows, rng)
        counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
        found.append({"truth": structure} | {name: rule(counts) for name, rule in rules.items()})
    return pd.DataFrame(found)


def measures(truth: pd.Series, verdicts: pd.Series) -> dict[str, Any]:
    """In percent of the pairs that were judged."""
    truth, verdicts = truth[verdicts.notna()], verdicts.dropna()
    right = pd.Series(map(is_right, truth, verdicts))
    decided, direct, confounded = verdicts != "undecided", truth.isin(EDGES), truth == "confounded"
    shares = {
        "False edges": verdicts[confounded].isin(EDGES),
        "Right when decided": right[decided],
        "Decided": decided,
        "Causes found": right[direct],
        "Reversed": (verdicts.isin(EDGES) & ~right)[direct],
        "Causes called confounded": verdicts[direct] == "confounded",
        "Confounders named": verdicts[confounded] == "confounded",
    }
    return {name: round(100 * share.mean(), 1) for name, share in shares.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=_PARTS)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--repeats", type=int, default=1000, help="of each of the four structures")
    parser.add_argument("--peer-repeats", type=int, default=100)
    options = parser.parse_args()
    for part in options.parts:
        world, rows = part.split(":")
        peer_repeats = options.peer_repeats if world == "paper" else 0
        table = trials(world, int(rows), options.repeats, peer_repeats, options.seed)
        truth = table.pop("truth")
        print_table([{part: name} | measures(truth, table[name]) for name in table])
