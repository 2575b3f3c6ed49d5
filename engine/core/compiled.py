"""Numba compilation, cached under Whyboard's home."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from engine.core.home import home

F = TypeVar("F", bound=Callable[..., Any])

# An installed package's own folder may be read-only.
numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(home() / "cache" / "numba")


def compiled(function: F, **options: Any) -> F:
    """Compile `function` on its first call. It releases the GIL, so pages stay responsive."""
    return numba.njit(cache=True, nogil=True, **options)(function)
