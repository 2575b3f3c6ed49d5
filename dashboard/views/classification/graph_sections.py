"""What the page says about one graph, and about two graphs under WL."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from dashboard.figures.classification import attention, one_graph
from dashboard.figures.graphs import draw_graph
from dashboard.figures.section import Section
from dashboard.text import code
from engine.classification.patterns import Patterns
from engine.classification.result import Result
from engine.classification.steps import wl_steps
from engine.core.outcome import Outcome
from engine.data.graphs import GraphSet
from engine.data.ids import positions, text_of

MOST_LISTED = 500
SURER = "Fusion also rescales the votes, so it can be surer than either branch."
FILTERS = ("New to the model", "Mistakes", "Branches disagree", "All graphs")


def listed(outcome: Outcome, which: str, search: str) -> dict[int, str]:
    """The first graphs that pass a filter, or whose ID holds `search`: {position: ID}."""
    result: Result = outcome.result
    votes, ids = result.votes, result.given.index
    keep = np.ones(len(ids), bool)
    if search:
        keep = np.asarray(ids.astype(str).str.contains(search, case=False, regex=False))
    elif which == "New to the model":
        keep = result.fresh
    elif which == "Mistakes":
        keep = result.given.notna().to_numpy() & (result.predicted != result.truth)
    elif which == "Branches disagree":
        keep = ~keep
        if votes.structure is not None and votes.features is not None:
            keep = votes.structure.argmax(axis=1) != votes.features.argmax(axis=1)
    return {int(index): text_of(ids[index]) for index in np.flatnonzero(keep)[:MOST_LISTED]}


class GraphDetails(NamedTuple):
    """All that is shown of one graph, but for its drawing."""

    sentence: Section
    votes: Section
    weights: Section
    patterns: Patterns | None
    pattern_names: dict[int, str]  # The strongest rows of the patterns' table.
    pattern_table: Section | None
    neighbours: list[Section]


def details(outcome: Outcome, index: int) -> GraphDetails:
    result: Result = outcome.result
    model, graph = outcome.model, outcome.data[[index]]
    patterns = table = None
    names: dict[int, str] = {}
    if model.has_neighbours and model.settings.kernel == "wl":
        patterns = model.patterns(graph, 0)
        names, table = _strongest(result, graph, patterns)
    return GraphDetails(
        sentence=Section("", _verdict(result, index)),
        votes=Section("", content=one_graph.vote_bars(result, index), caption=SURER),
        weights=Section("", content=attention.overall_bars(result, index)),
        patterns=patterns,
        pattern_names=names,
        pattern_table=table,
        neighbours=_neighbours(outcome, index) if model.has_neighbours else [],
    )


def drawing(outcome: Outcome, index: int, row: int | None) -> Section:
    """The graph, with one row of its patterns highlighted."""
    graph = outcome.data[[index]]
    patterns = None if row is None else outcome.model.patterns(graph, 0)
    return Section("", content=one_graph.pattern_drawing(graph, patterns, row))


def _verdict(result: Result, index: int) -> str:
    chosen, truth = result.predicted[index], result.truth[index]
    said = (
        f"Graph {code(result.given.index[index])} is predicted to be in class "
        f"{code(result.names[chosen])}, with probability {result.votes.fused[index, chosen]:.0%}."
    )
    if pd.notna(given := result.given.iloc[index]):
        name = code(result.names[truth] if truth >= 0 else given)
        said += (
            " That is right." if truth == chosen else f" That is **wrong**: its class is {name}."
        )
    return said + " The model trained on it, so this is no test." * bool(result.trained[index])


def _strongest(
    result: Result, graph: GraphSet, patterns: Patterns
) -> tuple[dict[int, str], Section]:
    table = patterns.table
    top = pd.concat([table[table["push"] > 0].head(5), table[table["push"] < 0].tail(2)])
    names = [_describe(graph, row.centres[0], row.round) for row in top.itertuples()]
    chosen, rival = result.names[patterns.chosen], result.names[patterns.rival]
    shown = pd.DataFrame(
        {
            "Pattern": names,
            "Push": top["push"].round(3).to_numpy(),
            "Times here": top["centres"].map(len).to_numpy(),
            f"Mean in class {chosen}": top["in_chosen"].round(2).to_numpy(),
            f"Mean in class {rival}": top["in_rival"].round(2).to_numpy(),
            "Training graphs with it": top["holders"].to_numpy(),
        }
    )
    caption = (
        f"A push is what a pattern adds to the kernel's log-odds of {code(chosen)} against "
        f"{code(rival)}, beyond what it adds in the average training graph. All {len(table):,} "
        f"known patterns here add {table['push'].sum():+.2f}, and lacking the others adds "
        f"{patterns.absent_push:+.2f}. The means are its counts in each class's training graphs."
    )
    options = {
        int(row): f"Pattern: {name} (push {push:+.2f})"
        for row, name, push in zip(top.index, names, top["push"], strict=True)
    }
    return options, Section("Patterns that pushed the kernel", "", shown, caption)


def _describe(graph: GraphSet, centre: int, rounds: int) -> str:
    def name(node: int) -> str:
        if graph.node_labels is None or pd.isna(graph.node_labels[node]):
            return "node"
        text = text_of(graph.node_labels[node])
        return graph.label_names.get(text, text)

    if rounds == 0:
        return f"Each {name(centre)}"
    if rounds > 1:
        first = graph.node_ids[centre]
        return (
            f"{rounds} steps around {name(centre)} {'#' * (name(centre) != 'node')}{text_of(first)}"
        )
    touching = graph.edges[(graph.edges == centre).any(axis=1)]
    near = Counter(name(node) for node in touching.sum(axis=1) - centre)
    if graph.node_labels is None:
        return f"A node of degree {near.total()}"
    parts = [f"{count} × {text}" if count > 1 else text for text, count in sorted(near.items())]
    return f"{name(centre)} next to {', '.join(parts) or 'nothing'}"


def _neighbours(outcome: Outcome, index: int) -> list[Section]:
    """The table of nearest training graphs, then the nearest one's drawing if it is at hand."""
    result: Result = outcome.result
    near = outcome.model.nearest(outcome.data, index, k=len(outcome.model.training_ids_))
    if result.trained[index]:
        near = near[near["graph"] != result.given.index[index]]
    tied = near["class"][near["similarity"] > near["similarity"].max() - 1e-6]
    near = near.head(5)
    table = pd.DataFrame(
        {
            "Graph": [text_of(name) for name in near["graph"].tolist()],
            "Class": [result.names[c] for c in result.classes.get_indexer(near["class"])],
            "Similarity": near["similarity"].round(2).to_numpy(),
        }
    )
    caption = "The kernel's value: 1 if it sees no difference, and 0 with no pattern in common."
    if len(tied) > len(near):
        counts = np.bincount(result.classes.get_indexer(tied))
        caption += (
            f" {len(tied):,} graphs tie for nearest, and {counts.max():,} of those are in class "
            f"{code(result.names[counts.argmax()])}."
        )
    sections = [Section("Nearest training graphs", "", table, caption)]
    if result.trained.any():  # A saved model keeps its training graphs' patterns, not their edges.
        place = positions(near["graph"].head(1), result.given.index).argmax()
        picture = draw_graph(outcome.data, int(place), height=260)
        sections.append(Section("The nearest", "", picture, f"Graph {code(table['Graph'][0])}."))
    return sections


