"""One graph of a `GraphSet`, or one node's neighbourhood, as a `Drawing`.

Nodes and edges are named by their positions in the whole set, which are also their keys in clicks.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures import molecules, style
from dashboard.figures.layout import link_matrix, spread
from dashboard.figures.network import Drawing, Edge, Key, Node
from engine.data.graphs import GraphSet
from engine.data.ids import text_of

_MOST_EDGES = 1500
_FADED = 0.4


def draw_graph(
    graphs: GraphSet,
    index: int,
    *,
    hops: int | None = 3,
    most_nodes: int | None = None,
    weights: Mapping[int, float] | None = None,
    highlighted: Iterable[int] | None = None,
    removed: Iterable[int] = (),
    truth: bool = False,
    marked: Iterable[int] = (),
    colour: str = style.ANSWER,
    meaning: str = "Explanation",
    node_colours: Mapping[int, str] | None = None,
    node_texts: Mapping[int, str] | None = None,
    node_tips: Mapping[int, str] | None = None,
    edge_tips: Mapping[int, str] | None = None,
    legend: Iterable[Key] = (),
    height: int = 380,
) -> Drawing:
    """Draw case `index`: a graph, or the nodes within `hops` of a node (None: its whole graph).

    `highlighted` edges and `marked` nodes stand out in `colour`, which the legend calls
    `meaning`; given `highlighted`, the rest fades. `removed` edges are dashed, and `truth` marks
    the set's true edges. None of these moves a node. Past `most_nodes`, the ends of the edges
    with the largest `weights` are kept, then the nodes nearest to the case.
    """
    lit, gone, glowing = set(() if highlighted is None else highlighted), set(removed), set(marked)
    weights = {} if weights is None else dict(weights)
    part = _Part(graphs, index, hops, most_nodes, weights, lit | gone, glowing)
    fading = highlighted is not None
    touched = {*graphs.edges[sorted(lit)].ravel().tolist(), *glowing, part.centre}

    nodes = []
    for node in part.plain_nodes():
        key: Any = node.key
        text = (node_texts or {}).get(key)
        if text is not None:
            inside = len(text) <= 3
            node = replace(node, label=text, shape="circle" if inside else "dot", size=13)
        unlabelled = graphs.node_labels is None and key in touched
        nodes.append(
            replace(
                node,
                colour=(node_colours or {}).get(key, colour if unlabelled else node.colour),
                opacity=_FADED if fading and key not in touched else 1,
                halo=colour if key in glowing or key == part.centre else None,
                tooltip=_joined(node.tooltip, (node_tips or {}).get(key)),
            )
        )

    edges = []
    for edge in part.plain_edges():
        key = edge.key
        is_true = truth and graphs.true_edges is not None and bool(graphs.true_edges[key])
        look: dict[str, Any] = {"opacity": edge.opacity * (0.55 if fading else 1)}
        if key in gone:
            look = {"colour": style.WARNING, "dashed": True, "width": 2.5, "opacity": 1}
        elif key in lit:
            look = {"colour": colour, "width": 4.5, "opacity": 1}
        tip = _joined(
            edge.tooltip,
            f"Weight {weights[key]:.3g}" if key in weights else None,
            "Part of the true motif" if is_true else None,
            (edge_tips or {}).get(key),
        )
        edges.append(replace(edge, halo=style.TRUTH if is_true else None, tooltip=tip, **look))

    keys = [
        (bool(lit) and meaning, Key(meaning, colour, "edge")),
        (glowing and not lit and meaning, Key(meaning, colour, "halo")),
        (any(edge.halo for edge in edges), Key("True motif", style.TRUTH, "halo")),
        (gone, Key("Removed", style.WARNING, "dashed")),
    ]
    own = () if node_colours else part.label_keys()
    shown = (*(key for wanted, key in keys if wanted), *own, *legend)
    return Drawing(tuple(nodes), tuple(edges), shown, part.note, height)


def _joined(*lines: str | None) -> str:
    return "\n".join(filter(None, lines))


def _names(labels: pd.Categorical | None, meanings: dict[str, str]) -> list[str]:
    """What to call each category. One more entry, the last, is for the code of a blank."""
    texts = [] if labels is None else map(text_of, labels.categories.tolist())
    return [*(meanings.get(text, text) for text in texts), ""]


class _Part:
    """The nodes and edges of a case that fit in a picture, before anything is highlighted."""

    def __init__(
        self,
        graphs: GraphSet,
        index: int,
        hops: int | None,
        most_nodes: int | None,
        weights: dict[int, float],
        needed_edges: set[int],
        needed_nodes: set[int],
    ) -> None:
        self.graphs = graphs
        self.centre = None if graphs.cases is None else int(graphs.cases[index])
        self.graph = index if self.centre is None else int(graphs.node_graph[self.centre])
        first, last = graphs.node_starts[self.graph : self.graph + 2]
        start, end = graphs.edge_starts[self.graph : self.graph + 2]
        pairs = graphs.edges[start:end] - first
        nearby = self.centre is not None and hops is not None
        most = most_nodes or (120 if nearby else 700)
        ranked = np.arange(last - first)
        if nearby or len(ranked) > most:
            origin = None if self.centre is None else self.centre - first
            ranked = _nearest_first(len(ranked), pairs, origin, hops if nearby else None)
        heaviest = sorted(weights, key=lambda edge: -weights[edge])[: most // 3]
        wanted = np.append(graphs.edges[heaviest].ravel(), ranked + first)
        if self.centre is not None:
            wanted = np.append(self.centre, wanted)
        needed = [*graphs.edges[sorted(needed_edges)].ravel(), *needed_nodes]
        nodes = np.union1d(pd.unique(wanted)[:most], np.array(needed, np.int64))
        self.nodes = nodes[(nodes >= first) & (nodes < last)]

        place = np.full(last - first, -1)
        place[self.nodes - first] = np.arange(len(self.nodes))
        among = np.flatnonzero((place[pairs] >= 0).all(axis=1))
        self.links = place[pairs[among]]  # The layout sees them all, drawn or not.
        drawn = np.arange(len(among))
        if len(among) > _MOST_EDGES:
            sample = np.random.default_rng(0).choice(len(among), _MOST_EDGES, replace=False)
            kept = np.isin(among + start, [*needed_edges, *heaviest])
            drawn = np.union1d(sample, np.flatnonzero(kept))
        self.edges, self.ends = among[drawn] + start, self.links[drawn]

        whole = {"nodes": (len(self.nodes), len(ranked)), "edges": (len(drawn), len(among))}
        cuts = [f"{n:,} of {of:,} {noun}" for noun, (n, of) in whole.items() if n < of]
        self.note = f"Showing {' and '.join(cuts)}" if cuts else ""
        if not len(self.nodes):
            self.note = "This graph has no nodes"
        self.node_names = _names(graphs.node_labels, graphs.label_names)
        self.edge_names = _names(graphs.edge_labels, graphs.edge_label_names)
        self.node_codes = _codes(graphs.node_labels, self.nodes)
        self.edge_codes = _codes(graphs.edge_labels, self.edges)
        self.chemical = (
            0 < len(self.nodes) == last - first
            and len(among) <= min(1.5 * len(self.nodes), _MOST_EDGES)
            and (graphs.smiles is not None or molecules.are_elements(self.node_names[:-1]))
        )
        self.lettered = max(map(len, self.node_names)) in (1, 2, 3)
        self.orders = [1.0] * len(self.edges)
        if self.chemical:
            orders = molecules.bond_orders(self.edge_names)
            self.orders = [orders[code] for code in self.edge_codes]
        self.places = self._places()

    def _places(self) -> np.ndarray:
        if not self.chemical:
            return spread(len(self.nodes), self.links)
        smiles = None if self.graphs.smiles is None else self.graphs.smiles[self.graph]
        symbols = [self.node_names[code] for code in self.node_codes]
        return molecules.atom_places(symbols, self.ends, self.orders, smiles)

    def _colour(self, code: int) -> str:
        if self.chemical:
            return molecules.element_colour(self.node_names[code])
        return style.BASELINE if code < 0 or len(self.node_names) < 3 else style.category(code)

    def plain_nodes(self) -> list[Node]:
        graphs = self.graphs
        scale = (52, 52) if self.chemical else (68, 54)
        features = graphs.node_features[self.nodes, :6].tolist()
        ids = [text_of(name) for name in graphs.node_ids[self.nodes].tolist()]
        short_ids = graphs.node_labels is None and max(map(len, ids), default=0) <= 3
        nodes = []
        for number, (key, code) in enumerate(
            zip(self.nodes.tolist(), self.node_codes, strict=True)
        ):
            name = self.node_names[code]
            facts = [
                f"{feature}: {'blank' if np.isnan(value) else format(value, '.4g')}"
                for feature, value in zip(graphs.feature_names, features[number], strict=False)
            ]
            title = f"{'Atom' if self.chemical else 'Node'} {ids[number]}"
            named = self.centre is not None and (key == self.centre or len(ids) <= 30)
            inside = self.lettered or (named and short_ids)
            x, y = self.places[number] * scale
            nodes.append(
                Node(
                    key,
                    label=name if self.lettered else ids[number] if named else "",
                    tooltip=_joined(f"{title}: {name}" if name else title, *facts),
                    colour=self._colour(code),
                    shape="circle" if inside else "dot",
                    size=9 if self.chemical and name == "H" else 13 if inside else 8,
                    position=(x, y),
                )
            )
        return nodes

    def plain_edges(self) -> list[Edge]:
        ids = [text_of(name) for name in self.graphs.node_ids[self.nodes].tolist()]
        keys = self.nodes.tolist()
        sides = molecules.inner_sides(self.places, self.ends) if self.chemical else None
        dense = len(self.edges) > 2.5 * len(self.nodes)
        edges = []
        for number, (key, (a, b)) in enumerate(
            zip(self.edges.tolist(), self.ends.tolist(), strict=True)
        ):
            name = self.edge_names[self.edge_codes[number]]
            edges.append(
                Edge(
                    keys[a],
                    keys[b],
                    key,
                    tooltip=f"{ids[a]} – {ids[b]}{f': {name}' if name else ''}",
                    width=1.2 if dense else 2,
                    opacity=0.6 if dense else 1,
                    order=self.orders[number],
                    side=sides[number] if sides else 1,
                )
            )
        return edges

    def label_keys(self) -> list[Key]:
        """A legend for the labels that are too long to stand in their nodes."""
        codes = [] if self.lettered else sorted(set(self.node_codes) - {-1})
        return [Key(self.node_names[c], self._colour(c)) for c in codes[: len(style.CATEGORIES)]]


def _codes(labels: pd.Categorical | None, positions: np.ndarray) -> list[int]:
    return [-1] * len(positions) if labels is None else labels.codes[positions].tolist()


def _nearest_first(
    count: int, pairs: np.ndarray, origin: int | None, hops: int | None
) -> np.ndarray:
    """The nodes within `hops` of `origin`, or of the best connected node, by their distance."""
    from scipy.sparse import csgraph

    if origin is None:
        origin = int(np.bincount(pairs.ravel(), minlength=count).argmax())
    links = link_matrix(count, pairs)
    reach = np.inf if hops is None else hops
    distances = csgraph.dijkstra(links, False, origin, unweighted=True, limit=reach)
    order = np.argsort(distances, kind="stable")
    return order[distances[order] <= reach]
