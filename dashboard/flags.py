"""Command-line flags for column roles, settings and read options, from their declared fields."""

import argparse
import json
from typing import Any

from engine.core.settings import Settings, Spec
from engine.data.files import DataFile
from engine.data.read_options import ReadOptions
from engine.registry import Method

_OPTION, _READ = "option:", "read:"


def add(parser: argparse.ArgumentParser, method: Method, settings: bool) -> None:
    _add_group(parser, "columns (guessed where left out)", method.roles_type, _OPTION)
    if settings:
        _add_group(parser, "settings", method.settings_type, _OPTION)
    _add_group(parser, "reading tables (detected where left out)", ReadOptions, _READ)


def options(chosen: argparse.Namespace) -> dict[str, Any]:
    """The roles and settings that were given."""
    return _given(chosen, _OPTION)


def files(chosen: argparse.Namespace) -> list[DataFile]:
    return [DataFile.of(path, **_given(chosen, _READ)) for path in chosen.files]


def _given(chosen: argparse.Namespace, prefix: str) -> dict[str, Any]:
    return {k.removeprefix(prefix): v for k, v in vars(chosen).items() if k.startswith(prefix)}


def _add_group(
    parser: argparse.ArgumentParser, title: str, kind: type[Settings], prefix: str
) -> None:
    group = parser.add_argument_group(title)
    for spec in kind.specs():
        default = "" if spec.default in (None, (), "") else f" Default: {spec.default}."
        group.add_argument(
            "--" + spec.name.replace("_", "-"),
            dest=prefix + spec.name,
            default=argparse.SUPPRESS,
            help=(spec.help + default).replace("%", "%%"),
            **_parsing(spec),
        )


def _parsing(spec: Spec) -> dict[str, Any]:
    if spec.kind is bool:
        return {"action": argparse.BooleanOptionalAction}
    if spec.choices:
        return {"type": spec.kind, "choices": spec.choices}
    if spec.kind is tuple:
        return {"nargs": "*", "type": _item, "metavar": "NAME"}
    if spec.kind is dict:
        return {"type": json.loads, "metavar": "JSON"}
    if spec.kind in (int, float):
        return {"type": spec.kind, "metavar": "N"}
    return {"metavar": "TEXT"}


def _item(text: str) -> Any:
    """A name, or a JSON list of names where the item is itself a pair or a group."""
    return json.loads(text) if text.startswith('["') else text
