"""What the page says about a study, in the user's own names."""

import numpy as np
import pandas as pd

from dashboard.figures.effects.units import Units
from dashboard.text import code, counted
from engine.effects.result import Estimate, Findings, Question


def outcome_name(question: Question) -> str:
    if not question.share:
        return code(question.outcome)
    event = 1 if question.event is None else question.event
    return f"the chance of {code(question.outcome)} = {code(event)}"


def contrast(question: Question) -> str:
    treated, control = code(question.treated), code(question.control)
    return f"{code(question.treatment)} = {treated} rather than {control}"


def average(findings: Findings) -> str:
    question, units, found = findings.question, Units.of(findings), findings.leading
    among = "among the treated" if findings.overlap.poor else "on average"
    verb, outcome = "raises", outcome_name(question)
    if found.high < 0:
        verb, found = "lowers", Estimate(-found.estimate, -found.high, -found.low)
    interval = f"(95% interval {units.interval(found)})"
    raw = f"The raw difference is {units.number(findings.raw.estimate)}."
    if not found.excludes_zero:
        return (
            f"**No clear effect on {outcome} {among}** from {contrast(question)}: the estimate is "
            f"{units.amount(found.estimate)} {interval}. {raw}"
        )
    return (
        f"**Having {contrast(question)} {verb} {outcome} "
        f"by {units.amount(found.estimate)} {among}** {interval}. {raw}"
    )


def p_value(findings: Findings) -> str:
    value = findings.heterogeneity.p_value
    return "p < 0.001" if value < 0.001 else f"p = {value:.2g}"


def variation(findings: Findings, effect: np.ndarray) -> str:
    if not findings.heterogeneity.varies:
        return (
            f"**The data does not show that the effect varies** ({p_value(findings)}), so the "
            "differences between rows may be noise."
        )
    units, (low, high) = Units.of(findings), np.quantile(effect, [0.1, 0.9])
    return (
        f"**The effect varies** ({p_value(findings)}): four in five estimates lie between "
        f"{units.number(low)} and {units.amount(high)}."
    )


def assumption(randomised: bool) -> str:
    """A clause to follow "assuming that"."""
    if randomised:
        return "the treatment was randomised, with the same chance for every row"
    return "the covariates hold everything that sways both treatment and outcome"


def left_out(table: pd.DataFrame, most: int = 6) -> str:
    """The rows that a fit could not use, by arm and reason. Empty if there are none."""
    if table.empty:
        return ""
    largest = table.sort_values("rows", ascending=False, kind="stable")[:most]
    parts = [
        f"{rows:,}{f' in arm {code(arm)}' if arm else ''} ({reason})"
        for arm, reason, rows in largest.itertuples(index=False)
    ]
    parts += ["and others"] * (len(table) > most)
    return f"Rows left out: {', '.join(parts)}."


def overlap(findings: Findings) -> str:
    found = findings.overlap
    outside = (
        f"{found.below + found.above:.0%} of rows have a chance of treatment outside "
        f"{100 * found.band[0]:.3g}–{100 * found.band[1]:.3g}%"
    )
    if not found.poor:
        return f"**The arms overlap well enough.** {outside}."
    return (
        f"**The arms overlap poorly**, so the average over everyone is withheld. {outside}. The "
        f"effect on the treated rests on the equivalent of {found.effective_controls:,.0f} of "
        f"{counted(found.controls, 'control')}."
    )


def clipping(findings: Findings) -> str:
    found = findings.overlap
    low, high = (f"{100 * end:.3g}%" for end in found.limits)
    if not found.clipped:
        return "No chance was clipped."
    if found.poor:
        return f"For the effect on the treated, only chances above {high} are clipped."
    return f"The chances of {counted(found.clipped, 'row')} were clipped to {low}–{high}."
