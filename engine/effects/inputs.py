"""One table, with the roles of its columns."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.settings import Settings, setting
from engine.core.stored import stored
from engine.data.files import DataFile
from engine.effects.arms import Arms, covariates_of, split_arms
from engine.effects.cells import column_of, kind_of, numbers
from engine.effects.worlds import tutoring

Value = str | int | float | bool | None

_TREATMENT = re.compile(r"t|w|.*treat.*|arm|group|variant|segment|expos.*|interven.*|condition")
_OUTCOME = re.compile(r"y|y_.*|.*outcome.*|target|result|response|conver.*")
_CONTROL = re.compile(r"0|false|none|non?\b.*|not\b.*|.*(control|placebo|untreated|holdout).*|ctrl")


@stored("effects.Roles")
@dataclass(frozen=True, kw_only=True)
class Roles(Settings):
    treatment: str | None = setting(None, "Treatment", "The column that says who was treated.")
    outcome: str | None = setting(None, "Outcome", "The column that the treatment may change.")
    covariates: tuple[str, ...] | None = setting(
        None, "Covariates", "What was known before the treatment. By default, every other column."
    )
    treated: Value = setting(None, "Treated", "The treated arm's value. By default 1, true or yes.")
    control: Value = setting(None, "Control", "The value to compare with, if there are several.")
    event: Value = setting(None, "Event", "For an outcome that is text, the value to count.")
    truth: str | None = setting(
        None, "True effect", "In simulated data, each row's true effect. Used only for scoring."
    )


@stored("effects.Study")
@dataclass(frozen=True)
class Study:
    """A table. Its roles are all filled in, unless it is only there to be scored."""

    table: pd.DataFrame
    roles: Roles

    def arms(self) -> Arms:
        roles = self.roles
        return split_arms(
            self.table, roles.treatment, roles.outcome, roles.treated, roles.control, roles.event
        )

    def truth(self, rows: np.ndarray) -> np.ndarray | None:
        """The true effects at these positions, where a column has them."""
        return None if self.roles.truth is None else numbers(self.table[self.roles.truth])[rows]


def only_table(files: Sequence[DataFile]) -> pd.DataFrame:
    if len(files) != 1:
        names = listing(file.name for file in files) or "none"
        raise InputError(f"Treatment effects need exactly one table, but the files are {names}.")
    return files[0].table


def guess_treatment(table: pd.DataFrame, outcome: str | None = None) -> str | None:
    """A column of few values with a telling name, or else the first with two values."""
    counts = {name: table[name].head(20_000).nunique() for name in table if name != outcome}
    named = [n for n, k in counts.items() if 2 <= k <= 12 and _TREATMENT.fullmatch(n.lower())]
    two = [name for name, count in counts.items() if count == 2]
    # A sorted file's first rows are all of one arm.
    late = [n for n, k in counts.items() if k == 1 and 2 <= table[n].nunique() <= 12]
    named += [name for name in late if _TREATMENT.fullmatch(name.lower())]
    return next(iter(named + two + late), None)


def guess_control(values: Sequence[str]) -> str:
    """The arm with a telling name, or else the first."""
    return next((value for value in values if _CONTROL.fullmatch(value.lower())), values[0])


def guess_outcome(table: pd.DataFrame, *taken: str | None) -> str | None:
    """A column with a telling name, or else the last that is numeric or has two values."""
    free = [name for name in table if name not in taken]
    named = [name for name in free if _OUTCOME.fullmatch(name.lower())]
    usable = (n for n in free[::-1] if kind_of(table[n]) == "number" or table[n].nunique() == 2)
    return named[0] if named else next(usable, None)


def read(files: Sequence[DataFile], roles: Roles) -> Study:
    table = only_table(files)
    treatment = roles.treatment or guess_treatment(table, roles.outcome)
    outcome = roles.outcome or guess_outcome(table, treatment, roles.truth)
    for role, name in (("treatment", treatment), ("outcome", outcome)):
        if name is None:
            raise InputError(
                f"No column of '{files[0].name}' looks like the {role}. Name one of "
                f"{listing(table.columns)} as '{role}'."
            )
    roles = dataclasses.replace(roles, treatment=treatment, outcome=outcome)
    covariates = covariates_of(table, Study(table, roles).arms().question, roles.covariates)
    if roles.truth is not None:
        numbers(column_of(table, roles.truth, "the true effect"))
        covariates = [name for name in covariates if name != roles.truth]
    return Study(table, dataclasses.replace(roles, covariates=tuple(covariates)))  # type: ignore[arg-type]


def templates() -> list[DataFile]:
    table = tutoring(rows=60).drop(columns="true_effect")
    named = table.rename(columns={"tutored": "treatment", "exam_score": "outcome"})
    return [DataFile.from_table("effects_template.csv", named)]
