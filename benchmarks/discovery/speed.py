"""The CPU time of one pair, once warm, beside the peers.

python -m benchmarks.discovery.speed
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import print_table
from benchmarks.discovery import peers
from benchmarks.discovery.pairs import as_rows
from engine import CHCR
from engine.discovery.simulation import STRUCTURES, draw_world
from engine.discovery.verdict import judge


def _milliseconds(work: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    """The median over `inputs`, after one call to warm up."""
    work(inputs[0])
    times = []
    for one in inputs:
        start = time.process_time()
        work(one)
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


def timings(rows: int, repeats: int) -> dict[str, float]:
    """On 15×15 pairs, of the four structures in equal shares. CHCR reads text, the peers codes."""
    rng = np.random.default_rng(rows)
    counts = [draw_world(s, rng, fewest_values=15).sample(rows, rng) for s in STRUCTURES * repeats]
    seen = [table[table.any(axis=1)][:, table.any(axis=0)] for table in counts]
    codes = [rng.permutation(as_rows(table)) for table in counts]
    words = pd.array([f"value {number}" for number in range(15)], dtype="str")
    tables = [pd.DataFrame({"x": words[pair[:, 0]], "y": words[pair[:, 1]]}) for pair in codes]
    times = {
        "CHCR.fit, from rows of text": _milliseconds(lambda t: CHCR().fit(t, "x", "y"), tables),
        "CHCR.fit_counts": _milliseconds(lambda table: CHCR().fit_counts(table), counts),
        "The verdict alone": _milliseconds(judge, seen),
        "The published verdict alone": _milliseconds(lambda t: judge(t, "published"), seen),
    }
    for peer in peers.PEERS:
        times[peer] = _milliseconds(partial(peers.search, peer), codes)
    return times


if __name__ == "__main__":
    table = {f"{rows:,} rows": timings(rows, count) for rows, count in ((3000, 10), (10**6, 1))}
    print_table(pd.DataFrame(table).rename_axis("CPU ms"))
