"""What earlier releases stored still opens whole, with the answers it had then."""

import json
import shutil

import pytest

import engine
from engine.registry import METHODS
from tests.contract import all_cases
from tests.stored.samples import MODEL_VERSION, MODELS, RUN_VERSION, RUNS, summary

CASES = {case.name: case for case in all_cases()}


def name(path):
    return f"{path.parent.name}-{path.stem}"


def about(cell):
    """Another processor rounds single precision differently."""
    return pytest.approx(cell, rel=1e-3, abs=1e-4) if isinstance(cell, float) else cell


def assert_as_recorded(table, recorded):
    now = summary(table)
    assert (now["shape"][0], now["index"]) == (recorded["shape"][0], recorded["index"])
    for position, column in enumerate(recorded["columns"]):
        cells = [row[now["columns"].index(column)] for row in now["data"]]
        assert cells == [about(row[position]) for row in recorded["data"]]


def test_the_current_formats_have_a_sample_of_everything():
    assert {path.stem for path in (MODELS / MODEL_VERSION).glob("*.json")} == set(CASES)
    assert {path.stem for path in (RUNS / RUN_VERSION).glob("*.json")} == set(METHODS)


@pytest.mark.parametrize("path", sorted(MODELS.glob("*/*.json")), ids=name)
def test_a_stored_model_answers_as_it_did(path):
    case, model = CASES[path.stem], engine.load(path.with_suffix(".safetensors"))
    assert_as_recorded(case.answer(model, case.data()), json.loads(path.read_bytes()))


@pytest.mark.parametrize("path", sorted(RUNS.glob("*/*.json")), ids=name)
def test_a_stored_run_opens_with_its_tables_and_every_tab(path, app, jobs):
    recorded = json.loads(path.read_bytes())
    shutil.unpack_archive(path.with_suffix(".zip"), jobs.store.folder)
    tables = jobs.open(jobs.store.find(recorded["id"])).outcome.tables()
    for table, rows in recorded["tables"].items():
        assert_as_recorded(tables[table], rows)

    page = app(path.stem, run=recorded["id"])
    for label in [tab.label for tab in page.at.tabs]:
        assert not page.tab(label).at.error
    assert "Show the code" in page.text
