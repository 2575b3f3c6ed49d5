"""The sections of a pair and of a network, which the tabs and the report share."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import pandas as pd

from dashboard.figures.discovery import evidence as evidence_figures
from dashboard.figures.discovery import mapping as mapping_figures
from dashboard.figures.discovery import network as network_figures
from dashboard.figures.discovery.names import verdict_name
from dashboard.figures.section import Section
from dashboard.text import code, counted, plain
from dashboard.views.discovery import sentences
from engine.core.outcome import Outcome
from engine.data.ids import text_of
from engine.discovery.result import NetworkResult, PairResult, Stability, Summary


def answer(outcome: Outcome) -> Section:
    result = outcome.result
    if isinstance(result, NetworkResult):
        return Section("", sentences.network(result, outcome.model.settings), tone="answer")
    saved = "" if result.answers is None else "The saved model found: "
    return Section("", saved + sentences.verdict(result), tone="answer")


def diagram(result: PairResult) -> Section:
    figure = evidence_figures.diagram(result.finding.verdict, result.x.name, result.y.name)
    return Section("", content=figure)


def evidence(result: PairResult) -> Section:
    caption = "How the evidence divides among the explanations."
    if result.finding.variant == "recommended" and result.finding.verdict == "independent":
        caption = "The test found no dependence, so there is nothing else to explain."
    return Section("", content=evidence_figures.evidence_bars(result), caption=caption)


def flow(result: PairResult, better: bool = True, height: int = 330) -> Section:
    """The Sankey of the better direction, or of the other."""
    mapping = result.mapping(result.finding.reverse == better)
    lead = "As the cause" if better else "The other way round"
    merges = mapping.compression.size < len(mapping.counts)
    how = " Values that flow into one state act alike." if better and merges else ""
    return Section(
        "",
        content=mapping_figures.sankey(mapping, height),
        caption=f"{lead}, {code(mapping.cause.name)}: {sentences.compression(mapping)}.{how}",
    )


def heat_map(result: PairResult) -> Section:
    mapping = result.mapping()
    return Section(
        "Rows that look alike merge",
        content=mapping_figures.heat_map(mapping),
        caption=f"Each row shows how {code(mapping.effect.name)} is spread for one value of "
        f"{code(mapping.cause.name)}. Rows in one frame differ by no more than chance would "
        "explain.",
    )


def score_curve(result: PairResult) -> Section:
    return Section(
        "How many states?",
        content=mapping_figures.score_curve(result),
        caption="More states fit better but cost more. A peak short of the last point is "
        "compression, and the large dot is the mapping shown. A gap of 3 is odds of 20 to 1.",
    )


def hidden_cause(result: PairResult) -> list[Section]:
    if result.finding.verdict != "confounded":
        return []
    captions = (
        "Each row is one level of the common cause, with its share of the data.",
        "Other profiles can fit as well, so use these as a hint at what the cause might be.",
    )
    titles = (f"The hidden cause and {code(variable.name)}" for variable in (result.x, result.y))
    parts = zip(titles, mapping_figures.hidden_cause(result), captions, strict=False)
    return [Section(title, content=figure, caption=caption) for title, figure, caption in parts]


def _verdict_row(summary: Any) -> dict[str, Any]:
    return {
        "Verdict": verdict_name(summary.verdict, text_of(summary.x), text_of(summary.y)),
        "Better cause": text_of(summary.better_cause),
        "Hidden states": summary.hidden_states,
    }


def stability(result: PairResult, found: Stability) -> list[Section]:
    share = found.verdicts[result.finding.verdict]
    sections = [
        Section(
            "The verdict, resampled",
            f"It held in {share:.0%} of {counted(found.resamples, 'resample')}.",
            evidence_figures.resampled_verdicts(result, found),
            "Each resample leaves out a random fifth of the rows.",
        ),
        Section(
            "The mapping, resampled",
            f"Values kept their state {found.kept.mean():.0%} of the time.",
            evidence_figures.kept_states(result, found),
            "A short bar is a value that could as well belong to another state.",
        ),
    ]
    if len(found.binnings):
        rows = [
            {"Bins": str(row.bins or "none")} | _verdict_row(row)
            for row in found.binnings.itertuples()
        ]
        is_steady = (found.binnings["verdict"] == result.finding.verdict).all()
        sentence = (
            "The verdict is the same with every binning tried."
            if is_steady
            else "The verdict changes with the bins, so do not lean on it."
        )
        table = pd.DataFrame(rows)
        sections.append(
            Section("Other binnings", sentence, table, tone="plain" if is_steady else "warning")
        )
    return sections


def real_pairs() -> Section:
    return Section(
        "How it does on real pairs",
        sentences.real_pairs_warning(),
        sentences.real_pairs(),
        "Categorical pairs collected by Ni (2022), and the Tübingen pairs of Mooij and others "
        "(2016) in at most 8 bins. Real effects tend to change by degrees rather than through a "
        "few states, and that looks like a common cause.",
        tone="warning",
    )


def variants(outcome: Outcome) -> Section:
    """Both variants and the plain test, on the pair that was fitted."""
    from engine.discovery.verdict import judge  # It imports numba.

    result, rows = outcome.result, []
    for variant in ("recommended", "published"):
        finding = result.finding
        if variant != finding.variant:
            finding = judge(finding.counts, variant, outcome.model.settings.confidence)
        summary: Summary = dataclasses.replace(result, finding=finding).summary()
        rows.append({"Method": f"CHCR, {variant}"} | _verdict_row(summary))
    p_value = result.finding.p_value
    linked = "Dependent" if p_value < 0.05 else "No dependence found"
    shown = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    rows.append({"Method": "χ² test, as in PC and FCI", "Verdict": f"{linked} ({shown})"})
    return Section(
        "On this pair",
        content=pd.DataFrame(rows).astype({"Hidden states": "Int64"}),
        caption="With two columns, a test of independence can find a link but not its direction. "
        "The published rule tends to draw an arrow where there is only a common cause.",
    )


def network(outcome: Outcome) -> Section:
    return Section("", content=network_figures.drawing(outcome.result))


def matrix(outcome: Outcome) -> Section:
    result = outcome.result
    judged = len({*result.pairs["x"], *result.pairs["y"]})
    part = f" It has the {judged} best connected columns." * (judged < len(result.variables))
    return Section(
        "Each pair alone",
        content=network_figures.pair_matrix(result),
        caption="Each square judges two columns with all others ignored, so an arrow may be "
        f"indirect, and a common cause may be another column.{part}",
    )


def edges(outcome: Outcome) -> Section:
    table = outcome.result.edges.rename(columns=str.capitalize).rename(columns={"P_value": "p"})
    tested = " p tests the edge on the new data, given the effect's other causes." * ("p" in table)
    return Section(
        "Edges",
        content=table.round({"Strength": 2}),
        caption="Strength is the share of bootstrap resamples that joined the two columns, in "
        f"either direction. Where Directed is off, the data fits both.{tested}",
    )


def strengths(outcome: Outcome) -> Section:
    result = outcome.result
    if result.edges["strength"].isna().all():
        return Section("The weakest edges", "There are no edges, or no resamples were asked for.")
    weak = int((result.edges["strength"] < network_figures.SOLID).sum())
    return Section(
        "The weakest edges",
        f"Of {counted(len(result.edges), 'edge')}, {weak or 'none'} appeared in under "
        f"{network_figures.SOLID:.0%} of the resamples.",
        network_figures.weakest_edges(result),
        "A full bar means that the link is steady in this data, not that it is causal.",
    )


def assumptions(outcome: Outcome) -> Section:
    if isinstance(outcome.result, PairResult):
        points = [
            "A cause acts through fewer states than it has values.",
            "There is an arrow or a common cause, not both.",
            "Rows are independent, and were not selected on these columns.",
        ]
    else:
        points = [
            "Every common cause of two columns is itself a column. A missing one shows as an edge.",
            "There are no feedback loops.",
            "Rows are independent, and gaps do not depend on the values that they hide.",
        ]
    points += map(plain, outcome.result.notes)
    return Section("What this assumes", "\n".join(f"- {point}" for point in points))


def report(outcome: Outcome, follow_ups: Mapping[str, Any]) -> list[Section]:
    result = outcome.result
    if isinstance(result, NetworkResult):
        parts = answer, network, edges, strengths, assumptions, matrix
        return [*(part(outcome) for part in parts), real_pairs()]
    checked = follow_ups.get("stability")
    return [
        answer(outcome),
        *(part(result) for part in (diagram, evidence, flow)),
        flow(result, better=False),
        *hidden_cause(result),
        heat_map(result),
        score_curve(result),
        *([] if checked is None else stability(result, checked)),
        assumptions(outcome),
        real_pairs(),
    ]
