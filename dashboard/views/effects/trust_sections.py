"""The sections that say how far to believe the answer."""

import pandas as pd

from dashboard.figures.effects import trust as figures
from dashboard.figures.effects.units import Units
from dashboard.figures.section import Section
from dashboard.text import code, codes, counted
from dashboard.views.effects import sentences
from engine.core.outcome import Outcome


def overlap(outcome: Outcome) -> Section:
    result, title = outcome.result, "Overlap"
    findings = result.findings
    if outcome.model.settings.randomised:
        return Section(
            title,
            f"Randomisation gave every row the same chance, {result.rows.treated.mean():.0%}, "
            "so the arms overlap by design and no chance was clipped.",
        )
    return Section(
        title,
        sentences.overlap(findings),
        figures.overlap(result.rows, findings.overlap, Units.of(findings)),
        "Rows beyond the dotted lines have almost nobody like them in the other arm. "
        + sentences.clipping(findings),
        tone="warning" if findings.overlap.poor else "plain",
    )


def balance(outcome: Outcome) -> Section:
    table = outcome.result.balance
    if table.empty:
        return Section("Balance", "There are no covariates to balance.")
    before, after = (table[["before", "after"]].abs() > figures.BALANCED).sum()
    sentence = (
        f"Of {counted(len(table), 'feature')}, the arms differ on {before or 'none'} before "
        f"weighting and on **{after or 'none'} after**."
    )
    if outcome.model.settings.randomised:
        sentence = (
            f"Of {counted(len(table), 'feature')}, the arms differ on **{before or 'none'}**. "
            "Randomised rows need no weighting; large gaps would put the randomisation in doubt."
        )
    caption = "A gap counts beyond the dotted lines, at 0.1 standard deviations."
    caption += " Only the widest are shown." * (len(table) > figures.MOST_COVARIATES)
    return Section("Balance", sentence, figures.balance(table), caption)


def sensitivity(outcome: Outcome) -> Section:
    found, title = outcome.result.sensitivity, "A hidden confounder"
    if outcome.model.settings.randomised:
        return Section(title, "Randomisation rules one out.")
    doubt = "the interval includes zero already"
    if found.to_doubt > 0:
        doubt = f"{found.to_doubt:.1%} would put it in doubt"
    return Section(
        title,
        f"To erase the effect, it would have to explain **{found.to_zero:.1%}** of what is left "
        f"of both treatment and outcome; {doubt}.",
        figures.sensitivity(found),
        "A confounder above a curve is strong enough. Could you have missed one that is further "
        "out than the covariates you have?",
    )


def placebo(outcome: Outcome, table: pd.DataFrame) -> Section:
    alarms = int(((table["low"] > 0) | (table["high"] < 0)).sum())
    failed = alarms > max(1, 0.2 * len(table))  # By chance, about 1 time in 100.
    verdict = "the adjustment leaves some bias" if failed else "as chance allows"
    return Section(
        "A placebo",
        f"**{alarms or 'None'} of {len(table)}** made-up treatments showed an effect: {verdict}.",
        figures.placebo(table, Units.of(outcome.result.findings)),
        "Each follows the covariates as the real one does, but does nothing, so its interval "
        "should cover zero. This tests the adjustment. It cannot find a hidden confounder.",
        tone="warning" if failed else "plain",
    )


def assumptions(outcome: Outcome) -> Section:
    findings, covariates = outcome.result.findings, outcome.model.covariates_
    points = [
        f"{sentences.assumption(outcome.model.settings.randomised).capitalize()}.",
        f"Every covariate was known before {code(findings.question.treatment)}: "
        f"{codes(covariates, 12) or 'there are none'}.",
        "Rows are independent, and one row's treatment does not affect another's outcome.",
        f"The fit used {findings.overlap.treated:,} treated rows and "
        f"{counted(findings.overlap.controls, 'control')}. {sentences.left_out(findings.left_out)}",
    ]
    return Section("What this assumes", "\n".join(f"- {point}" for point in points))
