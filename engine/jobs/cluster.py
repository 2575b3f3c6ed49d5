"""Slots on a Dask cluster. Progress travels by `log_event` and cancel by `Event`."""

import secrets
import threading
import time
from concurrent.futures import CancelledError
from typing import Any

from engine.core.errors import Cancelled, InputError
from engine.core.progress import Progress
from engine.jobs.local import Work
from engine.jobs.task import Parts, Task, WorkerLost, perform, relay

_CONNECT_SECONDS = 10
_MOST_STARTS = 2  # One lost worker is bad luck. A job that loses two is taking them down.
_STARTED = "started"


def connect(address: str, slots: int | None = None, work: Work = perform) -> list["ClusterSlot"]:
    """Slots on the scheduler at `address`: by default one for each of its workers."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A cluster needs Dask. In Whyboard's folder, run: pip install '.[cluster]'"
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{address}'. Check the address, which looks like "
            "tcp://HOST:8786, and that 'dask scheduler' is running there."
        ) from error
    return [ClusterSlot(client, work) for _ in range(slots or max(2, len(client.nthreads())))]


class ClusterSlot:
    """Keeps one job at a time on the cluster, so that the queue's fair order still holds."""

    def __init__(self, client: Any, work: Work) -> None:
        self._client = client
        self._work = work

    def run(self, task: Task, progress: Progress, stop: threading.Event) -> Parts:
        from distributed import KilledWorker

        try:
            return self._run(task, progress, stop)
        except KilledWorker:
            raise WorkerLost(_crashed()) from None
        except (OSError, CancelledError) as error:
            raise WorkerLost(
                "The connection to the Dask scheduler was lost. Try again when it is back."
            ) from error

    def close(self) -> None:
        self._client.close()

    def _run(self, task: Task, progress: Progress, stop: threading.Event) -> Parts:
        from distributed import Event

        client, topic = self._client, f"whyboard-{secrets.token_hex(8)}"
        if client.status != "running":
            raise OSError("not connected")
        progress(0.0, "Waiting for a worker of the cluster")
        client.subscribe_topic(topic, lambda event: progress(*event[1]))
        future = client.submit(_run, self._work, task, topic, key=topic)
        try:
            while not future.done():
                if stop.wait(0.05):
                    Event(topic, client).set()
                    raise Cancelled
                if client.status != "running":
                    raise OSError("not connected")
            return future.result()
        finally:
            future.release()
            if client.status == "running":
                client.unsubscribe_topic(topic)


def _crashed() -> str:
    return (
        "This job's worker died more than once, perhaps for lack of memory. "
        "Try a part of the data, or give the workers more memory."
    )


def _run(work: Work, task: Task, topic: str) -> Parts:
    """Runs on a worker, and again on another if that one is lost."""
    from distributed import Event, get_client, get_worker

    client, worker = get_client(), get_worker()
    # Counting here spares the cluster whatever its own `allowed-failures` is.
    if len(client.get_events(f"{topic}-{_STARTED}")) >= _MOST_STARTS:
        raise WorkerLost(_crashed())
    client.log_event(f"{topic}-{_STARTED}", time.time())
    cancelled = Event(topic, client).is_set
    return work(task, relay(lambda *step: worker.log_event(topic, step), cancelled, every=0.5))
