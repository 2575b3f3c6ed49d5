"""Runs on disk: one folder each, with a manifest and the stored files that it names."""

import dataclasses
import json
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from engine.core.errors import InputError
from engine.core.home import write_atomically
from engine.jobs.run import FORMAT_VERSION, Run
from engine.jobs.task import Parts

_ID = re.compile("[0-9a-f]{32}")
_DAY = 24 * 3600


class RunStore:
    """A folder appears whole, and its manifest says "done" only after the last part is written."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)

    def create(self, run: Run, parts: Parts) -> None:
        draft = self.folder / f".{run.id}.partial"
        try:
            draft.mkdir()
            for name, content in parts.items():
                write_atomically(draft / f"{name}.safetensors", content)
            write_atomically(draft / "manifest.json", _manifest(run))
            draft.rename(self.folder / run.id)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def update(self, run: Run, **changes: Any) -> None:
        changed = dataclasses.replace(run, **changes)
        write_atomically(self.folder / run.id / "manifest.json", _manifest(changed))

    def write(self, run: Run, parts: Parts) -> None:
        """Add all of `parts`, or none."""
        try:
            for name, content in parts.items():
                write_atomically(self._path(run, name), content)
        except OSError:
            for name in parts:
                self._path(run, name).unlink(missing_ok=True)
            raise

    def has(self, run: Run, name: str) -> bool:
        return self._path(run, name).exists()

    def read(self, run: Run, name: str) -> bytes:
        try:
            return self._path(run, name).read_bytes()
        except FileNotFoundError:
            raise InputError(f"This run's '{name}' file is gone. Train again.") from None

    def names(self, run: Run) -> list[str]:
        """The run's parts, oldest first."""
        paths = (self.folder / run.id).glob("*.safetensors")
        return [path.stem for path in sorted(paths, key=lambda path: path.stat().st_mtime)]

    def find(self, run_id: str) -> Run | None:
        if not _ID.fullmatch(run_id):
            return None
        try:
            fields = json.loads((self.folder / run_id / "manifest.json").read_bytes())
            version = fields["format_version"]
            if version <= FORMAT_VERSION:
                return Run(**fields)
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError):
            raise InputError(f"The manifest of run {run_id} is damaged.") from None
        raise InputError(
            f"This run has format version {version}, and this Whyboard reads up to version "
            f"{FORMAT_VERSION}. Upgrade Whyboard to open it."
        )

    def all(self) -> Iterator[Run]:
        """Every run that this version can read. The others are left alone."""
        for path in self.folder.iterdir():
            try:
                run = self.find(path.name)
            except InputError:
                continue
            if run is not None:
                yield run

    def delete(self, run: Run) -> None:
        # Renamed first, so that a stop half-way leaves no run with missing parts.
        doomed = self.folder / f".{run.id}.partial"
        try:
            (self.folder / run.id).rename(doomed)
        except FileNotFoundError:
            return
        shutil.rmtree(doomed, ignore_errors=True)

    def sweep(self, keep_days: float | None) -> None:
        """Clear away interrupted writes, and runs older than `keep_days` if that is set."""
        now = time.time()
        for path in [*self.folder.glob(".*.partial"), *self.folder.glob("*/.*.partial")]:
            # A young one may be another server's write in progress.
            if path.exists() and now - path.stat().st_mtime > 600:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        if keep_days is not None:
            for run in self.all():
                if now - run.created > keep_days * _DAY:
                    self.delete(run)

    def _path(self, run: Run, name: str) -> Path:
        return self.folder / run.id / f"{name}.safetensors"


def _manifest(run: Run) -> bytes:
    return json.dumps(dataclasses.asdict(run), indent=1).encode()
