"""The classes that a stored file may name."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T", bound=type)
Lookup = Callable[[str], type]

CLASSES: dict[str, type] = {}
NAMES: dict[type, str] = {}


def stored(name: str) -> Callable[[T], T]:
    """Let the codec keep a dataclass or an estimator under `name`, as "package.Class".

    The name and the fields are part of the file format: the class may move, but they stay,
    and a field added later needs a default. A dataclass checks itself in `__post_init__`.
    """

    def register(cls: T) -> T:
        CLASSES[name] = cls
        NAMES[cls] = name
        return cls

    return register


def require(condition: object, what: str) -> None:
    """State a fact about stored shapes or indices. Loading turns a breach into `InputError`."""
    if not condition:
        raise ValueError(what)
