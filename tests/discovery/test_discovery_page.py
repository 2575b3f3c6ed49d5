"""The page, through AppTest and in Chromium."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from dashboard.views.discovery import sections, sentences
from engine import CHCR, DataFile, analyse, example_files, load, read_table
from engine.core import storage
from engine.discovery.simulation import teaching_world
from engine.discovery.simulator import judged
from tests.browser import HOSTILE
from tests.discovery.slow import groups
from tests.graphs.pointer import click_edge

(CANTEEN,), (GARDEN,) = (example_files("discovery", name) for name in ("canteen", "garden"))


def widget(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def look_at(page, kind):
    widget(page.at.segmented_control, "Look at").set_value(kind)
    return page.run()


def test_a_pair_goes_from_upload_to_every_tab(app):
    page = app("discovery").upload(CANTEEN).train()
    assert "`dish` appears to cause `complaint`" in page.text and "8 values → 3 states" in page.text
    assert "Rows that look alike merge" in page.text
    trust = page.tab("Can I trust this?").text
    assert "It held in 100% of 100 resamples" in trust and "neither variant finds" in trust
    assert "Equations" in page.tab("How it works").text
    assert "True states: {" in page.tab("Simulator").text
    assert "True states" not in page.choose("True structure", "confounded").text


def test_both_variants_are_compared_on_the_pair_and_in_the_experiments(app, monkeypatch):
    from engine.discovery import experiments

    monkeypatch.setattr(experiments, "POINTS", experiments.POINTS[::6])
    page = app("discovery", demo="kiosk")
    assert "A common cause with 3 levels" in page.text and "The hidden cause and" in page.text
    assert "Half of each, by rows" in page.tab("Compare methods").text
    (table,) = (frame.value for frame in page.at.dataframe if "Method" in frame.value)
    assert table["Verdict"].iloc[[0, 2]].tolist() == [
        "Hidden common cause",
        "Dependent (p < 0.001)",
    ]


def test_regrouping_by_hand_shows_the_engines_score_and_can_be_reset(app):
    pair = CHCR().fit(read_table(CANTEEN), "dish", "complaint")
    page = app("discovery", demo="canteen").tab("Regroup")
    page.choose("Put it in", pair.mapping_["soup"])  # Cheesecake, the first value.
    moved = pair.score({"cheesecake": pair.mapping_["soup"]})
    assert page.at.metric[0].value == f"{moved:,.1f}" and page.at.metric[0].delta.startswith("-")
    assert page.click("Reset").at.metric[0].value == f"{pair.score():,.1f}"


def test_bins_are_proposed_shown_and_editable(app):
    table = read_table(CANTEEN).assign(dish=np.random.default_rng(0).integers(400, size=4000))
    page = app("discovery").upload(DataFile.from_table("t.csv", table))
    page.choose("First column", "dish").choose("Second column", "complaint")
    assert "cut into 5 bins" in page.text
    widget(page.at.text_input, "Bins for `dish`").set_value("many")
    assert "The bins for" in page.run().at.error[0].value
    widget(page.at.text_input, "Bins for `dish`").set_value("99,5; 300")
    assert "cut into 3 bins, at 99.5, 300" in page.run().train().text.replace("\\", "")
    assert "same with every binning" in page.tab("Can I trust this?").text


def test_a_cross_table_of_two_by_two_is_undecided_and_says_why(app):
    page = app("discovery").upload(DataFile("t.csv", b"smokes,ill,well\nyes,80,20\nno,30,70\n"))
    text = look_at(page, "Cross-table").train().text
    assert "Undecided" in text and "only two values" in text and "More rows will not help" in text


def test_an_arrow_to_a_column_of_two_values_comes_with_its_limit():
    counts = [[900, 100]] * 4 + [[300, 700]] * 4
    said = sentences.verdict(CHCR().fit_counts(counts).result_)
    assert "`x` appears to cause `y`" in said and "common cause could not be tested" in said


def test_a_whole_table_leaves_out_its_id_and_opens_each_pair(app):
    table = read_table(GARDEN).assign(plot=range(5000))
    page = look_at(app("discovery").upload(DataFile.from_table("t.csv", table)), "Whole table")
    assert "looks like an ID" in page.text
    assert "8 direct links among 9 columns" in page.set(resamples=3).train().text
    pairs = widget(page.at.selectbox, "Pair (or click a square)")
    page.choose(pairs.label, pairs.options.index("soil and harvest"))
    assert "`soil` appears to cause `harvest`" in page.text
    assert "share of bootstrap resamples" in page.tab("Edges").text
    assert "Of 8 edges, none appeared in under 80%" in page.tab("Can I trust this?").text


def test_a_saved_pair_answers_for_new_rows(app):
    model = storage.dumps(CHCR().fit(read_table(CANTEEN), "dish", "complaint"))
    new = DataFile("new.csv", b"guest,dish\n1,curry\n2,stew\n")
    page = app("discovery").upload_model(model, new).train()
    assert "The saved model found" in page.text and "For each of 2 new rows" in page.text
    assert "It held in" in page.tab("Can I trust this?").text


@pytest.mark.parametrize(
    ("world", "rows", "verdict"),
    [
        ("A", 20_000, "x_causes_y"),
        ("B", 20_000, "confounded"),
        ("B", 50, "independent"),
        ("C", 20_000, "x_causes_y"),
    ],
)
def test_the_lessons_worlds_do_what_its_text_says(world, rows, verdict):
    assert judged(teaching_world(world), rows, seed=0).finding.verdict == verdict


def test_the_lesson_hides_its_answer_until_asked_and_shows_its_failure(app):
    assert "CHCR: " not in app("discovery", view="Lesson").text
    page = app("discovery", view="Lesson", world="B", rows=500, reveal="true")
    assert "CHCR: **Undecided**" in page.text
    assert "CHCR: **X → Y**" in page.click("Show it failing").text


@pytest.mark.parametrize("variant", ["recommended", "published"])
@pytest.mark.parametrize("shape", [(3, 2), (40, 2), (3000, 2), (40, 3), (3000, 3)])
@pytest.mark.parametrize("values", [2, 60])
def test_the_report_takes_tables_of_any_size(shape, values, variant):
    codes = np.random.default_rng(0).integers(min(values, shape[0] // 2 + 1), size=shape)
    codes[0], codes[1], codes[:, 1] = 0, 1, codes[:, 0] // 2 + codes[:, 1] % 2
    file = DataFile.from_table("t.csv", pd.DataFrame(codes).add_prefix("c").map(hex))
    report = sections.report(analyse("discovery", [file], variant=variant, resamples=0), {})
    assert report[0].tone == "answer" and report[0].sentence.startswith("**")
    assert "What this assumes" in [section.title for section in report]


def test_a_required_edge_is_not_presented_as_a_finding(app):
    page = app("discovery")
    options = {"required": [["season", "rain"]]}
    run = page.jobs.start(page.visitor, "discovery", [GARDEN], options, example="garden")
    text = page.open("discovery", run=run.id).text
    assert "with required edges (`season`, `rain`)." in text
    assert "such as `rain` → `moisture`, provided that your own rules are right and no" in text


@pytest.mark.browser
def test_from_upload_to_picture_to_download_hostile_names_stay_text(visit):
    table = read_table(GARDEN)[["soil", "harvest", "moisture", "slugs"]]
    table["soil"] = table["soil"].map(dict(zip(["clay", "sand", "loam"], HOSTILE, strict=False)))
    table.columns = soil, harvest, moisture, slugs = [HOSTILE[at] for at in (3, 0, 2, 4)]
    tab = visit("discovery").upload(DataFile.from_table("garden.csv", table)).train()
    assert f"{soil} appears to cause {harvest}" in tab.text
    assert set(HOSTILE[:3]) <= set(tab.page.locator(".sankey .node-label").all_text_contents())
    for name in "Regroup", "Can I trust this?", "Download":
        tab.tab(name)
    assert "'=1+1" in pd.read_csv(tab.download("Mapping"))["value"].tolist()
    mapping = load(tab.download("Model")).mapping_
    assert groups(mapping) == {frozenset(HOSTILE[:2]), frozenset(HOSTILE[2:3])}

    tab.click("Data and settings").click("Whole table").train()
    tab.page.get_by_text("3 direct links among 4 columns").wait_for()
    tab.settle()

    def chosen(label):
        box = tab.settle().page.get_by_test_id("stSelectbox").filter(has_text=label)
        return box.locator("input").input_value()

    click_edge(tab.page, 2)
    assert chosen("Edge (or click one)") == f"{moisture} — {slugs}"
    tab.tab("All pairs").page.locator(".scatterlayer .point").last.click(force=True)
    assert chosen("Pair (or click a square)") == f"{soil} and {slugs}"
    graph = nx.read_graphml(tab.tab("Download").download("GraphML"))
    assert set(graph.edges) == {(soil, harvest), (moisture, harvest), (moisture, slugs)}
    assert len(pd.read_csv(tab.download("Edges"))) == 3
