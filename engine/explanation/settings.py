"""What Gem can be told."""

from dataclasses import dataclass
from typing import Literal

from engine.core.settings import NeuralSettings, setting

Grouping = Literal["none", "alike", "rings"]


@dataclass(frozen=True, kw_only=True)
class GemSettings(NeuralSettings):
    k: int = setting(
        6,
        "Edges in an explanation",
        "The usual size K. The explainer ranks every edge, so other sizes need no new training.",
        low=1,
        high=1000,
        main=True,
    )
    connected: bool | None = setting(
        None,
        "Connected explanations",
        "Keep each explanation in one piece. By default, for nodes but not for whole graphs.",
    )
    groups: Grouping = setting(
        "none",
        "Remove edges in groups",
        "For causes that back each other up. 'alike' removes together the edges whose ends share "
        "label and degree; 'rings' removes a ring system at once.",
    )
    hops: int = setting(
        3,
        "Hops",
        "How far the model sees from a node. The built-in model has this many layers.",
        low=1,
        high=8,
    )
    neighbourhood: int = setting(
        40,
        "Edges around a node",
        "A node's explanation is chosen among this many of its nearest edges, or K if more.",
        low=1,
        high=100_000,
    )
    budget: int | None = setting(
        None,
        "Questions to the model",
        "About how many altered graphs the model is asked about in training. By default 400,000 "
        "for the built-in model and 60,000 for any other. Large graphs count as several.",
        low=100,
        high=10**9,
    )
    epochs: int | None = setting(
        None,
        "Explainer epochs",
        "Passes over the training cases. By default it depends on their number.",
        low=1,
        high=10_000,
    )
    holdout: float = setting(
        0.2,
        "Held-out share",
        "Cases that neither the built-in model nor the explainer trains on.",
        low=0.0,
        high=0.9,
    )
    target_epochs: int | None = setting(
        None,
        "Built-in model's epochs",
        "Passes over the training cases. By default it depends on their number.",
        low=1,
        high=100_000,
    )
    edge_dropout: float = setting(
        0.15,
        "Built-in model's edge dropout",
        "Teaches the model to judge subgraphs. For graphs, the share of edges hidden in training, "
        "and of graphs left almost bare. For nodes, it sets the weight of training on small "
        "subgraphs. 0 gives a plain model.",
        low=0.0,
        high=0.5,
    )


SETTINGS = GemSettings
