"""Studies whose answers are known. The averages do not use the network, so it is kept small."""

import numpy as np
import pytest

import engine
from dashboard.views.effects import sections, trust_sections
from engine.core.progress import silent
from engine.effects import follow_ups
from engine.effects.arms import split_arms
from engine.effects.suspects import find_suspects
from engine.registry import METHODS
from tests.effects.contract import QUICK

EXAMPLES = METHODS["effects"].examples


def analysed(name, **changes):
    example = EXAMPLES[name]
    options = {**example.roles, **example.settings, **QUICK, **changes}
    return engine.analyse("effects", example.files(), **options)


def suspects(table, treatment, outcome, **arms):
    others = table.columns.drop([treatment, outcome])
    return set(find_suspects(table, split_arms(table, treatment, outcome, **arms), others))


@pytest.fixture(scope="module")
def tutoring():
    return analysed("tutoring")


def test_quitting_smoking_adds_about_3_4_kg(data_folder):
    table = engine.read_table(data_folder / "effects" / "nhefs.csv")
    usual = EXAMPLES["nhefs"].roles["covariates"]
    model = engine.StackedEffects(**QUICK).fit(table, "qsmk", "wt82_71", usual)
    assert model.average_effect_.estimate == pytest.approx(3.4, abs=0.25)
    assert model.raw_difference_.estimate == pytest.approx(2.54, abs=0.01)
    assert model.left_out_["rows"].sum() == 63 and not model.warnings_
    assert suspects(table, "qsmk", "wt82_71") == {"seqn", "wt71", "wt82", "smkintensity82_71"}


def test_the_mens_e_mail_lifts_visits_by_about_7_7_points(data_folder):
    table = engine.read_table(data_folder / "effects" / "hillstrom.csv.gz")
    arms = {"treated": "Mens E-Mail", "control": "No E-Mail"}
    assert suspects(table, "segment", "visit", **arms) == {"conversion", "spend"}
    table = table.drop(columns=["conversion", "spend"])
    model = engine.SCI(randomised=True, **QUICK).fit(table, "segment", "visit", **arms)
    assert model.average_effect_.estimate == pytest.approx(0.077, abs=0.002)
    assert model.left_out_.to_numpy().tolist() == [["Womens E-Mail", "another arm", 21_387]]


def test_survey_controls_get_the_overlap_warning_and_the_effect_on_the_treated(data_folder):
    path = data_folder / "effects" / "lalonde_psid.csv"
    outcome = engine.analyse("effects", path, treatment="treat", outcome="re78", **QUICK)
    found = outcome.model.effect_on_treated_
    assert found.low < 1_794 < found.high and abs(found.estimate - 1_794) < 1_500
    answer, warning, *_ = sections.report(outcome, {})
    assert "among the treated" in answer.sentence and "−15,205" in answer.sentence
    assert "overlap poorly" in warning.sentence
    assert "Everyone" not in sections.averages(outcome).content.layout.yaxis.ticktext
    assert outcome.result.groups["rows"].between(30, 45).all()  # Fifths of the 185 treated.


@pytest.mark.parametrize(
    ("name", "rows"), [("nhefs", 1_629), ("lalonde", 445), ("lalonde-survey", 16_177)]
)
def test_the_real_examples_read_with_their_roles(name, rows):
    inputs, example = METHODS["effects"].module("inputs"), EXAMPLES[name]
    assert len(inputs.read(example.files(), inputs.Roles(**example.roles)).table) == rows


def test_tutoring_is_recovered_with_the_columns_that_drive_it(tutoring):
    result, truth = tutoring.result, tutoring.data.table["true_effect"]
    average, real = result.findings.average, {"prior_score", "second_language"}
    assert result.findings.raw.high < average.low < truth.mean() < average.high
    assert np.sqrt(np.mean((result.rows.effect - truth) ** 2)) < 0.45 * truth.std()
    assert result.findings.heterogeneity.varies
    assert set(result.drivers.query("low > 0")["column"]) == real
    assert {condition.split()[0] for condition in result.rules["condition"][1:]} == real
    assert result.groups["low"].iloc[0] > result.groups["high"].iloc[-1]
    assert result.balance["before"].abs().max() > 0.4 > 4 * result.balance["after"].abs().max()


def test_an_effect_that_is_the_same_for_all_is_shown_as_one():
    outcome = analysed("same-for-all")
    assert "does not show that the effect varies" in sections.variation(outcome).sentence
    assert outcome.result.rows.effect.std() < 0.5 and len(outcome.result.rules) == 1


def test_where_lower_is_better_the_most_negative_effects_come_first():
    result = analysed("coupons", higher_is_better=False).result
    assert result.groups["high"].iloc[0] < 0.1 < result.groups["low"].iloc[-1]
    assert result.gains["gain"].iloc[-1] == pytest.approx(-result.findings.average.estimate)


def test_the_reference_has_the_real_average_and_far_less_spread(tutoring):
    reference, effect = follow_ups.reference(tutoring, silent), tutoring.result.rows.effect
    assert reference.mean() == pytest.approx(effect.mean(), abs=0.7)
    assert reference.std() < effect.std() / 3


def test_placebos_are_confounded_like_the_treatment_but_show_no_effect(tutoring):
    table = follow_ups.placebo(tutoring, silent)
    assert table["raw"].max() < -2 and abs(table["estimate"].mean()) < 0.25
    assert trust_sections.placebo(tutoring, table).tone == "plain"
    assert trust_sections.placebo(tutoring, table.assign(low=1)).tone == "warning"
