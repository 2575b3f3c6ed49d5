"""A pair's headline, and the tabs that explore its mapping."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from dashboard.figures.discovery.mapping import heat_map
from dashboard.figures.discovery.names import state_name
from dashboard.figures.section import Section
from dashboard.text import code, counted
from dashboard.views.discovery import sections
from dashboard.widgets.follow_up import follow_up
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import show, show_notes, show_row
from engine.core.outcome import Outcome
from engine.data.ids import text_of
from engine.discovery.result import Compression
from engine.discovery.scores import mapping_score

_MOST_ANSWERS = 1000


def _of_result(outcome: Outcome, section: Callable[..., Any], *arguments: Any) -> Any:
    return section(outcome.result, *arguments)


def headline(run: RunView) -> None:
    show(run.cached(sections.answer))
    better, other, verdict = st.columns([8, 7, 6], gap="medium")
    with better:
        show(run.cached(_of_result, sections.flow), run.key("flow"))
    with other:
        show(run.cached(_of_result, sections.flow, False), run.key("reverse-flow"))
    with verdict:
        show(run.cached(_of_result, sections.diagram), run.key("diagram"))
        show(run.cached(_of_result, sections.evidence), run.key("evidence"))
    show_notes(run.outcome.result.notes)


def answers(run: RunView) -> None:
    result = run.outcome.result
    mapping = result.mapping()
    table = result.answers.head(_MOST_ANSWERS)
    sentence = (
        f"For each of {counted(len(result.answers), 'new row')}: the hidden state of its "
        f"{code(mapping.cause.name)}, and the likeliest {code(mapping.effect.name)} in that state."
    )
    texts = {name: table[name].map(text_of, na_action="ignore") for name in ("value", "likeliest")}
    caption = "The download has every row." * (len(table) < len(result.answers))
    show(Section("", sentence, table.assign(**texts), caption))


def why(run: RunView) -> None:
    if hidden := run.cached(_of_result, sections.hidden_cause):
        show_row(*hidden)
    parts = (run.cached(_of_result, part) for part in (sections.heat_map, sections.score_curve))
    show_row(*parts, widths=[3, 2])


def _regrouped(
    outcome: Outcome, reverse: bool, moves: tuple[tuple[int, int], ...]
) -> tuple[float, float, Section]:
    """The fitted mapping's score, the score after `moves`, and the heat map after them."""
    fitted, variant = outcome.result.mapping(reverse), outcome.result.finding.variant
    states = fitted.compression.states.copy()
    before = mapping_score(fitted.counts, states, variant)
    for value, state in moves:
        states[value] = state
    numbers, compact = np.unique(states, return_inverse=True)
    after = mapping_score(fitted.counts, compact, variant)
    moved = dataclasses.replace(fitted, compression=Compression(compact, after, {}))
    return before, after, Section("", content=heat_map(moved, numbers=numbers))


def regroup(run: RunView) -> None:
    result = run.outcome.result
    controls, picture = st.columns([1, 2], gap="medium")
    with controls:
        reverse = st.selectbox(
            "Cause",
            [result.finding.reverse, not result.finding.reverse],
            format_func=lambda reverse: text_of((result.y if reverse else result.x).name),
            key=run.key("regroup-cause"),
        )
        mapping = result.mapping(reverse)
        moves: dict[int, int] = st.session_state.setdefault(run.key("moves", reverse), {})
        values, fitted = mapping.cause.values, mapping.compression.states.tolist()
        left, right = st.columns(2)
        value = left.selectbox(
            "Value",
            range(len(values)),
            format_func=lambda at: text_of(values[at]),
            key=run.key("regroup-value", reverse),
        )
        used = sorted({*fitted, *moves.values()})
        current = moves.get(value, fitted[value])
        key = run.key("regroup-state", reverse, value, current, len(used))
        right.selectbox(
            "Put it in",
            [*used, used[-1] + 1],
            used.index(current),
            format_func=lambda state: state_name(state) if state in used else "A new state",
            key=key,
            on_change=lambda: moves.update({value: st.session_state[key]}),
        )
        before, after, section = run.cached(_regrouped, reverse, tuple(sorted(moves.items())))
        change = (
            f"{after - before:+,.1f} from the fitted mapping"
            if abs(after - before) > 0.05
            else None
        )
        st.metric("Score", f"{after:,.1f}", change)
        st.caption(
            "In nats above no dependence. A fall of 3 makes a grouping 20 times less likely."
        )
        st.button("Reset", on_click=moves.clear, disabled=not moves, key=run.key("reset"))
    with picture:
        show(section, run.key("regrouped"))


def trust(run: RunView) -> None:
    found = follow_up(run, "stability", "Check the stability", about="Takes a moment.", auto=True)
    if found is not None:
        verdicts, states, *binnings = run.drawn(sections.stability, run.outcome.result, found)
        show_row(verdicts, states)
        for section in binnings:
            show(section)
    show(run.cached(sections.assumptions))
    show(sections.real_pairs())
