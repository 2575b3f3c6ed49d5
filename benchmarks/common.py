"""What the benchmarks share: their data, their stopwatch and their tables."""

import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import loky
import pandas as pd
import psutil

from engine.core.home import home, write_atomically
from engine.jobs.local import ONE_THREAD

T = TypeVar("T")


@dataclass(frozen=True)
class Workload:
    """A fit on generated data that is already in memory. `fit` takes settings."""

    description: str
    fit: Callable[..., Any]


@dataclass
class Cost:
    """CPU and wall-clock seconds, and the process's highest resident memory."""

    cpu: float = 0.0
    wall: float = 0.0
    peak_mb: float = 0.0


def data_folder() -> Path:
    """The folder of real data."""
    if "WHYBOARD_DATA" not in os.environ:
        raise SystemExit("Set WHYBOARD_DATA to the folder of benchmark data.")
    return Path(os.environ["WHYBOARD_DATA"])


@contextmanager
def measure() -> Iterator[Cost]:
    """Measure the block. Memory is sampled every 20 ms."""
    cost, process, finished = Cost(), psutil.Process(), threading.Event()

    def sample() -> None:
        cost.peak_mb = max(cost.peak_mb, process.memory_info().rss / 2**20)

    def watch() -> None:
        while not finished.wait(0.02):
            sample()

    watcher = threading.Thread(target=watch)
    watcher.start()
    cpu, wall = time.process_time(), time.perf_counter()
    try:
        yield cost
    finally:
        cost.cpu, cost.wall = time.process_time() - cpu, time.perf_counter() - wall
        finished.set()
        watcher.join()
        sample()


def in_fresh_process(function: Callable[..., T], *arguments: Any) -> T:
    """Call `function` where no earlier work has raised the memory in use."""
    with loky.ProcessPoolExecutor(1) as executor:
        return executor.submit(function, *arguments).result()


def cached(name: str, function: Callable[[], Any]) -> Any:
    """The JSON result of `function`, kept under Whyboard's home so a long run can go in parts."""
    path = home() / "benchmarks" / f"{name}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps(function(), default=lambda v: v.tolist()).encode())
    return json.loads(path.read_text())


def cached_all(functions: Mapping[str, Callable[[], Any]]) -> dict[str, Any]:
    """`cached` for independent trials, one at a time on each core. Not for timing them."""
    with loky.ProcessPoolExecutor(os.cpu_count(), env=ONE_THREAD) as executor:
        return dict(
            zip(functions, executor.map(cached, functions, functions.values()), strict=True)
        )


def print_table(rows: pd.DataFrame | Sequence[Mapping[str, Any]]) -> None:
    """Print a Markdown table."""
    frame = pd.DataFrame(rows)
    if not isinstance(frame.index, pd.RangeIndex):
        frame = frame.reset_index()
    for row in [frame.columns, ["---"] * frame.shape[1], *frame.itertuples(index=False)]:
        cells = [f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row]
        print("|", " | ".join(cells), "|", flush=True)
    print()
