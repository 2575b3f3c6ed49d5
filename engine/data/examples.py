"""An example is the files that a user might upload, with their column roles filled in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from engine.data.files import DataFile


@dataclass(frozen=True)
class Example:
    """One entry of a method's catalogue."""

    name: str  # Stands in URLs and scripts, so it never changes.
    title: str
    about: str  # Markdown: the story and the truth of a generated world, or a real set's credit.
    files: Callable[[], list[DataFile]]
    roles: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    generated: bool = True  # Generated examples work offline and have a known truth.
