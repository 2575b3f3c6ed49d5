"""The exceptions that callers are meant to catch. Any other is a bug."""

from collections.abc import Iterable
from itertools import islice


class InputError(ValueError):
    """A problem with the user's input. The message is plain text, and says what to do."""


class UnknownSettingError(InputError, TypeError):
    """A keyword that names no setting."""


class NotFittedError(InputError, AttributeError):
    """A fitted attribute was read before `fit`."""


class Cancelled(Exception):
    """Raise this from a `progress` callback to stop a fit."""


def listing(values: Iterable[object], most: int = 8) -> str:
    """Quote the first few of `values` for a message: `'a', 'b', …`."""
    quoted = [repr(str(value)) for value in islice(values, most + 1)]
    return ", ".join(quoted[:most] + ["…"] * (len(quoted) > most))