def wl_round(pair: GraphSet, rounds: int, published: bool = False) -> list[Section]:
    """A sentence, the two graphs in their colours, and their histograms."""
    step = wl_steps(pair, rounds, labelled=not published)[-1]
    sizes = step.counts.sum(axis=1)
    kernel = (
        f"the kernel, the dot product of the histograms, is **{step.dot_product:,}**"
        if published
        else f"the kernel is **{step.intersection:.2f}**, where 1 means that WL sees no difference"
    )
    sentence = (
        f"After round {rounds}, {step.matched:,} nodes pair up by colour, out of {sizes[0]:,} and "
        f"{sizes[1]:,}. Over the rounds so far, {kernel}."
    )
    drawings = [
        Section(
            "", content=one_graph.colour_drawing(pair, side, step), caption=f"Graph {code(name)}."
        )
        for side, name in enumerate(pair.ids.tolist())
    ]
    caption = "Grey colours are in one graph only."
    bars = Section("", content=one_graph.colour_bars(pair, step), caption=caption)
    return [Section("", sentence), *drawings, bars]


def own_wl_round(outcome: Outcome, first: int, second: int, rounds: int) -> list[Section]:
    """`wl_round` on two of the run's graphs."""
    published = outcome.settings.values()["variant"] == "published"
    return wl_round(outcome.data[[first, second]], rounds, published)
