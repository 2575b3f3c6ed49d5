"""Times every value of every lesson's knobs: python -m benchmarks.classroom.lessons"""

import asyncio
import time
from collections.abc import Iterator
from typing import Any

from benchmarks.classroom.client import Client, visit
from benchmarks.classroom.server import fresh_server
from benchmarks.common import print_table
from engine.registry import METHODS

_NO_KNOBS = ("View", "Your guess")


def turns(tab: Client) -> Iterator[tuple[str, str, str]]:
    """The kind and label of each knob, with each of its values."""
    for kind in "slider", "button_group":
        for knob in (shown.proto for shown in tab.all(kind)):
            if knob.label not in _NO_KNOBS:
                yield from ((kind, knob.label, getattr(o, "content", o)) for o in knob.options)


async def until_drawn(tab: Client, seconds: float) -> float:
    """Add to `seconds` the wait for any job that the page is showing."""
    started = time.perf_counter()
    while tab.polling:
        await tab.poll()
    if tab.all("exception"):
        raise RuntimeError("A lesson failed.")
    return seconds + time.perf_counter() - started


async def teach(url: str, page: str) -> dict[str, Any]:
    async with visit(url, page, query="view=Lesson&reveal=true") as tab:
        row = {"opening, s": await until_drawn(tab, await tab.rerun())}
        for name in "slowest knob, first time", "again":
            row[name] = 0.0
            for kind, label, value in list(turns(tab)):
                knob = tab.labelled(kind, label)
                click = await tab.change(knob, string_array_value={"data": [value]})
                row[name] = max(row[name], await until_drawn(tab, click))
    return {"lesson": page, **row}


def main() -> None:
    with fresh_server() as (server, _):
        print_table([asyncio.run(teach(server.url, page)) for page in METHODS])


if __name__ == "__main__":
    main()
