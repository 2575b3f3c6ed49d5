"""The sections on the inside of SCI, and on the methods compared."""

import pandas as pd

from dashboard.figures.effects import methods as figures
from dashboard.figures.effects.units import Units
from dashboard.figures.section import Section
from engine.core.outcome import Outcome

_SPACES = {
    "common": ("Common subspace", "What both outcomes share. The arms should be well mixed."),
    "control": ("Control subspace", "What matters only without the treatment."),
    "treated": ("Treated subspace", "What matters only with the treatment."),
}
_COLUMNS = {"method": "Method", "r_loss": "R-loss", "root_pehe": "√PEHE", "weight": "Weight"}


def losses(outcome: Outcome) -> Section:
    share = outcome.model.weights_.get("sci", 0.0)
    return Section(
        "Training the network",
        f"SCI, the neural network, makes up {share:.0%} of the estimated effects."
        + " Other learners did better on this data." * (share < 0.1),
        figures.losses(outcome.result.losses),
        "Each term of the loss, times its weight. Factual is the error on observed outcomes. "
        "Balance and HSIC measure how well the codes tell the arms apart; near zero, they cannot.",
    )


def subspaces(outcome: Outcome) -> list[Section]:
    codes, units = outcome.result.subspaces, Units.of(outcome.result.findings)
    return [
        Section(title, "", figures.subspace(codes[codes["space"] == space], units), caption)
        for space, (title, caption) in _SPACES.items()
    ]


def comparison(outcome: Outcome, fuller: pd.DataFrame | None = None) -> list[Section]:
    """A chart and a table, of the fit's own members or of the follow-up's `fuller` list."""
    table = outcome.result.comparison if fuller is None else fuller
    shown = table[[name for name in _COLUMNS if name in table]].rename(columns=_COLUMNS)
    truth = " √PEHE is the typical miss of the true effect." * ("root_pehe" in table)
    return [
        Section(
            "Better than one effect for everyone?",
            content=figures.comparison(table, Units.of(outcome.result.findings)),
            caption="Judged by R-loss on rows that each model had not seen. Further right is "
            "better, and an interval across zero is no clear gain over a constant.",
        ),
        Section(
            "Held-out errors",
            content=shown.round({"Weight": 2}),
            caption="Lower is better. Most of the R-loss is noise that no method can remove, so "
            f"small gaps count.{truth} Weight is the share in the stack.",
        ),
    ]
