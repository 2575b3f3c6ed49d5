"""A slot on this machine: one worker process, replaced when it dies."""

import contextlib
import importlib
import os
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import loky
import psutil
from loky.backend import get_context

from engine.core.errors import Cancelled
from engine.core.progress import Progress
from engine.jobs.task import Parts, Task, WorkerLost, perform, relay

_GRACE_SECONDS = 2.0  # Between asking a job to stop and killing it.
# Slots already run side by side, and a method that wants more threads asks for them.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# loky replaces a worker that has grown by this many bytes. Our imports alone pass its default.
_WORKER_ENV = ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e9"}

Work = Callable[[Task, Progress], Parts]


class LocalSlot:
    """loky, because `multiprocessing` would run the app's script again in its children."""

    def __init__(self, work: Work = perform, preload: tuple[str, ...] = ("torch",)) -> None:
        self._work = work
        self._preload = preload
        self._lock = threading.Lock()
        self._closed = False
        self._heard = False  # From the worker, since the current job was sent.
        self._start()

    def run(self, task: Task, progress: Progress, stop: threading.Event) -> Parts:
        for _ in range(2):
            self._heard = False
            try:
                return self._attempt(task, progress, stop)
            except loky.BrokenProcessPool:
                self._replace()
                if self._heard:  # Otherwise it died while idle, which is no fault of this job.
                    break
        raise WorkerLost(
            "The worker process died during this job, perhaps for lack of memory. "
            "Try again, or try a part of the data."
        )

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._executor.shutdown(wait=True, kill_workers=True)

    def _start(self) -> None:
        self._pipe, self._far_end = get_context().Pipe()
        self._turn = 0
        self._executor = loky.ProcessPoolExecutor(
            1, initializer=_set_up, initargs=(self._far_end, os.getpid()), env=_WORKER_ENV
        )
        if self._preload:  # Otherwise the process starts with its first job.
            self._executor.submit(_import, self._preload)

    def _replace(self) -> None:
        with self._lock:
            self._executor.shutdown(wait=True, kill_workers=True)
            if self._closed:
                raise Cancelled
            self._start()

    def _attempt(self, task: Task, progress: Progress, stop: threading.Event) -> Parts:
        self._turn += 1
        future = self._executor.submit(_run, self._work, task, self._turn)
        deadline = None
        while not future.done() or self._pipe.poll():
            if self._pipe.poll(0.03):
                self._heard = True
                progress(*self._pipe.recv())
            if stop.is_set() and deadline is None:
                self._pipe.send(self._turn)
                deadline = time.monotonic() + _GRACE_SECONDS
            if deadline is not None and time.monotonic() > deadline:
                self._replace()
                raise Cancelled
        return future.result()


# What follows runs in the worker.

_NICE = 10
_SESSION_PRIORITY = Path("/proc/self/autogroup")
_pipe: Any = None


def _set_up(pipe: Any, server: int) -> None:
    global _pipe
    _pipe = pipe
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle.
    _give_way()
    threading.Thread(target=_follow, args=(psutil.Process(server),), daemon=True).start()


def _give_way() -> None:
    """Take a low priority, so that the server and a browser on this machine come first."""
    with contextlib.suppress(psutil.AccessDenied):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", _NICE))
    # Linux may share the cores between sessions first, and then `nice` counts only within one.
    if os.access(_SESSION_PRIORITY, os.W_OK):
        os.setsid()
        for _ in range(20):  # It accepts ten such changes a second, for the whole machine.
            with contextlib.suppress(OSError):
                _SESSION_PRIORITY.write_text(str(_NICE))
                return
            time.sleep(0.1)


def _follow(server: psutil.Process) -> None:
    """Leave when the server does, even if it was killed outright."""
    with contextlib.suppress(psutil.NoSuchProcess):
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)


def _import(modules: tuple[str, ...]) -> None:
    for module in modules:
        importlib.import_module(module)


def _run(work: Work, task: Task, turn: int) -> Parts:
    def cancelled() -> bool:
        # A cancel that came too late for its own job carries an older turn.
        return _pipe.poll() and _pipe.recv() == turn

    _pipe.send((0.0, "Starting"))
    return work(task, relay(lambda *step: _pipe.send(step), cancelled, every=0.1))
