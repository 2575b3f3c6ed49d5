"""The teacher's work on one case, for people to look at."""

from dataclasses import dataclass

import numpy as np

from engine.data.graphs import GraphSet
from engine.explanation.distillation import MOST_GROUPS, NEVER, Distillation, distil
from engine.explanation.groups import group_edges
from engine.explanation.scenes import Ask, Scenes
from engine.explanation.settings import Grouping
from engine.explanation.teacher import granger, shapley
from engine.explanation.worlds import molecules

CAUSES = {
    "one NO₂": ["nitro", "methyl", "hydroxyl", "fluoro"],
    "two NO₂": ["nitro", "methyl", "fluoro", "nitro"],
    "NO₂ and NH₂": ["nitro", "methyl", "fluoro", "amine"],
}
REMOVALS: dict[str, Grouping | None] = {
    "one at a time": "none",
    "alike together": "alike",
    "in random orders": None,
}


@dataclass(frozen=True)
class Walkthrough:
    """One case's distillation, and the Shapley values beside it. Arrays go with `rows`."""

    rows: np.ndarray
    distillation: Distillation
    shapley: np.ndarray

    @property
    def visits(self) -> list[int]:
        """The steps at which an edge was put to the test."""
        return sorted(set(self.distillation.visited_at.tolist()) - {NEVER})


def walk_through(
    ask: Ask, scene: Scenes, wanted: int, k: int, connected: bool, grouping: Grouping
) -> Walkthrough:
    """Run both teachers on one scene, for the class at position `wanted`."""
    classes, groups = np.array([wanted]), group_edges(scene, grouping, MOST_GROUPS)
    values = shapley(ask, scene, classes, groups, 4, np.random.default_rng(0))
    distilled = distil(ask, scene, classes, groups, k, connected)
    return Walkthrough(scene.rows, distilled, values[groups.of_edge])


def lesson(causes: str, removal: str) -> tuple[GraphSet, np.ndarray]:
    """A molecule, and each bond's score as a cause of the verdict of `toxicity`."""
    graphs = molecules([CAUSES[causes]], causes=["nitro", "amine"])
    scene, toxic = Scenes.of_graphs(graphs, np.array([0])), np.array([1])
    grouping = REMOVALS[removal]
    groups = group_edges(scene, grouping or "none")
    if grouping is None:
        scores = shapley(toxicity, scene, toxic, groups, 20, np.random.default_rng(0))
    else:
        scores = granger(toxicity, scene, toxic, groups)
    return graphs, scores[groups.of_edge]


def toxicity(scenes: Scenes) -> np.ndarray:
    """The lesson's model, whose reasons are known: 95% toxic if an N has two O or two H."""
    atoms = np.asarray(scenes.graphs.node_labels)[scenes.nodes]
    near, far = np.concatenate([scenes.edges, scenes.edges[:, ::-1]]).T
    pairs = [np.bincount(near, atoms[far] == element, len(atoms)) >= 2 for element in "OH"]
    alerts = np.bincount(scenes.node_scene, (atoms == "N") & np.any(pairs, axis=0), len(scenes))
    toxic = np.where(alerts > 0, 0.95, 0.05)
    return np.column_stack([1 - toxic, toxic])
