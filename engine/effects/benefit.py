"""Who benefits: effects by group, and what treating the most promising rows would gain.

Groups come from covariates or from held-out predictions, never from a row's own outcome, so
their AIPW intervals mean what they say.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from engine.effects.cells import kind_of, numbers, text_cells
from engine.effects.result import Z_95, Estimate, Scores, UsedRows

_MOST_GROUPS = 10
_FIFTHS = ("top fifth", "second fifth", "middle fifth", "fourth fifth", "bottom fifth")


def benefit_rank(
    benefit: np.ndarray, weight: np.ndarray, folds: np.ndarray, seed: int
) -> np.ndarray:
    """The share of `weight` that is ahead of each row, with ties in random order.

    Ranks are taken within folds: a fold with high outcomes has models trained on the lower rest,
    so comparing across folds would show a pattern in pure noise.
    """
    order = np.lexsort((np.random.default_rng([seed, 5]).random(len(folds)), -benefit, folds))
    rank = np.empty(len(folds))
    for rows in np.split(order, np.bincount(folds).cumsum()[:-1]):
        rank[rows] = (weight[rows].cumsum() - weight[rows] / 2) / weight[rows].sum()
    return rank.clip(0, 1 - 1e-9)


def _by_group(rows: UsedRows, groups: Iterable[tuple[str, np.ndarray]]) -> pd.DataFrame:
    records = []
    for name, inside in groups:
        counted = inside & (rows.scores.weight > 0)
        if counted.any():
            both_arms = min(rows.treated[inside].sum(), (~rows.treated[inside]).sum()) >= 3
            found = rows.scores.average(inside) if both_arms else Estimate(*[np.nan] * 3)
            predicted = rows.held_out_effect[counted].mean()
            records.append((name, int(counted.sum()), *vars(found).values(), predicted))
    return pd.DataFrame(records, columns=["group", "rows", "estimate", "low", "high", "predicted"])


def effects_by_rank(rows: UsedRows) -> pd.DataFrame:
    fifth = (rows.rank * 5).astype(int)
    return _by_group(rows, ((name, fifth == place) for place, name in enumerate(_FIFTHS)))


def effects_by_column(rows: UsedRows, column: pd.Series) -> pd.DataFrame:
    """By value, or by fifths of a column that has many. `column` is the whole table's."""
    cells = column.iloc[rows.positions]
    text, kind = text_cells(cells), kind_of(cells)
    groups = []
    if kind == "category":
        common = sorted(text.value_counts().index[:_MOST_GROUPS])
        groups = [(name, text == name) for name in common]
        groups.append(("(all others)", text.notna() & ~text.isin(common)))
        return _by_group(rows, [*groups, ("(blank)", text.isna())])
    values = numbers(cells, kind)
    counted = values[~np.isnan(values) & (rows.scores.weight > 0)]
    tops = np.unique(counted)
    if len(tops) > _MOST_GROUPS:
        tops = np.unique(np.quantile(counted, np.arange(1, 6) / 5, method="lower"))
    for bottom, top in zip(np.r_[-np.inf, tops], tops, strict=False):
        inside = (values > bottom) & (values <= top)
        ends = [cells[inside].iloc[pick(values[inside])] for pick in (np.argmin, np.argmax)]
        groups.append((" to ".join(dict.fromkeys(map(_short, ends))), inside))
    return _by_group(rows, [*groups, ("(blank)", np.isnan(values))])


def _short(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value.date())
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if abs(float(value)) >= 1_000 else f"{value:.4g}"
    return str(value)


def policy_value(rows: UsedRows, chosen: np.ndarray, sign: int, cost: float = 0.0) -> Estimate:
    """The gain for each person in the population from treating the `chosen` rather than nobody."""
    scores = rows.scores
    net = chosen * (sign * scores.score - cost * scores.weight)
    return Scores(net, scores.weight, np.inf).average()


def gain_curve(rows: UsedRows, sign: int, cost: float = 0.0) -> pd.DataFrame:
    """The Qini curve: `policy_value` of the top 0%, 1%, … 100%, and the `share` that is."""
    percent, total = (rows.rank * 100).astype(int), rows.scores.weight.sum()
    weight = rows.scores.weight
    net = sign * rows.scores.score - cost * weight
    unit = np.abs(net).max() or 1.0  # Squares of a huge outcome would overflow.
    score = net / unit

    def running(values: np.ndarray) -> np.ndarray:
        return np.r_[0, np.bincount(percent, values, 100).cumsum()]

    gain = running(score) / total
    squares = running(score**2) - 2 * gain * running(score * weight) + gain**2 * total
    margin = Z_95 * np.sqrt(squares.clip(0) / (total * (total - 1)))
    return pd.DataFrame(
        {
            "top_percent": np.arange(101),
            "share": running(weight) / total,
            "gain": unit * gain,
            "low": unit * (gain - margin),
            "high": unit * (gain + margin),
        }
    )
