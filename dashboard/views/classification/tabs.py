"""The tabs about the whole set: attention, checks, comparisons and the method itself."""

import streamlit as st

from dashboard.figures.section import Section
from dashboard.views.classification import graph_sections, sections
from dashboard.widgets.follow_up import follow_up
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import show, show_notes, show_row
from engine.classification.ablations import QUICK_GROUPS

COMPARISONS = {
    "branches": "Each branch alone",
    "fusion": "Fusion and SVM",
    "kernel": "Kernels",
    "rank": "Nyström rank",
    "network": "GCN and GAT (slow)",
    "published": "Published (very slow)",
    "code_width": "Code width (very slow)",
}
METHOD = """\
KerGIN asks two judges. The **kernel** gives each node a colour that stands for its
neighbourhood, and finds the training graphs with the most colours in common. The **network**
passes learnt messages along the edges for a few steps, and sums them. **Attention** then weighs
the two votes, graph by graph.

In the recommended variant the judges train apart, and the attention is fitted on their votes
for graphs that they did not see. The published variant trains all three together, so its
weights depend on the seed and explain little.
"""


def attention(run: RunView) -> None:
    weights, shares = run.cached(sections.by_class)
    show_row(weights, shares)
    if not run.applied:
        show(Section("Between seeds"))
        about = "Trains three more times on the same graphs."
        if stability := follow_up(run, "seeds", "Try other seeds", about=about):
            show(run.drawn(sections.between_seeds, run.outcome, stability))


def trust(run: RunView) -> None:
    for section in run.cached(sections.twins):
        show(section)
    show_notes(run.outcome.result.notes)
    if not run.outcome.result.tested.any():
        st.info("Accuracy, confusion and calibration need held-out graphs that have a class.")
    checks = run.cached(sections.checks)
    for first in range(0, len(checks), 2):
        show_row(*checks[first : first + 2])


def compare(run: RunView) -> None:
    for section in run.cached(sections.twins):
        if section.tone == "warning":
            show(section)
    groups = st.pills(
        "The paper's comparisons to run on these graphs",
        COMPARISONS,
        selection_mode="multi",
        default=QUICK_GROUPS,
        format_func=COMPARISONS.__getitem__,
        key=run.key("comparisons"),
    )
    about = "Five folds. The first four choices together take about six times as long as the fit."
    chosen = [group for group in COMPARISONS if group in groups]
    if found := follow_up(run, "compare", "Cross-validate", about=about, groups=chosen):
        sentence, chart, table = run.drawn(sections.compared, found)
        show(sentence)
        show_row(chart, table, widths=[3, 2])


def method(run: RunView) -> None:
    st.markdown(METHOD)
    show(
        Section(
            "WL step by step",
            "Nodes start with their labels as colours. In each round, two nodes keep the same "
            "colour only if their neighbours had the same colours.",
        )
    )
    names = run.cached(graph_sections.listed, "All graphs", "")
    left, middle, right = st.columns(3, gap="medium")
    first, second = (
        column.selectbox(
            label, names, min(place, len(names) - 1), names.__getitem__, key=run.key("wl", place)
        )
        for place, (column, label) in enumerate([(left, "First graph"), (middle, "Second graph")])
    )
    rounds = right.slider("Round", 0, 7, 1, key=run.key("round"))
    show_wl_round(run.cached(graph_sections.own_wl_round, first, second, rounds))


def show_wl_round(parts: list[Section]) -> None:
    """Draw what `wl_round` returns."""
    for place, column in enumerate(st.columns(3, gap="medium"), start=1):
        with column:
            show(parts[place], key=f"classification:wl:{place}")
    show(parts[0])
