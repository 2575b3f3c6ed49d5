"""The page and its report, through AppTest and in Chromium."""

import dataclasses
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from dashboard.views.explanation import case_sections, learning
from dashboard.views.explanation.sections import report
from engine import Gem, KerGIN, analyse, load
from engine.core import storage
from engine.data.graph_export import graph_files
from engine.explanation.comparison import compare
from engine.explanation.worlds import toy_molecules
from tests.browser import HOSTILE
from tests.classification.sets import QUICK as QUICK_KERGIN
from tests.explanation.sets import QUICK, few_houses, named_molecules, random_graphs
from tests.graphs.pointer import click_edge, click_node

TABS = {
    "What the model looks for": "commonest connected pieces",
    "How Gem learns": "Granger contribution",
    "Compare methods": "PGExplainer",
    "Can I trust this?": "Is the model itself any good?",
}


def widget(widgets, label):
    return next(one for one in widgets if one.label.startswith(label))


@pytest.fixture(scope="module")
def houses():
    return analyse("explanation", graph_files(few_houses()), **QUICK)


def test_molecules_go_from_upload_to_a_chosen_case_and_every_tab(app):
    page = app("explanation").upload(*graph_files(named_molecules())).set(**QUICK).train()
    assert "of 6 held-out graphs" in page.text
    page.visit_tabs(TABS)
    widget(page.at.text_input, "Or find").set_value("007")
    slider = widget(page.at.slider, "Edges in")
    slider.set_value(slider.max)
    assert "Graph `007` is predicted" in page.run().text and "K covers all" in page.text
    step = widget(page.tab("How Gem learns").at.slider, "Step")
    step.set_value(step.max)
    assert "The distilled subgraph has" in page.run().text
    widget(page.at.text_input, "Or find").set_value("no such ID")
    assert "No case fits" in page.run().text


def test_a_saved_gem_explains_a_file_with_no_classes(app):
    gem = Gem(**QUICK).fit(random_graphs(15))
    files = graph_files(random_graphs(5, seed=1, density=0.9, classes=None))
    page = app("explanation").upload_model(storage.dumps(gem), *files).train()
    assert "of 5 graphs" in page.text and "accuracy is unknown" in page.text
    page.visit_tabs(TABS)


def test_a_kergin_is_explained_from_its_model_file(app):
    graphs = toy_molecules(20)
    model = storage.dumps(KerGIN(**QUICK_KERGIN).fit(graphs))
    page = app("explanation").upload_model(model, *graph_files(graphs)).set(**QUICK).train()
    assert "KerGIN keeps its prediction" in page.text and "that flatters it" in page.text
    page.visit_tabs(TABS)


def test_a_kergin_is_explained_with_one_click_from_its_own_page(app):
    page = app("classification").upload(*graph_files(toy_molecules(10)))
    page.set(**QUICK_KERGIN).train().click("Explain this model with Gem")
    assert "KerGIN keeps its prediction" in page.open("explanation").text


@pytest.mark.parametrize(
    ("causes", "found"), [("one NO₂", "2 of the 2"), ("two NO₂", "0 of the 4")]
)
def test_the_lesson_reveals_what_one_removal_at_a_time_finds(app, causes, found):
    assert (
        f"finds **{found}" in app("explanation", view="Lesson", causes=causes, reveal="true").text
    )


def test_the_layout_holds_still_as_k_moves_and_edges_are_removed(houses):
    scenes = set()
    for k in 1, 6, case_sections.largest_k(houses):
        one = case_sections.explanation(houses, case_sections.Choice(30, k, True))
        picture = case_sections.drawing(houses, 30, one, frozenset(one.rows[k : k + 1]))
        scenes.add(picture.payload["scene"])
        assert {e.key for e in picture.edges if e.width > 4} == set(one.selected_rows)
    assert len(scenes) == 1


