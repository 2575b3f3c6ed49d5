"""A generated log of 15,000 likes, or a multiple of that."""

from benchmarks.common import Workload
from engine import KGCR
from engine.recommendation.worlds import large_log


def workload(times: int) -> Workload:
    users, items, rows = 750 * times, 600 * times, 15_000 * times
    log, triples = large_log(users, items, rows, triples=5 * items)
    return Workload(
        f"{rows:,} likes, {users:,} users, {items:,} items",
        lambda **settings: KGCR(**settings).fit(log, triples),
    )
