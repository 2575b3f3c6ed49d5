"""Which rows are treated, which are controls, and which are left out."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.limits import check_limit
from engine.data.ids import text_of
from engine.effects.cells import YES_NO, check_table, column_of, kind_of, numbers, text_cells
from engine.effects.result import Question

LEAST_ROWS = 5  # In each arm: one for each fold.


@dataclass(frozen=True)
class Arms:
    """`rows` are the positions in use. `treated` and `outcome` are for those rows."""

    question: Question
    rows: np.ndarray
    treated: np.ndarray
    outcome: np.ndarray
    left_out: pd.DataFrame


def distinct(column: pd.Series) -> dict[str, Any]:
    """A column's values by their text, sorted."""
    values = {text_of(value): value for value in column.dropna().drop_duplicates().tolist()}
    return {text: values[text] for text in sorted(values) if text}


def _loose(text: str) -> object:
    return YES_NO.get(text.strip().lower(), text.strip().lower())


def _matching(wanted: Any, texts: Iterable[str]) -> list[str]:
    """The texts that spell `wanted`: exactly, or else in another case or as another yes or no."""
    exact, texts = text_of(wanted), list(texts)
    if exact in texts and _loose(exact) not in (0, 1):
        return [exact]
    return sorted((t for t in texts if _loose(t) == _loose(exact)), key=lambda t: t != exact)


def arm_names(column: pd.Series) -> list[str]:
    """The values as text, with one spelling of yes and one of no."""
    texts = distinct(column)
    repeats = {text for value in (0, 1) for text in _matching(value, texts)[1:]}
    return [text for text in texts if text not in repeats]


def yes_value(column: pd.Series) -> str | None:
    """The column's 1, true or yes, if it has one."""
    return next(iter(_matching(1, distinct(column))), None)


def event_choices(column: pd.Series) -> list[str]:
    """The labels of an outcome that is neither numbers nor yes and no. One must be counted."""
    if kind_of(column) != "category":
        return []
    texts = pd.Series(list(distinct(column)), dtype="str")
    return [] if _has_numbers(texts) or texts.map(_loose).isin((0, 1)).all() else list(texts)


def _has_numbers(texts: pd.Series) -> bool:
    return bool(pd.to_numeric(texts, errors="coerce").notna().any())


def _spellings(column: pd.Series, texts: Iterable[str], wanted: Any, role: str) -> list[str]:
    found = _matching(1 if wanted is None else wanted, texts)
    if not found:
        problem = "no 1, true or yes" if wanted is None else f"no value '{wanted}'"
        raise InputError(
            f"The column '{column.name}' has {problem}. Its values are "
            f"{listing(texts) or 'all blank'}. Give one of them as '{role}'."
        )
    return found


def _two_arms(
    column: pd.Series, values: dict[str, Any], treated: Any, control: Any
) -> tuple[list[str], list[str]]:
    chosen = _spellings(column, values, treated, "treated")
    others = [text for text in values if text not in chosen]
    if not others:
        raise InputError(
            f"Every row has '{chosen[0]}' in the column '{column.name}', so there is nobody to "
            "compare with. Choose a column that tells treated rows from controls."
        )
    compared = _spellings(column, values, others[0] if control is None else control, "control")
    if compared[0] in chosen:
        raise InputError(f"'{chosen[0]}' cannot be both treated and control. Choose two values.")
    if control is None and len(compared) < len(others):
        raise InputError(
            f"The column '{column.name}' has {len(values):,} values: {listing(values)}. "
            "Pick two arms to compare, as 'treated' and 'control'."
        )
    return chosen, compared


def _outcome(column: pd.Series, event: Any) -> tuple[np.ndarray, Any]:
    """The outcome as numbers, and the value counted as 1 if it was a label."""
    kind = kind_of(column)
    if kind == "date":
        raise InputError(
            f"The outcome '{column.name}' holds dates. Use a number, such as the days to that date."
        )
    if event is None:
        if kind == "number":
            return numbers(column), None
        texts = pd.Series(list(distinct(column)), dtype="str")
        if _has_numbers(texts) or not len(texts):
            return numbers(column), None
        if event_choices(column):
            raise InputError(
                f"The outcome '{column.name}' holds text: {listing(texts)}. Choose a numeric "
                "column, or give the value to count as 'event'."
            )
    values, text = distinct(column), text_cells(column)
    counted = _spellings(column, values, event, "event")
    return np.where(text.isna(), np.nan, text.isin(counted)), values[counted[0]]


def split_arms(
    table: pd.DataFrame,
    treatment: Hashable,
    outcome: Hashable,
    treated: Any = None,
    control: Any = None,
    event: Any = None,
) -> Arms:
    check_table(table)
    check_limit("rows", len(table), "The table")
    check_limit("columns", table.shape[1], "The table")
    arm = column_of(table, treatment, "the treatment")
    if treatment == outcome:
        raise InputError(
            f"'{treatment}' is both the treatment and the outcome. Choose two columns."
        )
    values, event = _outcome(column_of(table, outcome, "the outcome"), event)
    if table.empty:
        raise InputError("The table has no rows.")
    names, text = distinct(arm), text_cells(arm)
    sides = _two_arms(arm, names, treated, control)
    is_treated, is_control = (text.isin(side) for side in sides)
    known = ~np.isnan(values)
    for side, inside in zip(sides, (is_treated, is_control), strict=True):
        if (count := int((inside & known).sum())) < LEAST_ROWS:
            raise InputError(
                f"Only {count} rows with '{side[0]}' in '{treatment}' have a value in "
                f"'{outcome}'. Each arm needs at least {LEAST_ROWS}."
            )
    used = (is_treated | is_control) & known
    low, high = values[used].min(), values[used].max()
    if low == high:
        raise InputError(
            f"The outcome '{outcome}' is the same in every row, so nothing can have affected it."
        )
    reason = np.select(
        [text.isna()[~used], ~(is_treated | is_control)[~used]],
        ["the treatment is blank", "another arm"],
        "the outcome is blank",
    )
    dropped = pd.DataFrame({"arm": text[~used].fillna(""), "reason": reason})
    left_out = dropped.groupby(["arm", "reason"]).size().reset_index(name="rows")
    share = bool(np.isin(values[used], (0, 1)).all())
    question = Question(treatment, outcome, names[sides[0][0]], names[sides[1][0]], event, share)
    return Arms(question, np.flatnonzero(used), is_treated[used], values[used], left_out)


def covariates_of(
    table: pd.DataFrame, question: Question, covariates: Iterable[Hashable] | None
) -> list[Hashable]:
    """The covariates, checked. None means every other column."""
    taken = {question.treatment: "treatment", question.outcome: "outcome"}
    if covariates is None:
        return [name for name in table.columns if name not in taken]
    listed = isinstance(covariates, Iterable) and not isinstance(covariates, str)
    names: list[Hashable] = list(covariates) if listed else [covariates]
    for name in names:
        column_of(table, name, "a covariate")
        if name in taken:
            raise InputError(f"'{name}' is the {taken[name]}, so it cannot be a covariate too.")
    return list(dict.fromkeys(names))
