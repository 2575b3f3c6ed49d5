"""How a method describes its estimators to the tests that hold them all to the same rules."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass

from engine.registry import METHODS


@dataclass(frozen=True)
class Case:
    name: str
    estimator: type
    settings: dict  # Small and quick.
    data: Callable  # () -> the same data every time
    fit: Callable  # (model, data, progress) -> the fitted model
    answer: Callable  # (model, data) -> a DataFrame or Series
    ids: Callable  # (data) -> users' IDs or names that the answer must hold unchanged

    def fitted(self, progress=None, **settings):
        return self.fit(self.estimator(**self.settings | settings), self.data(), progress)


def all_cases():
    return [case for name in METHODS for case in _module(name).CASES]


def first_example(method):
    return next(iter(METHODS[method].examples.values()))


def quick_options(method):
    """The roles and settings with which a method's first example trains fastest."""
    example = first_example(method)
    return {**example.roles, **example.settings, **_module(method).QUICK}


def _module(method):
    return importlib.import_module(f"tests.{method}.contract")
