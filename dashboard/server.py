"""Starts and stops the web server together with its workers."""

import os
import socket
import sys
import tomllib
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from dashboard import backend, navigation
from engine.core.errors import InputError
from engine.core.limits import limit

HERE = Path(__file__).parent
# A wheel carries the file beside the entry script, and a checkout keeps it at the top.
_CONFIGS = (HERE / ".streamlit" / "config.toml", HERE.parent / ".streamlit" / "config.toml")
_WILDCARDS = ("0.0.0.0", "::")


def serve(host: str, port: int, workers: int | None, scheduler: str | None) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    _require_free(host, port)
    config = _theme_and_settings() | {
        "server.address": host,
        "server.port": port,
        "server.maxUploadSize": -(-limit("bytes") // 2**20),
        # Without a name here, Streamlit asks a public service for this machine's address.
        "browser.serverAddress": socket.gethostname() if host in _WILDCARDS else host,
    }

    @asynccontextmanager
    async def lifespan(app: st.App) -> AsyncIterator[None]:
        try:
            yield
        finally:
            backend.stop()

    backend.start(workers, scheduler)
    try:
        navigation.preload()
        sys.argv = [str(HERE / "app.py")]
        st.App(HERE / "app.py", lifespan=lifespan).run(config=config)
    finally:
        backend.stop()


def _theme_and_settings() -> dict[str, Any]:
    """Our own configuration, whichever folder the command was typed in."""
    path = next(path for path in _CONFIGS if path.exists())
    return dict(_flattened(tomllib.loads(path.read_text(encoding="utf-8"))))


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _require_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise InputError(
            f"Whyboard cannot listen on {host}, port {port}: {reason}. "
            "Choose another with --host or --port."
        ) from error
