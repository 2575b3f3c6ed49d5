"""A real scheduler and two workers on loopback, each with a home and a folder of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

import engine
from engine.jobs import cluster
from engine.jobs.queue import JobQueue
from engine.jobs.service import Jobs
from engine.registry import METHODS
from tests.browser import ROOT, free_port
from tests.contract import first_example, quick_options
from tests.jobs.works import Desk, until, work

DASK = [sys.executable, "-m", "dask"]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        port = free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.scheduler = self._start("scheduler", "--port", str(port), *local)
        self._worker = ["worker", self.address, "--nthreads", "1", "--no-nanny", *local]

    def with_workers(self, count):
        from distributed import Client

        while sum(process.poll() is None for process in self.processes[1:]) < count:
            self._start(*self._worker)
        with Client(self.address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)
        return self

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, *arguments):
        own = self.folder / str(len(self.processes))
        own.mkdir()
        env = os.environ | {"WHYBOARD_HOME": str(own), "PYTHONPATH": str(ROOT)}
        with (own / "log").open("w") as log:
            self.processes.append(
                subprocess.Popen([*DASK, *arguments], cwd=own, env=env, stderr=log)
            )
        return self.processes[-1]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    running = Cluster(tmp_path_factory.mktemp("cluster"))
    yield running
    running.stop()


@pytest.fixture
def desk(dask):
    queue = JobQueue(cluster.connect(dask.with_workers(2).address, work=work))
    yield Desk(queue)
    queue.close()


def starts(mark):
    return [int(pid) for pid in Path(mark).read_text().split()]


def test_every_method_gives_the_local_result(dask):
    jobs = Jobs(cluster.connect(dask.with_workers(2).address))
    try:
        for name in METHODS:
            files, options = first_example(name).files(), quick_options(name)
            run = jobs.start("visitor", name, files, options)
            local = engine.analyse(name, files, **options).tables()
            until(lambda run=run: not jobs.status(run).active, seconds=300)
            assert jobs.status(run).state == "done", jobs.status(run).message
            remote = jobs.open(run).outcome.tables()
            assert list(remote) == list(local)
            for table in local:
                pd.testing.assert_frame_equal(remote[table], local[table], check_exact=True)
    finally:
        jobs.close()


def test_progress_arrives_and_cancel_frees_the_workers(desk):
    for ticket in "ab":
        desk.submit(ticket, "slow", owner=ticket)
    assert [desk.until_step(ticket, "Working").fraction for ticket in "ab"] == [0.25, 0.25]
    for ticket in "ab":
        desk.queue.cancel(ticket)
    desk.submit("next", "refuse")
    assert desk.ending("next")[0].message == "Column 'age' is empty."


def test_a_job_survives_the_loss_of_its_worker(desk, tmp_path):
    desk.submit("job", "slow", mark=tmp_path / "pids", until=tmp_path / "go")
    desk.until_step("job", "Working")
    [first] = starts(tmp_path / "pids")
    psutil.Process(first).kill()
    until(lambda: len(starts(tmp_path / "pids")) == 2)
    (tmp_path / "go").touch()
    status, parts = desk.ending("job")
    assert status.state == "done" and int(parts["value"]) != first


def test_a_job_that_kills_its_workers_is_given_up_after_two(dask, desk, tmp_path):
    dask.with_workers(3)
    desk.submit("poison", "crash", mark=tmp_path / "pids")
    assert "died more than once" in desk.ending("poison")[0].message
    assert len(starts(tmp_path / "pids")) == 2


def test_losing_the_scheduler_fails_the_job_with_its_cause(dask, desk):
    desk.submit("job", "slow")
    desk.until_step("job", "Working")
    dask.scheduler.kill()
    assert "Dask scheduler was lost" in desk.ending("job")[0].message


def test_an_unreachable_scheduler_is_one_clear_line(monkeypatch, capsys):
    from dashboard.cli import main

    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 1)
    address = f"tcp://127.0.0.1:{free_port()}"
    assert main(["--port", str(free_port()), "--scheduler", address]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert f"No Dask scheduler answers at '{address}'" in line
