"""The steps from Granger contributions to a distilled subgraph, on one case."""

import numpy as np

from dashboard.figures import style
from dashboard.figures.explanation.charts import contribution_bars
from dashboard.figures.explanation.pictures import case_drawing
from dashboard.figures.section import Section
from dashboard.text import code, counted
from engine.core.outcome import Outcome
from engine.data.graphs import GraphSet
from engine.data.ids import text_of
from engine.explanation.walkthrough import Walkthrough, walk_through

_GRANGER = "Rise in the loss without it", "At 0, the model does not miss the edge."
_SHAPLEY = "Mean gain in probability", "Below 0, the edge speaks against the prediction."
_MOST_BARS = 24
_OPENING_STEPS = 2  # Measuring and pruning come before the visits.


def walk(outcome: Outcome, index: int, k: int, connected: bool) -> Walkthrough | None:
    """None for a case without an edge."""
    gem = outcome.model
    scene = gem.scenes(outcome.data, np.array([index]))
    if not len(scene.rows):
        return None
    wanted = outcome.result.predicted[index]
    return walk_through(gem.target, scene, wanted, k, connected, gem.settings.groups)


def count_steps(found: Walkthrough) -> int:
    return _OPENING_STEPS + len(found.visits) + 1


def edge_names(graphs: GraphSet, rows: np.ndarray) -> list[str]:
    """Each edge by its ends, each of which is its ID after a short label, as in "N7–O8"."""

    def name(node: int) -> str:
        label = "" if graphs.node_labels is None else text_of(graphs.node_labels[node])
        label = graphs.label_names.get(label, label)
        return f"{label if label.isalpha() and len(label) <= 2 else ''}{graphs.node_ids[node]}"

    return [f"{name(one)}–{name(other)}" for one, other in graphs.edges[rows].tolist()]


def step_sections(graphs: GraphSet, index: int, found: Walkthrough, step: int) -> list[Section]:
    """The sentence, the picture and the contributions at `step`, counted from 1."""
    said, lit, gone, meaning = _step(graphs, found, step)
    contribution = found.distillation.contribution
    weights = dict(zip(found.rows.tolist(), contribution.tolist(), strict=True))
    marks = found.rows[lit].tolist(), found.rows[gone & ~lit].tolist()
    picture = case_drawing(graphs, index, weights, *marks, meaning=meaning, height=330)
    colours = np.where(lit, style.ANSWER, np.where(gone, style.WARNING, style.BASELINE))
    bars = _bars(graphs, found.rows, contribution, colours, _GRANGER)
    return [Section("", said), Section("", content=picture), bars]


def _step(
    graphs: GraphSet, found: Walkthrough, step: int
) -> tuple[str, np.ndarray, np.ndarray, str]:
    """What happens, the edges that it is about, those dropped so far, and the legend's word."""
    distilled = found.distillation
    nothing = np.zeros(len(found.rows), bool)
    if step == 1:
        said = (
            "**Measure.** Remove each edge in turn and ask the model again. The rise in its loss "
            "is the edge's *Granger contribution*."
        )
        large = distilled.contribution > max(0.01, 0.1 * distilled.contribution.max())
        return said, large, nothing, "Contributes"
    if step == _OPENING_STEPS:
        pruned = distilled.dropped_at == 0
        said = (
            f"**Prune.** Drop the {counted(int(pruned.sum()), 'edge')} of least contribution (at "
            "most half, leaving twice K), and measure the rest again."
        )
        return said, nothing, pruned, ""
    if step == count_steps(found):
        final = distilled.weights > 0
        said = (
            f"**Keep K.** The distilled subgraph has {counted(int(final.sum()), 'edge')}: of those "
            "that were needed, the ones with the largest rise. The explainer trains on these."
        )
        return said, final, ~final, "Distilled"
    visit = found.visits[step - _OPENING_STEPS - 1]
    visited = distilled.visited_at == visit
    first = int(visited.argmax())
    name = code(edge_names(graphs, found.rows[[first]])[0])
    if visited.sum() > 1:
        name += " and its group"
    if distilled.dropped_at[first] == visit:
        fate = "the loss does not rise, so it is **dropped**"
    else:
        fate = f"the loss would rise by {distilled.rise[first]:.2g}, so it **stays**"
    gone = distilled.dropped_at <= visit
    return f"**Visit, weakest first.** Without {name}, {fate}.", visited, gone, "Visited"


def shapley_section(graphs: GraphSet, found: Walkthrough) -> Section:
    colours = np.full(len(found.rows), style.ANSWER)
    return _bars(graphs, found.rows, found.shapley, colours, _SHAPLEY)


def _bars(
    graphs: GraphSet,
    rows: np.ndarray,
    values: np.ndarray,
    colours: np.ndarray,
    words: tuple[str, str],
) -> Section:
    axis, caption = words
    top = np.argsort(-values, kind="stable")[:_MOST_BARS]
    figure = contribution_bars(edge_names(graphs, rows[top]), values[top], list(colours[top]), axis)
    if len(top) < len(rows):
        caption += f" These are the highest {len(top)} of {len(rows):,} edges."
    return Section("", content=figure, caption=caption)
