"""What one student does: open a page, train its example, move controls, and go on to another."""

import asyncio
import random
import secrets
import time
from dataclasses import dataclass, field
from typing import Any

from benchmarks.classroom.client import Client, Shown, visit
from engine.jobs.cache import digest
from engine.jobs.store import RunStore
from engine.registry import METHODS

_CONTROLS_A_RESULT = 12


@dataclass
class Log:
    """What the whole class met."""

    training: set[str] = field(default_factory=set)  # Who is waiting for a job just now.
    controls: list[dict[str, Any]] = field(default_factory=list)
    openings: list[float] = field(default_factory=list)
    waits: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    misdelivered: int = 0
    places_shown: int = 0


class Student:
    def __init__(self, number: int, url: str, store: RunStore, log: Log) -> None:
        self._number, self._url, self._store, self._log = number, url, store, log
        self._random = random.Random(number)
        self._cookie = secrets.token_hex(16)
        self._thinking = (2.0, 6.0)  # Seconds between two clicks.

    async def attend(self) -> None:
        """Until cancelled. Every other visit has a seed of its own, so no cache can serve it."""
        await asyncio.sleep(self._random.uniform(0, 10))
        for count in range(1, 10_000):
            page = self._random.choice(list(METHODS))
            seed = self._number * 10_000 + count if (count + self._number) % 2 else 0
            try:
                await self._visit(page, seed)
            except Exception as error:
                self._log.errors.append(f"{page}: {error!r}")
                await asyncio.sleep(5)

    async def train_each(self) -> None:
        """Train every page's example once, without a pause."""
        self._thinking = (0.0, 0.0)
        for page in METHODS:
            await self._visit(page, seed=1, controls=0)

    async def _visit(self, page: str, seed: int, controls: int = _CONTROLS_A_RESULT) -> None:
        async with visit(self._url, page, cookie=self._cookie) as tab:
            self._log.openings.append(await tab.rerun())
            if seed:
                await self._use(
                    tab, page, tab.labelled("checkbox", "More settings"), bool_value=True
                )
                await self._use(tab, page, tab.labelled("number_input", "Seed"), double_value=seed)
            click = await self._use(tab, page, tab.labelled("button", "Train"), trigger_value=True)
            self._log.waits.append(click + await self._wait(tab))
            self._check_delivery(tab, seed)
            for _ in range(controls):
                widget, value = self._random.choice(self._moves(tab))
                await self._use(tab, page, widget, **value)

    async def _use(self, tab: Client, page: str, widget: Shown, **value: Any) -> float:
        for _ in range(round(self._random.uniform(*self._thinking))):
            await tab.poll()
        busy = bool(self._log.training)
        seconds = await tab.change(widget, **value)
        name = getattr(widget.proto, "label", None) or value["string_value"]
        self._log.controls.append({"page": page, "control": name, "seconds": seconds, "busy": busy})
        self._note_errors(tab, f"{page}, {name}")
        return seconds

    async def _wait(self, tab: Client) -> float:
        started = time.perf_counter()
        try:
            while tab.polling and not tab.all("tab_container"):
                self._log.training.add(self._cookie)
                self._log.places_shown += any("queue" in b.proto.text for b in tab.all("progress"))
                await tab.poll()
        finally:
            self._log.training.discard(self._cookie)
        self._note_errors(tab, "training")
        return time.perf_counter() - started

    def _check_delivery(self, tab: Client, seed: int) -> None:
        run = self._store.find(tab.run_id)
        mine = run and run.owner == digest(self._cookie) and run.options.get("seed", 0) == seed
        named = [text.proto.body for text in tab.all("markdown") if text.proto.body[:5] == "From "]
        as_asked = named and (f"seed `{seed}`" in named[0] if seed else "seed" not in named[0])
        self._log.misdelivered += not (mine and as_asked)

    def _moves(self, tab: Client) -> list[tuple[Shown, dict[str, Any]]]:
        """One change for each control on the page."""
        pick = self._random.choice
        result_tabs = tab.all("tab_container")[-1]
        labels = [shown.proto.label for shown in tab.all("tab")]
        moves: list[tuple[Shown, dict[str, Any]]] = [(result_tabs, {"string_value": pick(labels)})]
        for shown in tab.all("selectbox"):
            if shown.proto.options:
                moves.append((shown, {"string_value": pick(shown.proto.options)}))
        for shown in tab.all("slider"):
            slider = shown.proto
            if slider.options:
                moves.append((shown, {"string_array_value": {"data": [pick(slider.options)]}}))
            elif len(slider.default) == 1:
                steps = self._random.randint(0, int((slider.max - slider.min) / slider.step))
                value = slider.min + steps * slider.step
                moves.append((shown, {"double_array_value": {"data": [value]}}))
        return moves

    def _note_errors(self, tab: Client, where: str) -> None:
        self._log.errors += [f"{where}: an exception" for _ in tab.all("exception")]
        alerts = [shown.proto for shown in tab.all("alert")]
        self._log.errors += [f"{where}: {a.body}" for a in alerts if a.format == a.ERROR]
