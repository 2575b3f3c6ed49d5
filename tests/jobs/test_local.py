import os
from pathlib import Path

import psutil
import pytest

from engine.jobs.local import LocalSlot
from engine.jobs.queue import JobQueue
from tests.jobs.works import Desk, until, work


@pytest.fixture(scope="module")
def desk():
    queue = JobQueue([LocalSlot(work, preload=()) for _ in range(2)])
    yield Desk(queue)
    queue.close()


@pytest.fixture
def alone():
    queue = JobQueue([LocalSlot(work, preload=())])
    yield Desk(queue)
    queue.close()


def worker_of(desk, ticket):
    desk.submit(ticket)
    return psutil.Process(int(desk.ending(ticket)[1]["value"]))


def test_jobs_run_in_another_process_at_a_lower_priority(desk):
    worker = worker_of(desk, "where")
    assert worker != psutil.Process()
    assert not psutil.POSIX or worker.nice() >= 10
    session = Path(f"/proc/{worker.pid}/autogroup")
    if os.access(session, os.W_OK):
        assert session.read_text().endswith("nice 10\n")
        assert session.read_text() != Path("/proc/self/autogroup").read_text()


def test_a_worker_outlasts_a_job_that_imports_much(alone):
    worker = worker_of(alone, "light")
    alone.submit("importing", "grow")
    assert worker_of(alone, "next") == worker


def test_an_input_error_arrives_word_for_word(desk):
    desk.submit("refused", "refuse")
    assert desk.ending("refused")[0].message == "Column 'age' is empty."


def test_a_killed_worker_fails_only_its_own_job(desk, tmp_path):
    desk.submit("bystander", "slow", owner="a", until=tmp_path / "go")
    desk.submit("victim", "slow", owner="b", mark=tmp_path / "pid")
    assert desk.until_step("victim", "Working").fraction == 0.25
    psutil.Process(int((tmp_path / "pid").read_text())).kill()
    status, _ = desk.ending("victim")
    assert status.state == "failed" and "worker process died" in status.message
    desk.submit("next", owner="b")
    assert desk.ending("next")[0].state == "done"
    (tmp_path / "go").touch()
    assert desk.ending("bystander")[0].state == "done"


def test_a_worker_killed_while_idle_costs_no_job(alone):
    worker = worker_of(alone, "before")
    worker.kill()
    until(lambda: not psutil.pid_exists(worker.pid))
    assert worker_of(alone, "after") != worker


def test_cancel_spares_a_worker_that_listens_and_kills_one_that_does_not(alone):
    worker = worker_of(alone, "first")
    alone.submit("polite", "slow")
    alone.until_step("polite", "Working")
    alone.queue.cancel("polite")
    assert worker_of(alone, "second") == worker

    alone.submit("deaf", "deaf")
    alone.until_step("deaf", "Not listening")
    alone.queue.cancel("deaf")
    assert worker_of(alone, "third") != worker
    assert not worker.is_running()


def test_closing_in_mid_job_leaves_no_worker(alone):
    worker = worker_of(alone, "first")
    alone.submit("deaf", "deaf")
    alone.until_step("deaf", "Not listening")
    alone.queue.close()
    assert not worker.is_running()
    assert "deaf" not in alone.endings
