import io
import itertools

import numpy as np
import pandas as pd
import pytest

from engine import GraphSet, InputError, read_graphs
from engine.data.graph_export import graph_templates
from engine.data.graph_files import survey_graphs
from tests.graphs.samples import EDGES, EXPECTED, GRAPHS, NODES, contents, csvs, file, zipped


@pytest.mark.parametrize("texts", list(itertools.permutations([EDGES, NODES, GRAPHS])))
def test_tables_are_told_apart_in_any_order_under_any_name(texts):
    graphs = read_graphs([file(f"{number}.csv", text) for number, text in enumerate(texts)])
    assert contents(graphs) == EXPECTED
    assert graphs.node_features[:, 0].tolist() == [12, 12, 16, 14, 12.5, 1]
    assert graphs.notes == ()


@pytest.mark.parametrize("nameless", [False, True])
def test_a_zip_from_a_mac_reads_like_the_loose_files(nameless):
    texts = {f"my set/data/{f.name}": f.content for f in csvs()}
    junk = {"__MACOSX/my set/._edges.csv": "\0", "my set/.DS_Store": "\0", "README.txt": "Hello"}
    archive = zipped(texts | junk)
    assert contents(read_graphs(io.BytesIO(archive.content) if nameless else archive)) == EXPECTED


@pytest.mark.parametrize(
    "headers",
    [
        ("Graph ID,Src,Dst,Bond Type", "Graph ID,Node ID,Element,mass", "Graph ID,Label"),
        ("mol_id,atom_1,atom_2,bond", "mol_id,atom_id,symbol,mass", "id,toxicity"),
        ("graph,from,to,type", "graph,id,type,mass", "name,y"),
        ("réseau,de,vers,label", "réseau,sommet,label,mass", "réseau,verdict"),
    ],
)
def test_other_column_names_are_guessed(headers):
    bodies = [text.partition("\n")[2] for text in (EDGES, NODES, GRAPHS)]
    files = csvs(*(f"{header}\n{body}" for header, body in zip(headers, bodies, strict=True)))
    assert contents(read_graphs(files)) == EXPECTED


def test_chosen_roles_overrule_guesses():
    files = csvs(graphs="graph,class,colour\ng1,toxic,red\ng2,safe,blue\n")
    graphs = read_graphs(files, class_column="colour", node_label="", node_features=[])
    assert graphs.classes.to_dict() == {"g1": "red", "g2": "blue"}
    assert graphs.node_labels is None
    assert graphs.feature_names == ()
    assert "Did not use 'class' of 'graphs.csv'." in graphs.notes


def test_choosing_what_was_guessed_changes_nothing():
    guessed = survey_graphs(csvs()).roles
    assert guessed["node_features"] == ("mass",)
    assert contents(read_graphs(csvs(), **guessed)) == EXPECTED


def test_edges_given_twice_are_one_and_self_loops_stay():
    graphs = read_graphs(file("e.csv", "source,target\n1,2\n2,1\n1,2\n3,3\n"))
    assert contents(graphs)["0"][2] == {("1", "2"): None, ("3", "3"): None}
    assert graphs.notes == ("Merged 1 repeated edge.", "Kept 1 self-loop.")


def test_ids_match_by_their_text():
    edges = pd.DataFrame({"source": [7.0, 7.0], "target": ["007", "8"]})
    nodes = pd.DataFrame({"node": ["007", "7", 8], "class": [1, None, 2]})
    graphs = GraphSet.from_tables(edges, nodes)
    assert graphs.task == "node"
    assert graphs.classes.index.tolist() == ["007", "7", 8]
    assert graphs.classes.tolist() == [1, pd.NA, 2]
    assert graphs.edges.tolist() == [[0, 1], [1, 2]]


def test_graphs_come_in_order_of_first_appearance_with_or_without_edges_or_classes():
    graphs = read_graphs(
        csvs(EDGES + "g4,p,q,single\n", NODES + "g3,x,C,\n", "graph,class\ng2,\ng0,safe\ng1,safe\n")
    )
    assert graphs.ids.tolist() == ["g2", "g0", "g1", "g3", "g4"]
    assert graphs.classes.isna().tolist() == [True, False, False, True, True]
    assert contents(graphs)["g0"] == ("safe", {}, {})
    assert contents(graphs)["g3"] == (None, {"x": "C"}, {})
    assert np.isnan(graphs.node_features[:, 0]).tolist() == [False] * 6 + [True] * 3
    assert "Added 2 nodes missing from 'nodes.csv': 'p', 'q'." in graphs.notes


def test_a_set_may_have_no_edge_at_all():
    graphs = read_graphs(csvs("graph,source,target\n"))
    assert (len(graphs), graphs.n_nodes, graphs.n_edges) == (2, 6, 0)


def test_nodes_of_a_node_task_keep_their_rows_order():
    nodes = "graph,node,class\ng1,a,x\ng2,a,y\ng1,b,z\ng1,c,x\ng2,b,y\n"
    classes = read_graphs(csvs(nodes=nodes, graphs=None)).classes
    assert classes.index.tolist()[:3] == [("g1", "a"), ("g2", "a"), ("g1", "b")]
    assert classes.tolist() == ["x", "y", "z", "x", "y"]


