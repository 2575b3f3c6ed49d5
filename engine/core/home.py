"""Where Whyboard keeps things on disk, and how it writes them."""

import os
import secrets
from pathlib import Path

import platformdirs


def home() -> Path:
    """The folder of runs and caches: `WHYBOARD_HOME`, or the platform's usual place."""
    return Path(os.environ.get("WHYBOARD_HOME") or platformdirs.user_data_dir("whyboard"))


def write_atomically(path: Path, content: bytes) -> None:
    """Leave either the whole of `content` at `path`, or what was there before."""
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
