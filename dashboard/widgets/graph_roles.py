"""The column roles of the two graph pages, with a summary of the set that they give."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from dashboard.figures.graphs import draw_graph
from dashboard.figures.network import Drawing
from dashboard.text import code, codes, counted, plain
from dashboard.widgets.graph_view import graph_view
from dashboard.widgets.sections import show_notes
from dashboard.widgets.source import Selection
from engine.core.errors import InputError
from engine.data.files import DataFile
from engine.data.graph_files import Survey, read_graphs, survey_graphs
from engine.data.graph_roles import GraphRoles
from engine.data.graphs import GraphSet, Task
from engine.data.ids import text_of

_SPECS = {spec.name: spec for spec in GraphRoles.specs()}
_NOTES_IN_VIEW = 2
Roles = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class _Summary:
    """What is remembered of a set, which is too large to keep for every choice of roles."""

    sentence: str
    notes: tuple[str, ...]
    drawing: Drawing
    has_classes: bool


def choose(selection: Selection, task: Task | None = None) -> dict[str, Any]:
    """Draw the roles, and return those that are not guesses. `task` is the only one allowed."""
    defaults = {name: value for name, value in selection.defaults.items() if name in _SPECS}
    chosen = st.session_state.setdefault(selection.key("graph-roles"), defaults)
    with st.spinner("Reading the files"):
        guessed: Survey = selection.cached(_survey, ())
    roles = GraphRoles.of(chosen).changed()
    if task and roles.get("task", guessed.roles.get("task", "graph")) != task:
        roles["task"] = task
    frozen = tuple(roles.items())
    try:
        survey: Survey = selection.cached(_survey, frozen)
    except InputError:
        _pickers(selection, guessed, guessed.roles | roles, chosen, task)  # To undo the choice.
        raise
    _pickers(selection, survey, survey.roles, chosen, task)
    if survey.slow:
        st.caption(f"A large set, as {survey.format}. Its rows are checked when the job starts.")
        return roles
    with st.spinner("Building the graphs"):
        summary: _Summary = selection.cached(_summarise, frozen)
    _show(summary, selection)
    if not summary.has_classes and selection.model_file is None:
        raise InputError(
            "Nothing here has a class to learn. Choose the class column, or add a table of graphs "
            "with the columns 'graph' and 'class'."
        )
    return roles


def _survey(files: list[DataFile], roles: Roles) -> Survey:
    survey = survey_graphs(files, **dict(roles))
    # Its own `read` would keep every unpacked file in memory.
    return replace(survey, read=partial(read_graphs, files, **dict(roles)))


def _pickers(
    selection: Selection,
    survey: Survey,
    current: dict[str, Any],
    chosen: dict[str, Any],
    task: Task | None,
) -> None:
    def remember(role: str, key: str) -> None:
        chosen[role] = st.session_state[key]

    choices = survey.choices
    if task is None and "node" in choices:
        choices = {"task": ["graph", "node"], **choices}
    if not choices:
        return
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    for role, columns in choices.items():
        spec, value = _SPECS[role], current[role]
        # One choice can change the guess for another, and a new key shows the new value.
        key = selection.key("role", role, value, len(columns))
        common: dict[str, Any] = {"key": key, "on_change": remember, "args": (role, key)}
        if role == "node_features":
            if options := list(dict.fromkeys([*columns, *value])):
                row.multiselect(spec.label, options, value, help=spec.help, width=260, **common)
            continue
        options = list(
            dict.fromkeys([*columns, value] if role == "task" else ["", *columns, value])
        )
        row.selectbox(
            spec.label,
            options,
            options.index(value),
            format_func="{}s".format if role == "task" else lambda name: name or "(none)",
            help=spec.help,
            width=150 if role == "task" or len(choices) < 6 else 120,
            **common,
        )


def _summarise(files: list[DataFile], roles: Roles) -> _Summary:
    graphs = read_graphs(files, **dict(roles))
    drawing = draw_graph(graphs, 0, hops=2, most_nodes=80, height=170)
    return _Summary(describe(graphs), graphs.notes, drawing, bool(graphs.classes.notna().any()))


def describe(graphs: GraphSet) -> str:
    """The set's size, classes and inputs, as Markdown."""
    nouns = ("graph", "node", "edge") if graphs.smiles is None else ("molecule", "atom", "bond")
    sizes = list(map(counted, (graphs.n_graphs, graphs.n_nodes, graphs.n_edges), nouns))
    sentences = [f"**{sizes[0]}** with {sizes[1]} and {sizes[2]}."]
    classes = graphs.classes
    counts = classes.value_counts()
    if len(counts):
        shown = [
            f"{code(graphs.class_names.get(text_of(name), name))} ({count:,})"
            for name, count in counts.head(6).items()
        ]
        shown += [f"{len(counts) - 6:,} more"] * (len(counts) > 6)
        shown += [f"{classes.isna().sum():,} blank"] * bool(classes.isna().any())
        owner = "node" if graphs.task == "node" else nouns[0]
        sentences.append(f"Classes of the {owner}s: {', '.join(shown)}.")
    inputs = [
        counted(len(labels.categories), f"kind of {noun}", f"kinds of {noun}")
        for labels, noun in ((graphs.node_labels, nouns[1]), (graphs.edge_labels, nouns[2]))
        if labels is not None
    ]
    if graphs.feature_names:
        inputs.append(codes(graphs.feature_names, 4))
    sentences.append(f"Inputs: {', '.join(inputs) or 'the structure alone'}.")
    if graphs.true_edges is not None:
        sentences.append(f"{counted(int(graphs.true_edges.sum()), 'edge')} marked as true.")
    return " ".join(sentences)


def _show(summary: _Summary, selection: Selection) -> None:
    text: Any = st.container()
    if not any(file.is_table for file in selection.files):  # Tables have their own preview.
        text, picture = st.columns([2, 3], gap="medium")
        with picture:
            graph_view(summary.drawing, "first-graph")
    with text:
        st.markdown(summary.sentence)
        show_notes(summary.notes[:_NOTES_IN_VIEW])
        if more := summary.notes[_NOTES_IN_VIEW:]:
            with st.popover(counted(len(more), "more note"), type="tertiary"):
                st.markdown("  \n".join(map(plain, more)))
