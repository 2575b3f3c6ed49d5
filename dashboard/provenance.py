"""Where a result came from: in a line, and as a script that gives it again."""

import pprint
from typing import Any

from dashboard.text import code, codes, plain
from engine.jobs.run import Run
from engine.registry import METHODS


def data_name(run: Run) -> str:
    """The run's data, in Markdown."""
    for method in METHODS[run.method], *(METHODS[name] for name in METHODS[run.method].explains):
        if run.example in method.examples:
            return f"the example “{plain(method.examples[run.example].title)}”"
    return codes([file["name"] for file in run.files], most=3) or "no new data"


def describe(run: Run) -> str:
    """The data and the settings behind a result, in one line of Markdown."""
    if run.applied:
        return f"From the saved model {code(run.given_model)}, on {data_name(run)}."
    example = METHODS[run.method].examples.get(run.example or "")
    preset = example.settings if example else {}
    changed = [
        _setting(spec.label, run.options.get(spec.name, spec.default))
        for spec in METHODS[run.method].settings_type.specs()
        if run.options.get(spec.name, spec.default) != preset.get(spec.name, spec.default)
    ]
    if preset:
        changed.insert(0, "the example's settings")
    target = "" if run.given_model is None else f" and the model {code(run.given_model)}"
    return f"From {data_name(run)}{target}, with {', '.join(changed) or 'default settings'}."


def script(run: Run) -> str:
    """Python that repeats the run. Users' text enters it only through `repr`."""
    arguments = [repr(run.method), "files"]
    if run.given_model is not None:
        arguments.append(f"model=engine.load({run.given_model!r})")
    arguments += [_keyword(name, value) for name, value in run.options.items()]
    return "\n".join(
        [
            "import engine",
            "",
            f"files = {_files(run)}",
            "outcome = engine.analyse(",
            *(f"    {argument}," for argument in arguments),
            ")",
            "for name, table in outcome.tables().items():",
            "    print(name, table, sep='\\n')",
            "",
        ]
    )


def _setting(label: str, value: Any) -> str:
    if isinstance(value, bool):
        return f"“{label}” {'on' if value else 'off'}"
    return f"{label.lower()} {_value(value)}"


def _value(value: Any, nested: bool = False) -> str:
    """A setting's value, without Python's brackets and quotes."""
    if isinstance(value, dict):
        return "; ".join(f"{code(name)}: {_value(part, True)}" for name, part in value.items())
    if isinstance(value, list | tuple):
        parts = ", ".join(_value(part, True) for part in value)
        return f"({parts})" if nested else parts
    return code(value)


def _keyword(name: str, value: Any) -> str:
    indent = " " * (len(name) + 5)
    text = pprint.pformat(value, width=80 - len(indent), compact=True, sort_dicts=False)
    return f"{name}=" + text.replace("\n", "\n" + indent)


def _files(run: Run) -> str:
    as_they_are = not any(file["read_options"] for file in run.files)
    for name in run.method, *METHODS[run.method].explains:
        if run.example in METHODS[name].examples and as_they_are:
            return f"engine.example_files({name!r}, {run.example!r})"
    return "[" + ", ".join(_file(**file) for file in run.files) + "]"


def _file(name: str, read_options: dict[str, Any]) -> str:
    options = "".join(f", {key}={value!r}" for key, value in read_options.items())
    return f"engine.DataFile.of({name!r}{options})" if options else repr(name)
