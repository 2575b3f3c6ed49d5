"""The page's examples."""

from engine.data.downloads import tu_set
from engine.data.examples import Example
from engine.data.graph_export import graph_files
from engine.explanation.worlds import ba_shapes, toy_molecules, tree_cycles

EXAMPLES = (
    Example(
        "toy-molecules",
        "Toy molecules: find the nitro group",
        "300 generated carbon rings with side groups. One is *toxic* exactly when it has a nitro "
        "group (NO₂), and some have two. The true explanation is that group's two bonds.",
        lambda: graph_files(toy_molecules()),
        settings={"k": 3, "target_epochs": 20, "epochs": 25},
    ),
    Example(
        "ba-shapes",
        "BA-Shapes: houses in a network",
        "A generated network of 300 nodes, with 80 five-node houses attached. A node's class is "
        "its place in a house, and the true explanation is the house's six edges.",
        lambda: graph_files(ba_shapes()),
    ),
    Example(
        "tree-cycles",
        "Tree-Cycles: rings on a tree",
        "A generated binary tree with 60 six-node cycles attached. The class says whether a node "
        "lies in a cycle, and the true explanation is the cycle.",
        lambda: graph_files(tree_cycles()),
    ),
    Example(
        "mutagenicity",
        "Mutagenicity: 4,337 real molecules",
        "Ames test results (Kazius, McGuire and Bursi, 2005), as graphs by Riesen and Bunke "
        "(2008). Class 0 is the mutagen. Where the file has it, the mask of NO₂ and NH₂ bonds is "
        "by Luo et al. (2020). Training takes about a minute.",
        lambda: [tu_set("Mutagenicity")],
        generated=False,
    ),
)
