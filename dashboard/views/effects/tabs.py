"""The headline, and the tabs that lay out sections."""

import streamlit as st

from dashboard.figures.effects.units import Units
from dashboard.figures.section import Section
from dashboard.views.effects import benefit_sections, method_sections, sections, trust_sections
from dashboard.widgets.follow_up import follow_up
from dashboard.widgets.run_view import RunView
from dashboard.widgets.sections import show, show_row
from engine.core.outcome import Outcome

# The reference costs a second fit, which a larger study should have to ask for.
_MOST_ROWS_UNASKED = 100_000


def headline(run: RunView) -> None:
    for part in sections.answer, sections.warnings, sections.variation:
        show(run.cached(part))
    left, right = st.columns([2, 1], gap="medium")
    picture, reference = left.container(), None
    with right:
        show(run.cached(sections.averages), run.key("averages"))
    if not run.applied:
        with left:
            reference = follow_up(
                run,
                "reference",
                "Add the reference",
                about="How wide would this be if nothing varied? It takes a second fit.",
                auto=len(run.outcome.data.table) <= _MOST_ROWS_UNASKED,
            )
    with picture:
        show(run.drawn(sections.histogram, run.outcome, reference), run.key("histogram"))


def new_rows(run: RunView) -> None:
    show(run.cached(sections.scored_rows))


def _columns_to_group_by(outcome: Outcome) -> list[str]:
    """The covariates, with those that drive the effect first."""
    return list(dict.fromkeys([*outcome.result.drivers["column"], *outcome.model.covariates_]))


def who_benefits(run: RunView) -> None:
    show(run.cached(benefit_sections.caution))
    show_row(run.cached(benefit_sections.fifths), run.cached(benefit_sections.drivers))
    left, right = st.columns(2, gap="medium")
    if names := run.cached(_columns_to_group_by):
        with left:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown("#### By group", anchors=False, width="content")
                name = st.selectbox(
                    "Group by", names, key=run.key("group-by"), label_visibility="collapsed"
                )
            show(run.cached(benefit_sections.by_column, name), run.key("groups"))
    with right:
        show(run.cached(benefit_sections.rules))


def whom_to_treat(run: RunView) -> None:
    show(run.cached(benefit_sections.caution))
    units = Units.of(run.outcome.result.findings)
    controls, picture = st.columns([1, 2], gap="medium")
    with controls:
        unit = "percentage points" if units.question.share else "the outcome's units"
        typed = st.number_input(
            f"Cost of treating one, in {unit}",
            min_value=0.0,
            step=5 * 10.0**-units.decimals,
            format="%g",
            key=run.key("cost"),
            help="The least benefit that makes a treatment worth giving.",
        )
        top = st.slider("Treat the top", 0, 100, 50, format="%d%%", key=run.key("top"))
        show(run.cached(benefit_sections.policies, typed / units.factor, top))
    with picture:
        show(run.cached(benefit_sections.qini, typed / units.factor, top), run.key("qini"))


def trust(run: RunView) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        show(run.cached(trust_sections.overlap))
        show(run.cached(trust_sections.sensitivity))
    with right:
        show(run.cached(trust_sections.balance))
        heading = st.empty()
        about = "Does a made-up treatment, which does nothing, show an effect too?"
        table = follow_up(run, "placebo", "Try a placebo", about=about)
        with heading.container():
            waiting = Section("A placebo")
            show(
                waiting if table is None else run.drawn(trust_sections.placebo, run.outcome, table)
            )
        show(run.cached(trust_sections.assumptions))


def inside(run: RunView) -> None:
    show(run.cached(method_sections.losses))
    show_row(*run.cached(method_sections.subspaces))


def compare(run: RunView) -> None:
    about = "Adds the methods that this run did not train, such as SCI's other variant."
    fuller = follow_up(run, "compare", "Compare all methods", about=about)
    show_row(*run.drawn(method_sections.comparison, run.outcome, fuller))
