"""Ours and the peers behind one signature: fit on a table with `t` and `y`, then answer for rows.

EconML's learners run with their defaults, on LightGBM with its defaults.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

Learner = Callable[[pd.DataFrame, pd.DataFrame], np.ndarray]


def _ours(name: str, train: pd.DataFrame, test: pd.DataFrame, **settings: Any) -> np.ndarray:
    import engine

    return getattr(engine, name)(**settings).fit(train, "t", "y").effect(test).to_numpy()


def _econml(name: str, train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    from econml.dml import CausalForestDML
    from econml.metalearners import TLearner, XLearner
    from lightgbm import LGBMClassifier, LGBMRegressor

    quiet: dict[str, Any] = {"n_jobs": 1, "verbose": -1, "random_state": 0}
    outcome, treatment = LGBMRegressor(**quiet), LGBMClassifier(**quiet)
    learner = {
        "T": TLearner(models=outcome),
        "X": XLearner(models=outcome, propensity_model=treatment),
        "forest": CausalForestDML(
            model_y=outcome, model_t=treatment, discrete_treatment=True, n_jobs=1, random_state=0
        ),
    }[name]
    columns = train.columns.drop(["t", "y"])
    features = pd.get_dummies(pd.concat([train[columns], test[columns]])).to_numpy(float)
    with warnings.catch_warnings(action="ignore"):
        learner.fit(train["y"].to_numpy(), train["t"].to_numpy(), X=features[: len(train)])
        return learner.effect(features[len(train) :])


STACK = "StackedEffects"
OURS: dict[str, Learner] = {
    STACK: partial(_ours, STACK),
    "SCI, recommended": partial(_ours, "SCI"),
    "SCI, published": partial(_ours, "SCI", variant="published"),
}
PEERS: dict[str, Learner] = {
    "EconML T-learner": partial(_econml, "T"),
    "EconML X-learner": partial(_econml, "X"),
    "EconML causal forest": partial(_econml, "forest"),
}
