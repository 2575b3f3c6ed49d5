"""What KerGIN can be told."""

from dataclasses import dataclass
from typing import Literal

from engine.core.errors import InputError
from engine.core.settings import NeuralSettings, setting

Branches = Literal["both", "structure", "features"]
Fusion = Literal["attention", "sum", "concatenation"]
Network = Literal["gin", "gcn", "gat"]
Kernel = Literal["wl", "shortest_path", "random_walk"]
Classifier = Literal["mlp", "svm"]


@dataclass(frozen=True, kw_only=True)
class KerGINSettings(NeuralSettings):
    """The paper's comparisons and the size of the network. None leaves it to the variant."""

    holdout: float = setting(
        0.2,
        "Share held out",
        "Graphs that the page and the command keep back, to measure accuracy. With 0 the model "
        "learns from all. KerGIN.fit always learns from all that it is given.",
        low=0,
        high=0.5,
    )
    branches: Branches = setting(
        "both", "Branches", "'structure' is the kernel alone, and 'features' the network alone."
    )
    fusion: Fusion = setting("attention", "Fusion", "How the two branches are joined.")
    network: Network = setting("gin", "Network", "The kind of layer in the feature branch.")
    kernel: Kernel = setting(
        "wl",
        "Kernel",
        "What the structure branch counts: Weisfeiler-Lehman neighbourhoods, shortest paths "
        "or walks.",
    )
    depth: int | None = setting(
        None,
        "Kernel depth",
        "WL rounds, or the longest path or walk. If empty, the recommended variant chooses the "
        "rounds on the training graphs.",
        low=1,
        high=20,
    )
    rank: int | None = setting(
        None,
        "Nyström rank",
        "Approximate the kernel from this many graphs. If empty: exact in the recommended "
        "variant, and half the graphs in the published one.",
        low=1,
        high=5000,
    )
    code_width: int | None = setting(
        None,
        "Kernel code width",
        "The width of both branches' codes, in the published variant only. If empty, that of "
        "the network's joined sums.",
        low=2,
        high=1024,
    )
    classifier: Classifier = setting(
        "mlp", "Classifier", "'svm' puts a linear support vector machine after the fusion."
    )
    layers: int = setting(3, "Layers", "How many steps away the network sees.", low=1, high=10)
    width: int = setting(32, "Layer width", "Units in each of its layers.", low=2, high=512)
    networks: int = setting(
        3,
        "Networks",
        "The recommended variant averages this many, each blind to one part of the training "
        "graphs.",
        low=2,
        high=20,
    )
    epochs: int | None = setting(
        None,
        "Epochs",
        "Passes over the training graphs. If empty: 15 to 40, or 600 if published.",
        low=1,
        high=10_000,
    )
    learning_rate: float | None = setting(
        None, "Learning rate", "If empty: 0.005, or 0.0001 if published.", low=1e-6, high=0.1
    )
    batch_size: int | None = setting(
        None, "Batch size", "Graphs a step. If empty: 32 to 256, or 16 if published.", low=2
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.code_width is not None and self.variant != "published":
            raise InputError(
                "Only the published variant has a kernel code. Leave 'code_width' empty, or set "
                "'variant' to 'published'."
            )


SETTINGS = KerGINSettings
