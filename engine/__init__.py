"""Whyboard's five methods. Names are imported on first use, so `import engine` is instant."""

import importlib
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "Cancelled": "core.errors",
    "InputError": "core.errors",
    "DataFile": "data.files",
    "ReadOptions": "data.read_options",
    "read_table": "data.files",
    "GraphSet": "data.graphs",
    "read_graphs": "data.graph_files",
    "analyse": "running",
    "example_files": "running",
    "load": "running",
    "SCI": "effects.sci",
    "StackedEffects": "effects.stacked",
    "CHCR": "discovery.chcr",
    "CausalNetwork": "discovery.network",
    "KerGIN": "classification.kergin",
    "Gem": "explanation.gem",
    "from_pyg_model": "explanation.targets",
    "KGCR": "recommendation.kgcr",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute '{name}'")
    return getattr(importlib.import_module(f"engine.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
