"""Writes the sample model files and runs that the current format versions still lack."""

import dataclasses
import json
import shutil
import tempfile
from pathlib import Path

import pandas as pd

from engine.core import storage
from engine.core.progress import steady
from engine.data.files import DataFile
from engine.jobs import run as runs
from engine.jobs.store import RunStore
from engine.jobs.task import Task, perform, unpack
from engine.registry import METHODS
from tests.contract import all_cases, first_example, quick_options

MODELS = Path(__file__).parent / "models"
RUNS = Path(__file__).parent / "runs"
MODEL_VERSION = f"v{storage.FORMAT_VERSION}"
RUN_VERSION = f"v{runs.FORMAT_VERSION}.{storage.FORMAT_VERSION}"


def summary(answer):
    """A table's size and its first rows, as plain JSON values."""
    table = pd.DataFrame(answer)
    rows = table.head(12).to_json(orient="split", date_format="iso", default_handler=str)
    return {"shape": list(table.shape), **json.loads(rows)}


def _write_model(case):
    path = MODELS / MODEL_VERSION / f"{case.name}.safetensors"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        model = case.fitted()
        model.save(path)
        _write_json(path.with_suffix(".json"), summary(case.answer(model, case.data())))


def _write_run(method):
    expected = RUNS / RUN_VERSION / f"{method}.json"
    if expected.exists():
        return
    files = first_example(method).files()
    if method in ("effects", "recommendation"):  # Fewer rows keep these samples small.
        table = files[0].table
        files[0] = DataFile.from_table(files[0].name, table.head(len(table) // 6))
    run = runs.Run.of(method, files, quick_options(method))
    inputs = {"files": storage.dumps(files)}
    parts = perform(Task("analyse", method, "", run.options, inputs), steady(None))
    with tempfile.TemporaryDirectory() as folder:
        RunStore(Path(folder)).create(dataclasses.replace(run, state="done"), inputs | parts)
        shutil.make_archive(str(expected.with_suffix("")), "zip", folder)
    tables = {name: summary(table) for name, table in unpack(parts).tables().items()}
    _write_json(expected, {"id": run.id, "tables": tables})


def _write_json(path, value):
    path.write_text(json.dumps(value) + "\n", encoding="utf-8")


if __name__ == "__main__":
    for case in all_cases():
        _write_model(case)
    for method in METHODS:
        _write_run(method)
