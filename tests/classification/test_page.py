"""The page, through AppTest and in Chromium."""

import networkx as nx
import pandas as pd
import pytest

from dashboard.views.classification import graph_sections
from dashboard.views.classification.sections import report
from engine import DataFile, GraphSet, KerGIN, analyse, load
from engine.classification.worlds import molecule_table
from engine.core import storage
from engine.data.graph_export import graph_files
from tests.browser import HOSTILE
from tests.classification.sets import QUICK, from_networks, labelled_paths, random_graphs

TABS = {
    "One graph": "is predicted to be",
    "Attention": "Attention by class",
    "Can I trust this?": "Loss",
    "Compare methods": "Five folds",
    "How it works": "After round 1",
}


def test_molecules_go_from_upload_to_every_tab_and_follow_up(app):
    page = app("classification").upload(DataFile.from_table("m.csv", molecule_table(50)))
    page.set(**QUICK).train()
    assert "of 10 held-out graphs right" in page.text
    assert "Patterns that pushed the kernel" in page.text and "Nearest training" in page.text
    page.visit_tabs(TABS)
    page.tab("Attention")
    assert "Over 4 seeds" in page.click("Try other seeds").tab("Attention").text
    page.tab("Compare methods")
    assert (
        "cross-validation on 50 graphs" in page.click("Cross-validate").tab("Compare methods").text
    )


def test_a_saved_model_answers_for_a_file_with_no_classes(app):
    model = KerGIN(**QUICK).fit(labelled_paths())
    files = graph_files(labelled_paths(5, classes=[None]))
    page = app("classification").upload_model(storage.dumps(model), *files).train()
    assert "of 5 graphs" in page.text and "accuracy is unknown" in page.text
    page.visit_tabs(TABS)


def test_one_class_is_refused_on_the_page(app):
    page = app("classification").upload(*graph_files(labelled_paths(classes=["same"])))
    assert "Training needs two classes" in page.train().text


def test_the_lesson_reveals_its_answer_and_shows_the_look_alikes(app):
    page = app("classification", view="Lesson", shape=100, round=5, reveal="true")
    assert "Three steps never reach both tails" in page.text
    assert "coloured by where its class was planted" in page.text
    assert "After round 5, 10 nodes pair up" in page.text and "**1.00**" in page.text


@pytest.mark.parametrize(
    ("graphs", "settings"),
    [
        (random_graphs(20), {"holdout": 0}),
        (random_graphs(20), {"variant": "published"}),
        (labelled_paths(80, classes=range(20)), {"branches": "features"}),
        (
            labelled_paths(12, classes=[1, 2, None]),
            {"branches": "structure", "kernel": "random_walk"},
        ),
        (GraphSet.from_arrays([1, 0, 2, 2, 2], [(1, 2)], classes=list("ababa")), {}),
    ],
)
def test_the_report_and_each_graphs_view_take_unusual_results(graphs, settings):
    outcome = analyse("classification", graph_files(graphs), **QUICK | settings)
    assert "of the decision" in report(outcome, {})[0].sentence
    for index in range(4):
        found = graph_sections.details(outcome, index)
        assert "is predicted to be" in found.sentence.sentence
        picture = graph_sections.drawing(outcome, index, next(iter(found.pattern_names), None))
        assert len(picture.content.nodes) == outcome.data[[index]].n_nodes
        assert "After round 2" in graph_sections.own_wl_round(outcome, index, 1, 2)[0].sentence


def test_a_tie_for_nearest_is_counted_in_full_whatever_the_files_order():
    graphs = from_networks([nx.path_graph(3)] * 15, classes=["a"] * 6 + ["b"] * 9)
    outcome = analyse("classification", graph_files(graphs), holdout=0, **QUICK)
    caption = graph_sections.details(outcome, 0).neighbours[0].caption
    assert "14 graphs tie for nearest, and 9 of those are in class `b`" in caption


@pytest.mark.browser
def test_from_upload_to_picture_to_download_hostile_names_stay_text(visit):
    ids = [f"{HOSTILE[index % len(HOSTILE)]} {index}" for index in range(30)]
    graphs = labelled_paths(30, classes=HOSTILE[:2], graph_ids=ids)
    labels = graphs.node_labels.rename_categories(HOSTILE[2:5])
    graphs = labelled_paths(30, classes=HOSTILE[:2], graph_ids=ids, node_labels=labels)
    tab = visit("classification").upload(*graph_files(graphs)).train()
    assert "of 6 held-out graphs right" in tab.text and HOSTILE[0] in tab.text
    assert HOSTILE[1] in tab.page.locator(".legendtext").all_text_contents()

    point = tab.page.locator(".scatterlayer .point").last
    point.hover(force=True)
    hovered = tab.page.locator(".hovertext").text_content()
    point.click(force=True)
    dialog = tab.page.get_by_role("dialog")
    dialog.locator("canvas").first.wait_for()
    tab.settle()
    opened = dialog.locator("code").first.inner_text()
    assert opened in ids and f"Graph {opened}," in hovered
    tab.page.keyboard.press("Escape")

    for name in "Attention", "Can I trust this?", "How it works", "Download":
        tab.tab(name)
    table = pd.read_csv(tab.download("Predictions"))
    assert [name.lstrip("'") for name in table["graph"]] == ids
    assert not table["graph"].str.startswith("=").any()
    assert list(load(tab.download("Model")).predict(graphs)) == list(table["predicted"])
