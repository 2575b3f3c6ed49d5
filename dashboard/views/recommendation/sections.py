"""What the page and the report say about all users."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures.recommendation import measures
from dashboard.figures.section import Section
from dashboard.text import counted, plain
from dashboard.views.recommendation import user_sections
from engine.core.outcome import Outcome
from engine.recommendation.log import Log
from engine.recommendation.matrices import row_counts
from engine.recommendation.result import Comparison
from engine.recommendation.tradeoff import K, at_strength, penalty_at

_CURVES = {
    "coverage": ("Coverage", "The share of the catalogue that is on somebody's list."),
    "long_tail_share": ("Long-tail share", "The places that go to the 80% least popular items."),
    "overlap": ("Attribute overlap", "The share of a listed item's attributes in the history."),
}


def report(outcome: Outcome, follow_ups: Mapping[str, Any]) -> list[Section]:
    choice = user_sections.first_choice(outcome)
    parts = [*user_sections.both_lists(outcome, choice)]
    parts.append(Section("History", content=user_sections.history(outcome, str(choice.user))[:20]))
    for item in list(user_sections.candidates(outcome, choice))[:1]:
        name = plain(outcome.data.catalogue.labels[item])
        parts += [Section(f"Why {name}"), *user_sections.why(outcome, choice, item)]
    parts += [*debiasing(outcome, choice.debias), *checks(outcome)]
    for found in follow_ups.values():
        parts += compared(found) if isinstance(found, Comparison) else []
    return parts


def describe(log: Log) -> str:
    return (
        f"{counted(log.liked.nnz, 'like')} by {counted(len(log.users), 'user')}, and "
        f"{counted(len(log.catalogue), 'item')}. {log.catalogue.summary()}"
    )


def debiasing(outcome: Outcome, debias: float) -> list[Section]:
    """A sentence, then a chart for each measure."""
    tradeoff = outcome.model.tradeoff_
    if tradeoff.empty:
        sentence = "This log is too small to hold likes out, so debiasing could not be measured."
        return [Section("", sentence, tone="warning")]
    before, after = at_strength(tradeoff, 0), at_strength(tradeoff, debias)
    sentence = (
        f"At strength {debias:g}, coverage goes from {before['coverage']:.0%} to "
        f"**{after['coverage']:.0%}**, the long tail's share from {before['long_tail_share']:.0%} "
        f"to **{after['long_tail_share']:.0%}**, and accuracy from {before['ndcg']:.3f} to "
        f"**{after['ndcg']:.3f}**."
    )
    control = penalty_at(tradeoff, after["coverage"])
    if control is not None and after["coverage"] > before["coverage"]:
        sentence += (
            f" A plain popularity penalty reaches that coverage with an accuracy of {control:.3f}."
        )
    users = counted(int(outcome.model.chosen_["validation_users"]), "user")
    caption = (
        f"Measured on the top {K} of {users}, against likes that were held out in training. "
        "Those likes hold the log's bias too, so removing it costs accuracy here. Where the two "
        "curves lie together, the counterfactual does no more than the penalty."
    )
    charts = [
        Section("", "", measures.tradeoff_curves(tradeoff, name, title, debias), about)
        for name, (title, about) in _CURVES.items()
        if name != "overlap" or outcome.data.catalogue.links.nnz
    ]
    return [Section("", sentence, caption=caption), *charts]


def checks(outcome: Outcome) -> list[Section]:
    """What the data can and cannot tell, and how concentrated the lists are."""
    log, result = outcome.data, outcome.result
    likes, popularity = row_counts(log.liked), outcome.model.log_.popularity
    remarks = [describe(log), *log.notes]
    counts = {
        "Users with no like get the popular list": np.count_nonzero(likes == 0),
        "Users with one or two likes get lists that say little about them": np.count_nonzero(
            (likes > 0) & (likes < 3)
        ),
        "Items that nobody has liked are scored from their facts alone": np.count_nonzero(
            popularity == 0
        ),
    }
    remarks += [f"{text}: {count:,}." for text, count in counts.items() if count]
    limits = (
        "\n\n**What a log cannot tell.** It holds only what people were shown, and so do the "
        "held-out likes. Accuracy here rewards repeating that exposure. Debiasing lowers what "
        "appeals to everybody, whether promotion or merit made it so, and leaves a bias that "
        "differs between users. Only showing items at random, or an A/B test, can tell which "
        "list people prefer."
    )
    listed = {
        name: np.bincount(lists.items[lists.items >= 0], minlength=len(popularity))
        for name, lists in (("Factual lists", result.factual), ("Debiased lists", result.debiased))
    }
    return [
        Section("The data", "\n".join(f"- {plain(text)}" for text in remarks) + limits),
        Section(
            "How few items fill the lists",
            "",
            measures.concentration({"The log": popularity, **listed}),
            "Lists above the log's curve favour a few items more than people did. Debiasing is "
            "at strength 1.",
        ),
    ]


def compared(comparison: Comparison) -> list[Section]:
    """A sentence, two charts and a table."""
    accuracy, k = comparison.accuracy, comparison.k
    others = accuracy[~accuracy["method"].str.startswith("KGCR")]
    rival, ours = others.loc[others["ndcg"].idxmax()], accuracy.iloc[0]
    verdict = "**within the noise** of"
    if rival["gap_high"] < 0 or rival["gap_low"] > 0:
        verdict = "**better** than" if rival["gap"] < 0 else "**worse** than"
    held = "the latest fifth" if comparison.by_time else "a random fifth"
    sentence = (
        f"KGCR's factual list (NDCG@{k} {ours['ndcg']:.3f}) is {verdict} the best baseline, "
        f"{rival['method']} ({rival['ndcg']:.3f})."
    )
    caption = (
        f"Every method was tuned and trained again without {held} of each user's likes, then "
        f"ranked all unseen items for {counted(comparison.users, 'user')}. Bars are 95% intervals "
        "over users. The verdict pairs the methods by user, so it is sharper than the bars."
    )
    names = {"recall": f"Recall@{k}", "ndcg": f"NDCG@{k}"}
    table = pd.DataFrame(
        {
            "Method": accuracy["method"],
            **{title: accuracy[name].map("{:.4f}".format) for name, title in names.items()},
            "NDCG against the first (95%)": [
                f"{row.gap:+.4f} ({row.gap_low:+.4f} to {row.gap_high:+.4f})" if row.Index else ""
                for row in accuracy.itertuples()
            ],
            "Coverage": accuracy["coverage"].map("{:.0%}".format),
        }
    )
    return [
        Section("", sentence, caption=caption),
        Section(
            "",
            "",
            measures.method_intervals(accuracy, "ndcg", names["ndcg"]),
            "NDCG counts held-out likes in the list, and counts those near the top for more.",
        ),
        Section(
            "",
            "",
            measures.method_intervals(accuracy, "recall", names["recall"]),
            "Recall is the share of held-out likes that are in the list.",
        ),
        Section("", content=table),
    ]
