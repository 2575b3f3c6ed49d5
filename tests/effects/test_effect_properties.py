"""What must hold for any table."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dashboard.views.effects.sections import report
from engine import StackedEffects
from engine.core.outcome import Outcome
from engine.effects.analysis import analyse
from engine.effects.inputs import Roles, Study
from engine.effects.settings import EffectSettings
from tests.effects import contract

TINY = {"steps": 2, "width": 2}
COLUMNS = {
    "normal": lambda rng, rows: rng.normal(size=rows),
    "huge": lambda rng, rows: 1e200 * rng.normal(size=rows),
    "gaps": lambda rng, rows: rng.choice([np.nan, np.inf, 1.0, 2.5], rows),
    "text": lambda rng, rows: rng.choice(np.array(["007", "7", "None", None], object), rows),
    "dates": lambda rng, rows: np.datetime64("2020-01-01") + rng.integers(0, 900, rows),
    "flag": lambda rng, rows: rng.random(rows) < 0.1,
    "constant": lambda rng, rows: np.ones(rows),
    "empty": lambda rng, rows: np.full(rows, np.nan),
    "effect": lambda rng, rows: np.arange(rows),  # It gives the treatment away, too.
}


@settings(max_examples=10)
@given(
    seed=st.integers(0, 99),
    sizes=st.tuples(st.integers(5, 60), st.integers(5, 60)),
    names=st.sets(st.sampled_from(list(COLUMNS))),
    binary=st.booleans(),
    randomised=st.booleans(),
)
def test_any_small_table_gets_consistent_answers_and_a_report(
    seed, sizes, names, binary, randomised
):
    rng, rows = np.random.default_rng(seed), sum(sizes)
    table = pd.DataFrame({"t": np.repeat([0, 1], sizes)})
    table["y"] = table["t"] + 0.4 * rng.normal(size=rows)
    if binary:
        table["y"] = (table["y"] > table["y"].median()).astype(int)
    table = table.assign(**{name: COLUMNS[name](rng, rows) for name in sorted(names)})
    study = Study(table, Roles(treatment="t", outcome="y"))
    chosen = EffectSettings(randomised=randomised, **TINY)
    model, result = analyse(study, chosen)

    effect, control, treated = result.effects.iloc[:, -4:-1].to_numpy(float).T
    assert result.effects.iloc[:, :-4].equals(table)
    assert effect == pytest.approx(treated - control) and np.isfinite(effect).all()
    assert model.effect(table[::-1]).to_numpy() == pytest.approx(effect[::-1], abs=1e-5)
    average = model.average_effect_
    assert average.low <= average.estimate <= average.high
    assert 0 <= model.heterogeneity_.p_value <= 1
    if binary:
        assert np.abs(np.r_[control, treated] - 0.5).max() <= 0.5 + 1e-9
        assert average.low >= -1 and average.high <= 1
    sections = report(Outcome(study, model, result, chosen), {})
    assert not re.findall(r"\b(?:nan|inf|unknown)\b", " ".join(s.sentence for s in sections))


@pytest.fixture(scope="module")
def plain():
    return StackedEffects(**TINY).fit(contract.table(), "t", "y")


@settings(max_examples=4)
@given(power=st.integers(-30, 30), shift=st.integers(-100, 100))
def test_the_outcomes_unit_scales_the_answer_and_nothing_else(plain, power, shift):
    table, factor = contract.table(), 10.0**power
    model = StackedEffects(**TINY).fit(table.assign(y=factor * (table["y"] + shift)), "t", "y")
    assert model.average_effect_.low / factor == pytest.approx(plain.average_effect_.low, rel=1e-3)
    found = model.effect(table).to_numpy() / factor
    assert found == pytest.approx(plain.effect(table).to_numpy(), abs=0.02)


def test_swapping_the_arms_turns_the_effect_round(plain):
    swapped = StackedEffects(**TINY).fit(contract.table(), "t", "y", treated=False)
    assert swapped.raw_difference_.low == pytest.approx(-plain.raw_difference_.high)
    assert (
        plain.average_effect_.low < -swapped.average_effect_.estimate < plain.average_effect_.high
    )
