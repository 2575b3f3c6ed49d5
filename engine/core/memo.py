"""A small memory of recent results, safe to share between threads."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")
_UNSET: Any = object()


@dataclass
class _Entry:
    value: Any = _UNSET
    lock: threading.Lock = field(default_factory=threading.Lock)


class Memo:
    """Keeps the `size` most recently used. Threads that want the same key compute it once."""

    def __init__(self, size: int) -> None:
        self._size = size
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
            return entry.value

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._entries.pop(key, None)
