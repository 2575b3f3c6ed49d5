"""Four published networks, 5,000 rows each: edges, arrows and CPU time, beside the peers.

python -m benchmarks.discovery.networks [NETWORK...] [--peers PEER...]
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import data_folder, measure, print_table
from benchmarks.discovery import peers
from engine import CausalNetwork, read_table
from engine.discovery.analysis import warm_up

NETWORKS = ("asia", "sachs", "child", "alarm")
Graph = tuple[np.ndarray, np.ndarray]


def _matrix(names: pd.Index, causes: pd.Series, effects: pd.Series) -> np.ndarray:
    matrix = np.zeros((len(names), len(names)), bool)
    matrix[names.get_indexer(causes), names.get_indexer(effects)] = True
    return matrix


def _ours(table: pd.DataFrame, **settings: Any) -> Graph:
    edges = CausalNetwork(**settings).fit(table).edges_
    arrows = edges[edges["directed"]]
    joined = _matrix(table.columns, edges["source"], edges["target"])
    return joined | joined.T, _matrix(table.columns, arrows["source"], arrows["target"])


def _scored(search: Callable[[], Graph], truth: np.ndarray) -> dict[str, Any]:
    with measure() as cost:
        joined, arrows = search()
    return {
        "Skeleton F1": 2 * (joined & truth).sum() / (joined.sum() / 2 + truth.sum()),
        "Arrows right": (arrows & truth).sum(),
        "Reversed": (arrows & truth.T).sum(),
        "CPU s": cost.cpu,
    }


def compare(name: str, peer_names: list[str]) -> list[dict[str, Any]]:
    folder = data_folder() / "discovery"
    table, arcs = (read_table(folder / f"{name}_{end}") for end in ("5000.csv.gz", "edges.csv"))
    truth = _matrix(table.columns, arcs["cause"], arcs["effect"])
    codes = np.column_stack([pd.factorize(table[column])[0] for column in table])
    searches = {
        "recommended": partial(_ours, table),
        "recommended, no resamples": partial(_ours, table, resamples=0),
        "published": partial(_ours, table, variant="published"),
    } | {peer: partial(peers.search, peer, codes) for peer in peer_names}
    return [
        {"Network": name, "Method": method} | _scored(search, truth)
        for method, search in searches.items()
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("networks", nargs="*", default=NETWORKS)
    parser.add_argument("--peers", nargs="*", default=list(peers.PEERS), choices=peers.PEERS)
    options = parser.parse_args()
    warm_up()
    rows = [row for name in options.networks for row in compare(name, options.peers)]
    print_table(rows)
    totals = {"Skeleton F1": "mean", "Arrows right": "sum", "Reversed": "sum", "CPU s": "sum"}
    print_table(pd.DataFrame(rows).groupby("Method", sort=False).agg(totals))
