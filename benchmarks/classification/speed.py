"""On NCI1: the WL kernel against GraKeL, a GIN epoch against stock PyG, a fit and a prediction."""

import numpy as np
import torch
from grakel.kernels import VertexHistogram, WeisfeilerLehman
from torch_geometric.loader import DataLoader

from benchmarks.classification import peers
from benchmarks.classification.accuracy import read
from benchmarks.common import measure, print_table
from engine.classification import features
from engine.classification.analysis import warm_up
from engine.classification.kergin import KerGIN
from engine.classification.training import CPU, Shape, deal, train_epoch
from engine.data.graphs import GraphSet
from engine.nn.graph_inputs import GraphInputs
from engine.nn.runtime import repeatable

DEPTH, BATCH, REPEATS = 5, 128, 3


def kernel_times(graphs: GraphSet) -> tuple[float, float]:
    """Ours and GraKeL's, each from its own graph objects, already in memory."""
    adjacency, theirs = graphs.adjacency().tolil().rows, []
    assert graphs.node_labels is not None
    labels = graphs.node_labels.codes.tolist()
    for start, end in zip(graphs.node_starts[:-1], graphs.node_starts[1:], strict=True):
        nodes = range(start, end)
        theirs.append([{n: adjacency[n] for n in nodes}, {n: labels[n] for n in nodes}])
    times = []
    for _ in range(REPEATS):
        with measure() as peer:
            kernel = WeisfeilerLehman(n_iter=DEPTH, base_graph_kernel=VertexHistogram)
            expected = kernel.fit_transform(theirs)
        with measure() as ours:
            found = peers.subtree_kernel(graphs, DEPTH)
        np.testing.assert_array_equal(found, expected)
        times.append((ours.cpu, peer.cpu))
    return tuple(np.median(times, axis=0))


def epoch_times(graphs: GraphSet) -> tuple[float, float]:
    """The same network and batch size. Ours bears its share of a fit's one-off preparation."""
    codes, rng = graphs.all_classes.codes.astype(np.int64), np.random.default_rng(0)
    data = peers.pyg_data(graphs)
    stock = peers.StockGIN(data[0].num_features, 2)
    loader, adam = DataLoader(data, BATCH, shuffle=True), torch.optim.AdamW(stock.parameters())
    with measure() as preparing:
        rows = features.node_rows(GraphInputs.fit(graphs), graphs)
        shape = Shape("gin", rows.shape[1], peers.WIDTH, peers.LAYERS, 2)
        cut = features.cutter(shape, graphs, rows)
        orders = [rng.permutation(len(graphs)) for _ in range(features.DEALS)]
        deals = [deal(cut, codes, order, BATCH, CPU) for order in orders]
    network = features.GraphNetwork(shape)
    fused = torch.optim.AdamW(network.parameters(), fused=True)
    epochs, times = features.plan_for(len(graphs), KerGIN().settings).epochs, []
    for _ in range(2 * REPEATS + 1):
        with measure() as peer:
            peers.stock_epoch(stock, loader, adam)
        with measure() as ours:
            for batches in deals:
                train_epoch(network, fused, batches)
        times.append((ours.cpu / len(deals) + preparing.cpu / epochs, peer.cpu))
    return tuple(np.median(times, axis=0))


def main() -> None:
    graphs = read("NCI1")
    warm_up()
    with repeatable(0):
        races = {"WL kernel matrix": kernel_times(graphs), "GIN epoch": epoch_times(graphs)}
    print_table(
        [
            {"Measure": name, "Ours, CPU-s": ours, "Peer, CPU-s": peer, "Faster by": peer / ours}
            for name, (ours, peer) in races.items()
        ]
    )
    with measure() as fitting:
        model = KerGIN().fit(graphs)
    with measure() as predicting:
        model.predict_proba(graphs)
    print_table([{"Fit, CPU-s": fitting.cpu, "Predict all, CPU-s": predicting.cpu}])


if __name__ == "__main__":
    main()
