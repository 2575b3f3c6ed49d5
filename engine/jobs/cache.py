"""Results on nobody's data, such as examples and lessons, which every visitor shares."""

import contextlib
import functools
import hashlib
import json
import time
from pathlib import Path
from typing import Any

import engine
from engine.core import storage
from engine.core.errors import InputError
from engine.core.home import write_atomically
from engine.jobs.task import Parts
from engine.registry import lookup

_MOST_BYTES = 2 * 2**30


def digest(*things: Any) -> str:
    """A name for bytes and JSON values."""
    total = hashlib.sha256()
    for thing in things:
        content = thing if isinstance(thing, bytes) else json.dumps(thing, sort_keys=True).encode()
        total.update(hashlib.sha256(content).digest())
    return total.hexdigest()[:32]


@functools.cache
def code_version() -> str:
    """Changes with any line of the engine, so no result outlives the code that made it."""
    return digest(*(p.read_bytes() for p in sorted(Path(engine.__file__).parent.rglob("*.py"))))


class SharedCache:
    """Anything here can be computed again, so a failure to read or write is only a miss."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def has(self, key: str) -> bool:
        return (self._folder / key).exists()

    def get(self, key: str) -> Parts | None:
        try:
            return storage.loads((self._folder / key).read_bytes(), lookup)
        except OSError:
            return None
        except InputError:
            (self._folder / key).unlink(missing_ok=True)
            return None

    def put(self, key: str, parts: Parts) -> None:
        with contextlib.suppress(OSError):
            write_atomically(self._folder / key, storage.dumps(parts))

    def sweep(self) -> None:
        """Keep the newest entries that fit the budget."""
        total = 0
        entries = [(path.stat(), path) for path in self._folder.iterdir()]
        for stat, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            total += stat.st_size
            abandoned = path.suffix == ".partial" and time.time() - stat.st_mtime > 600
            if total > _MOST_BYTES or abandoned:
                path.unlink(missing_ok=True)
