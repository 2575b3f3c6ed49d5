"""The page's examples."""

from functools import partial

from engine.classification.worlds import molecule_table, ring_world
from engine.data.downloads import tu_set
from engine.data.examples import Example
from engine.data.files import DataFile
from engine.data.graph_export import graph_files

RINGS = "300 rings, each with two tails and two numbers on every node. "
TU = "From the TUDataset collection (Morris et al., 2020)."


def _rings(knob: float) -> list[DataFile]:
    return graph_files(ring_world(300, knob))


def _real(name: str, title: str, about: str) -> Example:
    return Example(name.lower(), title, f"{about} {TU}", lambda: [tu_set(name)], generated=False)


EXAMPLES = (
    Example(
        "rings",
        "Rings: each branch sees half",
        RINGS + "In half of them (`shape-…`) the class is the distance between the tails, which "
        "only the kernel can see. In the rest (`signal-…`) it shifts one of the numbers, which "
        "only the network reads. The lesson has a knob for the mix.",
        partial(_rings, 0.5),
    ),
    Example(
        "rings-features",
        "Rings: only the network can see",
        RINGS + "The class shifts one of the numbers, and the shape says nothing.",
        partial(_rings, 0.0),
    ),
    Example(
        "rings-structure",
        "Rings: only the kernel can see",
        RINGS + "The class is the distance between the tails, and the numbers are noise.",
        partial(_rings, 1.0),
    ),
    Example(
        "molecules",
        "Made-up molecules, as SMILES",
        "400 generated molecules. One is *toxic* if it has a nitro group on an aromatic ring, and "
        "one class in 20 is then flipped, so expect about 95% at best.",
        lambda: [DataFile.from_table("molecules.csv", molecule_table(400))],
    ),
    _real("MUTAG", "MUTAG: mutagenic molecules", "188 molecules (Debnath et al., 1991)."),
    _real(
        "PROTEINS",
        "PROTEINS: enzyme or not",
        "1,113 proteins (Dobson and Doig, 2003; Borgwardt et al., 2005).",
    ),
    _real(
        "IMDB-BINARY",
        "IMDB-BINARY: film genres",
        "1,000 networks of actors, with no labels (Yanardag and Vishwanathan, 2015).",
    ),
    _real(
        "NCI1",
        "NCI1: molecules against lung cancer",
        "4,110 molecules (Wale and Karypis, 2006).",
    ),
)
