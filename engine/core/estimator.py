"""The base of every estimator."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from engine.core import storage
from engine.core.errors import NotFittedError
from engine.core.home import write_atomically
from engine.core.progress import Progress, steady
from engine.core.settings import Settings
from engine.core.stored import require

S = TypeVar("S", bound=Settings)


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


class Estimator(Generic[S]):
    """Keyword settings in, fitted attributes out.

    A subclass is `@stored`, names its `settings_type`, and fits inside `with self._fitting(...)`.
    Its attributes that end in `_` are all that a model file holds. What can be rebuilt from them,
    such as a torch module from its weights, is a `functools.cached_property`.
    """

    settings_type: type[S]

    def __init__(self, **settings: Any) -> None:
        self.settings: S = self.settings_type.of(settings)

    def __repr__(self) -> str:
        changed = ", ".join(f"{k}={v!r}" for k, v in self.settings.changed().items())
        return f"{type(self).__name__}({changed})"

    if not TYPE_CHECKING:  # A type checker would take this to allow any attribute.

        def __getattr__(self, name: str) -> Any:
            if _is_fitted_name(name) and not self._fitted():
                raise NotFittedError(f"This {type(self).__name__} is not fitted. Call fit first.")
            return object.__getattribute__(self, name)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one safetensors file, which `engine.load` reads."""
        write_atomically(Path(path), storage.dumps(self))

    def validate(self) -> None:
        """`require` that the fitted shapes and indices agree. Called on every loaded model."""
        raise NotImplementedError

    def state(self) -> dict[str, Any]:
        """What the codec stores."""
        if not self._fitted():
            raise NotFittedError(f"This {type(self).__name__} is not fitted. Fit it, then save.")
        return {"settings": self.settings.values(), **self._fitted()}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        """The inverse of `state`."""
        estimator = cls(**state.pop("settings"))
        require(all(map(_is_fitted_name, state)), "an attribute that no fit sets")
        vars(estimator).update(state)
        estimator.validate()
        return estimator

    def _fitted(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if _is_fitted_name(name)}

    @contextmanager
    def _fitting(self, progress: Progress | None) -> Iterator[Progress]:
        """Start from a clean slate, and put the old fit back if this one fails or is cancelled."""
        before = self.__dict__
        self.__dict__ = {"settings": self.settings}
        report = steady(progress)
        try:
            report(0.0, "Starting")
            yield report
            report(1.0, "Done")
        except BaseException:
            self.__dict__ = before
            raise
