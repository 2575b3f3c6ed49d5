"""The server that a class meets."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.serving import WHYBOARD, Server, serve
from engine.core.home import home
from engine.jobs.store import RunStore


@contextmanager
def fresh_server() -> Iterator[tuple[Server, RunStore]]:
    """One that has just started, and its runs. No result is cached, but compiled code is."""
    with tempfile.TemporaryDirectory() as folder:
        env = {"WHYBOARD_HOME": folder, "NUMBA_CACHE_DIR": str(home() / "cache" / "numba")}
        with serve(command=WHYBOARD, env=env) as server:
            yield server, RunStore(Path(folder) / "runs")
