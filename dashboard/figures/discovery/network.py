"""A network, the matrix of its pairs, and the strength of its edges."""

import math

import numpy as np
import plotly.graph_objects as go

from dashboard.figures.discovery.names import COLOURS, short, verdict_name
from dashboard.figures.network import Drawing, Edge, Key, Node
from dashboard.figures.style import ANSWER, BASELINE, CONTRAST, chart
from engine.data.ids import text_of
from engine.discovery.result import NetworkResult

MOST_EDGES = 200
SOLID = 0.8  # The strength from which an edge counts as steady.
_MOST_LONE_NODES = 20
_CELLS = {
    "x_causes_y": "Row causes column",
    "y_causes_x": "Column causes row",
    "confounded": "Common cause",
    "undecided": "Undecided",
    "independent": "No dependence found",
}
_MIRRORED = {"x_causes_y": "y_causes_x", "y_causes_x": "x_causes_y"}


def edge_name(source: str, target: str, directed: bool) -> str:
    return f"{source} {'→' if directed else '—'} {target}"


def drawing(result: NetworkResult, chosen: int | None = None, height: int = 380) -> Drawing:
    """The strongest edges. An edge's key is its row in the table of edges."""
    edges = []
    for row, edge in enumerate(result.edges.head(MOST_EDGES).itertuples()):
        source, target = text_of(edge.source), text_of(edge.target)
        is_measured = not math.isnan(edge.strength)
        strength = f", in {edge.strength:.0%} of resamples" if is_measured else ""
        edges.append(
            Edge(
                source,
                target,
                key=row,
                tooltip=edge_name(source, target, edge.directed) + strength,
                colour=ANSWER if edge.directed else BASELINE,
                width=1 + 2 * edge.strength if is_measured else 2,
                dashed=edge.strength < SOLID,
                arrows="to" if edge.directed else "",
                halo=CONTRAST if row == chosen else None,
            )
        )
    joined = {end for edge in edges for end in (edge.source, edge.target)}
    names = [text_of(variable.name) for variable in result.variables]
    hidden = set([name for name in names if name not in joined][_MOST_LONE_NODES:])
    nodes = [
        Node(name, name, f"{name}: {len(variable.values)} values", shape="box")
        for name, variable in zip(names, result.variables, strict=True)
        if name not in hidden
    ]
    legend = (
        Key("Direction settled", ANSWER, "edge"),
        Key("Direction open", BASELINE, "edge"),
        Key(f"In under {SOLID:.0%} of resamples", BASELINE, "dashed"),
    )
    is_cut = hidden or len(result.edges) > MOST_EDGES
    note = f"Showing {len(edges)} of {len(result.edges):,} edges, {len(nodes)} columns."
    return Drawing(tuple(nodes), tuple(edges), legend, note if is_cut else "", height)


def pair_matrix(result: NetworkResult) -> go.Figure:
    """Each pair's verdict as a square, whose `customdata` is its row in the table of pairs."""
    pairs = result.pairs
    judged = {*pairs["x"], *pairs["y"]}
    names = [variable.name for variable in result.variables if variable.name in judged]
    place = {name: at for at, name in enumerate(names)}
    cells: dict[str, list[tuple[int, int, int, str]]] = {verdict: [] for verdict in _CELLS}
    for row, pair in enumerate(pairs.itertuples()):
        x, y = short(pair.x, 30), short(pair.y, 30)
        tip = f"{x} and {y}<br>{verdict_name(pair.verdict, x, y)}"
        cells[pair.verdict].append((place[pair.y], place[pair.x], row, tip))
        cells[_MIRRORED.get(pair.verdict, pair.verdict)].append(
            (place[pair.x], place[pair.y], row, tip)
        )
    side = float(np.clip(420 / max(len(names), 1), 12, 36))
    traces = []
    for verdict, found in cells.items():
        if found:
            columns, rows, numbers, tips = zip(*found, strict=True)
            traces.append(
                go.Scatter(
                    x=columns,
                    y=rows,
                    customdata=numbers,
                    hovertext=tips,
                    hoverinfo="text",
                    name=_CELLS[verdict],
                    mode="markers",
                    marker={"symbol": "square", "size": side * 0.82, "color": COLOURS[verdict]},
                    unselected={"marker": {"opacity": 0.7}},
                )
            )
    axis = {
        "tickvals": list(range(len(names))),
        "ticktext": [short(name, 14) for name in names],
        "tickfont": {"size": min(12, side * 0.8)},
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
    }
    return chart(
        *traces,
        height=int(side * len(names) + 150),
        xaxis=axis | {"range": [-0.6, len(names) - 0.4], "tickangle": -45},
        yaxis=axis | {"range": [len(names) - 0.4, -0.6]},
        legend={"itemsizing": "constant"},
    )


def weakest_edges(result: NetworkResult, most: int = 15) -> go.Figure:
    edges = result.edges.tail(most)
    names = [edge_name(short(e.source), short(e.target), e.directed) for e in edges.itertuples()]
    trace = go.Bar(
        x=edges["strength"],
        orientation="h",
        marker={"color": np.where(edges["directed"], ANSWER, BASELINE)},
        hovertemplate="%{x:.0%}<extra></extra>",
    )
    return chart(
        trace,
        x="Share of resamples with the edge",
        height=90 + 22 * len(edges),
        xaxis={"range": [0, 1.04], "tickformat": ".0%"},
        yaxis={"tickvals": list(range(len(names))), "ticktext": names},
        margin={"t": 10},
    )
