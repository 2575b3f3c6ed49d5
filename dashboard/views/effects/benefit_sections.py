"""The sections on who benefits, and on whom to treat."""

from dashboard.figures.effects import benefit as figures
from dashboard.figures.effects.units import Units
from dashboard.figures.section import Section
from dashboard.text import code, codes
from dashboard.views.effects import sentences
from engine.core.outcome import Outcome
from engine.effects.benefit import effects_by_column, gain_curve, policy_value


def caution(outcome: Outcome) -> Section:
    """Empty where the effect is known to vary, and the arms overlap."""
    findings, notes = outcome.result.findings, []
    if not findings.heterogeneity.varies:
        notes.append(
            f"The data does not show that the effect varies ({sentences.p_value(findings)}). "
            "Differences below may be chance, and the average is the best guess for everyone."
        )
    if findings.overlap.poor:
        notes.append(
            "The arms overlap poorly, so these figures describe only the treated, and a gap "
            "between groups may come from a lack of similar controls."
        )
    return Section("", " ".join(notes), tone="warning")


def fifths(outcome: Outcome) -> Section:
    result = outcome.result
    return Section(
        "From most to least promising",
        content=figures.groups(result.groups, Units.of(result.findings)),
        caption="Each row is ranked by models that never saw it, and each fifth's effect is then "
        "measured, with a 95% interval. A good ranking shows as a staircase.",
    )


def by_column(outcome: Outcome, name: str) -> Section:
    result = outcome.result
    table = effects_by_column(result.rows, outcome.data.table[name])
    return Section(
        "",
        content=figures.groups(table, Units.of(result.findings)),
        caption=f"The effect in each group of {code(name)}, with its rows and a 95% interval. "
        "Look through enough columns and some group will stand out by chance.",
    )


def drivers(outcome: Outcome) -> Section:
    result, title = outcome.result, "What the effect varies with"
    if result.drivers.empty:
        return Section(title, "There are no covariates to go by.")
    clear = result.drivers.loc[result.drivers["low"] > 0, "column"]
    varies = len(clear) and result.findings.heterogeneity.varies
    return Section(
        title,
        content=figures.drivers(result.drivers, Units.of(result.findings)),
        caption="How much worse the held-out estimates get when a column is shuffled. "
        + (f"Clear of zero: {codes(clear)}." if varies else "No column clearly matters."),
    )


def rules(outcome: Outcome) -> Section:
    result, title = outcome.result, "In a few rules"
    if len(result.rules) == 1:
        return Section(title, "No simple rule splits the rows into groups with different effects.")
    return Section(
        title,
        content=figures.rule_tree(result.rules, Units.of(result.findings)),
        caption="Half of the rows chose the splits. The other half gave these effects and their "
        "95% intervals.",
    )


def qini(outcome: Outcome, cost: float = 0.0, top: int = 100) -> Section:
    result = outcome.result
    gains = gain_curve(result.rows, outcome.model.settings.sign, cost)
    return Section(
        "The Qini curve",
        content=figures.qini(gains, top, Units.of(result.findings)),
        caption="The gain over treating nobody, averaged over all, treated or not. Where it is "
        "above the dashed line, the ranking beats a lottery. Each row is ranked by models that "
        "never saw it; the peak itself is picked by eye, and so is a little too high.",
    )


def policies(outcome: Outcome, cost: float, top: int) -> Section:
    rows, units = outcome.result.rows, Units.of(outcome.result.findings)
    sign, weight = outcome.model.settings.sign, rows.scores.weight
    pays = sign * rows.held_out_effect > cost
    choices = {
        f"The top {top}%": rows.rank < top / 100,
        f"The {pays @ weight / weight.sum():.0%} predicted to repay the cost": pays,
        "Everyone": rows.rank < 1,
    }
    lines = []
    for name, chosen in choices.items():
        value = policy_value(rows, chosen, sign, cost)
        lines.append(f"- {name}: **{units.number(value.estimate)}** ({units.interval(value)})")
    outcome_name = sentences.outcome_name(units.question)
    return Section(
        "",
        "\n".join(["Net gain a head from treating:", "", *lines]),
        caption=f"A gain is a {'rise' if sign > 0 else 'fall'} in {outcome_name}, less the cost. "
        "The intervals are 95%.",
    )
