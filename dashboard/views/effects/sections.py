"""The answer's sections, and the report that gathers those of every tab."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dashboard.figures.effects import headline as figures
from dashboard.figures.effects.units import Units
from dashboard.figures.section import Section
from dashboard.text import counted, plain
from dashboard.views.effects import benefit_sections, method_sections, sentences, trust_sections
from engine.core.outcome import Outcome
from engine.effects.result import Scored

_MOST_ROWS = 1_000


def answer(outcome: Outcome) -> Section:
    result = outcome.result
    sentence = sentences.average(result.findings)
    if isinstance(result, Scored):
        question, units = result.findings.question, Units.of(result.findings)
        sentence = (
            f"**For {counted(len(result.effect), 'new row')}, the predicted effect on "
            f"{sentences.outcome_name(question)} averages {units.amount(result.effect.mean())}**, "
            f"from {sentences.contrast(question)}."
        )
    return Section("", sentence, tone="answer")


def warnings(outcome: Outcome) -> Section:
    """What must be read before the estimate. Its sentence is empty if there is nothing."""
    result = outcome.result
    notes = result.findings.warnings + (result.notes if isinstance(result, Scored) else [])
    return Section("", " ".join(map(plain, notes)), tone="warning")


def _described(outcome: Outcome) -> np.ndarray | slice:
    """The rows that the leading average is over."""
    result = outcome.result
    return result.rows.treated if result.findings.overlap.poor else slice(None)


def variation(outcome: Outcome) -> Section:
    result = outcome.result
    if isinstance(result, Scored):
        sentence = sentences.variation(result.findings, result.effect)
        return Section("", f"The test in the study that trained the model: {sentence}")
    return Section(
        "", sentences.variation(result.findings, result.rows.effect[_described(outcome)])
    )


def histogram(outcome: Outcome, reference: np.ndarray | None = None) -> Section:
    result, units = outcome.result, Units.of(outcome.result.findings)
    if isinstance(result, Scored):
        caption = "One predicted effect for each new row."
        return Section("", "", figures.histogram(result.effect, units), caption)
    rows, truth = _described(outcome), outcome.data.truth(result.rows.positions)
    if truth is not None:
        truth = truth[rows][~np.isnan(truth[rows])]
    figure = figures.histogram(
        result.rows.effect[rows],
        units,
        result.findings.leading,
        reference,
        truth if truth is not None and len(truth) else None,
    )
    caption = f"One estimate for each {'treated ' * result.findings.overlap.poor}row."
    if reference is not None:
        caption += (
            " Grey is how widely the same learner's estimates spread when all effects are equal,"
            " in one simulated draw: it illustrates, and the test decides."
        )
    return Section("", "", figure, f"{caption} {sentences.left_out(result.findings.left_out, 3)}")


def averages(outcome: Outcome) -> Section:
    findings = outcome.result.findings
    adjusted = {} if findings.overlap.poor else {"Everyone": findings.average}
    adjusted["The treated"] = findings.on_treated
    lead = "In the training study" if isinstance(outcome.result, Scored) else "Averages"
    return Section(
        "",
        content=figures.averages(adjusted, findings.raw, Units.of(findings)),
        caption=f"{lead}, with 95% intervals, assuming that "
        f"{sentences.assumption(outcome.model.settings.randomised)}.",
    )


def scored_rows(outcome: Outcome) -> Section:
    """Our three columns first, where they can be seen."""
    table = outcome.result.effects
    names = list(table.columns)
    caption = "The effect, and the outcome expected in each arm, in the outcome's own units."
    caption += " The download has every row." * (len(table) > _MOST_ROWS)
    return Section("", "", table.head(_MOST_ROWS)[names[-3:] + names[:-3]], caption)


def report(outcome: Outcome, follow_ups: Mapping[str, Any]) -> list[Section]:
    found = [
        *(part(outcome) for part in (answer, warnings, variation)),
        histogram(outcome, follow_ups.get("reference")),
        averages(outcome),
    ]
    if isinstance(outcome.result, Scored):
        return [*found, scored_rows(outcome)]
    placebo = follow_ups.get("placebo")
    return [
        *found,
        benefit_sections.fifths(outcome),
        benefit_sections.drivers(outcome),
        benefit_sections.rules(outcome),
        benefit_sections.qini(outcome),
        trust_sections.overlap(outcome),
        trust_sections.balance(outcome),
        trust_sections.sensitivity(outcome),
        *([] if placebo is None else [trust_sections.placebo(outcome, placebo)]),
        trust_sections.assumptions(outcome),
        *method_sections.comparison(outcome, follow_ups.get("compare")),
        method_sections.losses(outcome),
        *method_sections.subspaces(outcome),
    ]
