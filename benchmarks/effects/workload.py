"""A fit on a generated study."""

from benchmarks.common import Workload
from benchmarks.effects.generated import mixed_world
from engine.effects.stacked import StackedEffects

USUAL = 5_000


def workload(times: int) -> Workload:
    table = mixed_world("smooth", USUAL * times, 20, seed=0).table
    return Workload(
        f"{len(table):,} rows × 20 columns",
        lambda **settings: StackedEffects(**settings).fit(table, "t", "y"),
    )
