"""The versions that a result depends on."""

import functools
import platform
from importlib.metadata import version

import engine

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "numba", "torch", "torch-geometric")


@functools.cache
def versions() -> dict[str, str]:
    """Whyboard's, Python's and the numerical libraries', none of which is imported to ask."""
    ours = {"whyboard": engine.__version__, "python": platform.python_version()}
    return ours | {name: version(name) for name in _LIBRARIES}
