"""How one study's numbers and names are written."""

import math
from dataclasses import dataclass

from dashboard.text import label
from engine.data.ids import text_of
from engine.effects.result import Estimate, Findings, Question


def short(value: object, most: int = 28) -> str:
    """A name for Plotly, cut to fit."""
    text = text_of(value)
    return label(text if len(text) <= most else text[: most - 1] + "…")


@dataclass(frozen=True)
class Units:
    """A share is shown in percentage points. Digits stop where the average's interval does."""

    question: Question
    factor: float
    decimals: int

    @classmethod
    def of(cls, findings: Findings) -> "Units":
        factor, leading = (100.0 if findings.question.share else 1.0), findings.leading
        step = factor * max((leading.high - leading.low) / 6, abs(leading.estimate) / 1e4)
        return cls(findings.question, factor, max(0, -math.floor(math.log10(step or 1.0))))

    def number(self, value: float) -> str:
        value *= self.factor
        if math.isnan(value):
            return "unknown"
        plain = self.decimals <= 6 and abs(value) < 1e12
        return (f"{value:z,.{self.decimals}f}" if plain else f"{value:.3g}").replace("-", "−")

    def amount(self, value: float) -> str:
        """An effect, with its unit where that is known."""
        return self.number(value) + " percentage points" * self.question.share

    def level(self, value: float) -> str:
        """An outcome."""
        return self.number(value) + "%" * self.question.share

    def interval(self, found: Estimate) -> str:
        return f"{self.number(found.low)} to {self.number(found.high)}"

    def axis(self, what: str = "Effect on") -> str:
        unit = " (percentage points)" * self.question.share
        return f"{what} {short(self.question.outcome)}{unit}"

    def arm(self, treated: bool) -> str:
        value = self.question.treated if treated else self.question.control
        return f"{short(self.question.treatment, 20)} = {short(value, 20)}"
