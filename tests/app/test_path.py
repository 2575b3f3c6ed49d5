"""The path that all pages share, through AppTest."""

import threading

import pytest

from dashboard.widgets.lesson import lesson_parts
from engine import DataFile
from engine.registry import METHODS
from tests.contract import first_example
from tests.pages import Page

METHOD = "discovery"


def run_id(page):
    return page.at.session_state[f"{page.name}:run"]


def test_the_home_page_asks_every_methods_question(app):
    text = app("home").text
    assert all(method.question in text for method in METHODS.values())


@pytest.mark.parametrize("name", METHODS)
def test_every_lesson_has_its_parts(name):
    parts = ["Question", "World", "Guess", "Reveal", "Where it fails", "Equations", "Sources"]
    assert all(lesson_parts(name).get(part) for part in parts)


@pytest.mark.parametrize("name", METHODS)
def test_a_file_that_makes_no_sense_gets_an_error_and_stays_uploaded(app, name):
    page = app(name).upload(DataFile("notes.csv", b"\x00\x01\x02\xff" * 50))
    assert page.at.error and "notes" in page.at.error[0].value
    assert page.at.button(key="train").disabled
    assert "`notes.csv`" in [button.label for button in page.at.button]


@pytest.mark.parametrize("name", METHODS)
def test_the_template_can_be_uploaded_as_it_is(app, name):
    page = app(name).upload(*METHODS[name].module("inputs").templates())
    assert not page.at.error and not page.at.button(key="train").disabled


def test_a_foreign_model_file_gets_an_error(app):
    page = app(METHOD).upload_model(b"not a model")
    assert "not a Whyboard model file" in page.at.error[0].value


def test_a_result_names_its_data_and_settings_and_survives_a_page_switch(app):
    page = app(METHOD).upload(*first_example(METHOD).files()).set(seed=7).train()
    about = f"From `{first_example(METHOD).files()[0].name}`, with seed `7`."
    assert about in page.text
    assert about in page.open("home").open(METHOD).text


def test_a_link_shows_a_run_to_a_stranger_whose_own_list_stays_empty(app, jobs):
    owner = app(METHOD, demo=first_example(METHOD).name)
    link = run_id(owner)
    stranger = app(METHOD, run=link)
    assert stranger.visitor != owner.visitor and stranger.at.tabs
    assert "no runs yet" in stranger.open("runs").text
    assert "Finished" in owner.open("runs").text
    owner.click("Delete this run")
    assert "no runs yet" in owner.text
    assert "no such run" in Page(METHOD, jobs, run=link).text


def test_cancel_keeps_the_run_and_retry_finishes_it(app, jobs, slot, monkeypatch):
    def held(task, progress):
        while True:
            progress(0.4, "Held")
            threading.Event().wait(0.01)

    page = app(METHOD).upload(*first_example(METHOD).files())
    with monkeypatch.context() as patch:
        patch.setattr(slot, "work", held)
        page.at.button(key="train").click()
        page.run()
        assert page.at.progress[0].value == 40
        page.click("Cancel")
    assert "was cancelled" in page.text
    assert page.click("Retry").at.tabs
