"""A fit on generated molecules: target, teacher and explainer."""

from benchmarks.common import Workload
from engine.explanation.gem import Gem
from engine.explanation.worlds import toy_molecules

USUAL = 300


def workload(times: int) -> Workload:
    graphs = toy_molecules(USUAL * times)
    return Workload(f"{len(graphs):,} molecules", lambda **settings: Gem(**settings).fit(graphs))
