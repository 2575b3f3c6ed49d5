"""A finished run, as a page sees it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

from dashboard.backend import jobs
from engine.core.outcome import Outcome
from engine.jobs.run import Run

T = TypeVar("T")


@dataclass(frozen=True)
class RunView:
    """Holds no data itself: Streamlit keeps a fragment's arguments for as long as its visitor."""

    record: Run
    owned: bool  # Whether this visitor may start work on it.

    @property
    def outcome(self) -> Outcome:
        """Shared between visitors, so never changed."""
        return jobs().open(self.record).outcome

    @property
    def applied(self) -> bool:
        return self.record.applied

    def key(self, *parts: object) -> str:
        """A widget key that no other run uses."""
        return ":".join(map(str, (self.record.id[:12], *parts)))

    def cached(self, function: Callable[..., T], *arguments: Hashable) -> T:
        """`function(outcome, *arguments)`, remembered for everyone who sees this outcome."""
        opened = jobs().open(self.record)
        return opened.derived.get(
            (function, *arguments), lambda: function(opened.outcome, *arguments)
        )

    def drawn(self, function: Callable[..., T], *arguments: object) -> T:
        """`function(*arguments)`, remembered for these very objects, which need no hash."""
        key = (function, *(each if isinstance(each, int) else (id(each),) for each in arguments))
        derived = jobs().open(self.record).derived
        # Keeping the arguments keeps their IDs from passing to other objects.
        return derived.get(key, lambda: (function(*arguments), arguments))[0]
