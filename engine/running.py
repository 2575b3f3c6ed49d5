"""From files to an outcome. The pages' jobs, the command and users' scripts all come this way."""

import os
from collections.abc import Sequence
from typing import Any

from engine.core import storage
from engine.core.errors import InputError, listing
from engine.core.estimator import Estimator
from engine.core.outcome import Outcome
from engine.core.progress import Progress, span, steady
from engine.core.settings import refuse_unknown
from engine.core.stored import NAMES
from engine.data.files import DataFile, Source
from engine.registry import METHODS, Method, find_method, lookup


def load(path: Source, model: Any = None) -> Any:
    """Read a model file that `save` wrote. No code in the file is run.

    A Gem that explains a Python callable is given that callable again, as `model`.
    """
    file = DataFile.of(path)
    estimator = storage.loads(file.content, lookup, file.name)
    if not isinstance(estimator, Estimator):
        raise InputError(f"'{file.name}' holds a result, not a model. Choose the model file.")
    if model is not None:
        if not hasattr(estimator, "attach"):
            raise InputError(f"'{file.name}' holds a {estimator!r}, which takes no model=.")
        estimator.attach(model)
    return estimator


def method_of(model: Estimator[Any] | DataFile) -> Method:
    """The method that made `model`. A file is not loaded to find out."""
    if isinstance(model, DataFile):
        package = storage.stored_name(model.content, model.name).partition(".")[0]
        if package not in METHODS:
            raise InputError(f"'{model.name}' holds no model. Choose a model file.")
        return METHODS[package]
    return METHODS[NAMES[type(model)].partition(".")[0]]


def example_files(method: str, name: str) -> list[DataFile]:
    """The files of one of a page's examples."""
    examples = find_method(method).examples
    if name not in examples:
        raise InputError(f"There is no example '{name}'. Choose one of {listing(examples)}.")
    return examples[name].files()


def analyse(
    method: str,
    files: Source | Sequence[Source],
    *,
    model: Estimator[Any] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Outcome:
    """Do what the page of `method` does with `files`. `options` are column roles and settings.

    Given a `model` of the same method, answer with it and train nothing. Given one that the
    method explains, train on top of it.
    """
    chosen = find_method(method)
    role_names, setting_names = chosen.roles_type.names(), chosen.settings_type.names()
    refuse_unknown(options, role_names + setting_names)
    roles = chosen.roles_type.of({k: v for k, v in options.items() if k in role_names})
    settings = chosen.settings_type.of({k: v for k, v in options.items() if k in setting_names})
    report = steady(progress)
    report(0.0, "Reading the data")
    single = isinstance(files, str | os.PathLike) or not isinstance(files, Sequence)
    opened = [DataFile.of(file) for file in ([files] if single else files)]  # type: ignore[arg-type, union-attr]

    if model is not None and not trains_on(chosen, method_of(model)):
        data, result = chosen.module("analysis").apply(model, opened, roles, report)
        outcome = Outcome(data, model, result, model.settings)
    else:
        data = chosen.module("inputs").read(opened, roles)
        target = {} if model is None else {"model": model}
        stage = span(report, 0.02, 1.0)
        fitted, result = chosen.module("analysis").analyse(data, settings, stage, **target)
        outcome = Outcome(data, fitted, result, settings)
    report(1.0, "Done")
    return outcome


def trains_on(method: Method, maker: Method) -> bool:
    """Whether `method` trains on top of a model from `maker`, rather than answering with it."""
    if maker is not method and maker.name not in method.explains:
        raise InputError(
            f"This is a {maker.acronym} model. It belongs to '{maker.name}' ({maker.title}), "
            f"not to '{method.name}'."
        )
    return maker is not method
