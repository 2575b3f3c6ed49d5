"""The effects page's examples."""

import importlib.util
from pathlib import Path

import pandas as pd

from engine.core.errors import InputError
from engine.data.examples import Example
from engine.data.files import DataFile
from engine.effects import worlds

_PUPILS = {
    "treatment": "tutored",
    "outcome": "exam_score",
    "covariates": [
        "prior_score",
        "attendance",
        "homework_hours",
        "school",
        "second_language",
        "age",
    ],
    "truth": "true_effect",
}
_SMOKERS = [
    "sex",
    "race",
    "age",
    "education",
    "smokeintensity",
    "smokeyrs",
    "exercise",
    "active",
    "wt71",
]
_WORKERS = {"treatment": "treat", "outcome": "re78"}
_LALONDE = "Data: LaLonde (1986) and Dehejia and Wahba (1999), from the `causaldata` package."


def _shipped(name: str) -> pd.DataFrame:
    """A table from `causaldata`, read without importing it, which would import statsmodels."""
    package = importlib.util.find_spec("causaldata")
    if package is None or package.origin is None:
        raise InputError("This example needs the package 'causaldata'. Install it with pip.")
    return pd.read_stata(Path(package.origin).parent / name / f"{name}.dta")


def _nhefs() -> list[DataFile]:
    table = _shipped("nhefs")[["seqn", "qsmk", *_SMOKERS, "wt82", "wt82_71"]]
    return [DataFile.from_table("nhefs.csv", table)]


def _lalonde(survey_controls: bool) -> list[DataFile]:
    table = _shipped("nsw_mixtape")
    if survey_controls:
        table = pd.concat([table[table["treat"] == 1], _shipped("cps_mixtape")])
    name = "lalonde_cps.csv" if survey_controls else "lalonde_nsw.csv"
    return [DataFile.from_table(name, table.drop(columns="data_id"))]


EXAMPLES = (
    Example(
        "tutoring",
        "Tutoring and exam scores",
        "2,000 generated pupils. Weaker ones are tutored more often, which hides the benefit. "
        "In truth it is largest for low prior scores and for second-language pupils.",
        lambda: [DataFile.from_table("tutoring.csv", worlds.tutoring())],
        _PUPILS,
    ),
    Example(
        "same-for-all",
        "Tutoring that helps everyone alike",
        "The same generated pupils, but the true effect is 4 points for each of them. "
        "An honest tool finds no groups here.",
        lambda: [DataFile.from_table("tutoring_same_for_all.csv", worlds.tutoring(varies=False))],
        _PUPILS,
    ),
    Example(
        "coupons",
        "A randomised coupon test",
        "6,000 generated customers in three arms. The coupon wins back those who have been away "
        "for six months, and slightly puts off the rest.",
        lambda: [DataFile.from_table("coupons.csv", worlds.coupons())],
        {
            "treatment": "offer",
            "treated": "coupon",
            "control": "none",
            "outcome": "bought",
            "covariates": ["months_since_order", "past_orders", "channel", "joined"],
            "truth": "true_effect",
        },
        {"randomised": True},
    ),
    Example(
        "nhefs",
        "Quitting smoking and weight (NHEFS)",
        "1,629 smokers followed from 1971 to 1982; the outcome is weight gained, in kg. Data: US "
        "National Center for Health Statistics, extract by Hernán and Robins, from the "
        "`causaldata` package.",
        _nhefs,
        {"treatment": "qsmk", "outcome": "wt82_71", "covariates": _SMOKERS},
        {"higher_is_better": False},
        generated=False,
    ),
    Example(
        "lalonde",
        "Job training, randomised (LaLonde)",
        f"445 men in a randomised programme; the outcome is 1978 earnings in dollars. {_LALONDE}",
        lambda: _lalonde(survey_controls=False),
        _WORKERS,
        {"randomised": True},
        generated=False,
    ),
    Example(
        "lalonde-survey",
        "Job training with survey controls (LaLonde)",
        "The same 185 trainees beside 15,992 survey respondents, few of whom resemble them. "
        f"The experiment's answer was about 1,800 dollars. {_LALONDE}",
        lambda: _lalonde(survey_controls=True),
        _WORKERS,
        generated=False,
    ),
)