def test_the_lists_hold_the_mistakes_a_class_or_the_id_that_was_typed(houses):
    predicted = houses.model.predict(houses.data)
    wrong = np.flatnonzero(predicted != houses.data.classes)
    assert len(wrong) and set(case_sections.listed(houses, case_sections.MISTAKES, "")) == {*wrong}
    position = houses.result.predicted[0]
    assert set(case_sections.listed(houses, position, "")) == {
        *np.flatnonzero(predicted == predicted.iloc[0])
    }
    assert list(case_sections.listed(houses, position, "4"))[:2] == [4, 14]


def test_the_downloaded_table_holds_the_explanations_that_the_page_shows(houses):
    table = houses.tables()["explanations"]
    for node in 0, 30:
        edges = houses.model.explain(houses.data, node).edges
        rows = table[table["node"] == node]
        np.testing.assert_allclose(rows["weight"], edges["weight"][edges["selected"]], atol=1e-5)


def test_the_comparison_times_every_explainer_and_enters_the_report(houses, monkeypatch):
    monkeypatch.setattr("engine.explanation.peers.PG_EPOCHS", 1)
    found = compare(houses, lambda *step: None, cases=2)
    times = found.table.set_index("method")["milliseconds"].dropna()
    assert {"Gem, published", "Gem, refined", "GNNExplainer", "PGExplainer"} < set(times.index)
    assert "as fast as GNNExplainer" in report(houses, {"compare": found})[-3].sentence


@pytest.mark.parametrize(
    ("graphs", "settings"),
    [
        (random_graphs(12), {"holdout": 0, "variant": "published", "groups": "rings"}),
        (random_graphs(40, classes=np.arange(40) % 20), {"k": 1000}),
        (random_graphs(12, classes=[1, 2, None] * 4), {"connected": True}),
        (random_graphs(6, task="node", density=0.3), {"connected": False}),
        (random_graphs(6, most_nodes=2, density=0.4, seed=1), {}),
    ],
)
def test_the_report_and_the_steps_take_unusual_results(graphs, settings):
    outcome = analyse("explanation", graph_files(graphs), **QUICK | settings)
    assert "keeps its prediction" in report(outcome, {})[0].sentence
    index = int(outcome.result.cases["edges"].argmax())
    found = learning.walk(outcome, index, 2, outcome.result.connected)
    steps = range(1, learning.count_steps(found) + 1)
    said = [learning.step_sections(outcome.data, index, found, n)[0].sentence for n in steps]
    assert [s.split("**")[1] for s in said[:3]] == ["Measure.", "Prune.", "Visit, weakest first."]


@pytest.mark.browser
def test_from_upload_to_clicks_to_downloads_hostile_names_stay_text(visit):
    graphs = few_houses()
    ids = [f"{HOSTILE[node % len(HOSTILE)]} {node}" for node in range(graphs.n_nodes)]
    graphs = dataclasses.replace(
        graphs,
        node_ids=pd.Index(ids, name="node"),
        all_classes=graphs.all_classes.rename_categories(HOSTILE[:4]),
    )
    tab = visit("explanation").upload(*graph_files(graphs)).train()
    assert "of 10 held-out nodes" in tab.text
    verdict = tab.page.locator(".annotation-text").first.text_content()
    assert verdict.partition("says ")[2] in HOSTILE

    click_edge(tab.page, 0)
    assert "Without 1 removed edge" in tab.settle().text
    assert "removed edge" not in tab.click("Put edges back").text
    before = nx.read_graphml(tab.download("GraphML"))
    other = next(n for n, node in enumerate(before) if node != before.graph["case"])
    click_node(tab.page, other)
    assert f"Node {list(before)[other]} is predicted" in tab.settle().text
    assert ElementTree.parse(tab.download("Image")).getroot().tag.endswith("svg")

    for name in "What the model looks for", "How Gem learns", "Download":
        tab.tab(name)
    table = pd.read_csv(tab.download("Explanations"))
    assert {name.lstrip("'") for name in table["node"]} == set(ids)
    assert not table["source"].str.startswith("=").any()
    cases = pd.read_csv(tab.download("Cases"))
    predicted = load(tab.download("Model")).predict(graphs)
    assert [name.lstrip("'") for name in cases["predicted"]] == list(predicted)
