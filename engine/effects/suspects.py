"""Finds covariates that look like an ID, or like the outcome or the treatment in disguise.

No rule catches an ordinary mediator: only the user knows what was measured after treatment.
"""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import pandas as pd
from pandas.api import types

from engine.effects.arms import Arms
from engine.effects.cells import kind_of, numbers, text_cells
from engine.effects.sample import at_most

_MOST_ROWS = 30_000
_MOST_TERMS = 400

Findings = Iterator[tuple[Hashable, str]]


def find_suspects(
    table: pd.DataFrame, arms: Arms, covariates: Sequence[Hashable]
) -> dict[Hashable, str]:
    """Each suspect column, with a sentence that says why."""
    found = dict(_identifiers(table, covariates))
    picked = at_most(np.arange(len(arms.rows)), _MOST_ROWS, np.random.default_rng(0))
    rows, outcome = table.iloc[arms.rows[picked]], arms.outcome[picked]
    numeric, codes = {}, {}
    for name in (name for name in covariates if name not in found):
        if (kind := kind_of(rows[name])) == "category":
            codes[name] = text_cells(rows[name]).factorize()[0] + 1
        else:
            numeric[name] = numbers(rows[name], kind)
            codes[name] = pd.factorize(numeric[name], sort=True)[0] + 1
    for name, reason in (
        *_outcome_copies(numeric, outcome),
        *_outcome_parts(numeric, outcome),
        *_treatment_copies(codes, set(numeric), arms.treated[picked]),
        *_empty_cells(codes, outcome),
    ):
        found.setdefault(name, reason)
    return {name: f"'{name}' {found[name]}." for name in covariates if name in found}


def _identifiers(table: pd.DataFrame, covariates: Sequence[Hashable]) -> Findings:
    for name in covariates:
        known = table[name].dropna()
        if len(known) < max(20, 0.9 * len(table)):
            continue
        whole = types.is_numeric_dtype(known) and (known % 1 == 0).all()
        if (whole or kind_of(known) == "category") and known.is_unique:
            yield name, "is different in every row, like an ID"


def _outcome_copies(numeric: dict[Hashable, np.ndarray], outcome: np.ndarray) -> Findings:
    """The outcome in other units, or its logarithm, even with gaps."""
    for name, values in numeric.items():
        known = np.flatnonzero(~np.isnan(values))[:3_000]
        pair = pd.DataFrame({"column": values[known], "outcome": outcome[known]})
        if len(pair) >= 20 and abs(pair.rank().corr().to_numpy()[0, 1]) > 0.995:
            yield name, "puts the rows in the same order as the outcome, so it may be a copy of it"


def _outcome_parts(numeric: dict[Hashable, np.ndarray], outcome: np.ndarray) -> Findings:
    """A linear fit has R² > 0.99: name the columns whose partial R² is over 0.99 too."""
    frame = pd.DataFrame(dict(enumerate(numeric.values())))
    frame = frame.loc[:, frame.max() > frame.min()]
    if not 0 < frame.shape[1] <= min(_MOST_TERMS, len(outcome) / 3) or np.ptp(outcome) == 0:
        return
    frame = frame / frame.abs().max()
    design = ((frame - frame.mean()) / frame.std()).fillna(0).to_numpy()
    target = outcome / np.abs(outcome).max()
    target = (target - target.mean()) / target.std()
    inverse = np.linalg.inv(design.T @ design + 1e-8 * len(design) * np.eye(design.shape[1]))
    slopes = inverse @ (design.T @ target)
    rest = np.sum((target - design @ slopes) ** 2) + 1e-6 * len(target)
    if rest < 0.01 * len(target):
        names = list(numeric)
        for place in frame.columns[slopes**2 / inverse.diagonal() > 99 * rest]:
            yield (
                names[place],
                (
                    "is one of the columns that add up to the outcome. Keep it only if it was "
                    "known before the treatment"
                ),
            )


def _treatment_copies(
    codes: dict[Hashable, np.ndarray], ordered: set[Hashable], treated: np.ndarray
) -> Findings:
    """One column predicts the treatment far better than any other, or all but perfectly."""
    auc = {name: _held_out_auc(code, name in ordered, treated) for name, code in codes.items()}
    runner_up = sorted([0.5, 0.5, *auc.values()])[-2]
    for name, score in auc.items():
        if score >= 0.985 or score >= max(0.85, runner_up + 0.2):
            yield (
                name,
                f"gives away the treatment (AUC {score:.2f}), so it may follow from it",
            )


def _held_out_auc(codes: np.ndarray, ordered: bool, treated: np.ndarray) -> float:
    """How well the share treated at each value, in one half of the rows, ranks the other half."""
    if treated.all() or not treated.any():
        return 0.5
    if ordered and codes.max() > 16:
        below = np.bincount(codes).cumsum()[codes] / len(codes)
        codes = np.where(codes == 0, 0, np.ceil(16 * below)).astype(int)
    half = np.random.default_rng(0).random(len(codes)) < 0.5
    predicted, slots = np.empty(len(codes)), codes.max() + 1
    for seen in (half, ~half):
        hits, rows = (np.bincount(codes[seen], w, slots) for w in (treated[seen], None))
        predicted[~seen] = ((hits + treated.mean()) / (rows + 1))[codes[~seen]]
    ranks = pd.Series(predicted).rank().to_numpy()
    return float((ranks[treated].mean() - ranks[~treated].mean()) / len(ranks) + 0.5)


def _empty_cells(codes: dict[Hashable, np.ndarray], outcome: np.ndarray) -> Findings:
    """(Column at its mode) × (outcome at its mode) has an empty cell where 20 rows are due."""
    results = pd.factorize(outcome)[0]
    usual = results == np.bincount(results).argmax()
    for name, code in codes.items():
        common = code == np.bincount(code).argmax()
        table = np.bincount(2 * common + usual, minlength=4).reshape(2, 2)
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / len(outcome)
        if ((table == 0) & (expected >= 20)).any():
            yield name, "rules out some values of the outcome, as a second outcome would"
