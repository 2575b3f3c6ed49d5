"""Time and memory to the first answer, beside EconML.

    python -m benchmarks.effects.speed [usual|large]

Ours is the page's whole analysis, checks included. A peer only fits and predicts. Imports and
compilation come first, since a worker has done both before its first job.
"""

import sys
from typing import Any

import numpy as np

from benchmarks.common import in_fresh_process, measure, print_table
from benchmarks.effects.generated import mixed_world
from benchmarks.effects.learners import PEERS, STACK

SIZES = {"usual": (5_000, 50), "large": (500_000, 20)}
_TOO_SLOW = ("large", "EconML causal forest")


def time_once(name: str, rows: int, width: int) -> dict[str, Any]:
    world = mixed_world("interactions", rows, width, seed=0)
    table = world.table
    if name == STACK:
        from engine.effects.analysis import analyse, warm_up
        from engine.effects.inputs import Roles, Study
        from engine.effects.settings import EffectSettings

        warm_up()
        with measure() as cost:
            _, result = analyse(Study(table, Roles(treatment="t", outcome="y")), EffectSettings())
        effect = result.rows.effect
    else:
        PEERS[name](table[:200], table[:200])
        with measure() as cost:
            effect = PEERS[name](table, table)
    return {
        "data": f"{rows:,} × {width}",
        "learner": name,
        "CPU s": round(cost.cpu, 1),
        "peak MB": round(cost.peak_mb),
        "√PEHE, own rows": float(np.sqrt(np.mean((effect - world.effect) ** 2))),
    }


if __name__ == "__main__":
    from benchmarks.effects.speed import time_once as importable

    for size in sys.argv[1:] or SIZES:
        names = [name for name in (STACK, *PEERS) if (size, name) != _TOO_SLOW]
        print_table([in_fresh_process(importable, name, *SIZES[size]) for name in names])
