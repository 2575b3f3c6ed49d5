"""A `Drawing` as an SVG image on white, for slides and papers."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from dashboard.figures.network import LETTER_WIDTH, Drawing, Edge, Node
from engine.data.graphml import xml_text

_INK = "#1C2530"
_CORNERS = {
    "square": [1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j],
    "diamond": [1.2, 1.2j, -1.2, -1.2j],
    "triangle": [-1.2j, 1.1 + 0.8j, -1.1 + 0.8j],
}


def drawing_svg(drawing: Drawing) -> bytes:
    """The picture with its legend. Tooltips become titles."""
    places = drawing.positions @ [1, 1j]
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif"})
    paper = _add(svg, "rect", fill="#FFFFFF")
    links = list(zip(drawing.edges, drawing.ends.tolist(), strict=True))
    for edge, (a, b) in links:
        if edge.halo:
            _stroke(svg, _path(places[a], places[b], edge.bend), _tint(edge.halo, 0.38), 17)
    for node, place in zip(drawing.nodes, places, strict=True):
        if node.halo:
            _shape(svg, node, place, 7, fill=_tint(node.halo, 0.45))
    for edge, (a, b) in links:
        _edge(svg, edge, places[a], places[b], drawing.nodes[a], drawing.nodes[b])
    for node, place in zip(drawing.nodes, places, strict=True):
        _node(svg, node, place)

    wide = [max([n.reach[0], *(len(s) * LETTER_WIDTH / 2 for s in n.lines)]) for n in drawing.nodes]
    left = min(places.real - wide, default=0) - 25
    right = max(places.real + wide, default=0) + 25
    top, bottom = min(places.imag, default=0) - 45, max(places.imag, default=0) + 70
    for key in drawing.legend:
        mark = f"M{left + 16:.1f} {bottom:.1f}h{0 if key.mark == 'node' else 16}"
        colour = _tint(key.colour, 0.4) if key.mark == "halo" else key.colour
        _stroke(
            svg, mark, colour, 3 if key.mark in ("edge", "dashed") else 11, key.mark == "dashed"
        )
        _text(svg, key.label, complex(left + 44, bottom), 13, _INK, "start")
        right, bottom = max(right, left + 54 + len(key.label) * LETTER_WIDTH), bottom + 20
    if drawing.note:
        _text(svg, drawing.note, complex(left + 12, bottom), 13, _tint(_INK, 0.7), "start")
        right, bottom = max(right, left + 22 + len(drawing.note) * LETTER_WIDTH), bottom + 20
    box = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    paper.attrib |= {name: f"{value:.0f}" for name, value in box.items()}
    svg.set("viewBox", " ".join(paper.attrib[name] for name in box))
    svg.attrib |= {name: paper.attrib[name] for name in ("width", "height")}
    return tostring(svg, "utf-8", xml_declaration=True)


def _add(parent: Element, tag: str, **attributes: Any) -> Element:
    texts = {k: v if isinstance(v, str) else f"{v:.1f}" for k, v in attributes.items()}
    return SubElement(parent, tag, {name.replace("_", "-"): text for name, text in texts.items()})


def _tint(colour: str, share: float) -> str:
    mixed = (round(part * share + 255 * (1 - share)) for part in bytes.fromhex(colour[1:]))
    return f"#{bytes(mixed).hex()}"


def _point(place: complex) -> str:
    return f"{place.real:.1f} {place.imag:.1f}"


def _control(a: complex, b: complex, bend: float) -> complex:
    return (a + b) / 2 - 1j * bend * (b - a)


def _path(a: complex, b: complex, bend: float = 0) -> str:
    if a == b:
        return f"M{_point(a)}c-5 -45 45 5 0 0"
    return f"M{_point(a)}Q{_point(_control(a, b, bend))} {_point(b)}"


def _stroke(svg: Element, path: str, colour: str, width: float, dashed: bool = False) -> Element:
    dashes = {"stroke_dasharray": f"3 {3 + width:g}"} if dashed else {}
    look = {"stroke": colour, "stroke_width": width, "stroke_linecap": "round", **dashes}
    return _add(svg, "path", d=path, fill="none", **look)


def _text(svg: Element, text: str, at: complex, size: float, ink: str, anchor: str) -> None:
    where = {"x": at.real, "y": at.imag + 0.35 * size, "text_anchor": anchor}
    _add(svg, "text", font_size=size, fill=ink, **where).text = xml_text(text)


def _edge(svg: Element, edge: Edge, a: complex, b: complex, source: Node, target: Node) -> None:
    colour, control = _tint(edge.colour, edge.opacity), _control(a, b, edge.bend)
    line = _stroke(svg, _path(a, b, edge.bend), colour, edge.width, edge.dashed)
    SubElement(line, "title").text = xml_text(edge.tooltip)
    if a == b:
        return
    for side in () if edge.order == 1 else (1, -1) if edge.order == 3 else (edge.side,):
        shift = 1j * side * (4 + edge.width / 2) * (b - a) / abs(b - a)
        path = _path(a + 0.15 * (b - a) + shift, a + 0.85 * (b - a) + shift)
        _stroke(svg, path, colour, min(edge.width, 2), edge.dashed or edge.order == 1.5)
    heads = [(b, target), (a, source)][: ("", "to", "both").index(edge.arrows)]
    for place, node in heads:
        back = (control - place) / abs(control - place)
        wide, high = node.reach
        border = 1 / max(abs(back.real) / wide, abs(back.imag) / high)
        tip = place + back * (border if node.shape == "box" else node.size)
        corners = tip + back * (8 + 2 * edge.width) * np.array([0, 1 + 0.4j, 1 - 0.4j])
        _add(svg, "polygon", points=" ".join(map(_point, corners)), fill=colour)
    if edge.label:
        _text(svg, edge.label, (a + b + 2 * control) / 4 - 9j, 12, _INK, "middle")


def _shape(svg: Element, node: Node, place: complex, extra: float, **look: Any) -> Element:
    if node.shape in _CORNERS and not extra:
        corners = place + node.size * np.array(_CORNERS[node.shape])
        return _add(svg, "polygon", points=" ".join(map(_point, corners)), **look)
    wide, high = np.add(node.reach, extra)
    box = {"x": place.real - wide, "y": place.imag - high, "width": 2 * wide, "height": 2 * high}
    return _add(svg, "rect", rx=7 + extra if node.shape == "box" else wide, **box, **look)


def _node(svg: Element, node: Node, place: complex) -> None:
    inside = node.shape in ("circle", "box")
    shape = _shape(
        svg,
        node,
        place,
        0,
        fill=_tint(node.colour, node.opacity * (0.2 if inside or node.dashed else 1)),
        stroke=_tint(node.colour, node.opacity),
        stroke_width=1.6,
        stroke_dasharray="5 4" if node.dashed else "none",
    )
    SubElement(shape, "title").text = xml_text(node.tooltip)
    size = min(14, node.size * 1.05) if node.shape == "circle" else 14
    down = -7 * (len(node.lines) - 1) if inside else node.size + 12
    for number, line in enumerate(node.lines):
        ink = _tint(_INK, min(1, node.opacity + 0.2))
        _text(svg, line, place + 1j * (down + 14 * number), size, ink, "middle")
