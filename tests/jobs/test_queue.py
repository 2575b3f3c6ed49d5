import threading
from queue import Empty, SimpleQueue

import pytest

from engine.jobs.queue import JobQueue
from tests.jobs.works import Desk, work
from tests.pages import ThreadSlot


@pytest.fixture
def desk_with():
    queues = []

    def make(slots, work=work):
        queues.append(JobQueue([ThreadSlot(work) for _ in range(slots)]))
        return Desk(queues[-1])

    yield make
    for queue in queues:
        queue.close()


def test_a_newcomer_goes_ahead_of_someone_elses_backlog(desk_with, tmp_path):
    desk = desk_with(1)
    desk.submit("busy-0", "slow", owner="busy", until=tmp_path / "go")
    desk.until_step("busy-0", "Working")
    for ticket in "busy-1", "busy-2", "new-1", "new-2":
        desk.submit(ticket, owner=ticket.split("-")[0])
    places = {t: desk.queue.status(t).place for t in ("new-1", "new-2", "busy-1", "busy-2")}
    assert list(places.values()) == [1, 2, 3, 4]
    (tmp_path / "go").touch()
    desk.ending("busy-2")
    assert list(desk.endings) == ["busy-0", "new-1", "busy-1", "new-2", "busy-2"]


def test_one_visitor_cannot_hold_every_slot(desk_with):
    desk = desk_with(3)
    for number in range(5):
        desk.submit(f"busy-{number}", "slow", owner="busy")
    desk.until_step("busy-1", "Working")
    desk.submit("other", owner="other")
    assert desk.ending("other")[0].state == "done"
    assert desk.queue.status("busy-2").state == "waiting"


def test_equal_jobs_run_once_and_one_cancel_leaves_them_running(desk_with, tmp_path):
    desk = desk_with(2)
    options = {"key": "same", "until": tmp_path / "go", "mark": tmp_path / "starts"}
    for student in range(30):
        desk.submit(f"s{student}", "slow", owner=f"s{student}", **options)
    desk.until_step("s0", "Working")
    desk.queue.cancel("s0")
    (tmp_path / "go").touch()
    assert [desk.ending(f"s{n}")[0].state for n in range(30)] == ["cancelled"] + ["done"] * 29
    assert len((tmp_path / "starts").read_text().split()) == 1


def test_a_job_cancelled_while_waiting_never_starts(desk_with, tmp_path):
    desk = desk_with(1)
    desk.submit("first", "slow")
    desk.submit("second", mark=tmp_path / "started")
    desk.queue.cancel("second")
    desk.queue.cancel("first")
    desk.submit("third")
    assert desk.ending("third")[0].state == "done"
    assert not (tmp_path / "started").exists()


def test_slots_warm_up_one_at_a_time_and_only_while_there_is_no_job(desk_with, tmp_path):
    warming, may_end = SimpleQueue(), threading.Semaphore(0)

    def noting(task, progress):
        if task.kind == "warm_up":
            warming.put(threading.current_thread())
            may_end.acquire()
        return work(task, progress)

    desk = desk_with(3, noting)
    desk.queue.warm_up()
    warmed = {warming.get(timeout=60)}
    desk.submit("early", "slow", until=tmp_path / "go")
    desk.until_step("early", "Working")
    may_end.release()
    with pytest.raises(Empty):
        warming.get(timeout=0.3)
    (tmp_path / "go").touch()
    warmed.add(warming.get(timeout=60))
    with pytest.raises(Empty):
        warming.get(timeout=0.3)
    may_end.release(2)
    assert len(warmed | {warming.get(timeout=60)}) == 3


def test_a_bug_fails_its_job_without_showing_its_details(desk_with, caplog):
    def faulty(task, progress):
        raise KeyError("a private detail")

    desk = desk_with(1, faulty)
    desk.submit("job")
    status, _ = desk.ending("job")
    assert status.state == "failed"
    assert "KeyError" in status.message and "private" not in status.message
    assert "a private detail" in caplog.text
