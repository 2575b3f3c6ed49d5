"""Which covariates the effect varies with: by shuffling each, and as a small rule tree."""

import numpy as np
import pandas as pd

from engine.core.progress import Progress
from engine.effects.encoding import Encoding
from engine.effects.estimator import Workings
from engine.effects.learners.search import step_gains
from engine.effects.result import Estimate, Scores
from engine.effects.sample import at_most

_SHORTLIST = 8
_MOST_ROWS = 20_000
_LEAST_Z_SQUARED = 10.0


def find_drivers(
    workings: Workings, encoding: Encoding, rng: np.random.Generator, progress: Progress
) -> pd.DataFrame:
    """How much the held-out R-loss rises when a column is shuffled, in squared effect units.

    Only the columns that move the predictions most are scored. Choosing them uses no outcome.
    """
    sample, stack, spans = workings.adjustment.sample, workings.stack, encoding.spans()
    effect = stack.held_out_effect(sample.folds)

    def shuffled(rows: np.ndarray, places: list[slice]) -> np.ndarray:
        copies = np.repeat(sample.features[None, rows], len(places), axis=0)
        for copy, place in zip(copies, places, strict=True):
            copy[:, place] = sample.features[rng.permutation(rows), place]
        folds = np.tile(sample.folds[rows], len(places))
        return stack.effect_on(copies.reshape(len(folds), -1), folds).reshape(len(places), -1)

    everyone = np.arange(len(sample))
    if len(spans) > _SHORTLIST:
        few, moved = at_most(everyone, 100, rng), []
        for start in range(0, len(spans), 100):
            progress(0.0, "Finding what drives the effect")
            places = [place for _, place in spans[start : start + 100]]
            moved.extend(((shuffled(few, places) - effect[few]) ** 2).mean(axis=1))
        spans = [spans[at] for at in np.argsort(moved)[: -_SHORTLIST - 1 : -1]]

    rows, records = at_most(everyone, _MOST_ROWS, rng), []
    task = stack.task.take(rows)
    for done, (column, place) in enumerate(spans):
        progress(done / len(spans), "Finding what drives the effect")
        rise = (task.target - shuffled(rows, [place])[0]) ** 2 - (task.target - effect[rows]) ** 2
        rise *= task.weight / task.weight.mean() * np.square(sample.scale)
        found = Estimate.around(rise.mean(), rise.std() / np.sqrt(len(rise)))
        records.append((column.name, *vars(found).values()))
    table = pd.DataFrame(records, columns=["column", "importance", "low", "high"])
    return table.sort_values("importance", ascending=False, ignore_index=True)


def grow_rules(
    workings: Workings, encoding: Encoding, scores: Scores, rng: np.random.Generator
) -> pd.DataFrame:
    """A tree two splits deep. One half of the rows chooses the splits, and the other half
    gives the estimates. Node i has the children 2i + 1 and 2i + 2."""
    grid, task = workings.adjustment.grid, workings.stack.task
    owners = [
        (column, feature - place.start)
        for column, place in encoding.spans()
        for feature in range(place.start, place.stop)
    ]
    choosing = rng.random(len(grid.bins)) < 0.5
    nodes: list[tuple[int, list[str], np.ndarray]] = [(0, [], np.ones(len(choosing), bool))]
    records = []
    for node, conditions, inside in nodes:  # The list grows as nodes split.
        rows, split = np.flatnonzero(inside & choosing), False
        if node < 3 and len(rows) >= 60 and owners:
            least = max(30, 0.08 * choosing.sum()) / len(rows)
            z_squared = step_gains(grid.take(rows), task.take(rows), least)
            feature, cut = divmod(int(z_squared.argmax()), z_squared.shape[1])
            if split := bool(z_squared[feature, cut] > _LEAST_Z_SQUARED):
                column, own = owners[feature]
                below, above = column.sides(own, float(grid.edges[feature, cut]))
                is_above = grid.bins[:, feature] > cut
                nodes.append((2 * node + 1, [*conditions, below], inside & ~is_above))
                nodes.append((2 * node + 2, [*conditions, above], inside & is_above))
        records.append(
            {
                "node": node,
                "condition": conditions[-1] if conditions else "everyone",
                "rule": " and ".join(conditions) or "everyone",
                "leaf": not split,
                "share": scores.weight[inside].sum() / scores.weight.sum(),
                **vars(scores.average(inside & ~choosing)),
            }
        )
    return pd.DataFrame(records)
