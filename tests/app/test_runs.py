"""Runs through the job service: kept, reopened, retried, private."""

import errno
import os
import threading
import time
from dataclasses import replace

import pandas as pd
import pytest

import engine
from engine.jobs.service import Jobs
from engine.jobs.store import RunStore
from engine.jobs.task import OUTCOME_PARTS, perform
from tests.contract import first_example, quick_options
from tests.jobs.works import until
from tests.pages import ThreadSlot

METHOD = "discovery"


class Worker:
    """Counts real jobs, and can hold them."""

    def __init__(self):
        self.jobs = 0
        self.free = threading.Event()
        self.free.set()

    def __call__(self, task, progress):
        self.jobs += 1
        while not self.free.wait(0.01):
            progress(0.1, "Held")
        return perform(task, progress)


@pytest.fixture
def worker():
    return Worker()


@pytest.fixture
def restart(tmp_path, monkeypatch, worker):
    monkeypatch.setenv("WHYBOARD_HOME", str(tmp_path))
    services = []

    def start(**options):
        if services:
            services[-1].close()
        services.append(Jobs([ThreadSlot(worker)], **options))
        return services[-1]

    yield start
    services[-1].close()


def start(jobs, visitor="ann", **more):
    return jobs.start(visitor, METHOD, first_example(METHOD).files(), quick_options(METHOD), **more)


def ended(jobs, run):
    until(lambda: not jobs.status(run).active)
    return jobs.status(run)


def main_table(outcome):
    return next(iter(outcome.tables().values()))


def test_a_whole_class_keeps_its_runs_open(restart):
    jobs = restart()
    first = start(jobs)
    assert ended(jobs, first).state == "done"
    runs = [replace(first, id=f"{student:032x}") for student in range(40)]
    parts = {name: jobs.store.read(first, name) for name in OUTCOME_PARTS}
    for run in runs:
        jobs.store.create(run, parts)
    opened = [jobs.open(run) for run in runs]
    assert len(set(map(id, opened))) == 40
    assert all(jobs.open(run) is before for run, before in zip(runs, opened, strict=True))


def test_a_finished_run_reopens_after_a_restart_without_a_fit(restart, worker):
    jobs = restart()
    run = start(jobs)
    assert ended(jobs, run).state == "done"
    jobs = restart()
    [found] = jobs.runs_of("ann")
    direct = engine.analyse(METHOD, first_example(METHOD).files(), **quick_options(METHOD))
    pd.testing.assert_frame_equal(main_table(jobs.open(found).outcome), main_table(direct))
    assert worker.jobs == 1


def test_an_unfinished_run_says_so_after_a_restart_and_can_be_retried(restart, worker):
    worker.free.clear()
    run = start(restart())
    until(lambda: worker.jobs)
    jobs = restart()
    assert jobs.status(run).state == "interrupted"
    worker.free.set()
    jobs.retry("ann", run)
    assert ended(jobs, run).state == "done"


def test_another_visitor_can_view_a_run_and_no_more(restart, worker):
    jobs = restart()
    worker.free.clear()
    run = start(jobs)
    assert jobs.runs_of("bob") == []
    for act in jobs.cancel, jobs.delete, jobs.retry:
        with pytest.raises(engine.InputError, match="someone else's"):
            act("bob", run)
    with pytest.raises(engine.InputError, match="someone else's"):
        jobs.start_follow_up("bob", run, "anything", {})
    worker.free.set()
    assert ended(jobs, run).state == "done"
    assert jobs.store.find(run.id).state == "done"


@pytest.mark.parametrize("run_id", ["", "..", "../runs", "0" * 32, "x" * 32])
def test_an_id_that_names_no_run_finds_nothing(restart, run_id):
    assert restart().store.find(run_id) is None


def test_a_class_shares_one_job_for_an_example_even_if_its_starter_deletes_it(restart, worker):
    jobs = restart()
    worker.free.clear()
    runs = [start(jobs, f"student {n}", example="same") for n in range(5)]
    jobs.delete("student 0", runs[0])
    worker.free.set()
    assert [ended(jobs, run).state for run in runs[1:]] == ["done"] * 4
    jobs = restart()
    late = start(jobs, "latecomer", example="same")
    assert jobs.status(late).state == "done" and worker.jobs == 1


def test_uploads_are_never_shared_and_are_gone_with_their_run(restart, worker, tmp_path):
    jobs = restart()
    runs = {visitor: start(jobs, visitor) for visitor in ("ann", "bob")}
    for visitor, run in runs.items():
        ended(jobs, run)
        jobs.delete(visitor, run)
    assert worker.jobs == 2
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("writes_allowed", range(6))
def test_a_full_disk_leaves_no_half_written_run(restart, monkeypatch, tmp_path, writes_allowed):
    jobs, left = restart(), iter(range(writes_allowed))

    def fsync(descriptor):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr(os, "fsync", fsync)
        try:
            message = ended(jobs, start(jobs)).message
        except engine.InputError as error:
            message = str(error)
    assert "could not be saved: No space left on device" in message
    assert not list(tmp_path.rglob("*.partial"))
    jobs = restart()
    for run in jobs.runs_of("ann"):
        assert jobs.status(run).state == "interrupted"
        jobs.retry("ann", run)
        assert ended(jobs, run).state == "done"


def test_old_runs_are_removed_only_by_a_retention_setting(restart):
    jobs = restart()
    old, young = start(jobs), start(jobs)
    ended(jobs, old), ended(jobs, young)
    jobs.store.update(old, created=time.time() - 31 * 24 * 3600)
    jobs.store.sweep(jobs.keep_days)
    assert len(jobs.runs_of("ann")) == 2
    jobs = restart(keep_days=30)
    until(lambda: [run.id for run in jobs.runs_of("ann")] == [young.id])


def test_a_run_from_a_newer_version_is_refused_by_name_and_left_alone(restart):
    jobs = restart()
    run = start(jobs)
    ended(jobs, run)
    jobs.store.update(run, format_version=99, created=0)
    with pytest.raises(engine.InputError, match="format version 99"):
        jobs.store.find(run.id)
    RunStore(jobs.store.folder).sweep(keep_days=1)
    assert (jobs.store.folder / run.id / "model.safetensors").exists()
