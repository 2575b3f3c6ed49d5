"""Generated graphs with a planted motif, so that the right explanation is known."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.data.graphs import GraphSet

_HOUSE = [(0, 1), (1, 2), (2, 3), (3, 0), (4, 0), (4, 1)]
_HOUSE_CLASSES = ["middle", "middle", "bottom", "bottom", "top"]
_CYCLE = [(corner, (corner + 1) % 6) for corner in range(6)]

# Each side group is a first atom, and the atoms bonded to it.
SIDE_GROUPS = {
    "nitro": ("N", "OO"),
    "amine": ("N", "HH"),
    "nitroso": ("N", "O"),
    "carboxyl": ("C", "OO"),
    "methyl": ("C", "HHH"),
    "hydroxyl": ("O", "H"),
    "fluoro": ("F", ""),
}


def ba_shapes(base: int = 300, houses: int = 80, seed: int = 0) -> GraphSet:
    """A Barabási-Albert graph with five-node houses. A node's class is its place in a house."""
    import networkx as nx

    edges = list(nx.barabasi_albert_graph(base, 5, seed=seed).edges)
    return _planted(edges, base, "none", _HOUSE, _HOUSE_CLASSES, houses, seed)


def tree_cycles(height: int = 8, cycles: int = 60, seed: int = 0) -> GraphSet:
    """A binary tree with six-node cycles. A node's class is whether it lies in one."""
    base = 2 ** (height + 1) - 1
    edges = [((child - 1) // 2, child) for child in range(1, base)]
    return _planted(edges, base, "tree", _CYCLE, ["cycle"] * 6, cycles, seed)


def _planted(
    edges: list[tuple[int, int]],
    base: int,
    plain_class: str,
    motif: list[tuple[int, int]],
    motif_classes: list[str],
    copies: int,
    seed: int,
) -> GraphSet:
    """Hang `copies` of the motif from random base nodes, then add 1% of edges at random."""
    rng = np.random.default_rng(seed)
    firsts = base + len(motif_classes) * np.arange(copies)
    planted = (firsts[:, None, None] + np.array(motif)).reshape(-1, 2)
    anchors = np.column_stack([rng.choice(base, copies, replace=copies > base), firsts])
    n_nodes = base + len(motif_classes) * copies
    others = np.concatenate([edges, anchors])
    noise = rng.integers(n_nodes, size=((len(others) + len(planted)) // 100, 2))
    pairs = np.concatenate([planted, others, noise[noise[:, 0] != noise[:, 1]]])
    return GraphSet.from_arrays(
        [n_nodes],
        pairs,
        task="node",
        classes=[plain_class] * base + motif_classes * copies,
        true_edges=np.arange(len(pairs)) < len(planted),
    )


def toy_molecules(count: int = 300, seed: int = 0) -> GraphSet:
    """Carbon rings with side groups. One is "toxic" exactly when it has a nitro group."""
    rng = np.random.default_rng(seed)
    decoys = [name for name in SIDE_GROUPS if name != "nitro"]
    recipes = []
    for number in range(count):
        nitros = ["nitro"] * (number % 2) * int(rng.integers(1, 3))
        recipes.append(rng.permutation([*nitros, *rng.choice(decoys, 4 - len(nitros))]).tolist())
    return molecules(recipes, causes=["nitro"])


def molecules(recipes: Sequence[Sequence[str]], causes: Sequence[str]) -> GraphSet:
    """A six-carbon ring for each recipe of side groups. Any of `causes` makes it "toxic"."""
    atoms: list[str] = []
    bonds: list[tuple[int, int, bool]] = []
    sizes: list[int] = []
    for recipe in recipes:
        ring = len(atoms)
        atoms += "CCCCCC"
        bonds += [(ring + one, ring + other, False) for one, other in _CYCLE]
        for corner, name in enumerate(recipe):
            first, rest = SIDE_GROUPS[name]
            stem = len(atoms)
            atoms += first + rest
            bonds.append((ring + corner, stem, False))
            bonds += [(stem, stem + 1 + atom, name in causes) for atom in range(len(rest))]
        sizes.append(len(atoms) - ring)
    table: Any = np.array(bonds)
    return GraphSet.from_arrays(
        sizes,
        table[:, :2],
        classes=["toxic" if set(recipe) & set(causes) else "safe" for recipe in recipes],
        node_labels=atoms,
        node_ids=np.concatenate([np.arange(size) for size in sizes]),
        true_edges=table[:, 2].astype(bool),
    )
