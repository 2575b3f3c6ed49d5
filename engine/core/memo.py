"""A small memory of recent results, safe to share between threads."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")
_UNSET: Any = object()
_ALWAYS_KEPT = 3  # Or two visitors with huge values would push each other out at every click.


@dataclass
class _Entry:
    value: Any = _UNSET
    weight: float = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


class Memo:
    """Keeps the `size` most recently used, or fewer if together they `weigh` over `budget`.

    Threads that want the same key compute it once.
    """

    def __init__(
        self, size: int, budget: float = math.inf, weigh: Callable[[Any], float] = lambda value: 0
    ) -> None:
        self._size, self._budget, self._weigh = size, budget, weigh
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        with entry.lock:
            if entry.value is _UNSET:
                entry.value = compute()
                entry.weight = self._weigh(entry.value)
                if entry.weight:
                    self._lighten()
            return entry.value

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._entries.pop(key, None)

    def _lighten(self) -> None:
        with self._lock:
            total = sum(entry.weight for entry in self._entries.values())
            while total > self._budget and len(self._entries) > _ALWAYS_KEPT:
                total -= self._entries.popitem(last=False)[1].weight
