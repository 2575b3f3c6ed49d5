"""What the page, the command and the benchmarks run."""

from typing import Any

import numpy as np

from engine.classification import inputs
from engine.classification.comparison import compare
from engine.classification.kergin import KerGIN
from engine.classification.result import Result, Stability
from engine.classification.settings import KerGINSettings
from engine.classification.twins import Twins, fingerprints
from engine.classification.worlds import loop_world, ring_world
from engine.core.errors import InputError, listing
from engine.core.outcome import Outcome
from engine.core.progress import Progress, span
from engine.data.files import DataFile
from engine.data.graph_arrays import counted
from engine.data.graphs import GraphSet
from engine.data.ids import positions
from engine.data.splits import stratified_holdout

RARE = 5  # Training graphs of a class.


def analyse(
    graphs: GraphSet, settings: KerGINSettings, progress: Progress
) -> tuple[KerGIN, Result]:
    """Train on all but the held-out graphs, and answer for every graph."""
    inputs.training_classes(graphs)
    training = stratified_holdout(graphs.all_classes.codes, settings.holdout, settings.seed)[0]
    model = KerGIN(**settings.values()).fit(graphs[training], progress=span(progress, 0.0, 0.95))
    trained = np.isin(np.arange(len(graphs)), training)
    return model, answer(model, graphs, trained, span(progress, 0.95, 1.0))


def apply(
    model: KerGIN, files: list[DataFile], roles: inputs.Roles, progress: Progress
) -> tuple[GraphSet, Result]:
    """Answer for new graphs. Those that have a class are scored."""
    graphs = inputs.read(files, roles)
    if not len(graphs):
        raise InputError("There is no graph in these files.")
    return graphs, answer(model, graphs, np.zeros(len(graphs), bool), span(progress, 0.2, 1.0))


def answer(model: KerGIN, graphs: GraphSet, trained: np.ndarray, progress: Progress) -> Result:
    """The result of a fitted `model` on `graphs`, of which it learnt from those marked."""
    votes = model.votes(graphs, progress)
    prints = fingerprints(graphs, model.inputs_)
    return Result(
        given=graphs.classes,
        classes=model.classes_,
        votes=votes,
        trained=trained,
        majority=int(np.bincount(model.training_codes_).argmax()),
        twins=Twins.find(prints, graphs.all_classes.codes, model.training_prints_),
        losses=model.model_.losses,
        notes=(*graphs.notes, *_notes(model, graphs)),
        class_names=graphs.class_names,
    )


def _notes(model: KerGIN, graphs: GraphSet) -> list[str]:
    notes = []
    given = graphs.classes
    blank = int(given.isna().sum())
    if 0 < blank < len(given):
        notes.append(f"Predicted, but did not score, {counted(blank, 'graph')} with no class.")
    present = given.dropna().unique()
    if len(strange := present[positions(model.classes_, list(present)) < 0]):
        notes.append(f"The model has no class {listing(strange)}, so such graphs count as wrong.")
    if len(rare := model.classes_[np.bincount(model.training_codes_) < RARE]):
        notes.append(
            f"Fewer than {RARE} training graphs are of class {listing(rare)}, too few to learn."
        )
    if model.inputs_.labels and (unseen := model.inputs_.unseen_labels(graphs)):
        notes.append(
            f"The node labels {listing(unseen)} were absent or too rare in training, so the "
            "network reads them as unknown."
        )
    return notes


def seeds(outcome: Outcome, progress: Progress, count: int = 3) -> Stability:
    """Train on the same graphs with `count` more seeds, to see how far the weights move."""
    graphs, result, settings = outcome.data, outcome.result, outcome.model.settings
    if not result.trained.any():
        raise InputError("Other seeds need the training graphs. Train the model here first.")
    chosen, votes = (settings.seed + np.arange(count + 1)) % 2**31, [result.votes]
    for done, seed in enumerate(chosen[1:]):
        stage = span(progress, done / count, (done + 1) / count)
        model = KerGIN(**settings.values() | {"seed": seed}).fit(graphs[result.trained], stage)
        votes.append(model.votes(graphs, span(stage, 1.0, 1.0)))
    return Stability(
        chosen, np.array([v.weight for v in votes]), np.array([v.share for v in votes])
    )


def lesson(progress: Progress, knob: float = 0.5, world: str = "tails") -> Result:
    """Train on half of a generated world, and test on the other half."""
    graphs = ring_world(480, knob, seed=1) if world == "tails" else loop_world(480, seed=1)
    return analyse(graphs, KerGINSettings(holdout=0.5, epochs=25), progress)[1]


def warm_up() -> None:
    """Compile the kernel's inner loop, and load what torch's optimiser imports on first use."""
    KerGIN(epochs=1, networks=2, device="cpu").fit(ring_world(6, 0.5))


FOLLOW_UPS: dict[str, Any] = {"compare": compare, "seeds": seeds}
SHARED: dict[str, Any] = {"lesson": lesson}
