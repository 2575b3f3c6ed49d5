"""The page, through AppTest and in a browser."""

import re

import numpy as np
import pandas as pd
import pytest

from engine import DataFile, read_table
from engine.effects.worlds import coupons
from tests.browser import HOSTILE
from tests.effects.contract import QUICK

TABS = [
    "Who benefits",
    "Whom to treat",
    "One person",
    "Can I trust this?",
    "Compare methods",
    "Inside SCI",
    "How it works",
    "Download",
]


def widget(widgets, label):
    return next(found for found in widgets if found.label.startswith(label))


def number_after(words, text):
    return float(re.search(rf"{words}\W*?([−-]?[\d.]*\d)", text)[1].replace("−", "-"))


def test_a_three_arm_test_goes_from_upload_through_every_tab_to_a_saved_model(app, jobs):
    table = coupons(3_000)
    page = app("effects").upload(DataFile.from_table("offers.csv", table))
    page.choose("Treatment", "offer").choose("Treated", "coupon")
    assert widget(page.at.selectbox, "Control").value == "none"
    assert "customer" not in widget(page.at.multiselect, "Covariates").value
    assert "like an ID" in page.text and "known before `offer`" in page.at.multiselect[-1].label
    assert (
        f"{(table['offer'] == 'newsletter').sum()} in arm `newsletter` (another arm)" in page.text
    )

    page.set(**QUICK).train()
    assert (
        "`offer` = `coupon` rather than `none` raises the chance of `bought` = `yes`" in page.text
    )
    average = number_after("`yes` by ", page.text)
    assert average == pytest.approx(100 * table["true_effect"].mean(), abs=4)
    assert "Grey is how widely" in page.text
    assert "each group of `joined`" in page.choose("Group by", "joined").text

    page.tab("Whom to treat")
    widget(page.at.number_input, "Cost").set_value(5.0)
    assert number_after("Everyone: ", page.run().text) == pytest.approx(average - 5, abs=0.11)

    page.tab("One person")
    row = table.query("months_since_order == 12").index[0]
    widget(page.at.text_input, "Or find").set_value("007")
    assert "No row has `007`" in page.run().text
    widget(page.at.text_input, "Or find").set_value(str(table["customer"][row]))
    assert widget(page.run().at.number_input, "Row").value == row + 1
    widget(page.at.multiselect, "What if").set_value(["months_since_order", "joined", "channel"])
    widget(page.run().at.number_input, "`months_since_order`").set_value(1.0)
    text = page.run().text
    assert number_after("an effect of ", text) > number_after("changes it is ", text) + 8

    assert "overlap well enough" in page.tab("Can I trust this?").text
    page.tab("Compare methods").click("Compare all methods")
    compared = page.at.dataframe[-1].value.set_index("Method")["√PEHE"]
    assert "SCI, published" in compared
    assert compared["The stack"] < compared["One effect for everyone"]
    for name in TABS[-3:]:
        page.tab(name)

    model = jobs.model_file(jobs.store.find(page.at.session_state["effects:run"])).content
    new = table[:7].drop(columns=["offer", "bought"]).assign(channel="phone")
    page = app("effects").upload_model(model, DataFile.from_table("a.csv", new[["customer"]]))
    assert "which this table lacks" in page.at.error[0].value
    page = app("effects").upload_model(model, DataFile.from_table("new.csv", new)).train()
    assert "For 7 new rows" in page.text and "new or rare" in page.text
    assert "an effect of" in page.tab("One person").text


def test_a_suspect_that_is_ticked_again_gets_a_warning(app):
    page = app("effects")
    widget(page.at.multiselect, "Covariates").select("pupil")
    assert not page.at.warning and "like an ID" in page.run().at.warning[0].value


def test_a_treatment_with_hundreds_of_values_is_refused_and_can_be_changed(app):
    page = app("effects").choose("Treatment", "pupil")
    assert "needs a few arms" in page.at.error[0].value
    assert not page.choose("Treatment", "tutored").at.button(key="train").disabled


@pytest.mark.parametrize(
    ("recorded", "low", "high"),
    [("exactly", 1.8, 2.2), ("roughly", -0.3, 1), ("not at all", -2, 0)],
)
def test_the_lessons_adjustment_works_until_the_confounder_is_hidden(app, recorded, low, high):
    page = app("effects", view="Lesson", recorded=recorded)
    assert "Adjusted" not in page.text and number_after("raw difference is ", page.text) < 0
    page.at.toggle(key="reveal").set_value(True)
    assert low < number_after("Adjusted: ", page.run().text) < high


@pytest.mark.browser
def test_hostile_names_stay_text_from_upload_to_picture_to_download(visit):
    treatment, group, age, outcome, dull = HOSTILE
    rng = np.random.default_rng(0)
    arm, kind = rng.integers(0, 2, (2, 400))
    table = pd.DataFrame(
        {
            treatment: np.array(HOSTILE)[3 * arm],
            group: np.array(HOSTILE)[2 * kind],
            age: rng.normal(size=400),
            dull: rng.normal(size=400),
            outcome: arm * (1 + 4 * kind) + rng.normal(size=400),
        }
    )
    tab = visit("effects").upload(DataFile("names.csv", table.to_csv(index=False).encode()))
    tab.choose("Treated", HOSTILE[0]).click("More settings")
    tab.page.get_by_label("Training steps", exact=True).fill("10")
    tab.page.keyboard.press("Enter")
    tab.settle().train()
    assert f"{treatment} = {HOSTILE[0]} rather than {HOSTILE[3]} lowers {outcome} by" in tab.text
    assert re.search(r"by [23]\.\d+ on average \(95% interval 2\.\d+ to 3\.\d+\)", tab.text)
    picture = tab.page.locator(".js-plotly-plot").first
    picture.locator(".bars .point").first.wait_for(state="attached")
    assert picture.locator(".xtitle").text_content() == f"Effect on {outcome}"
    tab.page.locator(".annotation", has_text=f"{group} is {HOSTILE[0]}").first.wait_for()
    for name in TABS[1:]:
        tab.tab(name)
    effects = read_table(tab.download("Effects (CSV)"))
    assert effects["effect"].groupby(kind).mean().tolist() == pytest.approx([-1, -5], abs=0.6)
