"""python -m benchmarks.classroom [--visitors 30] [--minutes 20]"""

import argparse
import asyncio
import time
from collections import Counter

import numpy as np
import pandas as pd
import psutil

from benchmarks.classroom.server import fresh_server
from benchmarks.classroom.student import Log, Student
from benchmarks.common import print_table
from benchmarks.serving import Server, chromium
from engine.jobs.store import RunStore
from engine.registry import METHODS


def first_paints(server: Server) -> dict[str, float]:
    """Seconds until each page's title shows, in a Chromium tab with an empty cache."""
    seconds = {}
    with chromium() as browser:
        for name in "", *METHODS, "runs":
            with browser.new_context() as context:
                page = context.new_page()
                started = time.perf_counter()
                page.goto(f"{server.url}/{name}", wait_until="commit")
                page.wait_for_function("document.querySelector('h1')", polling=20)
                seconds[name or "home"] = time.perf_counter() - started
    return seconds


async def hold_class(
    server: Server, store: RunStore, visitors: int, minutes: int
) -> tuple[Log, list[dict[str, float]]]:
    log, memory = Log(), []
    students = [Student(number, server.url, store, log) for number in range(1, visitors + 1)]
    tasks = [asyncio.create_task(student.attend()) for student in students]
    process = psutil.Process(server.process.pid)
    process.cpu_percent()
    for minute in range(1, minutes + 1):
        await asyncio.sleep(60)
        workers = sum(child.memory_info().rss for child in process.children())
        memory.append(
            {
                "minute": minute,
                "server MB": process.memory_info().rss // 2**20,
                "workers MB": workers // 2**20,
                "server CPU %": round(process.cpu_percent()),
            }
        )
    print_table([{"first paint, s": "In class", **await asyncio.to_thread(first_paints, server)}])
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    return log, memory


def report(log: Log) -> None:
    print(f"Errors: {len(log.errors)}. Results shown to the wrong visitor: {log.misdelivered}.")
    print(f"Polls that showed a place in the queue: {log.places_shown}.")
    for error, count in Counter(log.errors).most_common(10):
        print(f"  {count} × {error}")
    controls = pd.DataFrame(log.controls)
    busy = controls[controls["busy"]]
    timings = {
        "A control's response while training runs": busy["seconds"],
        "A page's first script run": log.openings,
        "From Train to the answer": log.waits,
    }
    print_table(
        [
            {"seconds": name, "count": len(values)}
            | dict(
                zip(("median", "95th", "most"), np.percentile(values, [50, 95, 100]), strict=True)
            )
            for name, values in timings.items()
        ]
    )
    slowest = busy.groupby(["page", "control"])["seconds"].agg(["count", "median", "max"])
    print_table(slowest.nlargest(12, "median"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--minutes", type=int, default=20)
    chosen = parser.parse_args()
    with fresh_server() as (server, store):
        print_table([{"first paint, s": "Just started", **first_paints(server)}])
        alone = Log()
        asyncio.run(Student(0, server.url, store, alone).train_each())
        waits = dict(zip(METHODS, alone.waits, strict=True))
        print_table([{"Train to answer, s": "One visitor", **waits}])
        log, memory = asyncio.run(hold_class(server, store, chosen.visitors, chosen.minutes))
    print_table(memory)
    report(log)


if __name__ == "__main__":
    main()
