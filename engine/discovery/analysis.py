"""The one analysis that the page, the command and the benchmarks share."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.core.progress import Progress, span
from engine.data.files import DataFile
from engine.discovery.all_pairs import all_pairs, edge_p_values
from engine.discovery.chcr import CHCR
from engine.discovery.columns import find_column, row_counts
from engine.discovery.experiments import experiments
from engine.discovery.inputs import Observations, Roles, count_column, from_crosstab, only_table
from engine.discovery.network import CausalNetwork
from engine.discovery.result import NetworkResult, PairResult
from engine.discovery.settings import DiscoverySettings, NetworkSettings, PairSettings
from engine.discovery.stability import stability

Result = PairResult | NetworkResult


def analyse(
    data: Observations, settings: DiscoverySettings, progress: Progress
) -> tuple[CHCR | CausalNetwork, Result]:
    """Judge a pair, or search for a network and judge each of its pairs."""
    if data.is_pair:
        pair = CHCR(**settings.only(PairSettings))
        pair.fit(data.table, data.x, data.y, count=data.count, progress=progress)
        return pair, pair.result_
    network = CausalNetwork(**settings.only(NetworkSettings))
    network.fit(data.table, count=data.count, progress=span(progress, 0.0, 0.8))
    variables, notes = network.variables_, tuple(network.warnings_)
    pairs = all_pairs(data, variables, network.graph_, settings, span(progress, 0.8, 1.0))
    rows = int(row_counts(data.table, data.count).sum())
    return network, NetworkResult(variables, network.edges_, pairs, rows, notes)


def apply(
    model: CHCR | CausalNetwork, files: Sequence[DataFile], roles: Roles, progress: Progress
) -> tuple[Observations, Result]:
    """A saved pair gives each new row's hidden state. A saved network has its edges tested."""
    table = only_table(files)
    if isinstance(model, CHCR):
        table = from_crosstab(table).table if roles.crosstab else table
        return Observations(table, model.result_.x.name, model.result_.y.name), _answer(
            model, table
        )
    data = Observations(table, count=count_column(table, roles))
    variables, graph = model.variables_, model.graph_
    p_values = edge_p_values(data, variables, graph, span(progress, 0.0, 0.3))
    ends = map(frozenset, zip(model.edges_["source"], model.edges_["target"], strict=True))
    edges = model.edges_.assign(p_value=np.array([p_values[edge] for edge in ends], float))
    pairs = all_pairs(data, variables, graph, model.settings, span(progress, 0.3, 1.0))
    rows = int(row_counts(table, data.count).sum())
    return data, NetworkResult(variables, edges, pairs, rows)


def _answer(model: CHCR, table: pd.DataFrame) -> PairResult:
    answers = model.transform(table)
    unknown = int(answers["hidden_state"].isna().sum())
    if unknown == len(answers):
        raise InputError(
            f"No row has a value of '{model.cause_}' that the model knows. "
            "Use data with the same categories, or train on this data."
        )
    notes = [f"Rows with a gap or a new value of '{model.cause_}' have no answer: {unknown:,}."]
    answers = pd.concat([find_column(table, model.cause_).rename("value"), answers], axis=1)
    return dataclasses.replace(model.result_, notes=tuple(notes * bool(unknown)), answers=answers)


def warm_up() -> None:
    """Compile, or load from the cache, every kernel that a pair or a network calls."""
    table = pd.DataFrame(np.random.default_rng(0).integers(3, size=(30, 2)))
    CHCR().fit(table, 0, 1)
    CausalNetwork(restarts=1, resamples=0).fit(table)


FOLLOW_UPS = {"stability": stability}
SHARED = {"experiments": experiments}
