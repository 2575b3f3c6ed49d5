"""What the explanation page and its report say about all the cases together."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures.explanation import charts
from dashboard.figures.explanation.pictures import shape_drawing
from dashboard.figures.section import Section
from dashboard.text import code, codes, counted, plain
from dashboard.views.explanation.case_sections import first_case
from engine.core.outcome import Outcome
from engine.explanation.result import GEM, NO_EDGES, RANDOM, Comparison, ExplanationResult

MOST_CLASSES = 12  # That get a chart, or a row of shapes, of their own.
CONTROLS = (
    "The model is shown only K edges, and every node. *Nearest edges* are those closest to the "
    "node, or to a graph's best-connected node. Gem has found something only where it beats all "
    "three controls."
)


def _cases(outcome: Outcome, count: int) -> str:
    """Only where Gem split the data itself is it known that the cases were held out."""
    held_out = outcome.result.held_out
    split = held_out.any() and not held_out.all()
    return counted(count, f"{'held-out ' * bool(split)}{outcome.data.task}")


def answer(outcome: Outcome) -> Section:
    """The one sentence."""
    result: ExplanationResult = outcome.result
    kept, random = result.kept(GEM), result.kept(RANDOM)
    said = (
        f"Shown only the {counted(result.k, 'edge')} that Gem picks, {result.target} keeps its "
        f"prediction for **{kept:.0%}** of {_cases(outcome, len(result.checked))}, against "
        f"{random:.0%} with random edges"
    )
    if (blind := result.kept(NO_EDGES)) >= kept:
        said += f" and {blind:.0%} with none, so the edges explain little"
    return Section("", f"{said}.", tone="answer")


def accuracy(outcome: Outcome) -> Section:
    """The target's own accuracy, which comes before any trust in its explanations."""
    result: ExplanationResult = outcome.result
    title = "Is the model itself any good?"
    scored = (result.actual != -1) & (result.held_out | ~result.held_out.any())
    if not scored.any():
        said = f"These {outcome.data.task}s have no classes, so the model's accuracy is unknown."
        return Section(title, said)
    actual = result.actual[scored]
    right = (actual == result.predicted[scored]).mean()
    commonest = np.unique(actual, return_counts=True)[1].max() / len(actual)
    count = len(actual)
    cases = _cases(outcome, count) if result.own_target else counted(count, outcome.data.task)
    said = (
        f"{result.target[0].upper()}{result.target[1:]} gets **{right:.0%}** of {cases} right, "
        f"against {commonest:.0%} for always giving the commonest class."
    )
    if not result.own_target or result.held_out.all() or not result.held_out.any():
        said += " If it was trained on them, that flatters it."
    if right <= commonest:
        said += " Its explanations show what it does, and say little about the data."
        return Section(title, said, tone="warning")
    return Section(title, f"{said} An explanation shows the model's reasons, right or wrong.")


def cautions(outcome: Outcome) -> list[Section]:
    """The two ways in which a high score comes for free."""
    result: ExplanationResult = outcome.result
    found = []
    covered = (result.cases["edges"].to_numpy()[result.checked] <= result.k).mean()
    if covered >= 0.05:
        found.append(
            f"K = {result.k} covers every edge of {covered:.0%} of these {outcome.data.task}s, "
            "which keep their prediction whatever the explainer does."
        )
    blind = result.curves[(result.curves["method"] == NO_EDGES) & (result.curves["kept"] >= 0.9)]
    if len(blind):
        names = codes(result.class_names[c] for c in blind["predicted"].unique())
        found.append(
            f"With no edges at all, the model keeps its predictions of {names}. There, a kept "
            "prediction is weak evidence: look at what *everything else* gives too."
        )
    return [Section("", "  \n".join(found), tone="warning")] if found else []


def overall(outcome: Outcome) -> list[Section]:
    result: ExplanationResult = outcome.result
    spread = (
        f"At K = {result.k}. At 0 the model is as sure on the explanation as on the whole graph; "
        "below 0 it is surer."
    )
    return [
        Section("Predictions kept", "", charts.kept_curves(result.curves, result.k), CONTROLS),
        Section("Confidence lost", "", charts.log_odds_histogram(result.checks), spread),
    ]


