"""What the classification page and its report say about a whole set of graphs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures.classification import attention, quality
from dashboard.figures.section import Section
from dashboard.text import code, counted, plain
from engine.classification.result import Comparison, Result, Stability
from engine.classification.scores import accuracy
from engine.core.outcome import Outcome

SHARES = (
    "The weight is how far the model listens to a branch. The share also counts how much the "
    "branch had to say: one that sees nothing in a graph has no share, whatever its weight."
)


def branches(outcome: Outcome) -> str:
    """What the two names mean in this variant."""
    published = outcome.settings.values()["variant"] == "published"
    shared, own = ("edges", "labels and ") if published else ("edges and labels", "")
    return (
        f"**Structure** is the kernel, and **features** the network. Both see the {shared}; only "
        f"the network sees {own}numeric features."
    )


def answer(outcome: Outcome) -> Section:
    """The one sentence."""
    result: Result = outcome.result
    share = float(result.votes.share[result.fresh].mean())
    who = f"Structure makes **{share:.0%}** of the decision, and features **{1 - share:.0%}**."
    if not result.tested.any():
        counts = np.bincount(result.predicted)
        top = f"{counts.max():,} of {counted(counts.sum(), 'graph')}"
        said = f"The model calls {top} {code(result.names[counts.argmax()])}"
        why = "none was held out" if result.trained.any() else "these graphs have no classes"
        return Section("", f"{said}; {why}, so accuracy is unknown. {who}", tone="answer")
    table = result.accuracies()
    model, guess = table.iloc[0], table.iloc[-1]
    graphs = counted(model["graphs"], "held-out graph" if result.trained.any() else "graph")
    said = (
        f"The model gets **{model['accuracy']:.0%}** of {graphs} right "
        f"({model['low']:.0%}–{model['high']:.0%})"
    )
    always = f"{guess['accuracy']:.0%} for always answering {code(result.names[result.majority])}"
    if model["low"] <= guess["accuracy"]:
        return Section("", f"{said}, not clearly above the {always}. {who}", tone="answer")
    return Section("", f"{said}, against {always}. {who}", tone="answer")


def accuracies(outcome: Outcome) -> Section:
    result: Result = outcome.result
    if not result.tested.any():
        counts = np.bincount(result.predicted, minlength=len(result.classes))
        return Section("", content=pd.DataFrame({"Predicted": result.names, "Graphs": counts}))
    seen = result.twins.seen[result.tested].mean()
    warning = f"{seen:.0%} of these graphs, or twins of them, were in training." * bool(seen > 0.1)
    figure = quality.accuracy_bars(result.accuracies(), "Accuracy, with 95% interval", 27)
    return Section("", content=figure, caption=warning)


def overall(outcome: Outcome) -> Section:
    figure = attention.overall_bars(outcome.result, outcome.result.fresh)
    return Section("", content=figure, caption=branches(outcome))


def each_graph(outcome: Outcome) -> Section:
    sample = ", for a sample of them" * (len(outcome.result.given) > attention.MOST_POINTS)
    caption = (
        f"A point is a graph{sample}. Structure decided those near the top, and features those "
        "near the bottom. Click one to open it."
    )
    return Section("", content=attention.graph_points(outcome.result), caption=caption)


def by_class(outcome: Outcome) -> list[Section]:
    result: Result = outcome.result
    where = "training graphs" if result.trained.all() else "graphs that the model did not train on"
    return [
        Section(title, content=attention.class_bars(result, values, axis), caption=caption)
        for title, values, axis, caption in (
            ("Attention by class", result.votes.weight, "Mean weight", f"Means over the {where}."),
            ("Share by class", result.votes.share, "Mean share of the decision", SHARES),
        )
    ]


def between_seeds(outcome: Outcome, stability: Stability) -> Section:
    fresh = outcome.result.fresh
    weights, shares = stability.weights[:, fresh], stability.shares[:, fresh]
    moves = [100 * np.ptp(values, axis=0).mean() for values in (weights, shares)]
    sentence = (
        f"Over {len(weights)} seeds, the mean attention on structure runs from "
        f"{weights.mean(axis=1).min():.0%} to {weights.mean(axis=1).max():.0%}, and its mean share "
        f"from {shares.mean(axis=1).min():.0%} to {shares.mean(axis=1).max():.0%}. One graph's "
        f"weight spans {moves[0]:.0f} points on average, and its share {moves[1]:.0f}."
    )
    caption = "Points on the diagonal do not move. Read nothing into a gap within the scatter."
    return Section("", sentence, attention.seed_points(outcome.result, stability), caption)


def twins(outcome: Outcome) -> list[Section]:
    """Warnings of twins across the split, and of twins with different classes."""
    result: Result = outcome.result
    found, warnings = result.twins, []
    seen, others = result.tested & found.seen, result.tested & ~found.seen
    right = result.predicted == result.truth
    if seen.any():
        rest = ""
        if others.any():
            score = accuracy(right[others])
            rest = (
                f", and {score.estimate:.0%} ({score.low:.0%}–{score.high:.0%}) on the rest, which "
                "is the better guide to unfamiliar graphs"
            )
        warnings.append(
            f"{seen.sum():,} of the {counted(result.tested.sum(), 'scored graph')} had a twin in "
            "training: the same graph, or one that WL cannot tell from it. Accuracy is "
            f"{right[seen].mean():.0%} on those{rest}."
        )
    if found.conflicted.any():
        group = found.group == found.group[found.conflicted.argmax()]
        first, second = result.given[group].dropna().drop_duplicates().index[:2]
        warnings.append(
            f"{found.conflicted.sum():,} graphs have a twin of another class, such as "
            f"{code(first)} and {code(second)}. So no model of this kind can get more than "
            f"{found.ceiling:.1%} of the whole set right."
        )
    clear = "No scored graph has a twin in training, and no twins differ in class."
    return [Section("", text, tone="warning") for text in warnings] or [Section("", caption=clear)]


def checks(outcome: Outcome) -> list[Section]:
    """The charts of "Can I trust this?" that this result allows."""
    result: Result = outcome.result
    sections = []
    if (result.truth[result.tested] >= 0).any():
        many = len(result.classes) > quality.MOST_IN_MATRIX
        caption = "Right answers lie on the diagonal." + " Only the commonest classes show." * many
        sections.append(Section("Confusion", "", quality.confusion_matrix(result), caption))
        if curves := quality.roc_curves(result):
            positive = code(result.names[1]) if len(result.classes) == 2 else "each class"
            caption = f"How well {positive} is ranked above the rest. An area of 0.5 is chance."
            sections.append(Section("ROC", "", curves, caption))
        caption = "On the dotted line, probabilities can be believed. Below it, they are too sure."
        sections.append(Section("Calibration", "", quality.calibration(result), caption))
    if result.losses is not None:
        caption = (
            "Means over the networks, each validated on training graphs that it did not see. A "
            "rising validation loss means overconfidence, which the fusion then corrects."
            if "validation" in result.losses
            else "The published variant sets no graphs aside while it trains."
        )
        sections.append(Section("Loss", "", quality.loss_curves(result.losses), caption))
    return sections


def compared(comparison: Comparison) -> list[Section]:
    """The chart, and the table of differences."""
    table = comparison.table
    gaps = table.iloc[1:]
    clear = gaps["difference"].abs() > gaps["margin"]
    better = gaps["model"][clear & (gaps["difference"] > 0)]
    sentence = (
        f"By {comparison.folds}-fold cross-validation on {counted(comparison.graphs, 'graph')}, "
        f"the default model gets {table['accuracy'][0]:.1%} right. "
        + (
            f"Clearly better: {', '.join(better)}."
            if len(better)
            else "No change is clearly better."
        )
    )
    if comparison.twin_share > 0.01:
        sentence += f" {comparison.twin_share:.0%} of test graphs had a twin in training."
    points = pd.DataFrame(
        {
            "Change": gaps["model"],
            "Points gained": (100 * gaps["difference"]).round(1),
            "95% margin": (100 * gaps["margin"]).round(1),
        }
    )
    figure = quality.accuracy_bars(table, "Accuracy, with 95% interval")
    return [
        Section("", sentence),
        Section("", content=figure, caption="Each bar is one change to the default model."),
        Section("", content=points, caption="A gain smaller than its margin may be luck."),
    ]


def report(outcome: Outcome, follow_ups: Mapping[str, Any]) -> list[Section]:
    """The sections of the HTML report."""
    sections = [answer(outcome), accuracies(outcome), overall(outcome)]
    sections.append(Section("Each graph", "", each_graph(outcome).content, "A point is a graph."))
    sections += by_class(outcome)
    if "seeds" in follow_ups:
        sections += [Section("Between seeds"), between_seeds(outcome, follow_ups["seeds"])]
    notes = "  \n".join(map(plain, outcome.result.notes))
    sections += [Section("Can I trust this?", notes), *twins(outcome), *checks(outcome)]
    if "compare" in follow_ups:
        sections += [Section("Compare methods"), *compared(follow_ups["compare"])]
    return sections
