"""The paper's ablations, by cross-validation on the user's graphs."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from engine.classification.ablations import GROUPS, QUICK_GROUPS
from engine.classification.features import FeatureBranch
from engine.classification.inputs import training_classes
from engine.classification.published import Published
from engine.classification.recommended import Recommended
from engine.classification.result import FUSED, MAJORITY, Comparison
from engine.classification.scores import Z, accuracy
from engine.classification.settings import KerGINSettings
from engine.classification.structure import StructureBranch
from engine.classification.twins import fingerprints
from engine.core.errors import InputError, listing
from engine.core.outcome import Outcome
from engine.core.progress import Progress, span
from engine.data.graphs import GraphSet
from engine.data.splits import stratified_folds, stratified_holdout
from engine.nn.graph_inputs import GraphInputs

MOST_GRAPHS = 5000
KEPT_SETTINGS = ("seed", "device", "threads", "layers", "width", "networks", "epochs")


def compare(
    outcome: Outcome, progress: Progress, groups: Sequence[str] = QUICK_GROUPS, folds: int = 5
) -> Comparison:
    """Cross-validate the default model, and the changes to it in `groups`, on the same folds."""
    if unknown := set(groups) - set(GROUPS):
        raise InputError(f"There is no comparison {listing(unknown)}. There are {listing(GROUPS)}.")
    base = KerGINSettings.of({name: getattr(outcome.settings, name) for name in KEPT_SETTINGS})
    graphs, _, codes = training_classes(outcome.data)
    if len(graphs) > MOST_GRAPHS:
        sample = stratified_holdout(codes, 1 - MOST_GRAPHS / len(graphs), base.seed)[0]
        graphs, codes = graphs[sample], codes[sample]
    if folds < 2 or np.sort(np.bincount(codes))[-2] < 2 or len(graphs) < folds:
        raise InputError(
            "Cross-validation needs two folds or more, a graph for each fold, and two classes "
            "with at least two graphs each."
        )
    trials = {("", FUSED): base} | {
        (group, name): dataclasses.replace(base, **changes)
        for group in GROUPS
        if group in groups
        for name, changes in GROUPS[group].items()
    }
    right = {key: np.zeros(len(graphs), bool) for key in [*trials, ("", MAJORITY)]}
    fold_of, twinned = stratified_folds(codes, folds, base.seed), 0
    prints = fingerprints(graphs, GraphInputs.fit(graphs))
    for fold in range(folds):
        test = fold_of == fold
        fitter, unseen = _Fitter(graphs[~test], codes[~test]), graphs[test]
        for step, (key, settings) in enumerate(trials.items(), start=fold * len(trials)):
            message = f"Fold {fold + 1} of {folds}: {key[1]}"
            stage = span(
                lambda done, _, text=message: progress(done, text),  # type: ignore[misc]
                step / (folds * len(trials)),
                (step + 1) / (folds * len(trials)),
            )
            right[key][test] = fitter.predict(unseen, settings, stage) == codes[test]
        right["", MAJORITY][test] = codes[test] == np.bincount(codes[~test]).argmax()
        twinned += int(np.isin(prints[test], prints[~test]).sum())
    rows = []
    for key, hits in right.items():
        gaps = hits.astype(float) - right["", FUSED]
        rows.append((*key, *accuracy(hits), gaps.mean(), Z * gaps.std(ddof=1) / np.sqrt(len(gaps))))
    columns = ["group", "model", "accuracy", "low", "high", "difference", "margin"]
    return Comparison(
        pd.DataFrame(rows, columns=columns), folds, len(graphs), twinned / len(graphs)
    )


class _Fitter:
    """Fits many settings on one training set, and each distinct branch only once."""

    def __init__(self, graphs: GraphSet, codes: np.ndarray) -> None:
        self.graphs = graphs
        self.present, self.codes = np.unique(codes, return_inverse=True)
        self.inputs = GraphInputs.fit(graphs)
        self.branches: dict[Any, tuple[Any, np.ndarray]] = {}

    def predict(self, graphs: GraphSet, settings: KerGINSettings, progress: Progress) -> np.ndarray:
        progress(0.0, "")
        data = (self.graphs, self.codes, self.inputs, settings, progress)
        model: Published | Recommended
        if settings.variant == "published":
            model = Published.fit(*data)
        else:
            kernel = (settings.kernel, settings.rank)
            if kernel not in self.branches:
                self.branches[kernel] = StructureBranch.fit(*data)
            if settings.network not in self.branches:
                self.branches[settings.network] = FeatureBranch.fit(*data)
            structure, features = self.branches[kernel], self.branches[settings.network]
            model = Recommended.fuse(
                None if settings.branches == "features" else structure[0],
                None if settings.branches == "structure" else features[0],
                (structure[1], features[1]),
                self.codes,
                settings,
            )
        return self.present[model.vote(graphs).fused.argmax(axis=1)]