def test_one_table_may_hold_edges_and_classes():
    graphs = read_graphs(file("all.csv", "graph,source,target,class\n1,a,b,x\n1,b,c,x\n2,a,b,y\n"))
    assert graphs.classes.to_dict() == {1: "x", 2: "y"}


def test_only_one_table_needs_the_graph_column():
    by_nodes = csvs("source,target\n1,2\n4,3\n", "graph,node\ng1,1\ng2,3\ng1,2\ng2,4\n")
    assert [list(g[2]) for g in contents(read_graphs(by_nodes)).values()] == [
        [("1", "2")],
        [("3", "4")],
    ]
    shared = contents(read_graphs(csvs(nodes="node,label\na,N\nb,C\nc,O\n")))
    assert [g[1] for g in shared.values()] == [{"a": "N", "b": "C", "c": "O"}, {"a": "N", "b": "C"}]


def test_a_class_is_never_taken_as_a_feature_and_a_coordinate_never_as_a_class():
    graphs = read_graphs(csvs(nodes="graph,node,x,y,class\ng1,a,0.5,1.5,1\n"))
    assert (graphs.task, graphs.feature_names) == ("graph", ("x", "y"))


def test_a_node_task_may_call_its_classes_labels():
    files = csvs("source,target\na,b\n", "node,label\na,x\nb,y\n", None)
    assert read_graphs(files).task == "graph"
    graphs = read_graphs(files, task="node")
    assert (graphs.classes.tolist(), graphs.node_labels) == (["x", "y"], None)


@pytest.mark.parametrize("yes, no", [("1", "0"), ("Yes", "no"), ("TRUE", "false"), ("y", "")])
def test_an_edge_is_true_if_either_direction_is(yes, no):
    text = f"source,target,true_edge\na,b,{no}\nb,a,{yes}\nb,c,{no}\n"
    assert read_graphs(file("e.csv", text)).true_edges.tolist() == [True, False]


@pytest.mark.parametrize(
    "files, roles, message",
    [
        (csvs(EDGES + "g2,a,,single\n"), {}, "Row 4 of 'edges.csv' has nothing in 'target'"),
        (csvs(graphs=GRAPHS + "g1,safe\n"), {}, "Row 3 of 'graphs.csv' gives a graph the 'class'"),
        (csvs(nodes=NODES + "g1,a,O,12\n"), {}, "Row 7 of 'nodes.csv' gives a node the 'label'"),
        (csvs(nodes=NODES + "g1,a,C,13\n"), {}, "Row 7 of 'nodes.csv' lists node 'a' again"),
        (csvs(nodes=NODES + "g1,d,C,1e39\n"), {}, "Row 7 of 'nodes.csv' .* too large"),
        (csvs(graphs="graph,class\n1,a\n2,b\n"), {}, "No graph ID of 'nodes.csv'"),
        (csvs(nodes="graph,node\ng1,1\ng2,2\n"), {}, "No node ID of 'edges.csv'"),
        (csvs("source,target\na,b\n", None), {}, "says which graph an edge is in"),
        (csvs("source,target\na,b\n"), {}, "Node 'a' is in several graphs"),
        (csvs("source,target,gt\na,b,perhaps\n", None, None), {}, "Row 1 .* 'perhaps' in 'gt'"),
        (csvs("source,target\n", None, None), {}, "no rows"),
        (csvs(None, NODES, None), {}, "'nodes.csv' has no column of SMILES and no 'source'"),
        (csvs(None), {}, "Cannot tell which of 'nodes.csv', 'graphs.csv' holds the edges"),
        ([*csvs(), file("more.csv", NODES)], {}, "Both 'nodes.csv' and 'more.csv'"),
        (csvs(), {"class_column": "clas"}, "There is no column 'clas'"),
        (csvs(), {"true_edge": "mass"}, "'mass' cannot be the 'True edge'"),
        (csvs(), {"source": "target", "target": "target"}, "two roles"),
        (csvs(), {"node_features": ["label"]}, "Row 1 of 'nodes.csv' has 'C'"),
        (csvs(), {"clas_column": "class"}, "Did you mean 'class_column'"),
        ([], {}, "no graphs"),
    ],
)
def test_a_refusal_names_its_cause(files, roles, message):
    with pytest.raises(InputError, match=message):
        read_graphs(files, **roles)


@pytest.mark.parametrize("name, most", [("NODES", 5), ("EDGES", 2), ("UNPACKED_BYTES", 150)])
def test_a_set_past_a_limit_is_refused(monkeypatch, name, most):
    monkeypatch.setenv(f"WHYBOARD_MAX_{name}", str(most))
    with pytest.raises(InputError, match=f"WHYBOARD_MAX_{name}"):
        read_graphs(zipped({f.name: f.content for f in csvs()}))


def test_the_templates_can_be_read():
    classes = read_graphs(graph_templates()).classes
    assert classes.to_dict() == {"triangle": "closed", "chain": "open"}
