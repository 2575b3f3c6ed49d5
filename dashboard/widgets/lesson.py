"""The parts that every lesson is built from. Its text is `dashboard/lessons/<method>.md`."""

import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from dashboard.figures.section import Section
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import show

T = TypeVar("T")
_FOLDER = Path(__file__).parents[1] / "lessons"


@functools.cache
def lesson_parts(method: str) -> dict[str, str]:
    """The text under each `## ` heading."""
    text = (_FOLDER / f"{method}.md").read_text(encoding="utf-8")
    _, *pieces = re.split(r"^## +(.+)$", text, flags=re.MULTILINE)
    return {
        name.strip(): body.strip() for name, body in zip(pieces[::2], pieces[1::2], strict=True)
    }


def how_it_works(run: RunView) -> None:
    """A tab that shows the lesson's idea, sources and equations."""
    parts = lesson_parts(run.record.method)
    idea, equations = st.columns(2, gap="large")
    with idea:
        show(Section("The idea", parts["Idea"]))
        show(Section("Sources", parts["Sources"]))
    with equations:
        show(Section("Equations", parts["Equations"]))


class Lesson:
    """Shows the question and the world when made. The rest comes as the lesson calls for it."""

    def __init__(self, method: str) -> None:
        self._method = method
        self._parts = lesson_parts(method)
        show(Section("", self._parts["Question"], tone="answer"))
        self.text("World")

    def text(self, part: str) -> None:
        st.markdown(self._parts[part])

    def knob(self, name: str, label: str, options: Sequence[T], default: T, **more: Any) -> T:
        """A control whose value is the URL's parameter `name`."""
        if isinstance(default, str):
            return st.segmented_control(
                label,
                options,
                default=default,
                required=True,
                key=name,
                bind="query-params",
                **more,
            )
        return st.select_slider(label, options, default, key=name, bind="query-params", **more)

    def guess(self, choices: Sequence[str], right: str | None = None) -> bool:
        """Ask for a guess, and return whether the truth is revealed."""
        with st.container(border=True):
            self.text("Guess")
            with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
                guess = st.pills(
                    "Your guess", choices, key=f"{self._method}:guess", label_visibility="collapsed"
                )
                revealed = st.toggle("Reveal", key="reveal", bind="query-params")
            if revealed:
                if guess is not None and right is not None:
                    st.markdown("**Right.**" if guess == right else f"**Not here.** {right}.")
                self.text("Reveal")
        return revealed

    def finish(self, fails_at: Mapping[str, Any]) -> None:
        """Say where the method fails, with a button that turns the knobs there."""
        # Folded until the reveal, since it can give the answer away.
        with st.expander("Where it fails", expanded=bool(st.session_state.get("reveal"))):
            self.text("Where it fails")
            st.button("Show it failing", on_click=st.session_state.update, args=(dict(fails_at),))
        for part in "Equations", "Sources":
            with st.expander(part):
                self.text(part)
