"""Other people's models as the target: a function, a PyG module and a KerGIN."""

import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Batch
from torch_geometric.nn import GCN, GraphConv, global_add_pool

from engine import Gem, InputError, KerGIN, analyse, from_pyg_model, load
from engine.data.graph_export import graph_files
from engine.explanation.comparison import compare
from engine.explanation.worlds import toy_molecules
from tests.classification.sets import QUICK as QUICK_KERGIN
from tests.explanation.sets import QUICK, few_houses, nitro_rule, random_graphs


class Pooled(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.conv, self.dropout = GraphConv(width, 3), torch.nn.Dropout(0.5)

    def forward(self, x, edge_index, batch):
        return global_add_pool(self.dropout(self.conv(x, edge_index)), batch)


class TakesData(Pooled):
    def forward(self, data):
        return super().forward(data.x, data.edge_index, data.batch).log_softmax(1)


def test_a_function_is_explained_and_given_again_on_loading(tmp_path):
    gem = Gem(k=2, epochs=15).fit(toy_molecules(80), nitro_rule)
    gem.save(tmp_path / "gem.safetensors")
    new = toy_molecules(20, seed=3)
    with pytest.raises(InputError, match="model="):
        load(tmp_path / "gem.safetensors").explain(new, 1)
    again = load(tmp_path / "gem.safetensors", model=nitro_rule)
    for index in range(1, 20, 2):
        one = again.explain(new, index)
        assert one.prediction == "toxic" and new.true_edges[one.selected_rows].all()


def test_a_slow_model_is_asked_about_as_many_graphs_as_the_budget_allows():
    asked = []

    def counted(graphs):
        asked.append(len(graphs))
        return nitro_rule(graphs)

    Gem(budget=3_000, epochs=10).fit(toy_molecules(400), counted)
    assert 1_500 < sum(asked) < 3_600


@pytest.mark.parametrize("kind", [Pooled, TakesData])
def test_a_pyg_module_answers_as_it_does_on_its_own_and_is_left_in_its_mode(kind):
    graphs, module = random_graphs(12), kind(2)
    gem = Gem(**QUICK).fit(graphs, module)
    found = gem.predict_proba(graphs)
    assert module.training and list(found.columns) == ["a", "b", "c"]
    batch = Batch.from_data_list(graphs.to_pyg())
    expected = Pooled.forward(module.eval(), batch.x, batch.edge_index, batch.batch).softmax(1)
    np.testing.assert_allclose(found, expected.detach(), atol=1e-5)


def test_a_stock_pyg_node_model_is_checked_on_the_whole_graph():
    graphs, module = few_houses(), GCN(1, 8, 2, 4)
    gem = Gem(**QUICK, hops=2).fit(graphs, from_pyg_model(module))
    one = gem.explain(graphs, 25, refine=True)
    [data] = graphs.with_edges(np.isin(np.arange(graphs.n_edges), one.selected_rows)).to_pyg()
    expected = module(data.x, data.edge_index).softmax(1)[25]
    position = list(gem.classes_).index(one.prediction)
    assert one.kept_probability == pytest.approx(expected[position].item(), abs=1e-5)


def test_named_columns_are_matched_to_the_classes_in_any_order():
    def backwards(graphs):
        return pd.DataFrame(nitro_rule(graphs)[:, ::-1], columns=["toxic", "safe"])

    graphs = toy_molecules(10)
    assert list(Gem(**QUICK).fit(graphs, backwards).predict(graphs)) == list(graphs.classes)


@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        (lambda graphs: np.full((len(graphs), 2), 3.0), "apply a softmax"),
        (lambda graphs: np.full((len(graphs), 2), np.nan), "no gaps"),
        (lambda graphs: [[0.5, 0.5]], "one row of probabilities for each case"),
        (lambda graphs: ["toxic"] * len(graphs), "must return numbers"),
        ("model.pt", "A str cannot be explained"),
    ],
)
def test_a_model_that_gives_no_probabilities_is_refused(model, complaint):
    with pytest.raises(InputError, match=complaint):
        Gem(**QUICK).fit(toy_molecules(6), model)


def test_a_kergin_travels_inside_the_model_file_and_is_compared_without_pygs_explainers(tmp_path):
    graphs = toy_molecules(30)
    kergin = KerGIN(**QUICK_KERGIN).fit(graphs)
    outcome = analyse("explanation", graph_files(graphs), model=kergin, **QUICK)
    outcome.model.save(tmp_path / "gem.safetensors")
    gem = load(tmp_path / "gem.safetensors")
    np.testing.assert_allclose(gem.predict_proba(graphs), kergin.predict_proba(graphs))
    one = gem.explain(graphs, 1)
    alone = graphs.with_edges(np.isin(np.arange(graphs.n_edges), one.selected_rows))
    expected = kergin.predict_proba(alone)[one.prediction].iloc[1]
    assert one.kept_probability == pytest.approx(expected, abs=1e-5)
    found = compare(outcome, lambda *step: None, cases=2)
    assert "KerGIN does not offer" in found.notes[0]
    assert "GNNExplainer" not in set(found.table["method"])
