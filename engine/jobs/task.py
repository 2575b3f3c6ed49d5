"""The one function that every back end runs. Bytes go in and out, so no disk need be shared."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from engine import running
from engine.core import storage
from engine.core.errors import Cancelled
from engine.core.outcome import Outcome
from engine.core.progress import Progress, steady
from engine.data.files import DataFile
from engine.registry import METHODS, lookup

Parts = dict[str, bytes]  # Stored files by name.
OUTCOME_PARTS = ("data", "model", "result")


class WorkerLost(Exception):
    """The process that ran a job died, or could not be reached. The message is for the user."""


@dataclass(frozen=True)
class Task:
    """Everything that a worker needs for one job.

    analyse     reads "files" and perhaps "given_model"; writes "data", "model" and "result"
    follow_up   reads those three; writes "value"
    shared      reads nothing; writes "value"
    warm_up     imports and compiles what a first job would wait for
    """

    kind: Literal["analyse", "follow_up", "shared", "warm_up"]
    method: str = ""
    name: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)
    inputs: Parts = field(default_factory=dict, repr=False)


def perform(task: Task, progress: Progress) -> Parts:
    """Do `task` in this process."""
    report = steady(progress)
    report(0.0, "Starting")
    if task.kind == "warm_up":
        _warm_up(report)
        return {}
    if task.kind == "analyse":
        return _analyse(task, report)
    analysis = METHODS[task.method].module("analysis")
    if task.kind == "shared":
        value = analysis.SHARED[task.name](report, **task.options)
    else:
        value = analysis.FOLLOW_UPS[task.name](unpack(task.inputs), report, **task.options)
    return {"value": storage.dumps(value)}


def unpack(parts: Parts) -> Outcome:
    """The outcome that an analysis wrote."""
    data, model, result = (storage.loads(parts[name], lookup, name) for name in OUTCOME_PARTS)
    return Outcome(data, model, result, model.settings)


def relay(send: Progress, cancelled: Callable[[], bool], every: float) -> Progress:
    """A callback that reports, and looks for a cancel, at most once in `every` seconds."""
    due = 0.0

    def report(fraction: float, message: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            if cancelled():
                raise Cancelled
            send(fraction, message)
            due = time.monotonic() + every

    return report


def _analyse(task: Task, progress: Progress) -> Parts:
    files = storage.loads(task.inputs["files"], lookup)
    given = task.inputs.get("given_model")
    model = None if given is None else running.load(DataFile("the model", given))
    outcome = running.analyse(task.method, files, model=model, progress=progress, **task.options)
    return {name: storage.dumps(getattr(outcome, name)) for name in OUTCOME_PARTS}


def _warm_up(progress: Progress) -> None:
    for position, method in enumerate(METHODS.values()):
        progress(position / len(METHODS), method.title)
        analysis = method.module("analysis")
        if hasattr(analysis, "warm_up"):
            analysis.warm_up()
