"""A network's fit on a generated table."""

import numpy as np
import pandas as pd

from benchmarks.common import Workload
from engine.discovery.network import CausalNetwork

USUAL = 5_000
_COLUMNS, _VALUES = 20, 3


def workload(times: int) -> Workload:
    """Each column has up to two earlier ones as its causes."""
    rng, rows = np.random.default_rng(0), USUAL * times
    codes = np.zeros((_COLUMNS, rows), int)
    for column in range(_COLUMNS):
        causes = rng.permutation(column)[: rng.integers(1, 3)]
        given = _VALUES ** np.arange(len(causes)) @ codes[causes]
        odds = rng.dirichlet(np.full(_VALUES, 0.5), _VALUES**2)
        codes[column] = rng.spawn(1)[0].multinomial(1, odds[given]).argmax(axis=1)
    table = pd.DataFrame(codes.T).add_prefix("column ")
    return Workload(
        f"a network of {rows:,} rows × {_COLUMNS} columns",
        lambda **settings: CausalNetwork(**settings).fit(table),
    )
