"""Small graph files, and a plain form in which two sets can be compared."""

import io
import zipfile

import pandas as pd

from engine import DataFile
from engine.data.ids import text_of

EDGES = "graph,source,target,label\ng1,a,b,single\ng1,b,c,double\ng2,a,b,single\n"
NODES = "graph,node,label,mass\ng1,a,C,12\ng1,b,C,12\ng1,c,O,16\ng2,a,N,14\ng2,b,C,12.5\ng2,z,H,1\n"
GRAPHS = "graph,class\ng1,toxic\ng2,safe\n"
EXPECTED = {
    "g1": ("toxic", {"a": "C", "b": "C", "c": "O"}, {("a", "b"): "single", ("b", "c"): "double"}),
    "g2": ("safe", {"a": "N", "b": "C", "z": "H"}, {("a", "b"): "single"}),
}


def file(name, text):
    return DataFile(name, text.encode())


def csvs(edges=EDGES, nodes=NODES, graphs=GRAPHS):
    texts = {"edges.csv": edges, "nodes.csv": nodes, "graphs.csv": graphs}
    return [file(name, text) for name, text in texts.items() if text is not None]


def zipped(texts, name="set.zip"):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in texts.items():
            archive.writestr(path, text)
    return DataFile(name, content.getvalue())


def contents(graphs):
    """{graph: (class, {node: label}, {(node, node): label})}, all as text, with None for blanks."""

    def value(values, position):
        return None if values is None or pd.isna(values[position]) else text_of(values[position])

    names = [text_of(name) for name in graphs.node_ids]
    found = {}
    for g, name in enumerate(graphs.graph_ids):
        nodes, edges = range(*graphs.node_starts[g : g + 2]), range(*graphs.edge_starts[g : g + 2])
        found[text_of(name)] = (
            value(graphs.all_classes, g) if graphs.task == "graph" else None,
            {names[n]: value(graphs.node_labels, n) for n in nodes},
            {
                tuple(sorted(names[n] for n in graphs.edges[e])): value(graphs.edge_labels, e)
                for e in edges
            },
        )
    return found
