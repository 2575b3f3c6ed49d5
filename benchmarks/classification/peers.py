"""What a notebook would use: a WL subtree kernel with an SVM, and a GIN from stock PyG."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
import torch
from sklearn.svm import SVC
from torch import Tensor, nn
from torch_geometric.nn import GINConv, global_add_pool

from engine.classification.features import DEALS, GraphNetwork, cutter
from engine.classification.gram import gram
from engine.classification.histograms import colour_histograms
from engine.classification.training import CPU, Shape, deal, train_epoch
from engine.data.graphs import GraphSet
from engine.data.splits import stratified_folds
from engine.nn.colours import wl_colours
from engine.nn.graph_inputs import GraphInputs

WIDTH, LAYERS, EPOCHS = 32, 3, 40


def subtree_kernel(graphs: GraphSet, depth: int) -> np.ndarray:
    """The WL subtree kernel with node labels. `speed` checks that it equals GraKeL's."""
    colours = wl_colours(graphs, depth, edge_labels=False)
    return gram(colour_histograms(colours, graphs.node_starts).counts)


def wl_svm(graphs: GraphSet, train: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    """Class codes for `test`. Depth and C are chosen by validation inside `train`."""
    codes = graphs.all_classes.codes
    inner = stratified_folds(codes[train], 5, seed)
    checks = [inner == fold for fold in range(5 if len(train) < 2000 else 1)]
    best = (-1.0, np.empty((0, 0)), 0.0)
    for depth in range(1, 6):
        kernel = subtree_kernel(graphs, depth).astype(np.float64)
        norms = np.sqrt(kernel.diagonal())
        kernel /= np.outer(norms, norms)
        right = dict.fromkeys((0.1, 1.0, 10.0, 100.0), 0)
        for held, cost in product(checks, right):
            guessed = _svm(kernel, codes, train[~held], train[held], cost)
            right[cost] += int((guessed == codes[train[held]]).sum())
        cost = max(right, key=right.__getitem__)
        if right[cost] > best[0]:
            best = (right[cost], kernel, cost)
    return _svm(best[1], codes, train, test, best[2])


def _svm(
    kernel: np.ndarray, codes: np.ndarray, train: np.ndarray, test: np.ndarray, cost: float
) -> np.ndarray:
    machine = SVC(kernel="precomputed", C=cost).fit(kernel[np.ix_(train, train)], codes[train])
    return machine.predict(kernel[np.ix_(test, train)])


class StockGIN(nn.Module):
    """The layers and head of KerGIN's feature branch, written the usual way."""

    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            GINConv(
                nn.Sequential(
                    nn.Linear(WIDTH if i else inputs, WIDTH),
                    nn.BatchNorm1d(WIDTH),
                    nn.ReLU(),
                    nn.Linear(WIDTH, WIDTH),
                    nn.ReLU(),
                )
            )
            for i in range(LAYERS)
        )
        joined = inputs + LAYERS * WIDTH
        self.head = nn.Sequential(
            nn.BatchNorm1d(joined),
            nn.Linear(joined, 2 * WIDTH),
            nn.LayerNorm(2 * WIDTH),
            nn.ReLU(),
            nn.Dropout(0.3),
            nn.Linear(2 * WIDTH, classes),
        )

    def forward(self, batch: Any) -> Tensor:
        states = [batch.x]
        for layer in self.layers:
            states.append(layer(states[-1], batch.edge_index))
        return self.head(global_add_pool(torch.cat(states, dim=1), batch.batch, batch.num_graphs))


def pyg_data(graphs: GraphSet) -> list[Any]:
    """One `Data` a graph: labels and scaled features, or degrees where there are no labels."""
    from torch_geometric.data import Data

    inputs = torch.from_numpy(GraphInputs.fit(graphs).nodes(graphs))
    adjacency = graphs.adjacency()
    pairs = torch.from_numpy(np.array(adjacency.tocoo().coords, np.int64))
    nodes, edges = graphs.node_starts.tolist(), adjacency.indptr[graphs.node_starts].tolist()
    return [
        Data(inputs[nodes[g] : nodes[g + 1]], pairs[:, edges[g] : edges[g + 1]] - nodes[g], y=code)
        for g, code in enumerate(graphs.all_classes.codes.tolist())
    ]


def stock_epoch(network: StockGIN, loader: Iterable[Any], optimiser: torch.optim.Optimizer) -> None:
    """One pass over `loader`."""
    for batch in loader:
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(batch), batch.y).backward()
        optimiser.step()


def plain_gin(graphs: GraphSet, train: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    """Class codes for `test`, from one GIN on all of `train`, after a fixed number of epochs.

    It is `StockGIN` on our faster layers, whose outputs and gradients the tests hold to PyG's.
    """
    torch.manual_seed(seed)
    rng, codes = np.random.default_rng(seed), graphs.all_classes.codes.astype(np.int64)
    rows = GraphInputs.fit(graphs[train]).nodes(graphs)
    shape = Shape("gin", rows.shape[1], WIDTH, LAYERS, int(codes.max()) + 1)
    network, cut = GraphNetwork(shape), cutter(shape, graphs, rows)
    optimiser = torch.optim.AdamW(network.parameters(), 5e-3, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, EPOCHS)
    size = 32 if len(train) < 500 else 128
    deals = [deal(cut, codes, rng.permutation(train), size, CPU) for _ in range(DEALS)]
    for epoch in range(EPOCHS):
        batches = deals[epoch % DEALS]
        train_epoch(network, optimiser, [batches[i] for i in rng.permutation(len(batches))])
        schedule.step()
    with torch.no_grad():
        return network.eval()(cut(test, CPU)).argmax(dim=1).numpy()
