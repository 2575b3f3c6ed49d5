"""Each method's time and memory at its usual size and at ten times that.

python -m benchmarks.scaling [METHOD...]
"""

import importlib
import sys
from typing import Any

import psutil

from benchmarks.common import in_fresh_process, measure, print_table
from engine.registry import METHODS


def fit_once(method: str, times: int) -> dict[str, Any]:
    """Imports and compilation come first, since a worker has done both before its first job."""
    analysis = METHODS[method].module("analysis")
    getattr(analysis, "warm_up", lambda: None)()
    workload = importlib.import_module(f"benchmarks.{method}.workload").workload(times)
    before = psutil.Process().memory_info().rss / 2**20
    with measure() as cost:
        workload.fit()
    return {
        "method": method,
        "data": workload.description,
        "CPU s": round(cost.cpu, 1),
        "peak MB": round(cost.peak_mb),
        "of which the fit": round(cost.peak_mb - before),
    }


if __name__ == "__main__":
    from benchmarks.scaling import fit_once as importable

    methods = sys.argv[1:] or METHODS
    print_table(
        [in_fresh_process(importable, name, times) for name in methods for times in (1, 10)]
    )
