"""Causal discovery's estimators, for the tests that every estimator passes."""

import numpy as np
import pandas as pd

from engine import CHCR, CausalNetwork
from tests.contract import Case

VALUES = ["007", "7", "None", "<b>x</b>"]


def table():
    rng = np.random.default_rng(0)
    cause, other = rng.integers(4, size=1500), rng.integers(2, size=1500)
    effect = (cause // 2 + other + (rng.random(1500) < 0.2)) % 4
    return pd.DataFrame({"007": np.array(VALUES)[cause], "7": effect, "other": other})


def pair_case(variant):
    return Case(
        name=f"CHCR-{variant}",
        estimator=CHCR,
        settings={"variant": variant},
        data=table,
        fit=lambda model, data, progress: model.fit(data, x="007", y="7", progress=progress),
        answer=lambda model, data: model.result_.mapping(reverse=False).table(),
        ids=lambda data: [*VALUES, "007"],
    )


def network_case(variant):
    return Case(
        name=f"CausalNetwork-{variant}",
        estimator=CausalNetwork,
        settings={"variant": variant, "restarts": 2, "resamples": 5},
        data=table,
        fit=lambda model, data, progress: model.fit(data, progress=progress),
        answer=lambda model, data: model.edges_,
        ids=lambda data: list(data.columns),
    )


CASES = [
    case(variant) for case in (pair_case, network_case) for variant in ("recommended", "published")
]
QUICK = {}
