"""One fair queue that feeds a few slots."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from engine.core.errors import Cancelled, InputError
from engine.core.progress import Progress
from engine.jobs.task import Parts, Task, WorkerLost

log = logging.getLogger("whyboard")

State = Literal["waiting", "running", "done", "failed", "cancelled", "interrupted"]


@dataclass(frozen=True)
class Status:
    """Where a job stands. `message` is the current step, or the reason for a failure."""

    state: State
    message: str = ""
    fraction: float = 0.0
    place: int = 0  # In the queue, from 1.

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")


Listener = Callable[[Status, Parts], None]


class Slot(Protocol):
    """Somewhere that runs one task at a time."""

    def run(self, task: Task, progress: Progress, stop: threading.Event) -> Parts:
        """Return what `perform` did, or raise what it raised. Raise `Cancelled` after `stop`."""

    def close(self) -> None:
        """Leave no process or connection behind."""


@dataclass(eq=False)
class _Job:
    key: str
    owner: str
    task: Callable[[], Task]  # Called when its turn comes, so a waiting job holds no data.
    listeners: dict[str, Listener] = field(default_factory=dict)
    status: Status = field(default_factory=lambda: Status("waiting"))
    stop: threading.Event = field(default_factory=threading.Event)
    ending: bool = False


class JobQueue:
    """Visitors take turns, and none of them gets the last slot while holding another.

    A *ticket* is one party's interest in a job. Tickets with the same `key` share one job,
    which stops only when all of them are cancelled.
    """

    def __init__(self, slots: Sequence[Slot]) -> None:
        self._slots = slots
        self._changed = threading.Condition()
        self._jobs: list[_Job] = []
        self._tickets: dict[str, _Job] = {}
        self._last_turn: dict[str, float] = {}
        self._cold: list[Slot] = []
        self._closed = False
        self._threads = [
            threading.Thread(target=self._serve, args=(slot,), daemon=True) for slot in slots
        ]
        for thread in self._threads:
            thread.start()

    def submit(
        self, ticket: str, key: str, owner: str, task: Callable[[], Task], listener: Listener
    ) -> None:
        """Queue a job, unless `ticket` is queued already. `listener` is told how it ends."""
        with self._changed:
            if ticket in self._tickets:
                return
            joinable = (j for j in self._jobs if not j.ending and not j.stop.is_set())
            job = next((j for j in joinable if j.key == key), None)
            if job is None:
                job = _Job(key, owner, task)
                self._jobs.append(job)
            job.listeners[ticket] = listener
            self._tickets[ticket] = job
            self._changed.notify_all()

    def warm_up(self) -> None:
        """Have each slot import and compile what a first job would wait for.

        They do so one at a time, and only while there is no job: all at once, they take the
        cores from the browser that is opening its first page.
        """
        with self._changed:
            self._cold = list(self._slots)
            self._changed.notify_all()

    def status(self, ticket: str) -> Status | None:
        """None once the ticket's listener has returned, or if there is no such ticket."""
        with self._changed:
            job = self._tickets.get(ticket)
            if job is None:
                return None
            if job.status.state == "waiting":
                return Status("waiting", place=self._in_turn().index(job) + 1)
            return job.status

    def cancel(self, ticket: str) -> None:
        with self._changed:
            job = self._tickets.get(ticket)
            if job is None or job.ending:
                return
            job.listeners.pop(ticket)(Status("cancelled"), {})
            del self._tickets[ticket]
            if not job.listeners:
                job.stop.set()
                if job.status.state == "waiting":
                    self._forget(job)

    def tickets(self) -> list[str]:
        with self._changed:
            return list(self._tickets)

    def close(self) -> None:
        """Stop all work. Listeners are not told, so what was unfinished stays unfinished."""
        with self._changed:
            if self._closed:
                return
            self._closed = True
            for job in self._jobs:
                job.stop.set()
            self._changed.notify_all()
        for slot in self._slots:
            slot.close()
        for thread in self._threads:
            thread.join(5)

    def _held(self) -> Counter[str]:
        return Counter(job.owner for job in self._jobs if job.status.state == "running")

    def _in_turn(self) -> list[_Job]:
        """Everyone's first job comes before anyone's second."""
        ahead, turns = self._held(), {}
        for job in self._jobs:
            if job.status.state == "waiting":
                turns[job] = (ahead[job.owner], self._last_turn.get(job.owner, 0.0))
                ahead[job.owner] += 1
        return sorted(turns, key=turns.__getitem__)

    def _take(self, slot: Slot) -> _Job | None:
        most = max(1, len(self._slots) - 1)
        with self._changed:
            while not self._closed:
                held = self._held()
                job = next((j for j in self._in_turn() if held[j.owner] < most), None)
                if not self._jobs and slot in self._cold:
                    self._cold.remove(slot)
                    job = _Job("warm-up", "server", lambda: Task("warm_up"))
                    self._jobs.append(job)
                if job is not None:
                    job.status = Status("running", "Starting")
                    self._last_turn[job.owner] = time.monotonic()
                    return job
                self._changed.wait()
        return None

    def _serve(self, slot: Slot) -> None:
        while (job := self._take(slot)) is not None:
            self._finish(job, *_attempt(slot, job))

    def _finish(self, job: _Job, status: Status, parts: Parts) -> None:
        with self._changed:
            job.ending = True
            listeners = [] if self._closed else list(job.listeners.values())
        for listener in listeners:
            try:
                listener(status, parts)
            except Exception:  # The slot and the other listeners must carry on.
                log.exception("A job's result could not be delivered")
        with self._changed:
            for ticket in job.listeners:
                del self._tickets[ticket]
            self._forget(job)

    def _forget(self, job: _Job) -> None:
        self._jobs.remove(job)
        if all(other.owner != job.owner for other in self._jobs):
            self._last_turn.pop(job.owner, None)
        self._changed.notify_all()


def _attempt(slot: Slot, job: _Job) -> tuple[Status, Parts]:
    def report(fraction: float, message: str) -> None:
        job.status = Status("running", message, fraction)

    try:
        return Status("done", fraction=1.0), slot.run(job.task(), report, job.stop)
    except Cancelled:
        return Status("cancelled"), {}
    except (InputError, WorkerLost) as error:
        return Status("failed", str(error)), {}
    except MemoryError:
        return Status("failed", "The job ran out of memory. Try a part of the data."), {}
    except Exception as error:
        if not job.stop.is_set():
            log.exception("A job failed")
        cause = f"{type(error).__name__}; the server's log has the details"
        return Status("failed", f"The job met a fault in Whyboard ({cause})."), {}
