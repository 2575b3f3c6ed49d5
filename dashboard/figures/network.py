"""A picture of nodes and edges, for the page's graph view and for the offline report.

All texts here are plain text, and are never parsed as HTML or Markdown.
"""

import hashlib
import html
import json
import textwrap
from collections.abc import Hashable
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import numpy as np

from dashboard.figures.layout import spread
from dashboard.figures.style import BASELINE

# The label stands inside a circle or a box, and below the other shapes.
Shape = Literal["dot", "circle", "box", "square", "diamond", "triangle"]
LETTER_WIDTH = 7.6  # Pixels, on average, at the labels' size.


@dataclass(frozen=True)
class Node:
    """A node. Colours are "#RRGGBB", and lengths are pixels before the picture is fitted."""

    key: Hashable  # What edges and clicks call it.
    label: str = ""
    tooltip: str = ""
    colour: str = BASELINE
    shape: Shape = "dot"
    size: float = 10  # The radius. A box takes the size of its label.
    opacity: float = 1
    halo: str | None = None  # The colour of a glow behind it.
    dashed: bool = False
    position: tuple[float, float] | None = None  # y grows downward.

    @property
    def lines(self) -> list[str]:
        """The label, wrapped and cut to a size that leaves room for the other nodes."""
        return textwrap.wrap(self.label, 22, max_lines=3, placeholder="…") if self.label else []

    @property
    def reach(self) -> tuple[float, float]:
        """Half the width and half the height of the shape."""
        if self.shape != "box":
            return self.size, self.size
        lines = self.lines or [""]
        return max(map(len, lines)) * LETTER_WIDTH / 2 + 10, len(lines) * 7 + 8


@dataclass(frozen=True)
class Edge:
    """An edge between the nodes with these keys."""

    source: Hashable
    target: Hashable
    key: Hashable = None  # What a click calls it; by default (source, target).
    label: str = ""
    tooltip: str = ""
    colour: str = BASELINE
    width: float = 1.5
    opacity: float = 1
    halo: str | None = None
    dashed: bool = False
    arrows: Literal["", "to", "both"] = ""
    bend: float = 0  # From -0.5 to 0.5, for edges that would lie on each other.
    order: float = 1  # A bond's order: 2 and 3 add strokes, and 1.5 a dashed one.
    side: int = 1  # Where a second stroke goes: 1 is to the right, seen from the source.


@dataclass(frozen=True)
class Key:
    """One entry of the legend."""

    label: str
    colour: str
    mark: Literal["node", "edge", "dashed", "halo"] = "node"


@dataclass(frozen=True, eq=False)
class Drawing:
    """Nodes and edges. Unless every node has a position, the same edges give the same layout."""

    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...] = ()
    legend: tuple[Key, ...] = ()
    note: str = ""  # Such as what was left out.
    height: int = 380  # With the legend.

    @cached_property
    def ends(self) -> np.ndarray:
        """The positions in `nodes` of each edge's source and target."""
        place = {node.key: number for number, node in enumerate(self.nodes)}
        if len(place) < len(self.nodes):
            raise ValueError("Two nodes of a drawing have the same key.")
        pairs = [(place[edge.source], place[edge.target]) for edge in self.edges]
        return np.array(pairs, np.int64).reshape(-1, 2)

    @cached_property
    def positions(self) -> np.ndarray:
        if all(node.position is not None for node in self.nodes):
            return np.array([node.position for node in self.nodes], float).reshape(-1, 2)
        widths = [max(map(len, node.lines), default=0) * LETTER_WIDTH for node in self.nodes]
        scale = (np.quantile(widths, 0.8) + 75, 95) if max(widths) > 25 else (70, 60)
        return spread(len(self.nodes), self.ends) * scale

    @cached_property
    def payload(self) -> dict[str, Any]:
        """What `network.js` paints. Its `scene` changes only if something has moved."""
        from pyvis.network import Network  # It imports IPython, which takes a while.

        # An undirected pyvis network compares each new edge with all others. Its IDs are
        # positions, because it would merge "7" with "007" and refuse NumPy's numbers.
        network = Network(directed=True)
        places = self.positions.round(1).tolist()
        for number, (node, (x, y)) in enumerate(zip(self.nodes, places, strict=True)):
            look = _look(node, "tooltip", "colour", "size", "opacity", "halo", "dashed")
            network.add_node(number, shape=node.shape, x=x, y=y, look=look)
            network.node_map[number]["label"] = "\n".join(node.lines)  # Else a blank is the ID.
        for number, (edge, ends) in enumerate(zip(self.edges, self.ends.tolist(), strict=True)):
            look = _look(edge, "tooltip", "colour", "width", "opacity", "halo", "dashed")
            look |= _look(edge, "bend", "order", "side")
            network.add_edge(*ends, id=number, label=edge.label, arrows=edge.arrows, look=look)
        nodes, edges, *_ = network.get_network_data()
        keys = [node.key for node in self.nodes] + [edge.key for edge in self.edges]
        scene = hashlib.sha256(repr((keys, places, self.ends.tolist())).encode()).hexdigest()[:16]
        return {
            "scene": scene,
            "nodes": nodes,
            "edges": edges,
            "legend": [asdict(key) for key in self.legend],
            "note": self.note,
            "height": self.height,
        }


def _look(part: Node | Edge, *names: str) -> dict[str, Any]:
    values = {name: getattr(part, name) for name in names}
    return {name: v.item() if isinstance(v, np.generic) else v for name, v in values.items()}


@cache
def library() -> str:
    """The vis-network bundle inside pyvis, and the code that paints a payload with it."""
    spec = find_spec("pyvis")
    assert spec and spec.origin
    bundle = Path(spec.origin).parent / "lib" / "vis-9.1.2" / "vis-network.min.js"
    code = bundle.read_text("utf-8").partition("//# sourceMappingURL")[0]
    return f"{code}\n{Path(__file__).with_suffix('.js').read_text('utf-8')}"


def vis_script() -> str:
    """The `<script>` element that a report needs once, before its first `drawing_html`."""
    return f"<script>{library()}</script>"


def drawing_html(drawing: Drawing, element_id: str) -> str:
    """HTML that shows `drawing` with no network, in the colours of the text around it."""
    name, payload = (json.dumps(v).replace("<", "\\u003c") for v in (element_id, drawing.payload))
    return (
        f'<div id="{html.escape(element_id)}"></div>'
        f"<script>new WhyboardNetwork(document.getElementById({name})).show({payload})</script>"
    )
