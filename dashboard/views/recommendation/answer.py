"""The headline: one user's history, and their factual and debiased lists."""

import streamlit as st

from dashboard.figures.recommendation.lists import ROW
from dashboard.views.recommendation import user_sections
from dashboard.views.recommendation.user_sections import Choice
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import show as show_section
from engine.core.outcome import Outcome
from engine.recommendation.tradeoff import DEBIAS

_LISTED_USERS = 1000  # A menu of every user would be sent again with each move of a slider.


def show(run: RunView) -> Choice:
    """Draw the headline, and return what its controls say, which the tabs follow."""
    top = st.container()
    left, right = st.columns([1, 3], gap="medium")
    choice = _controls(run, left, *right.columns(2, gap="medium"))
    sentence, picture = run.cached(user_sections.both_lists, choice)
    with top:
        show_section(sentence)
    left.dataframe(
        run.cached(user_sections.history, choice.user),
        hide_index=True,
        row_height=ROW,
        height=ROW * max(choice.k, 5) + 55,
    )
    with right:
        points = show_section(picture, run.key("lists"), clickable=True)
    # A selection outlives the click that made it, and only a new one may change the tab.
    clicked = int(points[0]["customdata"][0]) if points else None
    if clicked != st.session_state.get(run.key("clicked")):
        st.session_state[run.key("clicked")] = clicked
        if clicked in run.cached(user_sections.candidates, choice):
            st.session_state[run.key("item", choice.user)] = clicked
            st.session_state["recommendation:tab"] = "Why this item"
    return choice


def _controls(run: RunView, *places: st.delta_generator.DeltaGenerator) -> Choice:
    first, users = run.cached(user_sections.first_choice), run.cached(_users)
    user = places[0].selectbox(
        "User",
        users,
        users.index(str(first.user)),
        key=run.key("user"),
        accept_new_options=True,
        help="Choose one, or type any ID.",
        persist_state="session",
    )
    debias = places[1].slider(
        "Debiasing",
        0.0,
        DEBIAS[-1],
        first.debias,
        step=DEBIAS[1],
        key=run.key("debias"),
        help="0 is the factual list, 1 removes the short cut, and more overshoots on purpose.",
        disabled=not run.outcome.model.settings.counterfactual,
        persist_state="session",
    )
    k = places[2].slider("List length", 1, 50, first.k, key=run.key("k"), persist_state="session")
    return Choice(user or first.user, k, debias)


def _users(outcome: Outcome) -> list[str]:
    first = str(user_sections.first_choice(outcome).user)
    return list(dict.fromkeys([*outcome.data.user_texts[:_LISTED_USERS], first]))
