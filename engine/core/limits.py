"""Upper limits on input, which whoever runs the server can raise."""

import os
from typing import Literal

from engine.core.errors import InputError

Limit = Literal["bytes", "unpacked_bytes", "rows", "columns", "categories", "nodes", "edges"]

DEFAULTS: dict[Limit, int] = {
    "bytes": 500 * 2**20,
    "unpacked_bytes": 2 * 2**30,
    "rows": 20_000_000,
    "columns": 5_000,
    "categories": 100_000,
    "nodes": 10_000_000,
    "edges": 50_000_000,
}


def _variable(name: Limit) -> str:
    return f"WHYBOARD_MAX_{name.upper()}"


def limit(name: Limit) -> int:
    """The limit in force: `WHYBOARD_MAX_<NAME>` if that is set, else the default."""
    text = os.environ.get(_variable(name), str(DEFAULTS[name]))
    if not text.isdecimal():
        raise InputError(f"{_variable(name)} must be a whole number, but is '{text}'.")
    return int(text)


def check_limit(name: Limit, count: int, subject: str) -> None:
    """Refuse `subject` (such as "'trial.csv'") if its `count` is over the limit."""
    if count > limit(name):
        raise InputError(
            f"{subject} has more than {limit(name):,} {name.replace('_', ' ')}, which is the "
            f"limit. Use a part of the data, or raise {_variable(name)} where Whyboard runs."
        )
