"""A browser tab without the browser: it speaks Streamlit's WebSocket protocol.

Thirty Chromiums would leave no CPU for the server that is being measured.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

from dashboard.widgets.visitor import COOKIE


@dataclass(frozen=True)
class Shown:
    """An element or a container on the page."""

    kind: str
    proto: Any
    fragment: str
    rerun: int  # Which rerun last drew it.


class Client:
    """Keeps what is on the page, and sends what a change of a widget would."""

    def __init__(self, socket: Any, page: str, query: str) -> None:
        self._socket = socket
        self._page = page
        self._page_hash = ""
        self._query = query
        self._states: dict[str, WidgetState] = {}
        self._cached: dict[str, ForwardMsg] = {}
        self._reruns = 0
        self.shown: dict[tuple[int, ...], Shown] = {}
        self.polling: set[str] = set()  # Fragments that a browser would rerun each second.

    @property
    def run_id(self) -> str:
        return parse_qs(self._query).get("run", [""])[0]

    def all(self, kind: str) -> list[Shown]:
        return [self.shown[path] for path in sorted(self.shown) if self.shown[path].kind == kind]

    def labelled(self, kind: str, label: str) -> Shown:
        return next(shown for shown in self.all(kind) if shown.proto.label == label)

    async def change(self, widget: Shown, **value: Any) -> float:
        """Set a widget, and return the seconds until the page has been redrawn."""
        self._states[widget.proto.id] = WidgetState(id=widget.proto.id, **value)
        return await self.rerun(widget.fragment)

    async def poll(self) -> None:
        """Let a second pass, and rerun the fragments that a browser would."""
        await asyncio.sleep(1)
        for fragment in list(self.polling):
            if fragment in self.polling:
                await self.rerun(fragment, automatic=True)

    async def rerun(self, fragment: str = "", automatic: bool = False) -> float:
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string = self._page, self._query
        state.page_script_hash = self._page_hash
        state.fragment_id, state.is_auto_rerun = fragment, automatic
        state.widget_states.widgets.extend(self._states.values())
        state.cached_message_hashes.extend(self._cached)
        self._states = {k: v for k, v in self._states.items() if not v.trigger_value}
        started = time.perf_counter()
        await self._socket.send(message.SerializeToString())
        async with asyncio.timeout(120):
            while not self._take(ForwardMsg.FromString(await self._socket.recv()), fragment):
                pass
        return time.perf_counter() - started

    def _take(self, message: ForwardMsg, fragment: str) -> bool:
        """Note one message, and say whether it ends the rerun."""
        path = tuple(message.metadata.delta_path)
        if message.ref_hash:
            message = self._cached[message.ref_hash]
        elif message.metadata.cacheable:
            self._cached[message.hash] = message
        match message.WhichOneof("type"):
            case "new_session":
                self._reruns += 1
                if not message.metadata.run.fragment_ids:
                    self.polling.clear()
            case "navigation":
                self._page_hash = message.navigation.page_script_hash
            case "page_info_changed":
                self._query = message.page_info_changed.query_string
            case "auto_rerun":
                self.polling.add(message.auto_rerun.fragment_id)
            case "stop_auto_rerun":
                self.polling -= set(message.stop_auto_rerun.fragment_ids)
            case "delta":
                self._draw(path, message.delta)
            case "script_finished" if message.script_finished != message.FINISHED_EARLY_FOR_RERUN:
                partial = message.script_finished == message.FINISHED_FRAGMENT_RUN_SUCCESSFULLY
                self._drop_stale(fragment if partial else "")
                return True
        return False

    def _draw(self, path: tuple[int, ...], delta: Any) -> None:
        if delta.WhichOneof("type") in ("new_element", "add_block"):
            part = getattr(delta, delta.WhichOneof("type"))
            kind = part.WhichOneof("type") or "block"
            self.shown[path] = Shown(
                kind, getattr(part, kind, part), delta.fragment_id, self._reruns
            )

    def _drop_stale(self, fragment: str) -> None:
        roots = (
            [p for p, shown in self.shown.items() if shown.fragment == fragment]
            if fragment
            else [()]
        )
        self.shown = {
            path: shown
            for path, shown in self.shown.items()
            if shown.rerun == self._reruns or not any(path[: len(r)] == r for r in roots)
        }
        self.polling &= {shown.fragment for shown in self.shown.values()}
        present = {getattr(shown.proto, "id", "") for shown in self.shown.values()}
        self._states = {k: v for k, v in self._states.items() if k in present}


@asynccontextmanager
async def visit(url: str, page: str, query: str = "", cookie: str = "") -> AsyncIterator[Client]:
    """A tab on `page`, which its first `rerun` draws."""
    address = url.replace("http", "ws") + "/_stcore/stream"
    headers = {"Cookie": f"{COOKIE}={cookie}"}
    async with connect(address, additional_headers=headers, max_size=None, proxy=None) as socket:
        yield Client(socket, page, query)
