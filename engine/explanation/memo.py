"""Arrays derived from a graph set, kept for as long as the set lives."""

from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from engine.data.graphs import GraphSet

T = TypeVar("T")

_KEPT: WeakKeyDictionary[GraphSet, WeakKeyDictionary[Any, Any]] = WeakKeyDictionary()


def remembered(graphs: GraphSet, owner: object, compute: Callable[[GraphSet], T]) -> T:
    """`compute(graphs)`, worked out once for each `owner`, so one more case costs no full pass.

    The value must not refer to `graphs` or `owner`, or they would never be freed.
    """
    if graphs not in _KEPT:
        _KEPT[graphs] = WeakKeyDictionary()
    kept = _KEPT[graphs]
    if owner not in kept:
        kept[owner] = compute(graphs)
    return kept[owner]
