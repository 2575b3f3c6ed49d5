"""Small logs that several test files share."""

import functools

import numpy as np
import pandas as pd

from engine import KGCR, DataFile
from engine.recommendation.log import Columns, read_log
from tests.recommendation.contract import QUICK, tables


def frame(histories):
    """{"u": "ab"} is a user u who liked the items a and b."""
    rows = [(user, item) for user, items in histories.items() for item in items]
    return pd.DataFrame(rows, columns=["user_id", "item_id"])


def random_log(users=30, items=14, seed=0):
    rng = np.random.default_rng(seed)
    likes = {user: rng.choice(items, rng.integers(2, 7), replace=False) for user in range(users)}
    facts = [(item, "has", f"a{a}") for item in range(items) for a in rng.choice(5, 2)]
    triples = pd.DataFrame(facts, columns=["head", "relation", "tail"])
    return read_log(frame(likes), Columns("user_id", "item_id"), triples=triples)


@functools.cache
def shelves(**settings):
    """A model of three groups of users, who each like one shelf: items 100-109, 110-119, …"""
    return KGCR(**{"dimension": 8, "epochs": 20} | settings).fit(*tables())


def quick(*data, **roles):
    return KGCR(**QUICK).fit(*data, **roles)


def csv(name, *lines):
    return DataFile(name, "\n".join(lines).encode())
