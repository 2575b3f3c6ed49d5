"""The tabs under the headline. They follow its user, slider and list length."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.views.recommendation import sections, user_sections
from dashboard.views.recommendation.user_sections import Choice
from dashboard.widgets.follow_up import follow_up
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import show, show_row
from engine.core.outcome import Outcome
from engine.data.export import to_csv

_LISTED_ITEMS = 1000


def why(choice: Choice, run: RunView) -> None:
    names = run.cached(user_sections.candidates, choice)
    if not names:
        st.info("This user has no list of their own, so there is no score to explain.")
        return
    item = st.selectbox(
        "Item (or click its dot above)",
        names,
        format_func=names.__getitem__,
        key=run.key("item", choice.user),
    )
    parts = run.cached(user_sections.why, replace(choice, k=0), item)
    for first in 0, 2:
        for place, column in enumerate(st.columns(2, gap="medium"), first):
            with column:
                show(parts[place], run.key("why", place))


def be_a_user(choice: Choice, run: RunView) -> None:
    catalogue, key = run.outcome.data.catalogue, run.key("picked")
    left, right = st.columns([1, 3], gap="medium")
    search = ""
    if len(catalogue) > _LISTED_ITEMS:
        search = left.text_input(
            "Search the whole catalogue",
            key=run.key("search"),
            help=f"The menu holds the {_LISTED_ITEMS:,} most popular items that match.",
        )
    names = run.cached(_menu_names)
    options = dict.fromkeys([*st.session_state.get(key, ()), *run.cached(_matching, search)])
    picked = left.multiselect(
        "Items that you like",
        options,
        format_func=names.__getitem__,
        key=key,
        persist_state="session",
    )
    with right:
        if not picked:
            st.info("Pick a few items, and your lists appear at once. Nothing is trained.")
            return
        newcomer = replace(choice, user=tuple(picked))
        sentence, picture = run.cached(user_sections.both_lists, newcomer)
        show(replace(sentence, tone="plain"))
        show(picture, run.key("own-lists"))


def _menu_names(outcome: Outcome) -> list[str]:
    """A menu tells its options apart by their text, so items of one name get their IDs too."""
    catalogue = outcome.data.catalogue
    names = pd.Series(catalogue.labels)
    return names.mask(names.duplicated(keep=False), names + " (" + catalogue.texts + ")").tolist()


def _matching(outcome: Outcome, search: str) -> list[int]:
    names = pd.Series(outcome.data.catalogue.labels, dtype="str")
    found = np.flatnonzero(names.str.contains(search.strip(), case=False, regex=False))
    order = np.argsort(-outcome.model.log_.popularity[found], kind="stable")
    return found[order[:_LISTED_ITEMS]].tolist()


def debiasing(choice: Choice, run: RunView) -> None:
    sentence, *charts = run.cached(sections.debiasing, choice.debias)
    show(sentence)
    if charts:
        show_row(*charts)


def trust(run: RunView) -> None:
    show_row(*run.cached(sections.checks))


def compare(run: RunView) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        k = st.segmented_control(
            "Judge the top", [5, 10, 20, 50], default=20, required=True, key=run.key("top")
        )
        slow = st.checkbox("Add LightGCN and the other variant (slow)", key=run.key("slow"))
    about = "Trains KGCR and the baselines again, without a fifth of the likes."
    if found := follow_up(run, "compare", "Compare", about=about, k=k, slow=slow):
        sentence, ndcg, recall, table = run.drawn(sections.compared, found)
        show(sentence)
        show_row(ndcg, recall)
        show(table)


def more_downloads(choice: Choice, run: RunView) -> None:
    st.caption(
        f"These hold every user's top {run.outcome.model.settings.k}, debiased at strength 1. "
        f"With the sliders' values, the top {choice.k} at strength {choice.debias:g}:"
    )
    if lists := follow_up(run, "lists", "Make every user's list", k=choice.k, debias=choice.debias):
        result = run.outcome.result
        st.download_button(
            f"Top {choice.k} at strength {choice.debias:g} (CSV)",
            lambda: to_csv(lists.table(result.users, result.ids, result.names)),
            f"top_{choice.k}_debias_{choice.debias:g}.csv",
            on_click="ignore",
            icon=":material/download:",
        )
