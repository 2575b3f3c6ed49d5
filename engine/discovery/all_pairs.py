"""A network's columns, two at a time."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from engine.core.errors import InputError
from engine.core.progress import Progress
from engine.core.settings import Settings
from engine.discovery.columns import cross, row_counts
from engine.discovery.inputs import Observations
from engine.discovery.network_columns import encode
from engine.discovery.result import PairResult, Summary
from engine.discovery.search import distinct_rows
from engine.discovery.variable import Variable
from engine.discovery.verdict import CONFIDENCE, judge

MOST_COLUMNS = 40  # Of the matrix. A wider network's best connected columns stand in it.


def _rule(settings: Settings) -> tuple[Any, float]:
    """A saved network's settings have no confidence of their own."""
    values = settings.values()
    return values["variant"], values.get("confidence", CONFIDENCE)


def _seen(variable: Variable, is_seen: np.ndarray) -> Variable:
    if is_seen.all():
        return variable
    values = list(itertools.compress(variable.values, is_seen))
    return dataclasses.replace(variable, values=values, cuts=None, pooled=(), gap=-1)


def _judged(
    pair: Sequence[Variable], codes: np.ndarray, weights: np.ndarray, settings: Settings
) -> PairResult | None:
    counts = cross(codes[0], codes[1], weights, (len(pair[0].values), len(pair[1].values)))
    rows, columns = counts.sum(axis=1) > 0, counts.sum(axis=0) > 0
    if min(rows.sum(), columns.sum()) < 2:
        return None
    finding = judge(counts[rows][:, columns], *_rule(settings))
    return PairResult(_seen(pair[0], rows), _seen(pair[1], columns), finding)


def one_pair(data: Observations, x: Variable, y: Variable, settings: Settings) -> PairResult:
    """Judge two of a network's columns, with the network's categories."""
    weights = row_counts(data.table, data.count)
    result = _judged((x, y), encode(data.table, (x, y)), weights, settings)
    if result is None:
        raise InputError(f"'{x.name}' and '{y.name}' do not both vary in the rows that have both.")
    return result


def all_pairs(
    data: Observations,
    variables: Sequence[Variable],
    graph: np.ndarray,
    settings: Settings,
    progress: Progress,
) -> pd.DataFrame:
    """The summary of each pair that can be judged."""
    degrees = (graph | graph.T).sum(axis=0)
    kept = [variables[at] for at in np.sort(np.argsort(-degrees, kind="stable")[:MOST_COLUMNS])]
    codes, weights = distinct_rows(encode(data.table, kept), row_counts(data.table, data.count))
    pairs = list(itertools.combinations(range(len(kept)), 2))
    rows = []
    for done, (one, other) in enumerate(pairs):
        progress(done / len(pairs), "Judging each pair")
        result = _judged((kept[one], kept[other]), codes[[one, other]], weights, settings)
        rows += [] if result is None else [result.summary()]
    return pd.DataFrame(rows, columns=Summary._fields)


def edge_p_values(
    data: Observations, variables: Sequence[Variable], graph: np.ndarray, progress: Progress
) -> dict[frozenset[Any], float]:
    """Pearson's test that each edge's ends are independent, given the effect's other causes."""
    codes, weights = encode(data.table, variables), row_counts(data.table, data.count)
    edges, p_values = np.argwhere(graph), {}
    for done, (cause, effect) in enumerate(edges):
        progress(done / len(edges), "Testing each edge")
        causes = np.flatnonzero(graph[:, effect]).tolist()
        family = [*(at for at in causes if at != cause), cause, effect]
        sizes = [len(variables[at].values) for at in family]
        is_whole = (codes[family] >= 0).all(axis=0)
        cells = np.ravel_multi_index(tuple(codes[family][:, is_whole]), sizes)
        counts = np.bincount(cells, weights[is_whole], np.prod(sizes)).reshape(-1, *sizes[-2:])
        counts = counts[counts.any(axis=(1, 2))]
        rows, columns = counts.sum(axis=2, keepdims=True), counts.sum(axis=1, keepdims=True)
        expected = rows * columns / rows.sum(axis=1, keepdims=True)
        statistic = ((counts - expected)[expected > 0] ** 2 / expected[expected > 0]).sum()
        freedom = (((rows > 0).sum(axis=(1, 2)) - 1) * ((columns > 0).sum(axis=(1, 2)) - 1)).sum()
        ends = frozenset((variables[cause].name, variables[effect].name))
        p_values[ends] = float(chdtrc(freedom, statistic)) if freedom else np.nan
    return p_values