def _commonest_classes(result: ExplanationResult) -> list[int]:
    classes, counts = np.unique(result.predicted, return_counts=True)
    return sorted(classes[np.argsort(-counts, kind="stable")[:MOST_CLASSES]].tolist())


def by_class(outcome: Outcome) -> list[Section]:
    result: ExplanationResult = outcome.result
    sections = []
    for position in _commonest_classes(result):
        own = result.curves[result.curves["predicted"] == position]
        if len(own):
            cases = _cases(outcome, own["cases"].iloc[0])
            said = f"Predicted **{code(result.class_names[position])}**: {cases}"
            sections.append(Section("", said, charts.kept_curves(own, result.k)))
    return sections


def motif(outcome: Outcome) -> list[Section]:
    """Agreement with the true edges, where the data marks some."""
    result: ExplanationResult = outcome.result
    scored = result.checks.dropna(subset="motif_auc").groupby("method", sort=False)["motif_auc"]
    if not len(scored):
        return []
    means = scored.mean()
    said = (
        f"On the {_cases(outcome, scored.size()[GEM])} with a true motif, a true edge outweighs "
        f"another edge **{means[GEM]:.0%}** of the time (the motif AUC). The controls reach "
        + ", ".join(f"{auc:.0%} ({name.lower()})" for name, auc in means.drop(GEM).items())
        + ". A faithful explanation can score low here, if the model uses other edges."
    )
    return [Section("Does it find the true motif?", said)]


def shapes(outcome: Outcome) -> list[tuple[Section, list[Section]]]:
    """For each class, a heading and its commonest shapes."""
    result: ExplanationResult = outcome.result
    rows = []
    for position in _commonest_classes(result):
        count = int((result.predicted == position).sum())
        others = len(result.predicted) - count
        pictures = [
            Section(
                "",
                content=shape_drawing(outcome.data, shape),
                caption=f"In **{shape.cases:,}** ({shape.cases / count:.0%})"
                + (f"; {shape.elsewhere / others:.0%} elsewhere" if others else ""),
            )
            for shape in result.shapes
            if shape.predicted == position
        ]
        said = f"Predicted **{code(result.class_names[position])}**: "
        said += counted(count, outcome.data.task) + ("" if pictures else ", none with an edge")
        rows.append((Section("", said), pictures))
    return rows


def about_shapes(outcome: Outcome) -> str:
    return (
        f"The commonest connected pieces of the explanations at K = {outcome.result.k}. Under "
        "each: how many explanations of its class hold it, and the share in the other classes."
    )


def compared(comparison: Comparison) -> list[Section]:
    """A sentence, a chart and a table."""
    table = comparison.table
    said = f"The same model, the same {counted(comparison.cases, 'case')}, and K = {comparison.k}."
    times = table.set_index("method")["milliseconds"]
    if "GNNExplainer" in times:
        ratio = times["GNNExplainer"] / max(times.iloc[0], 1e-3)
        said += f" Once trained, Gem is **{ratio:,.0f}×** as fast as GNNExplainer."
    shown = pd.DataFrame(
        {
            "Method": table["method"],
            "Motif AUC": table["motif_auc"].round(2),
            "ms a case": table["milliseconds"].round(1),
            "Training, s": table["training_seconds"].round(1),
        }
    )
    margin = f"With so few cases, gaps under {comparison.cases**-0.5:.0%} may be luck."
    return [
        Section("", " ".join([said, *map(plain, comparison.notes)])),
        Section("", content=charts.contest_bars(table), caption=margin),
        Section(
            "",
            content=shown.dropna(axis=1, how="all"),
            caption="CPU time, one case a call. Training is timed for those trained here.",
        ),
    ]


def report(outcome: Outcome, follow_ups: Mapping[str, Any]) -> list[Section]:
    """The sections of the HTML report."""
    sections = [answer(outcome), *first_case(outcome), accuracy(outcome), *cautions(outcome)]
    sections.append(Section("", "  \n".join(map(plain, outcome.result.notes))))
    sections += [*overall(outcome), *by_class(outcome), *motif(outcome)]
    sections.append(Section("What the model looks for", about_shapes(outcome)))
    for heading, pictures in shapes(outcome):
        sections += [heading, *pictures[:3]]
    if "compare" in follow_ups:
        sections += [Section("Compare methods"), *compared(follow_ups["compare"])]
    return sections
