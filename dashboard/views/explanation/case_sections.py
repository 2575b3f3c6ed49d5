"""What is said about one case: its explanation, and the model's verdicts on parts of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard.figures import style
from dashboard.figures.explanation.charts import Verdict, verdict_bars
from dashboard.figures.explanation.pictures import case_drawing
from dashboard.figures.network import Drawing
from dashboard.figures.section import Section
from dashboard.text import code, counted
from engine.core.outcome import Outcome
from engine.data.graphs import GraphSet
from engine.data.ids import id_text, text_of
from engine.explanation.explanation import Explanation
from engine.explanation.export import case_id
from engine.explanation.result import RANDOM, ExplanationResult

MOST_LISTED = 300
ALL, MISTAKES, NOT_KEPT = "All cases", "The model's mistakes", "Explanations that fail"
Filter = str | int  # One of the three above, or the position of a predicted class.


@dataclass(frozen=True)
class Choice:
    """A case, and how it is to be explained."""

    index: int
    k: int
    connected: bool
    refine: bool = False


def filters(outcome: Outcome) -> dict[Filter, str]:
    result: ExplanationResult = outcome.result
    classes = np.unique(result.predicted).tolist()
    own: dict[Filter, str] = {name: name for name in (ALL, MISTAKES, NOT_KEPT)}
    return own | {c: f"Predicted {result.class_names[c]}" for c in classes}


def _case_ids(graphs: GraphSet) -> pd.Series:
    """Every `case_id` at once."""
    first, *others = (pd.Series(id_text(ids)) for _, ids in graphs.ids.to_frame().items())
    return first.str.cat(others, sep=" / ") if others else first


def listed(outcome: Outcome, which: Filter, search: str) -> dict[int, str]:
    """The names of the cases that pass the filter, or whose IDs hold `search`, by position."""
    result: ExplanationResult = outcome.result
    if search:
        ids = _case_ids(outcome.data)
        found = np.flatnonzero(ids.str.contains(search, case=False, regex=False))
        order = found[np.argsort(ids.iloc[found].to_numpy() != search, kind="stable")]
    else:
        order = _telling_first(outcome)
        order = order[_passes(result, which)[order]]
    return {index: _case_name(outcome, index) for index in order[:MOST_LISTED].tolist()}


def _telling_first(outcome: Outcome) -> np.ndarray:
    """Held-out cases first; then those with a true motif; then the classes that luck serves worst.

    How well Gem did plays no part, so the page does not open on a hand-picked success.
    """
    result, graphs = outcome.result, outcome.data
    luck = result.curves[(result.curves["method"] == RANDOM) & (result.curves["k"] == result.k)]
    kept_by_luck = np.ones(len(result.class_names))
    kept_by_luck[luck["predicted"]] = luck["kept"]
    true = np.zeros(graphs.n_edges, bool) if graphs.true_edges is None else graphs.true_edges
    if graphs.cases is None:
        has_motif = np.isin(np.arange(len(graphs)), graphs.edge_graph[true])
    else:
        has_motif = np.isin(graphs.cases, graphs.edges[true])
    return np.lexsort((kept_by_luck[result.predicted], ~has_motif, ~result.held_out))


def _passes(result: ExplanationResult, which: Filter) -> np.ndarray:
    if which == MISTAKES:
        return (result.actual != -1) & (result.actual != result.predicted)
    if which == NOT_KEPT:
        return ~result.cases["keeps_prediction"].to_numpy()
    return np.full(len(result.predicted), True) if which == ALL else result.predicted == which


def _case_name(outcome: Outcome, index: int) -> str:
    result: ExplanationResult = outcome.result
    return f"{case_id(outcome.data, index)} ({result.class_names[result.predicted[index]]})"


def largest_k(outcome: Outcome) -> int:
    """The slider's end. Past it, a node's neighbourhood would grow, and its picture move."""
    result, settings = outcome.result, outcome.model.settings
    reach = settings.neighbourhood if outcome.data.task == "node" else 40
    return max(2, result.k, min(reach, int(result.cases["edges"].max())))


def explanation(outcome: Outcome, choice: Choice) -> Explanation:
    return outcome.model.explain(
        outcome.data, choice.index, choice.k, connected=choice.connected, refine=choice.refine
    )


def drawing(
    outcome: Outcome, index: int, one: Explanation, removed: frozenset[int] = frozenset()
) -> Drawing:
    weights = dict(zip(one.rows.tolist(), one.edges["weight"].tolist(), strict=True))
    shown = removed & set(weights)
    return case_drawing(outcome.data, index, weights, one.selected_rows.tolist(), shown, truth=True)


def sentence(outcome: Outcome, choice: Choice, one: Explanation) -> str:
    """Who the case is, and whatever makes its explanation say less than it seems to."""
    result: ExplanationResult = outcome.result
    graphs, index = outcome.data, choice.index
    predicted, actual = result.predicted[index], result.actual[index]
    said = f"{graphs.task.capitalize()} {code(case_id(graphs, index))} is predicted to be "
    said += f"**{code(result.class_names[predicted])}**"
    if actual == predicted:
        said += ", rightly"
    elif actual != -1:
        true = text_of(result.cases["class"].iloc[index])
        said += f", but is {code(graphs.class_names.get(true, true))}"
    said += "." if result.held_out[index] else " (not held out)."
    chosen = len(one.selected_rows)
    if not len(one.rows):
        return f"{said} It has no edge, so no edge can explain that."
    if chosen == len(one.rows):
        return f"{said} K covers all of its {counted(chosen, 'edge')}, so nothing is left out."
    if chosen < choice.k:
        said += f" Only {counted(chosen, 'edge')} can be connected."
    return f"{said} The explanation alone {'keeps' if one.keeps_prediction else '**loses**'} that."


def verdicts(
    outcome: Outcome, index: int, one: Explanation, removed: frozenset[int] = frozenset()
) -> Section:
    """The prediction on the whole graph, on the explanation, on the rest, and after removals."""
    result: ExplanationResult = outcome.result
    explained = result.predicted[index]
    questions = [
        ("Explanation alone", one.selected_rows, True, style.ANSWER),
        ("Everything else", one.selected_rows, False, style.CONTRAST),
    ]
    if removed:
        shown = f"Without {counted(len(removed), 'removed edge')}"
        questions.append((shown, np.array(sorted(removed)), False, style.WARNING))
    found = [Verdict("Whole graph", one.probability, result.class_names[explained], style.BASELINE)]
    for shown, rows, only, colour in questions:
        answer = outcome.model.what_if(outcome.data, index, rows, only=only).to_numpy()
        found.append(Verdict(shown, answer[explained], result.class_names[answer.argmax()], colour))
    return Section("", content=verdict_bars(found, result.class_names[explained]))


def first_case(outcome: Outcome) -> list[Section]:
    """The case that the page opens on, for the report."""
    result: ExplanationResult = outcome.result
    choice = Choice(next(iter(listed(outcome, ALL, ""))), result.k, result.connected)
    one = explanation(outcome, choice)
    picture = drawing(outcome, choice.index, one)
    return [
        Section("One case", sentence(outcome, choice, one), picture),
        verdicts(outcome, choice.index, one),
    ]
