import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import GraphSet, InputError, read_graphs
from engine.core import storage
from engine.data.graph_export import graph_files
from engine.registry import lookup
from tests.graphs.samples import EDGES, GRAPHS, NODES, contents, csvs, file

NAMES = ["007", "7", "0", "Na", "a,b", "é", "<b>", "=1+1", "x y"]


@st.composite
def sets(draw):
    """A set, and its contents worked out with plain loops."""
    counts, pairs, ids, labels, classes, expected = [], [], [], [], [], {}
    graph_ids = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True))
    for graph in graph_ids:
        names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=5, unique=True))
        kinds = [draw(st.sampled_from(["C", "None", None])) for _ in names]
        ends = st.integers(0, len(names) - 1)
        links = draw(st.lists(st.tuples(ends, ends), max_size=8))
        classes.append(draw(st.sampled_from(["on", "off", None])))
        edges = {tuple(sorted((names[a], names[b]))): None for a, b in links}
        expected[graph] = (classes[-1], dict(zip(names, kinds, strict=True)), edges)
        pairs += [(len(ids) + a, len(ids) + b) for a, b in links]
        counts.append(len(names))
        ids += names
        labels += kinds
    graphs = GraphSet.from_arrays(
        counts, pairs, classes=classes, node_labels=labels, graph_ids=graph_ids, node_ids=ids
    )
    return graphs, expected


@given(sets())
def test_a_set_survives_tables_files_and_storage(case):
    graphs, expected = case
    assert contents(graphs) == expected
    assert contents(GraphSet.from_tables(*graphs.to_tables())) == expected
    assert contents(read_graphs(graph_files(graphs))) == expected
    assert contents(storage.loads(storage.dumps(graphs), lookup)) == expected


@given(sets(), st.randoms(use_true_random=False))
def test_the_order_of_rows_does_not_matter(case, random):
    graphs, expected = case
    tables = [t.sample(frac=1, random_state=random.randrange(99)) for t in graphs.to_tables()]
    assert contents(GraphSet.from_tables(*tables)) == expected


@given(sets(), st.data())
def test_a_subset_holds_the_chosen_graphs(case, data):
    graphs, expected = case
    chosen = data.draw(st.lists(st.integers(0, len(graphs) - 1), unique=True))
    names = [list(expected)[position] for position in chosen]
    assert list(contents(graphs[chosen]).items()) == [(name, expected[name]) for name in names]


@given(sets(), st.data())
def test_the_matrix_has_the_kept_edges_both_ways(case, data):
    graphs, _ = case
    keep = np.array([data.draw(st.booleans()) for _ in graphs.edges], bool)
    dense = np.zeros((graphs.n_nodes, graphs.n_nodes))
    for a, b in graphs.edges[keep]:
        dense[a, b] = dense[b, a] = 1
    part = graphs.with_edges(keep)
    assert (part.adjacency().toarray() == dense).all()
    assert (part.edge_graph == graphs.edge_graph[keep]).all()


def test_indexing_a_node_task_keeps_the_whole_graph():
    graphs = GraphSet.from_arrays([3], [(0, 1), (1, 2)], task="node", classes=["a", None, "b"])
    assert (graphs[[2, 0]].classes.to_dict(), graphs[[2]].n_edges) == ({2: "b", 0: "a"}, 2)


def test_an_edge_between_graphs_is_refused():
    with pytest.raises(ValueError, match="leaves its graph"):
        GraphSet.from_arrays([1, 1], [(0, 1)])


@st.composite
def damaged(draw, text):
    start = draw(st.integers(0, len(text)))
    filler = draw(st.sampled_from(["", ",", "\n", "-1", "1.5", "x", '"', "9" * 25, "inf", " "]))
    return text[:start] + filler + text[start + draw(st.sampled_from([0, 1, 3, 999])) :]


def tu(edges, owners, labels):
    parts = {"A": edges, "graph_indicator": owners, "node_labels": labels}
    return [file(f"T_{name}.txt", text) for name, text in parts.items()]


GRAPHML = """<graphml><key id="k" attr.name="mass" attr.type="int"/><graph id="g">
<node id="a"><data key="k">1</data></node><node id="b"/><edge source="a" target="b"/>
</graph></graphml>"""
FORMATS = [
    (csvs, [EDGES, NODES, GRAPHS]),
    (tu, ["1, 2\n3, 3\n", "1\n1\n2\n", "0\n1\n0\n"]),
    (lambda text: file("S.txt", text), ["2\n2 1\n0 1 1\n2 1 0\n1 0\n2 0\n"]),
    (lambda text: file("m.csv", text), ["id,smiles,class\na,CCO,1\nb,c1ccccc1,0\n"]),
    (lambda text: file("g.graphml", text), [GRAPHML]),
]


@pytest.mark.parametrize("make, texts", FORMATS)
@settings(max_examples=60)
@given(data=st.data())
def test_a_damaged_file_gives_a_sound_set_or_an_input_error(make, texts, data):
    which = data.draw(st.integers(0, len(texts) - 1))
    texts = [data.draw(damaged(text)) if n == which else text for n, text in enumerate(texts)]
    with contextlib.suppress(InputError):
        graphs = read_graphs(make(*texts))
        assert graphs.n_nodes > 0
        assert graphs.ids.is_unique
        assert contents(GraphSet.from_tables(*graphs.to_tables())) == contents(graphs)
