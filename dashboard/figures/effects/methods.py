"""The inside of SCI, and the methods side by side."""

import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.effects.intervals import intervals
from dashboard.figures.effects.units import Units
from dashboard.figures.style import ANSWER, PAIR, chart, faded

_TERMS = {
    "factual": "Factual",
    "balance": "Balance",
    "pseudo": "Pseudo",
    "hsic": "HSIC",
    "reconstruction": "Reconstruction",
    "sparsity": "Group lasso",
    "weight_decay": "Weight decay",
}


def losses(table: pd.DataFrame) -> go.Figure:
    """A panel for each term in use, since their sizes are far apart."""
    terms = [term for term in _TERMS if table[term].any()]
    grid = {"rows": 1, "columns": len(terms), "pattern": "independent", "xgap": 0.35}
    figure = chart(height=230, showlegend=False, grid=grid)
    for place, term in enumerate(terms):
        axis = str(place + 1) if place else ""
        figure.add_scatter(
            x=table["step"].to_numpy(),
            y=table[term].to_numpy(),
            name=_TERMS[term],
            line={"color": ANSWER},
            xaxis=f"x{axis}",
            yaxis=f"y{axis}",
        )
        above = {"xref": f"x{axis} domain", "x": 0.5, "yref": "paper", "y": 1, "yanchor": "bottom"}
        figure.add_annotation(text=_TERMS[term], showarrow=False, **above)
        figure.update_layout({f"xaxis{axis}": {"title": {"text": "Step"}, "nticks": 3}})
    return figure.update_layout(yaxis_title_text="Weighted loss")


def subspace(codes: pd.DataFrame, units: Units) -> go.Figure:
    figure = chart(x="First component", y="Second component", height=300)
    for treated, colour in zip((True, False), PAIR, strict=True):
        own = codes[codes["treated"] == treated]
        figure.add_scatter(
            x=own["x"].to_numpy(),
            y=own["y"].to_numpy(),
            name=units.arm(treated),
            mode="markers",
            marker={
                "color": faded(colour, 0.75),
                "size": 6,
                "symbol": "circle" if treated else "x",
            },
            hoverinfo="name",
        )
    return figure


def comparison(table: pd.DataFrame, units: Units) -> go.Figure:
    table = table.rename(columns={"gain": "estimate"})
    title = "Fall in the effects' squared error"
    return intervals(table, list(table["method"]), title, units.factor**2)
