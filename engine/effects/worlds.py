"""Generated studies whose true effects are known."""

from typing import Literal

import numpy as np
import pandas as pd

Recorded = Literal["exactly", "roughly", "not at all"]
LESSON_EFFECT = 2.0
LESSON_STRENGTHS = (0.0, 0.5, 1.0, 1.5, 2.0)


def _coin(rng: np.random.Generator, log_odds: np.ndarray) -> np.ndarray:
    return (rng.logistic(size=len(log_odds)) < log_odds).astype(int)


def tutoring(rows: int = 2_000, varies: bool = True) -> pd.DataFrame:
    """Weaker pupils are tutored more often, so the raw difference makes tutoring look useless."""
    rng = np.random.default_rng(11)
    prior = rng.normal(60, 11, rows).clip(25, 92).round()
    attendance = (100 * rng.beta(9, 2, rows)).round()
    homework = rng.gamma(4, 1.2, rows).round(1)
    school = rng.choice(["city", "suburb", "rural"], rows, p=[0.45, 0.35, 0.2])
    language = rng.choice(["no", "yes"], rows, p=[0.7, 0.3])
    tutored = _coin(rng, -0.3 - 0.055 * (prior - 60) - 0.5 * (school == "rural"))
    effect = np.full(rows, 4.0)
    if varies:
        effect = 0.5 + 6 / (1 + np.exp((prior - 56) / 5)) + 3.5 * (language == "yes")
    untutored = (
        6 + 0.62 * prior + 0.1 * attendance + 4 * np.log1p(homework) + 2 * (school == "suburb")
    )
    return pd.DataFrame(
        {
            "pupil": [f"P{number:04d}" for number in range(1, rows + 1)],
            "prior_score": prior.astype(int),
            "attendance": attendance.astype(int),
            "homework_hours": np.where(rng.random(rows) < 0.04, np.nan, homework),
            "school": school,
            "second_language": language,
            "age": rng.integers(14, 18, rows),
            "tutored": tutored,
            "exam_score": (untutored + tutored * effect + rng.normal(0, 4, rows)).round(1),
            "true_effect": effect.round(3),
        }
    )


def coupons(rows: int = 6_000) -> pd.DataFrame:
    """A randomised offer that wins back lapsed customers and annoys loyal ones."""
    rng = np.random.default_rng(12)
    months = rng.integers(0, 13, rows)
    orders = rng.poisson(3, rows) + 1
    channel = rng.choice(["web", "app", "shop"], rows)
    offer = rng.choice(["none", "coupon", "newsletter"], rows, p=[0.4, 0.4, 0.2])
    usual = 1 / (1 + np.exp(0.9 + 0.12 * months - 0.2 * orders))
    effect = np.where(months >= 6, 0.2, -0.04) + 0.06 * (channel == "app")
    chance = usual + effect * (offer == "coupon")
    return pd.DataFrame(
        {
            "customer": np.arange(100_001, 100_001 + rows),
            "months_since_order": months,
            "past_orders": orders,
            "channel": channel,
            "joined": np.datetime64("2019-01-01") + rng.integers(0, 1_800, rows),
            "offer": offer,
            "bought": np.where(rng.random(rows) < chance, "yes", "no"),
            "true_effect": effect.round(3),
        }
    )


def recovery(confounding: float, recorded: Recorded, rows: int = 3_000) -> pd.DataFrame:
    """The lesson's world. Sicker patients get the drug, and do worse with or without it.

    The patients are the same at every setting, so that only the knobs move the picture.
    """
    rng = np.random.default_rng(13)
    severity, age, blur, noise = rng.normal(size=(4, rows))
    drug = _coin(rng, 0.8 * confounding * severity)
    notes = {"exactly": severity, "roughly": severity + blur, "not at all": blur}[recorded]
    health = 10 - 3 * severity - 0.5 * age + LESSON_EFFECT * drug + 1.5 * noise
    return pd.DataFrame(
        {"severity": severity, "notes": notes, "age": age, "drug": drug, "health": health}
    )
