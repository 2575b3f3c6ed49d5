"""Choosing a pair or a whole table, its bins, and what is already known."""

import json
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.text import code
from dashboard.widgets.sections import show_notes
from dashboard.widgets.source import Selection
from engine.core.errors import InputError
from engine.data.files import DataFile
from engine.discovery import columns, inputs
from engine.discovery.knowledge import Knowledge
from engine.discovery.network_columns import chosen_columns, network_variables
from engine.discovery.pairs import count_pair
from engine.discovery.settings import ColumnSettings, NetworkSettings

PAIR, NETWORK, CROSSTAB = "One pair", "Whole table", "Cross-table"
PROPOSE_BINS_OVER = 150
_NOTHING_KNOWN = {"required": (), "forbidden": (), "tiers": ()}
_NO_COUNTS = "(each row is one)"
_BINS_HELP = "A number of equally full bins, such as 5, or cut points, such as 18; 40; 65."


def choose(selection: Selection) -> dict[str, Any]:
    table = inputs.only_table(selection.files)
    if selection.model is not None:
        return {}  # A saved model knows its columns.
    defaults, names = selection.defaults, list(table.columns)
    if len(names) < 2:
        raise InputError("Causal discovery needs two or more columns, but the table has one.")
    is_network = "x" not in defaults and (selection.example is not None or "columns" in defaults)
    start = CROSSTAB if defaults.get("crosstab") else NETWORK if is_network else PAIR
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    kind = row.segmented_control(
        "Look at",
        [PAIR, NETWORK, CROSSTAB],
        default=start,
        required=True,
        key=selection.key("kind"),
        persist_state="session",
        help="A cross-table is a file of counts, with one variable down its first column and "
        "the other along its header.",
    )
    if kind == CROSSTAB:
        return {"crosstab": True, "bins": None} | _NOTHING_KNOWN
    return (_pair if kind == PAIR else _network)(selection, names, row)


def _select(selection: Selection, row: Any, label: str, options: list[str], default: Any) -> str:
    index = options.index(default) if default in options else 0
    key = selection.key(label)
    return row.selectbox(label, options, index, key=key, persist_state="session", width=190)


def _guesses(files: Sequence[DataFile]) -> tuple[str | None, list[str]]:
    """The column of counts, and the others, with constant and ID-like ones last."""
    table = files[0].table
    count, sample = inputs.guess_count(table), table.head(5000)
    others = [name for name in table.columns if name != count]
    most = len(sample) if count else max(9, 0.9 * len(sample))
    return count, sorted(others, key=lambda name: not 1 < sample[name].nunique() <= most)


def _count(selection: Selection, row: Any, names: list[str]) -> str:
    guess = selection.defaults.get("count", selection.cached(_guesses)[0])
    numeric = [name for name in names if selection.files[0].table[name].dtype.kind in "iuf"]
    if not numeric:
        return ""
    chosen = _select(selection, row, "Counts", [_NO_COUNTS, *numeric], guess)
    return "" if chosen == _NO_COUNTS else chosen


def _count_role(selection: Selection, count: str) -> str | None:
    """Nothing is recorded where there is no column to overrule, so examples share their cache."""
    return count if count or selection.cached(_guesses)[0] else None


def _pair(selection: Selection, names: list[str], row: Any) -> dict[str, Any]:
    likely = [*selection.cached(_guesses)[1], *names]
    x = _select(selection, row, "First column", names, selection.defaults.get("x", likely[0]))
    y = _select(selection, row, "Second column", names, selection.defaults.get("y", likely[1]))
    count = _count(selection, row, names)
    bins: dict[str, Any] = {}
    if count in (x, y):
        raise InputError(f"'{count}' cannot be both the counts and one of the pair.")
    for name in dict.fromkeys((x, y)):
        distinct, is_unique = selection.cached(_numbers, name)
        if distinct > 2:
            proposal = columns.DEFAULT_BINS if distinct > PROPOSE_BINS_OVER or is_unique else None
            typed = row.text_input(
                f"Bins for {code(name)}",
                _bins_text(_earlier_bins(selection).get(name, proposal)),
                placeholder=f"none ({distinct:,} values)",
                help=_BINS_HELP,
                key=selection.key("bins", name),
                persist_state="session",
                width=170,
            )
            bins |= _parse_bins(name, typed)
    show_notes(selection.cached(_pair_notes, x, y, count, _column_settings(selection, bins)))
    roles = {"x": x, "y": y, "count": _count_role(selection, count), "bins": bins or None}
    return roles | _NOTHING_KNOWN


def _network(selection: Selection, names: list[str], row: Any) -> dict[str, Any]:
    count = _count(selection, row, names)
    kept = selection.defaults.get("columns") or names
    left_out = row.multiselect(
        "Leave out",
        names,
        [name for name in names if name not in kept and name != count],
        placeholder="No column",
        key=selection.key("left-out"),
        persist_state="session",
    )
    chosen = [name for name in names if name not in left_out and name != count]
    with st.expander("What you already know, and bins"):
        left, right = st.columns(2, gap="medium")
        with left:
            known = _edge_rules(selection, names)
        with right:
            tiers, bins = _column_rules(selection, names, chosen)
    known["tiers"] = tiers
    Knowledge.of(NetworkSettings.of(known), chosen)
    settings = _column_settings(selection, bins)
    show_notes(selection.cached(_network_notes, tuple(chosen), count, settings))
    is_as_given = selection.example is not None and chosen == names and len(names) > 2
    roles = {"columns": None if is_as_given else chosen, "count": _count_role(selection, count)}
    return roles | known | {"bins": bins or None}


