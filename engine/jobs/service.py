"""What a visitor can do: start, watch, cancel, reopen and delete runs and their follow-ups."""

import contextlib
import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.core import storage
from engine.core.errors import InputError
from engine.core.home import home
from engine.core.memo import Memo
from engine.core.outcome import Outcome
from engine.core.versions import versions
from engine.data.files import DataFile
from engine.jobs.cache import SharedCache, code_version, digest
from engine.jobs.queue import JobQueue, Slot, Status
from engine.jobs.run import Run
from engine.jobs.store import RunStore
from engine.jobs.task import OUTCOME_PARTS, Parts, Task, unpack
from engine.registry import lookup

log = logging.getLogger("whyboard")
_FOLLOW_UP = "follow-up"
# Room for everyone in a class: a run that drops out is read and drawn anew at its next click.
_OPEN_RUNS, _OPEN_BYTES = 64, 2**30


@dataclass(frozen=True)
class Opened:
    """A finished run in memory, with room for what pages derive from it."""

    outcome: Outcome
    stored_bytes: int
    derived: Memo = field(default_factory=lambda: Memo(96))


class Jobs:
    """Whoever has a run's ID may read it. Only its owner may change it or spend time on it."""

    def __init__(self, slots: Sequence[Slot], keep_days: float | None = None) -> None:
        self.store = RunStore(home() / "runs")
        self.keep_days = keep_days
        self._cache = SharedCache(home() / "cache" / "results")
        self._queue = JobQueue(slots)
        self._opened = Memo(_OPEN_RUNS, _OPEN_BYTES, lambda opened: opened.stored_bytes)
        self._values = Memo(128)
        self._setbacks: dict[str, Status] = {}  # By ticket. Here, since a full disk is one.
        self._closed = threading.Event()
        threading.Thread(target=self._sweep_hourly, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._queue.close()

    @property
    def busy(self) -> bool:
        return bool(self._queue.tickets())

    def warm_up(self) -> None:
        self._queue.warm_up()

    # Runs

    def start(
        self,
        visitor: str,
        method: str,
        files: Sequence[DataFile],
        options: Mapping[str, Any],
        *,
        example: str | None = None,
        model: DataFile | None = None,
    ) -> Run:
        """Store the inputs as a new run, and queue it. Identical examples share one job."""
        run = Run.of(method, files, options, example=example, model=model, owner=digest(visitor))
        inputs = {"files": storage.dumps(list(files))}
        if model is not None:
            inputs["given_model"] = model.content
        try:
            self.store.create(run, inputs)
        except OSError as error:
            raise InputError(_unsaved(error)) from error
        self._submit_run(run, inputs if run.shared_key else None)
        return run

    def owns(self, visitor: str, run: Run) -> bool:
        return run.owner == digest(visitor)

    def runs_of(self, visitor: str) -> list[Run]:
        """Newest first."""
        owner = digest(visitor)
        return sorted((r for r in self.store.all() if r.owner == owner), key=lambda r: -r.created)

    def status(self, run: Run) -> Status:
        # The queue is asked first, because a job leaves it only after its run is written.
        live = self._queue.status(run.id) or self._setbacks.get(run.id)
        if live is not None:
            return live
        now = run if run.state == "done" else self.store.find(run.id) or run
        return Status("interrupted" if now.state == "unfinished" else now.state, now.error)

    def cancel(self, visitor: str, run: Run) -> None:
        self._require_owner(visitor, run)
        self._queue.cancel(run.id)

    def retry(self, visitor: str, run: Run) -> None:
        self._require_owner(visitor, run)
        if self.status(run).state in ("failed", "cancelled", "interrupted"):
            with contextlib.suppress(OSError):  # The job will say so when it cannot be saved.
                self.store.update(run, state="unfinished", error="")
            self._submit_run(run, self._inputs(run) if run.shared_key else None)

    def delete(self, visitor: str, run: Run) -> None:
        self._require_owner(visitor, run)
        for ticket in self._queue.tickets():
            if ticket.startswith(run.id):
                self._queue.cancel(ticket)
        self.store.delete(run)
        self._opened.forget(run.id)

    def files(self, run: Run) -> list[DataFile]:
        return storage.loads(self.store.read(run, "files"), lookup, "this run's data")

    def given_model(self, run: Run) -> DataFile | None:
        name = run.given_model
        return None if name is None else DataFile(name, self.store.read(run, "given_model"))

    def model_file(self, run: Run) -> DataFile:
        return DataFile(f"{run.method}-model.safetensors", self.store.read(run, "model"))

    def open(self, run: Run) -> Opened:
        """A finished run's outcome. Nothing is fitted again."""

        def read() -> Opened:
            parts = self._outputs(run)
            return Opened(unpack(parts), sum(map(len, parts.values())))

        return self._opened.get(run.shared_key or run.id, read)

    # Follow-ups: slow extras, kept with their run

    def start_follow_up(self, visitor: str, run: Run, name: str, options: dict[str, Any]) -> None:
        self._require_owner(visitor, run)
        part = _part(name, options)
        key = run.shared_key and digest(code_version(), run.shared_key, part)
        # A shared job must not read from a run that its first visitor may delete.
        held = self._outputs(run) if key and not self._cache.has(key) else None
        self._submit(
            f"{run.id}/{part}",
            run.owner,
            key,
            lambda: Task("follow_up", run.method, name, options, held or self._outputs(run)),
            lambda parts: self.store.write(run, {part: parts["value"]}),
        )

    def follow_up_status(self, run: Run, name: str, options: dict[str, Any]) -> Status | None:
        """None if it was never started."""
        part = _part(name, options)
        ticket = f"{run.id}/{part}"
        live = self._queue.status(ticket) or self._setbacks.get(ticket)
        return live or (Status("done") if self.store.has(run, part) else None)

    def cancel_follow_up(self, visitor: str, run: Run, name: str, options: dict[str, Any]) -> None:
        self._require_owner(visitor, run)
        self._queue.cancel(f"{run.id}/{_part(name, options)}")

    def follow_up(self, run: Run, name: str, options: dict[str, Any]) -> Any:
        return self._follow_up(run, _part(name, options))

    def follow_ups(self, run: Run) -> dict[str, Any]:
        """The latest result of each follow-up that has finished."""
        parts = {p.split(".")[1]: p for p in self.store.names(run) if p.startswith(_FOLLOW_UP)}
        return {name: self._follow_up(run, part) for name, part in parts.items()}

    # Jobs on nobody's data

    def shared(
        self, visitor: str, method: str, name: str, options: dict[str, Any], retry: bool = False
    ) -> tuple[Status, Any]:
        """Ask for a shared job's value. The first call starts it, and later ones watch it."""
        key = digest(code_version(), method, name, options)
        status = self._queue.status(key) or (None if retry else self._setbacks.get(key))
        if status is not None:
            return status, None
        with contextlib.suppress(_Missing):
            return Status("done"), self._values.get(key, lambda: self._from_cache(key))
        self._submit(
            key,
            digest(visitor),
            key,
            lambda: Task("shared", method, name, options),
            lambda parts: self._values.get(key, lambda: storage.loads(parts["value"], lookup)),
        )
        return self._queue.status(key) or Status("running", "Starting"), None

    def _from_cache(self, key: str) -> Any:
        parts = self._cache.get(key)
        if parts is None:
            raise _Missing
        return storage.loads(parts["value"], lookup)

    def _follow_up(self, run: Run, part: str) -> Any:
        return self.open(run).derived.get(
            part, lambda: storage.loads(self.store.read(run, part), lookup, part)
        )

    def _inputs(self, run: Run) -> Parts:
        names = ["files"] if run.given_model is None else ["files", "given_model"]
        return {name: self.store.read(run, name) for name in names}

    def _outputs(self, run: Run) -> Parts:
        return {name: self.store.read(run, name) for name in OUTCOME_PARTS}

    def _submit_run(self, run: Run, held: Parts | None) -> None:
        def keep(parts: Parts) -> None:
            self.store.write(run, parts)
            self.store.update(run, state="done", error="", versions=versions())

        self._submit(
            run.id,
            run.owner,
            run.shared_key,
            lambda: Task("analyse", run.method, "", run.options, held or self._inputs(run)),
            keep,
            lambda status: self.store.update(run, state=status.state, error=status.message),
        )

    def _submit(
        self,
        ticket: str,
        owner: str,
        shared_key: str | None,
        task: Callable[[], Task],
        keep: Callable[[Parts], object],
        note_setback: Callable[[Status], object] = lambda status: None,
    ) -> None:
        def ended(status: Status, parts: Parts) -> None:
            if status.state == "done":
                if shared_key and not self._cache.has(shared_key):
                    self._cache.put(shared_key, parts)
                try:
                    keep(parts)
                    return
                except OSError as error:
                    status = Status("failed", _unsaved(error))
            self._setbacks[ticket] = status
            with contextlib.suppress(OSError):
                note_setback(status)

        self._setbacks.pop(ticket, None)
        cached = self._cache.get(shared_key) if shared_key else None
        if cached is not None:
            ended(Status("done"), cached)
        else:
            self._queue.submit(ticket, shared_key or ticket, owner, task, ended)

    def _require_owner(self, visitor: str, run: Run) -> None:
        if not self.owns(visitor, run):
            raise InputError("This run is someone else's. You can view it, and no more.")

    def _sweep_hourly(self) -> None:
        while not self._closed.is_set():
            try:
                self.store.sweep(self.keep_days)
                self._cache.sweep()
            except OSError as error:
                log.warning("Old files could not be cleared away: %s", error)
            self._closed.wait(3600)


class _Missing(Exception):
    """Not in the cache, which `Memo` must not remember."""


def _part(name: str, options: dict[str, Any]) -> str:
    return f"{_FOLLOW_UP}.{name}.{digest(options)[:12]}"


def _unsaved(error: OSError) -> str:
    return (
        f"The run could not be saved: {error.strerror or error}. "
        "Free some space on the server, for instance under My runs, and try again."
    )
