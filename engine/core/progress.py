"""Progress reports, which are also the points at which a fit can be cancelled."""

from collections.abc import Callable

Progress = Callable[[float, str], object]


def silent(fraction: float, message: str) -> None:
    """Report to nobody."""


def span(progress: Progress, start: float, end: float) -> Progress:
    """Give one stage its own 0–1 scale, which covers `start` to `end` of the whole."""
    return lambda fraction, message: progress(start + (end - start) * fraction, message)


def steady(progress: Progress | None) -> Progress:
    """Wrap a user's callback so that it sees fractions that never fall and never pass 1."""
    if progress is None:
        return silent
    reached = 0.0

    def report(fraction: float, message: str) -> None:
        nonlocal reached
        reached = min(1.0, max(reached, float(fraction)))
        progress(reached, message)

    return report
