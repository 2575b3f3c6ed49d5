"""Does the test of variation hold its level and find what is there? Do the intervals cover?

    python -m benchmarks.effects.honesty [level|power]

It calls the functions that `fit` calls, and skips the network, which they do not use.
"""

import sys
from functools import partial

import numpy as np

from benchmarks.common import cached_all, print_table
from benchmarks.effects.generated import SHAPES, World, confounded_world
from engine.effects.adjustment import adjust
from engine.effects.averages import aipw_scores
from engine.effects.encoding import Encoding
from engine.effects.sample import Sample
from engine.effects.variation import find_variation


def judge(world: World) -> tuple[bool, bool, float]:
    """Whether variation is claimed, whether the interval holds the true 1, and the error."""
    table = world.table
    features = Encoding.fit(table, list(table.columns[:-2])).encode(table)
    sample = Sample.of(features, table["t"].to_numpy(bool), table["y"].to_numpy(), seed=0)
    adjustment = adjust(sample, randomised=False, seed=0)
    average = aipw_scores(adjustment).average()
    varies = find_variation(adjustment, seed=0).varies
    return varies, average.low <= 1 <= average.high, average.estimate - 1


def simulate(confounding: str, shape: str | None, rows: int, seeds: range) -> dict[str, object]:
    def one(seed: int) -> tuple[bool, bool, float]:
        return judge(confounded_world(confounding, shape, rows, seed))

    name = f"effects-honesty-{confounding}-{shape}"
    found = np.array([*cached_all({f"{name}-{s}": partial(one, s) for s in seeds}).values()])
    claimed, covered, bias = found.mean(axis=0).tolist()
    about = {"confounding": confounding, "effect": shape or "constant", "rows": rows}
    return about | {
        "sets": len(seeds),
        "variation claimed": claimed,
        "covered": covered,
        "bias": bias,
    }


def main(parts: list[str]) -> None:
    plans: list[tuple[str, str | None, int, range]] = []
    if "level" in parts:
        plans += [(confounding, None, 1_000, range(400)) for confounding in ("linear", "quadratic")]
    if "power" in parts:
        plans += [("quadratic", shape, 2_000, range(100)) for shape in SHAPES]
    print_table([simulate(*plan) for plan in plans])


if __name__ == "__main__":
    main(sys.argv[1:] or ["level", "power"])
