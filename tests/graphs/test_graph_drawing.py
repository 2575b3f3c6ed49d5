from xml.etree import ElementTree

import numpy as np
import pytest

from dashboard.figures import style
from dashboard.figures.graphs import draw_graph
from dashboard.figures.layout import spread
from dashboard.figures.network import Drawing, Edge, Key, Node, drawing_html
from dashboard.figures.network_svg import drawing_svg
from engine import GraphSet, read_graphs
from tests.graphs.samples import file


def path(count, **others):
    return GraphSet.from_arrays([count], [(n, n + 1) for n in range(count - 1)], **others)


def lengths(drawing):
    return np.linalg.norm(np.diff(drawing.positions[drawing.ends], axis=1)[:, 0], axis=1)


def test_a_ring_is_laid_out_as_a_circle():
    places = spread(8, [(n, (n + 1) % 8) for n in range(8)])
    radii = np.linalg.norm(places - places.mean(axis=0), axis=1)
    assert radii.std() < 0.02 * radii.mean()


@pytest.mark.parametrize("edges", [[], [(0, n) for n in range(30)], np.argwhere(np.ones((30, 30)))])
def test_no_two_nodes_share_a_place(edges):
    places = spread(30, edges)
    gaps = np.linalg.norm(places[:, None] - places, axis=2)[np.triu_indices(30, 1)]
    assert gaps.min() > 0.5


def test_highlights_change_the_look_and_move_nothing():
    graphs = path(5, true_edges=[False, True, False, False])
    drawing = draw_graph(graphs, 0, highlighted=np.array([0]), removed=[2], truth=True)
    assert drawing.payload["scene"] == draw_graph(graphs, 0).payload["scene"]
    assert [e.colour for e in drawing.edges[:3]] == [style.ANSWER, style.BASELINE, style.WARNING]
    assert [e.halo for e in drawing.edges] == [None, style.TRUTH, None, None]
    assert [node.opacity == 1 for node in drawing.nodes] == [True, True, False, False, False]
    assert [key.label for key in drawing.legend] == ["Explanation", "True motif", "Removed"]


def test_a_neighbourhood_ends_after_its_hops_and_keys_are_positions_in_the_set():
    drawing = draw_graph(path(20, task="node")[[3, 10]], 1, hops=2)
    assert [node.key for node in drawing.nodes] == [8, 9, 10, 11, 12]
    assert [edge.key for edge in drawing.edges] == [8, 9, 10, 11]
    assert [node.key for node in drawing.nodes if node.halo] == [10]


def test_a_hub_is_capped_but_keeps_its_heaviest_edges():
    star = GraphSet.from_arrays([5001], [(0, n) for n in range(1, 5001)], task="node")
    drawing = draw_graph(star, 0, most_nodes=30, weights={edge: edge for edge in range(5000)})
    assert drawing.note == "Showing 30 of 5,001 nodes"
    assert {4999, 4998} <= {edge.key for edge in drawing.edges}


def test_a_dense_graph_is_capped_but_keeps_its_highlights():
    clique = GraphSet.from_arrays([80], np.argwhere(np.triu(np.ones((80, 80)), 1)))
    drawing = draw_graph(clique, 0, highlighted=range(20))
    assert drawing.note.endswith("of 3,160 edges")
    assert set(range(20)) <= {edge.key for edge in drawing.edges}


def test_a_molecule_has_elements_bond_orders_and_equal_bonds():
    molecules = read_graphs(file("m.csv", "smiles\nC\nN#Cc1ccccc1C=O\n"))
    for graphs in molecules, GraphSet.from_tables(*molecules.to_tables()):
        drawing = draw_graph(graphs, 1)
        assert "".join(node.label for node in drawing.nodes) == "NCCCCCCCCO"
        assert sorted(edge.order for edge in drawing.edges) == [1, 1, *[1.5] * 6, 2, 3]
        assert lengths(drawing) == pytest.approx(lengths(drawing).mean(), rel=0.02)


@pytest.mark.parametrize("counts, edges", [([0, 1], []), ([1], []), ([1], [(0, 0)]), ([3], [])])
@pytest.mark.parametrize("label", [None, "C"])
def test_degenerate_graphs_can_be_drawn(counts, edges, label):
    graphs = GraphSet.from_arrays(counts, edges, node_labels=label and [label] * sum(counts))
    drawing = draw_graph(graphs, 0, highlighted=[])
    assert (len(drawing.payload["nodes"]), len(drawing.edges)) == (counts[0], len(edges))
    assert b"nan" not in drawing_svg(drawing)


def test_users_text_stays_text_in_the_report_and_the_image():
    name = "</script><b>&"
    nodes = (Node("7", name, name, shape="box"), Node("007"), Node(np.int64(7), "\0"))
    edges = (Edge("7", "007", label=name, arrows="both"),)
    drawing = Drawing(nodes, edges, (Key(name, style.BLUE),), name)
    assert [node["label"] for node in drawing.payload["nodes"]][:2] == [name, ""]
    assert (
        drawing_html(drawing, name).count("<") == 4
    )  # Our own <div> and <script>, and their ends.
    texts = ElementTree.fromstring(drawing_svg(drawing)).findall("{*}text")
    assert [text.text for text in texts].count(name) == 4
