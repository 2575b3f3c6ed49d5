"""The tabs: checks, recurring shapes, the teacher's steps, and other explainers."""

import streamlit as st

from dashboard.figures.section import Section
from dashboard.views.explanation import case, learning, sections
from dashboard.widgets.follow_up import follow_up
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import show, show_notes, show_row
from engine.explanation.shapes import SHAPES_A_CLASS

METHOD = """\
A slow **teacher** finds the edges that matter by removing them and asking the model. A small GNN,
the **explainer**, learns from the teacher, and then weighs the edges of any new case in one pass.
Step through the paper's teacher on the case above.
"""
RECOMMENDED = """\
One removal at a time misses causes that back each other up, since each is spare while the other is
there. So the recommended teacher adds the edges in random orders, and credits each with its mean
gain: its **Shapley value**, shown here for this case.

Then the explainer **practises**. It tries a few selections of edges on the model, and moves toward
those that keep the prediction.
"""


def trust(run: RunView) -> None:
    show(run.cached(sections.accuracy))
    show_notes(run.outcome.result.notes)
    for section in run.cached(sections.cautions):
        show(section)
    show_row(*run.cached(sections.overall))
    show(Section("Each class"))
    classes = run.cached(sections.by_class)
    for first in range(0, len(classes), 2):
        for column, section in zip(st.columns(2, gap="medium"), classes[first:], strict=False):
            with column:
                show(section)
    for section in run.cached(sections.motif):
        show(section)


def shapes(run: RunView) -> None:
    st.caption(sections.about_shapes(run.outcome))
    for row, (heading, pictures) in enumerate(run.cached(sections.shapes)):
        show(heading)
        columns = st.columns(SHAPES_A_CLASS)
        for place, picture in enumerate(pictures):
            with columns[place], st.container(gap="xsmall"):
                show(picture, run.key("shape", row, place))


def learn(run: RunView) -> None:
    st.markdown(METHOD)
    choice, graphs = case.chosen(run), run.outcome.data
    found = choice and run.cached(learning.walk, choice.index, choice.k, choice.connected)
    if not choice or not found:
        st.info("Choose a case that has an edge.")
        return
    last = learning.count_steps(found)
    step = st.slider("Step", 1, last, key=run.key("step", choice.index, last))
    sentence, picture, bars = run.drawn(learning.step_sections, graphs, choice.index, found, step)
    show(sentence)
    left, right = st.columns(2, gap="medium")
    with left:
        show(picture, run.key("step-picture"))
    with right:
        show(bars, run.key("step-bars"))
    left, right = st.columns(2, gap="medium")
    with left:
        show(Section("What the recommended variant changes", RECOMMENDED))
    with right:
        show(run.drawn(learning.shapley_section, graphs, found), run.key("shapley"))


def compare(run: RunView) -> None:
    about = (
        "Both variants of Gem, and PyG's GNNExplainer and PGExplainer, on 30 of the checked cases. "
        "It takes up to a minute."
    )
    if found := follow_up(run, "compare", "Compare explainers", about=about):
        sentence, chart, table = run.drawn(sections.compared, found)
        show(sentence)
        show_row(chart, table)
