import gzip
import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from engine import DataFile, GraphSet, InputError, read_graphs
from engine.data.graphml import write_graphml
from tests.graphs.samples import contents, csvs, file, zipped

TU = {
    "A": "1, 2\n2, 1\n2, 3\n3, 2\n4, 5\n5, 4\n",
    "graph_indicator": "1\n1\n1\n2\n2\n2\n3\n",
    "graph_labels": "1\n-1\n1\n",
    "node_labels": "0\n0\n1\n1\n0\n0\n1\n",
    "edge_labels": "0\n0\n1\n1\n0\n0\n",
}
IN_TU = {
    "1": ("1", {"1": "0", "2": "0", "3": "1"}, {("1", "2"): "0", ("2", "3"): "1"}),
    "2": ("-1", {"4": "1", "5": "0", "6": "0"}, {("4", "5"): "0"}),
    "3": ("1", {"7": "1"}, {}),
}


def tu(change=str, others=None, **parts):
    texts = {f"a/b/T_{k}.txt": change(v) for k, v in (TU | parts).items() if v is not None}
    return zipped(texts | {"__MACOSX/a/b/._T_A.txt": "\0\5"} | (others or {}))


@pytest.mark.parametrize(
    "change",
    [
        str,
        str.rstrip,
        lambda text: text + "\n\n",
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(", ", "\t"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_tu_files_read_alike_however_they_were_saved(change):
    assert contents(read_graphs(tu(change))) == IN_TU


def test_tu_files_may_be_loose_and_count_from_zero():
    parts = {"A": "0,2\n", "graph_indicator": "0\n1\n0\n"}
    graphs = read_graphs([file(f"T_{name}.txt", text) for name, text in parts.items()])
    assert contents(graphs) == {
        "0": (None, {"0": None, "2": None}, {("0", "2"): None}),
        "1": (None, {"1": None}, {}),
    }


def test_tu_extras_are_read():
    readme = "Node labels:\n\n  0  C\n  1  O\n\nClass labels are:\n\t1\ttoxic\n\nSee\n2 papers\n"
    graphs = read_graphs(
        tu(
            others={"README.txt": readme},
            node_attributes=" 1.5, 2\n" * 6 + "nan, 3\n",
            edge_gt="0\n0\n1\n1\n0\n0\n",
            edge_attributes="0.5\n" * 6,
        )
    )
    np.testing.assert_equal(graphs.node_features[-2:], [[1.5, 2], [np.nan, 3]])
    assert graphs.true_edges.tolist() == [False, True, False]
    assert (graphs.label_names, graphs.class_names) == ({"0": "C", "1": "O"}, {"1": "toxic"})
    assert graphs.notes == ("Did not use 'T_edge_attributes.txt'.",)


def test_tu_node_labels_can_be_the_classes():
    graphs = read_graphs(tu(), task="node")
    assert (graphs.classes.tolist(), graphs.node_labels) == ([0, 0, 1, 1, 0, 0, 1], None)


@pytest.mark.parametrize(
    "archive, message",
    [
        (tu(graph_indicator=None), "'T_graph_indicator.txt' is missing"),
        (tu(A="1, 2\n2, 9\n"), "Line 2 of 'T_A.txt' names node 9"),
        (tu(A="1, 2\n3, 4\n"), "Line 2 of 'T_A.txt' joins nodes of two different graphs"),
        (tu(A="1, 2\n2, x\n"), "Line 2 of 'T_A.txt' has 'x'"),
        (tu(A="1, 2\n2\n"), "Line 2 of 'T_A.txt' should hold 2 whole numbers"),
        (tu(A="1, 2\n2, 1, 1\n"), "'T_A.txt' differ in length"),
        (tu(graph_labels="1\n1\n"), "'T_graph_labels.txt' has 2 lines, but the set has 3 graphs"),
        (tu(others={"U_A.txt": "1, 2\n"}), "several graph sets"),
        (DataFile("set.zip", tu().content[:200]), "set.zip"),
    ],
)
def test_a_faulty_tu_set_is_refused_by_file_and_line(archive, message):
    with pytest.raises(InputError, match=message):
        read_graphs(archive)


@pytest.mark.parametrize(
    "path, sizes",
    [
        ("graphs/MUTAG.zip", (188, 3_371, 3_721)),
        ("explanations/Mutagenicity.zip", (4_337, 131_488, 133_447)),
    ],
)
def test_real_sets_have_their_published_sizes(data_folder, path, sizes):
    graphs = read_graphs(data_folder / path)
    assert (len(graphs), graphs.n_nodes, graphs.n_edges) == sizes
    assert graphs.label_names["0"] == "C"


def test_adjacency_lists_are_read_and_checked():
    text = "2\n3 1\n0 1 1\n2 2 0 2\n0 1 1\n1 0\n2 0\n"
    assert contents(read_graphs(zipped({"S/S.txt": text}))) == {
        "1": ("1", {"0": "0", "1": "2", "2": "0"}, {("0", "1"): None, ("1", "2"): None}),
        "2": ("0", {"0": "2"}, {}),
    }
    for faulty, message in (text[:-4], "Line 7 .* cut off"), (text.replace("0 2", "0 3"), "Line 4"):
        with pytest.raises(InputError, match=message):
            read_graphs(file("S.txt", faulty))


def test_a_smiles_becomes_atoms_and_bonds():
    graphs = read_graphs(file("m.csv", "name,SMILES,p_np\nacetate, CC(=O)[O-] ,1\nbz,c1ccccc1,0\n"))
    assert contents(graphs)["acetate"] == (
        "1",
        {"0": "C", "1": "C", "2": "O", "3": "O"},
        {("0", "1"): "single", ("1", "2"): "double", ("1", "3"): "single"},
    )
    assert set(contents(graphs)["bz"][2].values()) == {"aromatic"}
    assert graphs.feature_names == ("charge", "hydrogens", "aromatic", "in_ring")
    assert graphs.node_features[[0, 3, 4]].tolist() == [[0, 3, 0, 0], [-1, 0, 0, 0], [0, 1, 1, 1]]


def test_bad_smiles_are_listed_by_row_and_the_rest_go_on(capfd):
    rows = ["CCO,a", "C1CC,b", ",a", "C(C)(C)(C)(C)C,b", "[Na+].[Cl-],", "CCé,a", "C,b"]
    graphs = read_graphs(file("m.csv", "\n".join(["smiles,class", *rows])))
    assert graphs.classes.fillna("?").to_dict() == {1: "a", 5: "?", 7: "b"}
    assert graphs.smiles.tolist() == ["CCO", "[Na+].[Cl-]", "C"]
    assert graphs.notes[0] == "Left out 4 rows of 'm.csv' with no usable SMILES: 2, 3, 4, 6."
    assert graphs.notes[2] == "Row 3: the SMILES is blank."
    assert "valence" in graphs.notes[3]
    assert not capfd.readouterr().err


def test_smiles_are_found_by_their_look_and_a_measurement_is_no_class():
    graphs = read_graphs(file("m.csv", "weight,mol,hit\n46.07,CCO,no\n78.11,c1ccccc1,yes\n"))
    assert graphs.classes.tolist() == ["no", "yes"]


@pytest.mark.parametrize(
    "text, roles, message",
    [
        ("smiles,class\nwater,1\n", {}, "No row of 'smiles' in 'm.csv'"),
        ("id,smiles\nx,C\nx,N\n", {"graph": "id"}, "Row 2 of 'm.csv' repeats the ID 'x'"),
        ("id,smiles\nx,C\n", {"smiles": "mol"}, "There is no column 'mol'"),
    ],
)
def test_an_unusable_table_of_molecules_is_refused(text, roles, message):
    with pytest.raises(InputError, match=message):
        read_graphs(file("m.csv", text), **roles)


def test_real_molecules_match_their_description(data_folder):
    classes = read_graphs(data_folder / "graphs/BACE.csv").classes
    assert (len(classes), classes.sum(), classes.index[0]) == (1_513, 691, "BACE_1")


def by_networkx(name, **attributes):
    graph = nx.DiGraph(**attributes)
    graph.add_node("007", label="C", mass=1.5)
    graph.add_node("7", label="é<")
    graph.add_edges_from([("007", "7"), ("7", "007")], label="double", true_edge=True)
    content = io.BytesIO()
    nx.write_graphml(graph, content)
    packed = gzip.compress(content.getvalue()) if name.endswith(".gz") else content.getvalue()
    return DataFile(name, packed)


def test_graphml_files_are_one_graph_each():
    files = [by_networkx("a.graphml", **{"class": 1}), by_networkx("b.graphml.gz", **{"class": 0})]
    graphs = read_graphs(files)
    assert contents(graphs)["a"] == ("1", {"007": "C", "7": "é<"}, {("007", "7"): "double"})
    assert graphs.classes.to_dict() == {"a": 1, "b": 0}
    assert graphs.true_edges.all()
    np.testing.assert_equal(graphs.node_features[:2, 0], [1.5, np.nan])


@pytest.mark.parametrize("suffix", ["", ".graphml"])
def test_graphml_files_may_have_their_classes_in_a_table(suffix):
    classes = file("classes.csv", f"file,class\nb{suffix},x\na{suffix},y\n")
    graphs = read_graphs([by_networkx("a.graphml"), by_networkx("b.graphml"), classes])
    assert graphs.classes.to_dict() == {f"b{suffix}": "x", f"a{suffix}": "y"}
    assert graphs.n_nodes == 4


def test_graphml_defaults_and_node_classes_are_read():
    text = """<graphml><key id="k" for="node" attr.name="class" attr.type="int">
        <default>5</default></key><graph><node id="a"/><node id="b"><data key="k">6</data></node>
        </graph></graphml>"""
    assert read_graphs(file("g.xml", text)).classes.to_dict() == {"a": 5, "b": 6}


@pytest.mark.parametrize(
    "text, message",
    [
        ("<graphml><graph>", "not valid GraphML"),
        ("<graphml/>", "no <graph>"),
        ('<!DOCTYPE g [<!ENTITY a "b">]><graphml><graph/></graphml>', "entities"),
        ('<graphml><graph><node id="a"/><edge source="a"/></graph></graphml>', "'target'"),
    ],
)
def test_faulty_graphml_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_graphs(file("g.graphml", text))


@pytest.mark.parametrize("directed", [False, True])
def test_networkx_reads_what_we_write(directed):
    nodes = pd.DataFrame({"node": ['<b a="&">', 7], "kind": ["x\0", None], "rank": [1, 2]})
    edges = pd.DataFrame({"source": [7], "target": ['<b a="&">'], "weight": 0.5, "selected": False})
    content = write_graphml(nodes, edges, directed=directed, attributes={"class": "é"})
    graph = nx.read_graphml(io.BytesIO(content))
    assert (graph.is_directed(), graph.graph["class"]) == (directed, "é")
    assert dict(graph.nodes) == {'<b a="&">': {"kind": "x\ufffd", "rank": 1}, "7": {"rank": 2}}
    assert graph.edges["7", '<b a="&">'] == {"weight": 0.5, "selected": False}


def test_pyg_gets_both_directions_and_one_hot_labels():
    first, second = read_graphs(csvs()).to_pyg()
    assert first.edge_index.tolist() == [[0, 1, 1, 2], [1, 0, 2, 1]]
    assert first.x.tolist() == [[1, 0, 0, 0, 12], [1, 0, 0, 0, 12], [0, 0, 0, 1, 16]]
    assert first.edge_attr.tolist() == [[0, 1], [0, 1], [1, 0], [1, 0]]
    assert (first.y.tolist(), second.y.tolist(), second.num_nodes) == ([1], [0], 3)


def test_pyg_objects_of_every_kind_are_read():
    import torch
    from torch_geometric.data import Batch, Data

    data = Data(x=torch.eye(3)[[2, 0]], edge_index=torch.tensor([[0], [1]]), y=torch.tensor([4]))
    expected = ("4", {"0": "2", "1": "0"}, {("0", "1"): None})
    for given in data, [data], Batch.from_data_list([data]):
        assert contents(GraphSet.from_pyg(given)) == {"0": expected}
    assert GraphSet.from_pyg(data).to_pyg()[0].x.tolist() == data.x.tolist()
    nodes = GraphSet.from_pyg(Data(x=torch.ones(3, 2), y=torch.tensor([0, -1, 1])))
    assert (nodes.task, nodes.classes.tolist()) == ("node", [0, pd.NA, 1])
    assert nodes.node_features.shape == (3, 2)
    for faulty in [], 3, Data(num_nodes=1, edge_index=data.edge_index):
        with pytest.raises(InputError):
            GraphSet.from_pyg(faulty)
