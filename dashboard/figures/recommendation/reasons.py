"""Why one user gets one item: the score's parts, the paths, the causal diagram and the taste."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.figures.network import Drawing, Edge, Key, Node
from dashboard.figures.recommendation.lists import short
from dashboard.figures.style import ANSWER, BASELINE, CONTRAST, PAIR, chart
from engine.recommendation.catalogue import Catalogue

MOST_ATTRIBUTES, MOST_LIKED = 5, 7


def score_parts(parts: pd.Series, debias: float) -> go.Figure:
    """A waterfall from the three parts to the factual score, and the debiased one beneath."""
    steps = parts[["collaborative", "preference", "short_cut"]].to_numpy(float)
    values = [*steps, steps.sum(), steps.sum() - debias * steps[2]]
    bars = go.Bar(
        y=["Collaborative", "Preference", "Short cut", "<b>Factual</b>", "<b>Debiased</b>"],
        x=values,
        base=[0, *np.cumsum(steps[:2]), 0, 0],
        orientation="h",
        marker_color=[BASELINE, ANSWER, CONTRAST, CONTRAST, ANSWER],
        marker_opacity=[0.6, 0.6, 0.6, 1, 1],
        text=[f"{value:+.2f}" for value in values[:3]] + [f"{value:.2f}" for value in values[3:]],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return chart(
        bars, x="Score", height=300, yaxis={"autorange": "reversed"}, margin={"r": 45, "t": 10}
    )


def attribute_names(attributes: pd.DataFrame) -> list[str]:
    """Such as "genre: Drama". Of a relation called "film.film.genre", the last part is enough."""
    return [
        value
        if not relation or value.startswith(f"{relation}: ")
        else f"{relation.rpartition('.')[2]}: {value}"
        for relation, value in attributes[["relation", "value"]].itertuples(index=False)
    ]


def path_graph(catalogue: Catalogue, item: int, paths: pd.DataFrame) -> Drawing:
    """History → attribute → item, in three columns, through the rarest attributes."""
    attributes = paths["attribute"].unique()[:MOST_ATTRIBUTES]
    near = paths[paths["attribute"].isin(attributes)]
    # Each attribute gets one liked item before any gets a second.
    turns = near.iloc[np.argsort(near.groupby("attribute").cumcount().to_numpy(), kind="stable")]
    near = near[near["liked"].isin(turns["liked"].unique()[:MOST_LIKED])]
    counts = paths.groupby("attribute")["items"].agg(["size", "first"]).loc[attributes]
    liked = near["liked"].unique()

    def column(kind: str, keys: np.ndarray, names: list[str], x: int, colour: str) -> list[Node]:
        tips = names
        if kind == "attribute":
            tips = [
                f"{name}\n{own:,} of the user's items, and {everyone:,} in all"
                for name, (own, everyone) in zip(names, counts.to_numpy(), strict=True)
            ]
        places = (np.arange(len(keys)) - (len(keys) - 1) / 2) * (48 if kind == "liked" else 62)
        return [
            Node((kind, key), name, tip, colour, "box", position=(x, y))
            for key, name, tip, y in zip(keys.tolist(), names, tips, places, strict=True)
        ]

    nodes = [
        *column("liked", liked, list(catalogue.labels[liked]), 0, BASELINE),
        *column(
            "attribute",
            attributes,
            attribute_names(catalogue.attributes.iloc[attributes]),
            250,
            PAIR[0],
        ),
        *column("item", np.array([item]), [catalogue.labels[item]], 480, ANSWER),
    ]
    edges = [
        Edge(("liked", start), ("attribute", middle), arrows="to")
        for start, middle in near[["liked", "attribute"]].to_numpy().tolist()
    ]
    edges += [
        Edge(("attribute", key), ("item", item), colour=ANSWER, width=2, arrows="to")
        for key in attributes.tolist()
    ]
    legend = Key("Liked", BASELINE), Key("Shared attribute", PAIR[0]), Key("This item", ANSWER)
    note = f"{len(near):,} of {len(paths):,} paths" if len(near) < len(paths) else ""
    return Drawing(tuple(nodes), tuple(edges), legend, note, height=330)


def together_graph(catalogue: Catalogue, item: int, together: pd.Series) -> Drawing:
    """History → item. `together` is from `one_user.liked_together`."""
    places = {key: (0, 48 * row) for row, key in enumerate(together.index)}
    places[item] = 380, 24 * (len(together) - 1)
    nodes = tuple(
        Node(key, name, name, ANSWER if key == item else BASELINE, "box", position=place)
        for (key, place), name in zip(places.items(), catalogue.labels[list(places)], strict=True)
    )
    edges = tuple(Edge(key, item, label=f"{both:,}", arrows="to") for key, both in together.items())
    return Drawing(nodes, edges, (Key("Liked", BASELINE), Key("This item", ANSWER)), height=330)


def causal_diagram(parts: pd.Series) -> Drawing:
    """The paper's graph, with one user's effects on one item's score."""
    total, direct, indirect = (
        f"{parts[f'{n}_effect']:+.2f}" for n in ("total", "direct", "indirect")
    )
    boxes = {
        "K": ("K: the graph's structure", (0, 0), "Which items have which attributes."),
        "A": ("A: the user's attributes", (170, -105), "The attributes of what the user liked."),
        "U": ("U: preference", (170, 105), "What the user wants, beyond the average user."),
        "S": (f"S: score, total effect {total}", (430, 0), "Against a user with average likes."),
        "I": ("I: the item", (480, 125), "The item that is scored."),
    }
    nodes = tuple(
        Node(key, name, tip, PAIR[0] if key == "S" else BASELINE, "box", position=place)
        for key, (name, place, tip) in boxes.items()
    )
    edges = (
        *(Edge(*ends, arrows="to") for ends in (("K", "A"), ("K", "U"), ("I", "S"))),
        Edge("A", "U", colour=ANSWER, width=3, arrows="to"),
        Edge("U", "S", label=f"indirect {indirect}", colour=ANSWER, width=3, arrows="to"),
        Edge(
            "A", "S", label=f"direct {direct}", colour=CONTRAST, width=3, arrows="to", dashed=True
        ),
    )
    legend = Key("Kept: through preference", ANSWER, "edge"), Key("Removed", CONTRAST, "dashed")
    return Drawing(nodes, edges, legend, height=320)


def taste_bars(shares: pd.DataFrame) -> go.Figure:
    """`shares` is from `one_user.taste`."""
    places, names = list(range(len(shares))), attribute_names(shares)
    own = go.Bar(
        x=shares["own"].tolist(), y=places, orientation="h", name="This user", marker_color=PAIR[0]
    )
    usual = go.Scatter(
        x=shares["usual"].tolist(),
        y=places,
        name="Everyone",
        mode="markers",
        marker={"symbol": "diamond", "size": 11, "color": BASELINE, "line": {"width": 1}},
    )
    return chart(
        own,
        usual,
        x="Share of liked items with the attribute",
        height=320,
        hovermode="y unified",
        xaxis={"tickformat": ".0%"},
        yaxis={"tickvals": places, "ticktext": [short(n, 30) for n in names]}
        | {"autorange": "reversed"},
    )
