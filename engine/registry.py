"""The five methods, each imported only when it is needed.

A method is a package `engine.<name>` with these modules. The first four import no torch,
scikit-learn or numba, so that a page opens at once.

    settings   SETTINGS, the method's `MethodSettings` class
    inputs     Roles, a `Settings` class of column roles, in which None means "guess"
               read(files, roles) -> the method's typed data
               templates() -> small files that show the format
    examples   EXAMPLES, whose first is generated
    result     the stored results, each with tables() -> {file stem: DataFrame}, main one first
    analysis   analyse(data, settings, progress) -> (model, result)
               apply(model, files, roles, progress) -> (data, result), without training
               FOLLOW_UPS {name: function(outcome, progress, **options)}, slow extras on a fit
               SHARED {name: function(progress, **options)}, jobs on nobody's data, like lessons
               warm_up(), optionally, which compiles what a first job would wait for
"""

import importlib
from dataclasses import dataclass
from typing import Any

from engine.core.errors import InputError, listing
from engine.core.settings import Settings
from engine.core.stored import CLASSES
from engine.data.examples import Example


@dataclass(frozen=True)
class Method:
    """One page's worth of engine."""

    name: str  # The package, the page's URL path, and the command's METHOD.
    acronym: str
    title: str
    question: str
    takes: str
    explains: tuple[str, ...] = ()  # Methods whose models its `analyse` takes, as `model=`.

    def module(self, name: str) -> Any:
        return importlib.import_module(f"engine.{self.name}.{name}")

    @property
    def settings_type(self) -> type[Settings]:
        return self.module("settings").SETTINGS

    @property
    def roles_type(self) -> type[Settings]:
        return self.module("inputs").Roles

    @property
    def examples(self) -> dict[str, Example]:
        return {example.name: example for example in self.module("examples").EXAMPLES}


METHODS = {
    method.name: method
    for method in (
        Method(
            "effects",
            "SCI",
            "Treatment effects",
            "Whom does the treatment help, and by how much?",
            "A table with a treatment, an outcome and what was known before",
        ),
        Method(
            "discovery",
            "CHCR",
            "Causal discovery",
            "Does X cause Y, or does something cause both?",
            "A table of categories",
        ),
        Method(
            "classification",
            "KerGIN",
            "Graph classification",
            "Which class is this graph, and did structure or features decide?",
            "Molecules or networks, each with a class",
        ),
        Method(
            "explanation",
            "Gem",
            "GNN explanations",
            "Which edges made the GNN say that?",
            "Graphs or nodes with classes, and your model if you have one",
            explains=("classification",),
        ),
        Method(
            "recommendation",
            "KGCR",
            "Recommendation",
            "What would this user like, with the bias taken out?",
            "A log of who liked what, and facts about the items",
        ),
    )
}


def find_method(name: str) -> Method:
    """The method called `name`."""
    if name not in METHODS:
        raise InputError(f"There is no method '{name}'. Choose one of {listing(METHODS)}.")
    return METHODS[name]


def lookup(name: str) -> type:
    """The class stored as `name`, importing no more than it takes to find it."""
    package = name.partition(".")[0]
    modules = [f"engine.{package}.{m}" for m in ("result", "inputs", "analysis")]
    for module in modules if package in METHODS else ["engine.data.graphs"]:
        if name not in CLASSES:
            importlib.import_module(module)
    if name not in CLASSES:
        raise ValueError(f"this version of Whyboard has no '{name}'")
    return CLASSES[name]