def _editor(key: str, start: pd.DataFrame, **options: Any) -> pd.DataFrame:
    """A table editor whose edits outlive it, as they must when the panel is folded."""
    state = st.session_state
    if key not in state or f"{key}:start" not in state:
        state[f"{key}:start"] = state.get(f"{key}:edited", start).reset_index(drop=True)
    state[f"{key}:edited"] = st.data_editor(
        state[f"{key}:start"], key=key, hide_index=True, placeholder="", **options
    )
    return state[f"{key}:edited"]


def _edge_rules(selection: Selection, names: list[str]) -> dict[str, Any]:
    st.caption("Edges that must, or must not, be there. Click the empty row to add one.")
    rules = ("required", "forbidden")
    start = [(*edge, rule) for rule in rules for edge in selection.defaults.get(rule, ())]
    choice = st.column_config.SelectboxColumn
    edited = _editor(
        selection.key("edges"),
        pd.DataFrame(start, columns=["Cause", "Effect", "Rule"], dtype="str"),
        num_rows="dynamic",
        column_config={
            "Cause": choice(options=names),
            "Effect": choice(options=names),
            "Rule": choice(options=rules, default="required", required=True),
        },
    ).dropna()
    return {
        rule: edited.loc[edited["Rule"] == rule, ["Cause", "Effect"]].to_numpy().tolist()
        for rule in rules
    }


def _column_rules(
    selection: Selection, names: list[str], chosen: list[str]
) -> tuple[list[list[str]], dict[str, Any]]:
    st.caption("A column cannot cause one in a lower tier. Bins are for numeric columns.")
    tiers = enumerate(selection.defaults.get("tiers", ()), 1)
    levels = {name: level for level, tier in tiers for name in tier}
    start = {
        "Column": names,
        "Time tier": pd.array([levels.get(name) for name in names], dtype="Int64"),
        "Bins": [_bins_text(_earlier_bins(selection).get(name)) for name in names],
    }
    edited = _editor(
        selection.key("columns"),
        pd.DataFrame(start),
        disabled=["Column"],
        height=min(250, 38 + 35 * len(names)),
        column_config={
            "Time tier": st.column_config.NumberColumn(min_value=1, step=1),
            "Bins": st.column_config.TextColumn(help=_BINS_HELP),
        },
    )
    edited = edited[edited["Column"].isin(chosen)]
    bins: dict[str, Any] = {}
    for name, typed in zip(edited["Column"], edited["Bins"].fillna(""), strict=True):
        bins |= _parse_bins(name, typed)
    return [tier.tolist() for _, tier in edited.groupby("Time tier")["Column"]], bins


def _earlier_bins(selection: Selection) -> dict[str, Any]:
    return selection.defaults.get("bins") or {}


def _bins_text(bins: int | list[float] | None) -> str:
    if bins is None or isinstance(bins, int):
        return str(bins or "")
    return "; ".join(map(repr, bins))


def _parse_bins(name: str, typed: str) -> dict[str, int | list[float]]:
    """One whole number is a count. Between semicolons, a comma is a decimal mark."""
    typed = typed.strip()
    if typed.isdecimal():
        return {name: int(typed)}
    parts = re.findall(r"[^\s,;]+", typed.replace(",", ".") if ";" in typed else typed)
    try:
        return {name: [float(part) for part in parts]} if parts else {}
    except ValueError:
        raise InputError(f"The bins for '{name}' are '{typed}'. {_BINS_HELP}") from None


def _column_settings(selection: Selection, bins: dict[str, Any]) -> str:
    """As JSON, so that it can be the key of a cache."""
    chosen = {k: v for k, v in selection.settings.items() if k in ("gaps", "pool_below")}
    return json.dumps(chosen | {"bins": bins})


def _numbers(files: Sequence[DataFile], name: str) -> tuple[int, bool]:
    """How many numbers the column has, and whether it is a measurement that never repeats."""
    column = files[0].table[name]
    distinct = columns.distinct_numbers(column)
    return distinct, distinct >= 10 and distinct > 0.9 * column.count()


def _pair_notes(
    files: Sequence[DataFile], x: str, y: str, count: str, settings: str
) -> Sequence[str]:
    chosen = ColumnSettings.of(json.loads(settings))
    return count_pair(files[0].table, x, y, count or None, chosen)[-1]


def _network_notes(
    files: Sequence[DataFile], names: tuple[str, ...], count: str, settings: str
) -> Sequence[str]:
    table, chosen = files[0].table, ColumnSettings.of(json.loads(settings))
    weights = columns.row_counts(table, count or None)
    return network_variables(table, chosen_columns(table, names, None), weights, chosen)[-1]
