"""The fast GIN against PyG's, the published attention against its equation, and the inputs."""

import copy

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric.nn import GINConv, global_add_pool

from engine import GraphSet, InputError, KerGIN
from engine.classification.features import node_rows
from engine.classification.gin import ColourBatches, FastGIN
from engine.classification.pyg_encoder import NodeBatches
from engine.classification.training import CPU
from engine.nn.graph_inputs import GraphInputs
from engine.nn.runtime import repeatable
from tests.classification.sets import QUICK, labelled_paths, random_graphs


def stock_sums(layers, batch):
    states = [batch.inputs]
    for layer in layers:
        states.append(layer(states[-1], batch.edge_index))
    return global_add_pool(torch.cat(states, dim=1), batch.owners, batch.size)


@pytest.mark.parametrize("features", [False, True])
@pytest.mark.parametrize("training", [False, True])
def test_the_fast_gin_has_the_outputs_and_gradients_of_ginconv(features, training):
    graphs, chosen = random_graphs(40, features=features), np.array([5, 3, 3, *range(10, 40)])
    rows = GraphInputs.fit(graphs).nodes(graphs)
    with repeatable(0):
        fast = FastGIN(rows.shape[1], 6, 3).train(training)
        twin, direction = copy.deepcopy(fast), torch.randn(len(chosen), rows.shape[1] + 18)
        stock = [GINConv(nn.Identity()) for _ in twin.layers]
    for conv, layer in zip(stock, twin.layers, strict=True):
        conv.nn = nn.Sequential(layer.first, layer.norm, nn.ReLU(), layer.second, nn.ReLU())
    colours, nodes = (
        ColourBatches(graphs, rows, 3)(chosen, CPU),
        NodeBatches(graphs, rows)(chosen, CPU),
    )
    assert len(colours.shares[0]) < len(nodes.inputs) / (1 if features else 3)

    found, expected = fast(colours), stock_sums(stock, nodes)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    (found * direction).sum().backward()
    (expected * direction).sum().backward()
    for ours, theirs in zip(fast.parameters(), twin.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, atol=2e-3, rtol=1e-3)
    torch.testing.assert_close(fast.layers[2].norm.running_mean, twin.layers[2].norm.running_mean)


def test_the_published_model_follows_the_papers_equations():
    graphs = labelled_paths(10)
    model = KerGIN(variant="published", **QUICK | {"layers": 1}).fit(graphs)
    w = {name: value.astype(float) for name, value in model.model_.weights.items()}

    def dense(rows, name):
        return rows @ w[f"{name}.weight"].T + w.get(f"{name}.bias", 0)

    def softmax(values):
        return np.exp(values) / np.exp(values).sum()

    graph = graphs[[3]]
    inputs = model.inputs_.nodes(graph)
    hidden = dense(inputs + graph.adjacency() @ inputs, "encoder.layers.0.nn.0").clip(0)
    h_g = np.r_[inputs.sum(axis=0), dense(hidden, "encoder.layers.0.nn.2").clip(0).sum(axis=0)]
    row = model.model_.kernel(graph)[0]
    h_k = softmax(dense(dense(row, "kernel_code.0").clip(0), "kernel_code.2"))
    m = np.array([h_g, h_k])
    c = softmax(dense(dense(m, "attention.0"), "attention.1")[:, 0])
    chances = softmax(dense(dense(m.T @ c, "head.0").clip(0), "head.2"))
    np.testing.assert_allclose(model.attention(graph).iloc[0], c, atol=1e-5)
    np.testing.assert_allclose(model.predict_proba(graph).iloc[0], chances, atol=1e-5)


def path(labels, features, names, **more):
    edges = [(node, node + 1) for node in range(len(labels) - 1)]
    return GraphSet.from_arrays(
        [len(labels)],
        edges,
        node_labels=labels,
        node_features=features,
        feature_names=names,
        **more,
    )


def test_inputs_match_by_text_and_name_and_keep_trainings_scales():
    inputs = GraphInputs.fit(path([7, 8], [[0, 5], [4, 5]], ["mass", "flat"]))
    new = path(
        ["8", "007", None], [[5, 9, 6], [6, 9, np.nan], [5, 9, 1e30]], ["flat", "extra", "mass"]
    )
    assert inputs.nodes(new).tolist() == [[0, 1, 2, 0], [0, 0, 0, 1], [0, 0, 10, 0]]
    assert inputs.unseen_labels(new) == ["007"]
    with pytest.raises(InputError, match="'mass'"):
        inputs.nodes(path([7], [[1]], ["flat"]))
    with pytest.raises(InputError, match="node labels"):
        inputs.nodes(GraphSet.from_arrays([1], []))


def test_unlabelled_nodes_get_capped_degrees_or_ones():
    train = GraphSet.from_arrays([3], [(0, 1)])
    star = GraphSet.from_arrays([3], [(0, 1), (0, 2), (0, 0)])
    expected = [[0, 1, np.log(4)], [0, 1, np.log(2)], [0, 1, np.log(2)]]
    np.testing.assert_allclose(GraphInputs.fit(train).nodes(star), expected, rtol=1e-6)
    assert GraphInputs.fit(train, degrees=False).nodes(star).tolist() == [[1], [1], [1]]


def test_a_nodes_row_ends_with_the_labels_of_its_edges():
    graph = path(list("aaab"), None, None, edge_labels=["x", "y", "y"])
    inputs = GraphInputs.fit(graph)
    assert inputs.edges(graph).tolist() == [[1, 0], [0, 1], [0, 1]]
    assert node_rows(inputs, graph)[:, 2:].tolist() == [[1, 0], [1, 1], [0, 2], [0, 1]]
