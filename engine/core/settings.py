"""Settings declared once, from which the checks, widgets, flags and generated code all follow."""

import dataclasses
import difflib
import functools
import math
import numbers
import types
import typing
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from engine.core.errors import InputError, UnknownSettingError, listing

Variant = Literal["recommended", "published"]
Device = Literal["auto", "cpu", "cuda"]


def setting(
    default: Any,
    label: str,
    help: str,
    *,
    low: float | None = None,
    high: float | None = None,
    main: bool = False,
) -> Any:
    """Declare a field. A `main` one is shown beside the Train button; the rest are folded away."""
    about = {"label": label, "help": help, "low": low, "high": high, "main": main}
    return dataclasses.field(default=default, metadata=about)


@dataclass(frozen=True)
class Spec:
    """One declared field, with its annotation taken apart."""

    name: str
    default: Any
    kind: Any  # bool, int, float, str, tuple, dict, or Any for a value of the user's data
    choices: tuple[Any, ...]
    optional: bool
    label: str
    help: str
    low: float | None
    high: float | None
    main: bool

    def check(self, value: Any) -> Any:
        """Return `value` as the declared type, or raise `InputError`."""
        if isinstance(value, np.generic):
            value = value.item()
        if value is None and self.optional:
            return None
        if self.choices and value not in self.choices:
            raise self._refusal(value, f"one of {listing(self.choices, most=20)}")
        if self.kind in (int, float):
            return self._number(value)
        if self.kind is tuple:
            if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
                raise self._refusal(value, "a list")
            return tuple(value)
        wanted = {bool: "True or False", str: "text", dict: "a dictionary"}.get(self.kind)
        if wanted and not isinstance(value, self.kind):
            raise self._refusal(value, wanted)
        return value

    def _number(self, value: Any) -> float:
        family = numbers.Integral if self.kind is int else numbers.Real
        is_number = isinstance(value, family) and not isinstance(value, bool)
        if not is_number or not -math.inf < value < math.inf:
            raise self._refusal(value, "a whole number" if self.kind is int else "a number")
        if self.low is not None and value < self.low:
            raise self._refusal(value, f"at least {self.low}")
        if self.high is not None and value > self.high:
            raise self._refusal(value, f"at most {self.high}")
        return self.kind(value)

    def _refusal(self, value: Any, wanted: str) -> InputError:
        return InputError(f"The setting '{self.name}' must be {wanted}, but is {value!r}.")


def _spec(field: dataclasses.Field[Any], annotation: Any) -> Spec:
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    members = typing.get_args(annotation) if is_union else (annotation,)
    kinds = [member for member in members if member is not types.NoneType]
    kind = kinds[0] if len(kinds) == 1 else Any
    choices = typing.get_args(kind) if typing.get_origin(kind) is Literal else ()
    return Spec(
        name=field.name,
        default=field.default,
        kind=type(choices[0]) if choices else typing.get_origin(kind) or kind,
        choices=choices,
        optional=types.NoneType in members,
        **field.metadata,
    )


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Base of every group of options: a method's settings, and its column roles.

    Subclasses are frozen keyword-only dataclasses whose fields come from `setting`.
    Values must survive JSON, because a run records them.
    """

    def __post_init__(self) -> None:
        for spec in self.specs():
            object.__setattr__(self, spec.name, spec.check(getattr(self, spec.name)))

    @classmethod
    @functools.cache
    def specs(cls) -> tuple[Spec, ...]:
        hints = typing.get_type_hints(cls)
        return tuple(_spec(field, hints[field.name]) for field in dataclasses.fields(cls))

    @classmethod
    def names(cls) -> list[str]:
        return [spec.name for spec in cls.specs()]

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Build from names and values, refusing unknown names."""
        refuse_unknown(values, cls.names())
        return cls(**values)

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.names()}

    def changed(self) -> dict[str, Any]:
        """The values that differ from their defaults."""
        values = self.values()
        return {s.name: values[s.name] for s in self.specs() if values[s.name] != s.default}


def refuse_unknown(given: Iterable[str], known: list[str]) -> None:
    """Raise for the first name in `given` that is not `known`, with the likely spelling."""
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"Did you mean '{close[0]}'?" if close else f"There are {listing(known, 40)}."
            raise UnknownSettingError(f"There is no setting '{name}'. {hint}")


@dataclass(frozen=True, kw_only=True)
class MethodSettings(Settings):
    """What every method can be told."""

    variant: Variant = setting(
        "recommended", "Variant", "'published' follows the paper; 'recommended' measured better."
    )
    seed: int = setting(
        0, "Seed", "The same data, settings and seed give the same result.", low=0, high=2**31 - 1
    )


@dataclass(frozen=True, kw_only=True)
class NeuralSettings(MethodSettings):
    """What every method that trains a network can be told."""

    device: Device = setting("auto", "Device", "'auto' uses a GPU where there is one and it pays.")
    threads: int = setting(
        1,
        "CPU threads",
        "More threads speed up large fits, and can change the last digits of a result.",
        low=1,
        high=256,
    )
