"""The record of one analysis: whose it is, what it was given, and how it ended."""

import json
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from engine import running
from engine.core.versions import versions
from engine.data.files import DataFile
from engine.jobs.cache import code_version, digest
from engine.registry import find_method

FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Run:
    """A run's manifest. A field added later needs a default, so that old runs still open."""

    id: str = field(default_factory=lambda: secrets.token_hex(16))
    owner: str  # A digest of the visitor's cookie, so that a copied folder gives nobody away.
    method: str
    options: dict[str, Any]  # Column roles and settings.
    files: list[dict[str, Any]]  # The "name" of each, and the "read_options" that were set.
    example: str | None = None
    given_model: str | None = None  # The name of the model file that came with the data.
    applied: bool = False  # Whether that model answered, and nothing was trained.
    shared_key: str | None = None  # Set if the run holds nobody's data.
    created: float = field(default_factory=time.time)
    versions: dict[str, str] = field(default_factory=dict)
    state: Literal["unfinished", "done", "failed", "cancelled"] = "unfinished"
    error: str = ""
    format_version: int = FORMAT_VERSION

    @classmethod
    def of(
        cls,
        method: str,
        files: Sequence[DataFile],
        options: Mapping[str, Any],
        *,
        example: str | None = None,
        model: DataFile | None = None,
        owner: str = "",
    ) -> Self:
        """A new run. Its options pass through JSON now, so a retry sees what the first try saw."""
        recorded = json.loads(json.dumps(options, default=_as_json))
        described = [{"name": f.name, "read_options": f.options.changed()} for f in files]
        shared_key, applied = None, False
        if model is not None:
            applied = not running.trains_on(find_method(method), running.method_of(model))
        elif example is not None:
            contents = (file.content for file in files)
            shared_key = digest(code_version(), method, recorded, described, *contents)
        return cls(
            owner=owner,
            method=method,
            options=recorded,
            files=described,
            example=example,
            given_model=None if model is None else model.name,
            applied=applied,
            shared_key=shared_key,
            versions=versions(),
        )


def _as_json(value: Any) -> Any:
    """A NumPy number becomes Python's. Any other cell value, such as a date, becomes its text."""
    return value.item() if hasattr(value, "item") else str(value)
