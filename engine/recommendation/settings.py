"""What KGCR can be told."""

from dataclasses import dataclass

from engine.core.settings import NeuralSettings, Settings, setting


@dataclass(frozen=True, kw_only=True)
class KGCRSettings(NeuralSettings):
    """The four switches are the paper's parts, and apply to both variants."""

    k: int = setting(20, "List length", "How many items each user's list holds.", low=1, high=1000)
    backdoor: bool = setting(
        True, "Backdoor adjustment", "Average users and items over their attributes in the graph."
    )
    gate: bool = setting(
        True, "Attribute gate", "Scale preference by how well an item fits the user's attributes."
    )
    margin_loss: bool = setting(
        True, "Margin loss", "Keep the gate from telling liked items from others on its own."
    )
    counterfactual: bool = setting(
        True, "Counterfactual ranking", "Subtract the short cut. If off, debiasing does nothing."
    )
    margin: float = setting(
        0.5, "Margin", "The gap between two gates that the margin loss allows.", low=0, high=1
    )
    dimension: int = setting(64, "Dimension", "The length of each embedding.", low=2, high=512)
    epochs: int = setting(
        200, "Most epochs", "Training stops sooner once it no longer helps.", low=1, high=10_000
    )


@dataclass(frozen=True, kw_only=True)
class Request(Settings):
    """What is asked of a fitted model."""

    k: int = setting(20, "List length", "How many items a list holds.", low=1)
    debias: float = setting(
        1.0, "Debiasing", "0 is the factual list, and 1 removes the short cut.", low=0, high=100
    )


SETTINGS = KGCRSettings
