"""KGCR's two variants, for the tests that every estimator passes."""

import numpy as np
import pandas as pd

from engine import KGCR
from tests.contract import Case

USERS = ["007", "7", "None", "<b>x</b>", *(f"u{number}" for number in range(56))]


def tables():
    """Three groups of users, each of which likes its own ten items."""
    rng = np.random.default_rng(0)
    rows = [
        (user, 100 + 10 * (number % 3) + int(item))
        for number, user in enumerate(USERS)
        for item in rng.choice(10, 6, replace=False)
    ]
    facts = [(100 + item, "shelf", f"shelf {item // 10}") for item in range(30)]
    return (
        pd.DataFrame(rows, columns=["user_id", "item_id"]),
        pd.DataFrame(facts, columns=["head", "relation", "tail"]),
    )


def case(variant):
    return Case(
        name=f"recommendation-KGCR-{variant}",
        estimator=KGCR,
        settings={"variant": variant, "dimension": 8, "epochs": 8},
        data=tables,
        fit=lambda model, data, progress: model.fit(*data, progress=progress),
        answer=lambda model, data: model.recommend(USERS[:4], k=24),
        ids=lambda data: [*USERS[:4], *range(110, 130)],
    )


CASES = [case("recommended"), case("published")]
QUICK = {"dimension": 8, "epochs": 3}
