"""GraphML: files to tables of edges, nodes and graphs, and tables to a file."""

import io
import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from pathlib import PurePath
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import pandas as pd

from engine.core.errors import InputError
from engine.core.limits import check_limit
from engine.data.files import DataFile
from engine.data.graph_columns import GraphTables, Table
from engine.data.ids import text_of

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TYPES = {"b": "boolean", "i": "long", "u": "long", "f": "double"}
_READERS: dict[str, Any] = {
    "boolean": lambda text: {"true": True, "1": True, "false": False, "0": False}[text.lower()],
    "int": int,
    "long": int,
    "float": float,
    "double": float,
}
Row = dict[str, Any]


def is_graphml(file: DataFile) -> bool:
    named = file.name.lower().endswith((".graphml", ".graphml.gz"))
    return named or b"<graphml" in file.content[:1000]


def graphml_tables(files: list[DataFile], called: Container[str] = ()) -> GraphTables:
    """The graphs of all `files`. Each is known by its `id`, or else by its file's name.

    Of those names, one that is among `called` comes first.
    """
    documents = [_Document(file) for file in files]
    found = [(document, graph) for document in documents for graph in document.graphs]
    # Many programs call every graph "G".
    own_ids = Counter(graph.get("id") for _, graph in found)
    taken: Counter[str] = Counter()
    rows: dict[str, list[Row]] = {"edge": [], "node": [], "graph": []}
    for document, graph in found:
        own = graph.get("id", "")
        names = [own] if own_ids[own] == 1 and own not in ("", "G") else []
        names += [PurePath(document.name.removesuffix(".gz")).stem, document.name]
        name = next((name for name in names if name in called), names[0])
        taken[name] += 1
        name = name if taken[name] == 1 else f"{name} ({taken[name]})"
        rows["graph"].append(document.row(graph, "graph", {"graph": name}))
        for kind, row in document.members(graph, name):
            rows[kind].append(row)
    where = f"'{files[0].name}'" if len(files) == 1 else "the GraphML files"

    def table(kind: str, *ids: str) -> Table:
        frame = pd.DataFrame(rows[kind]) if rows[kind] else pd.DataFrame(columns=list(ids))
        for column in frame.columns[frame.dtypes.eq(object)]:
            frame[column] = frame[column].convert_dtypes()  # Yes and no, with gaps.
        return Table(f"the {kind}s of {where}", frame, {role: role for role in ids})

    return GraphTables(
        table("edge", "graph", "source", "target"),
        table("node", "graph", "node"),
        table("graph", "graph"),
    )


class _Document:
    """One parsed file, with its declared attributes."""

    def __init__(self, file: DataFile) -> None:
        self.name = file.name
        # XML names its own encoding, so only a gzipped file goes through `text`.
        content = file.text.encode() if file.name.lower().endswith(".gz") else file.content
        check_limit("nodes", content.count(b"<node "), f"'{file.name}'")
        check_limit("edges", content.count(b"<edge ") // 2, f"'{file.name}'")
        if b"<!ENTITY" in content:
            raise InputError(f"'{file.name}' defines XML entities. Save it as plain GraphML.")
        try:
            root = ElementTree.fromstring(content)
        except (ElementTree.ParseError, ValueError, LookupError) as error:
            raise InputError(f"'{file.name}' is not valid GraphML: {error}.") from error
        self.graphs = root.findall("{*}graph")
        if not self.graphs:
            raise InputError(f"'{file.name}' has no <graph>, so it is not a GraphML graph.")
        # Keys without a name hold an editor's drawing.
        self.keys = {key.get("id"): key for key in root.findall("{*}key") if key.get("attr.name")}
        self.defaults = {
            kind: {
                key.attrib["attr.name"]: self._value(key, default.text)
                for key in self.keys.values()
                if key.get("for", "all") in (kind, "all")
                and (default := key.find("{*}default")) is not None
            }
            for kind in ("graph", "node", "edge")
        }

    def members(self, graph: Element, name: str) -> Iterator[tuple[str, Row]]:
        """The rows of a graph's nodes and edges, those of nested graphs included."""
        for node in graph.iterfind(".//{*}node"):
            yield "node", self.row(node, "node", {"graph": name, "node": node.get("id")})
        for edge in graph.iterfind(".//{*}edge"):
            ends = {"graph": name, "source": edge.get("source"), "target": edge.get("target")}
            yield "edge", self.row(edge, "edge", ends)

    def row(self, element: Element, kind: str, ids: Row) -> Row:
        values = dict(self.defaults[kind])
        for data in element:
            if (key := self.keys.get(data.get("key"))) is not None:
                values[key.attrib["attr.name"]] = self._value(key, data.text)
        return ids | {f"{k} (attribute)" if k in ids else k: v for k, v in values.items()}

    def _value(self, key: Element, text: str | None) -> Any:
        kind = key.get("attr.type", "string")
        if not text or not text.strip():
            return None
        try:
            return _READERS[kind](text.strip()) if kind in _READERS else text
        except (ValueError, KeyError) as error:
            raise InputError(
                f"'{self.name}' declares '{key.get('attr.name')}' as {kind}, "
                f"but gives it the value '{text}'."
            ) from error


def write_graphml(
    nodes: pd.DataFrame,
    edges: pd.DataFrame,
    *,
    directed: bool = False,
    attributes: Mapping[str, Any] | None = None,
) -> bytes:
    """One graph as GraphML.

    `nodes` has the column `node`, and `edges` has `source` and `target`. Every other column is
    an attribute, left out where it is blank. `attributes` belong to the graph itself.
    """
    root = Element("graphml", xmlns=_NAMESPACE)
    graph = Element("graph", edgedefault="directed" if directed else "undirected")
    own = pd.DataFrame([dict(attributes or {})])
    _describe(root, "graph", [graph], own)
    members = [SubElement(graph, "node", id=xml_text(node)) for node in nodes["node"].tolist()]
    _describe(root, "node", members, nodes.drop(columns="node"))
    ends = zip(edges["source"].tolist(), edges["target"].tolist(), strict=True)
    members = [SubElement(graph, "edge", source=xml_text(a), target=xml_text(b)) for a, b in ends]
    _describe(root, "edge", members, edges.drop(columns=["source", "target"]))
    root.append(graph)
    ElementTree.indent(root)
    written = io.BytesIO()
    ElementTree.ElementTree(root).write(written, encoding="utf-8", xml_declaration=True)
    return written.getvalue()


def _describe(root: Element, kind: str, members: list[Element], frame: pd.DataFrame) -> None:
    """Declare each column of `frame` as a key, and give each member its values."""
    for number, (name, column) in enumerate(frame.items()):
        values = pd.Series(column.dropna().tolist())
        key, form = f"{kind}{number}", _TYPES.get(values.dtype.kind, "string")
        declared = {"id": key, "for": kind, "attr.name": xml_text(name), "attr.type": form}
        SubElement(root, "key", declared)
        present = (member for member, has in zip(members, column.notna(), strict=True) if has)
        for member, value in zip(present, values.tolist(), strict=True):
            text = xml_text(value)
            SubElement(member, "data", key=key).text = text.lower() if form == "boolean" else text


def xml_text(value: Any) -> str:
    """A value as text, without the control characters that XML forbids."""
    return _NOT_XML.sub("\ufffd", text_of(value))
