"""The unit that both the tabs and the HTML report are made of."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Section:
    """A title, a sentence, and a figure or table. Any of them may be empty.

    The texts are Markdown, so users' names go through `dashboard.text`.
    """

    title: str
    sentence: str = ""
    content: Any = None  # A Plotly figure, a DataFrame, a `Drawing`, or None.
    caption: str = ""  # How to read the content.
    tone: Literal["plain", "answer", "warning"] = "plain"  # How the sentence is set.
