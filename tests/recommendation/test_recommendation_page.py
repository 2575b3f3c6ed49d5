"""The page, through AppTest and in Chromium."""

import pandas as pd
import pytest

from dashboard.views.recommendation.sections import report
from engine import DataFile, analyse, load
from engine.core import storage
from tests.browser import HOSTILE
from tests.recommendation.contract import QUICK, tables
from tests.recommendation.logs import csv, frame, shelves

TABS = {
    "Why this item": "through preference",
    "Be a user": "Pick a few items",
    "What debiasing does": "coverage goes from",
    "Can I trust this?": "The facts cover 30 of 30 items",
    "Compare methods": "Trains KGCR and the baselines again",
    "How it works": "The short cut",
}


def files(names):
    """The three shelves, with `names` in every user, title and shelf."""
    log, _ = tables()
    log["user_id"] = [f"{names[n // 6 % len(names)]} {n // 6}" for n in range(len(log))]
    items = {
        "item_id": range(100, 130),
        "title": [f"{names[n % len(names)]} {n}" for n in range(30)],
        "shelf": [f"{names[n // 10 % len(names)]} {n // 10}" for n in range(30)],
    }
    return DataFile.from_table("items.csv", pd.DataFrame(items)), DataFile.from_table("l.csv", log)


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_an_upload_reaches_every_tab_and_the_controls_need_no_training(app):
    page = app("recommendation").upload(*files(["Name"]))
    assert "360 likes by 60 users" in page.text
    page.set(**QUICK).train()
    assert "For `user_id` `Name 0`, debiasing" in page.text
    for tab, text in TABS.items():
        assert text in page.tab(tab).text and not page.at.error

    labelled(page.at.slider, "Debiasing").set_value(0.0)
    labelled(page.at.slider, "List length").set_value(3)
    assert "The best item for `user_id` `Name 7`" in page.choose("User", "Name 7").text
    assert not page.jobs.busy
    labelled(page.tab("Be a user").at.multiselect, "Items that you like").set_value([0, 1])
    assert "The best item for you" in page.tab("Be a user").text
    page.tab("Compare methods").click("Compare")
    assert "the best baseline" in page.tab("Compare methods").text
    page.tab("Download").click("Make every user's list").tab("Download")
    assert "Top 3 at strength 0 (CSV)" in [b.label for b in page.at.get("download_button")]


def test_a_saved_model_marks_an_unknown_users_list(app):
    users = csv("users.csv", "user_id", "007", "stranger")
    page = app("recommendation").upload_model(storage.dumps(shelves()), users).train()
    assert "For `user_id` `007`" in page.text
    assert "the popular list" in page.choose("User", "stranger").text
    assert "no score to explain" in page.text


def test_files_that_share_no_item_are_refused_before_training(app):
    other = csv("items.csv", "item_id,genre", "tt1,Drama", "tt2,Drama")
    page = app("recommendation").upload(files(["Name"])[1], other)
    assert "No item of the log" in page.text and page.at.button(key="train").disabled


def test_the_lesson_keeps_its_answer_until_the_reveal(app):
    assert "Debiasing removes" not in app("recommendation", view="Lesson").text
    page = app("recommendation", view="Lesson", debias=0.0, reveal="true")
    assert "Debiasing removes **0%** of the excess" in page.text


@pytest.mark.parametrize(
    ("histories", "settings", "text"),
    [
        ({"u": "ab", "v": "ab"}, {}, "has seen every item"),
        ({"u": "ab", "v": "c"}, {}, "too small to hold likes out"),
        ({"u": "ab", "v": "bc"}, {"variant": "published", "gate": False}, "shares no attribute"),
        ({n: [n % 7, n % 5 + 7, n % 3 + 12] for n in range(90)}, {"counterfactual": False}, "off"),
    ],
)
def test_the_report_takes_unusual_logs(histories, settings, text):
    log = DataFile.from_table("log.csv", frame(histories))
    outcome = analyse("recommendation", [log], **QUICK | settings)
    assert any(text in section.sentence for section in report(outcome, {}))


def test_an_item_with_no_shared_attribute_shows_who_else_liked_it():
    log = DataFile.from_table("log.csv", frame({"u": "ab", "v": "ac", "w": "ac", "x": "bc"}))
    sections = report(analyse("recommendation", [log], **QUICK), {})
    [drawing] = [each.content for each in sections if each.title == "Paths from the history"]
    assert [node.label for node in drawing.nodes] == ["a", "b", "c"]
    assert [edge.label for edge in drawing.edges] == ["2", "1"]


@pytest.mark.browser
def test_from_upload_to_picture_to_download_hostile_names_stay_text(visit):
    tab = visit("recommendation").upload(*files(HOSTILE)).train()
    assert f"{HOSTILE[0]} 0" in tab.text
    picture = tab.page.locator(".js-plotly-plot").first
    drawn = " ".join(picture.locator(".textpoint").all_text_contents())
    assert all(name in drawn for name in HOSTILE)

    for name in "Be a user", "What debiasing does", "Can I trust this?", "Download":
        tab.tab(name)
    table = pd.read_csv(tab.download("Debiased lists"))
    model = load(tab.download("Model"))
    assert table["item"].tolist() == model.recommend()["item"].tolist()
    assert table["user"].str.lstrip("'").tolist() == model.recommend()["user"].tolist()
    assert not table["name"].str.startswith("=").any()

    picture.locator(".scatterlayer .point").last.click(force=True)
    tab.page.locator("canvas").nth(2).wait_for(state="attached")
    menu = tab.settle().page.get_by_test_id("stSelectbox").filter(has_text="click its dot")
    assert "(debiased rank 10," in menu.locator("input").input_value() + menu.inner_text()
