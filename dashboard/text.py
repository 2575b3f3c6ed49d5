"""Keeps users' text as text in the places that would otherwise parse it."""

import html
import re
from collections.abc import Iterable

from engine.data.ids import text_of

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit rewrites these after it has read Markdown's escapes: into emoji, icons, links, arrows.
_REWRITTEN = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[<>=~-])(?=[<>=-])", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def code(value: object) -> str:
    """A name or value as a Markdown code span, inside which nothing is parsed."""
    text = " ".join(text_of(value).splitlines()) or " "
    # Streamlit swaps this prefix before it parses anything.
    text = text.replace(":material/", f":{_WORD_JOINER}material/")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def codes(values: Iterable[object], most: int = 6) -> str:
    """Several values as code spans in a sentence: `a`, `b` and 3 more."""
    everything = list(values)
    parts = [code(value) for value in everything[:most]]
    if len(everything) > most:
        parts.append(f"{len(everything) - most:,} more")
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def plain(text: object) -> str:
    """A whole message, such as an error that quotes a user's file, as Markdown that shows as is."""
    broken = _REWRITTEN.sub(_WORD_JOINER, str(text))
    lines = _PUNCTUATION.sub(r"\\\g<0>", broken).splitlines()
    return "  \n".join(line.strip() for line in lines)


def label(value: object) -> str:
    """A name or value for a Plotly title, tick, legend or hover text."""
    # Plotly reads %{…} in a hover template and $…$ as LaTeX, but decodes entities afterwards.
    return html.escape(text_of(value), quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun: "1 row", "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
