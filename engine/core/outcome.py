"""What an analysis hands back."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from engine.core.settings import Settings


@dataclass(frozen=True)
class Outcome:
    """The typed data, the model and the result of one analysis, with the settings behind them."""

    data: Any
    model: Any
    result: Any
    settings: Settings

    def tables(self) -> dict[str, pd.DataFrame]:
        """The result as tables, the main one first."""
        return self.result.tables()
