"""What SCI and the stack can be told."""

from dataclasses import dataclass
from typing import Literal

from engine.core.settings import NeuralSettings, setting


@dataclass(frozen=True, kw_only=True)
class EffectSettings(NeuralSettings):
    """The first two describe the study. The rest shape the network."""

    randomised: bool = setting(
        False,
        "The treatment was randomised",
        "Every row had the same chance of treatment, as in an A/B test.",
        main=True,
    )
    higher_is_better: bool = setting(
        True,
        "A higher outcome is better",
        "Decides who counts as benefiting. Effects keep their sign either way.",
        main=True,
    )
    balance: Literal["mmd", "wasserstein"] = setting(
        "mmd", "Balance distance", "How the arms' common codes are compared."
    )
    steps: int | None = setting(
        None, "Training steps", "Left empty, it follows the number of rows.", low=1, high=100_000
    )
    width: int = setting(32, "Layer width", "Units in each hidden layer.", low=2, high=512)
    learning_rate: float = setting(6e-3, "Learning rate", "Adam's step.", low=1e-6, high=0.5)
    balance_weight: float = setting(
        0.3, "Balance weight (α)", "Pulls the arms' common codes together.", low=0, high=100
    )
    pseudo_weight: float = setting(
        0.3, "Pseudo weight (β)", "Makes each arm's own code predict its outcome.", low=0, high=100
    )
    hsic_weight: float = setting(
        0.3, "HSIC weight (ρ)", "Keeps the treatment out of the codes.", low=0, high=100
    )
    reconstruction_weight: float = setting(
        0.1, "Reconstruction weight (γ)", "Keeps the covariates in the codes.", low=0, high=100
    )
    weight_decay: float = setting(
        3e-4, "Weight decay (λ)", "The penalty on squared weights.", low=0, high=1
    )
    sparsity: float = setting(
        6e-3,
        "Group lasso",
        "Lets each encoder drop columns. The published variant has none.",
        low=0,
        high=1,
    )

    @property
    def sign(self) -> int:
        """What an effect is multiplied by to give a benefit."""
        return 1 if self.higher_is_better else -1


SETTINGS = EffectSettings
