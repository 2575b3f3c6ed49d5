"""The effect estimators, for the tests that every estimator passes."""

import numpy as np
import pandas as pd

from engine import SCI, StackedEffects
from tests.contract import Case

QUICK = {"steps": 20, "width": 4}


def table():
    rng = np.random.default_rng(0)
    age, noise = rng.normal(size=(2, 300))
    town = rng.choice(["007", "7", "None"], 300)
    treated = rng.logistic(size=300) < 0.5 * age
    outcome = age + (town == "7") + treated * (1 + 2 * (age > 0)) + 0.5 * noise
    columns = {"age": np.where(noise > 2, np.nan, age), "town": town, "t": treated, "y": outcome}
    return pd.DataFrame(columns, [f"{number:04d}" for number in range(300)])


def case(estimator, name, **settings):
    return Case(
        name=name,
        estimator=estimator,
        settings=QUICK | settings,
        data=table,
        fit=lambda model, data, progress: model.fit(data, "t", "y", progress=progress),
        answer=lambda model, data: model.potential_outcomes(data),
        ids=lambda data: list(data.index),
    )


CASES = [
    case(StackedEffects, "StackedEffects"),
    case(SCI, "SCI-recommended"),
    case(SCI, "SCI-published", variant="published", balance="wasserstein"),
]
