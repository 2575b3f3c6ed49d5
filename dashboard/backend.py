"""The server's one job service, which every visitor's script shares."""

import os
import threading
from collections.abc import Sequence

from engine.core.errors import InputError
from engine.jobs.queue import Slot
from engine.jobs.service import Jobs

_lock = threading.RLock()
_jobs: Jobs | None = None


def start(workers: int | None = None, scheduler: str | None = None) -> Jobs:
    """Start worker processes, or connect to a cluster."""
    from engine.jobs import cluster, local

    keep_days = _keep_days()
    if scheduler is not None:
        return use(cluster.connect(scheduler, workers), keep_days)
    # With three, a visitor can run two jobs and still leave a worker to the others.
    count = workers or min(6, max(3, (os.cpu_count() or 1) // 2))
    if count == 1:  # A lone worker is better left free than warmed up.
        service = use([local.LocalSlot()], keep_days)
    else:
        service = use([local.LocalSlot(preload=()) for _ in range(count)], keep_days)
        service.warm_up()
    # Under plain `streamlit run` nothing else calls `stop`. loky waits for its workers in a hook
    # of this kind, which comes before `atexit`; the one registered last runs first.
    threading._register_atexit(stop)  # type: ignore[attr-defined]
    return service


def use(slots: Sequence[Slot], keep_days: float | None = None) -> Jobs:
    """Serve jobs from `slots` from now on."""
    global _jobs
    with _lock:
        stop()
        _jobs = Jobs(slots, keep_days)
        return _jobs


def jobs() -> Jobs:
    """The service. Plain `streamlit run` has no start-up step, so the first page starts it."""
    with _lock:
        return _jobs or start()


def stop() -> None:
    with _lock:
        if _jobs is not None:
            _jobs.close()


def _keep_days() -> float | None:
    text = os.environ.get("WHYBOARD_KEEP_DAYS")
    if not text:
        return None
    if not text.isdecimal() or int(text) < 1:
        raise InputError(f"WHYBOARD_KEEP_DAYS must be a whole number from 1, but is '{text}'.")
    return int(text)
