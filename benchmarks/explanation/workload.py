"""A fit on generated molecules: target, teacher and explainer."""

from benchmarks.common import Workload
from engine.explanation.examples import EXAMPLES
from engine.explanation.gem import Gem
from engine.explanation.worlds import toy_molecules

USUAL = 300


def workload(times: int) -> Workload:
    """The first example's epochs are fixed, whereas the default ones fall as the data grows."""
    graphs, fixed = toy_molecules(USUAL * times), dict(EXAMPLES[0].settings)
    return Workload(f"{len(graphs):,} molecules", lambda **more: Gem(**fixed | more).fit(graphs))
