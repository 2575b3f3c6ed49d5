"""Generated graphs, in which we know which branch can see the class."""

import numpy as np
import pandas as pd

from engine.data.graphs import GraphSet

CLASSES = np.array(["A", "B"])
# Pieces of SMILES. Each {} takes a side group, and pieces join end to end.
UNITS = (
    "c1ccc({})cc1", "c1cc({})ccc1", "c1ncc({})cc1", "c1sc({})cc1", "C1CCC({})CC1", "C1CC({})CN1",
    "C({})", "CC({})C", "C(=O)NC({})", "OC({})C", "C=C({})", "CS(=O)(=O)C({})",
)  # fmt: skip
GROUPS = ("C", "CC", "O", "N", "F", "Cl", "Br", "OC", "C#N", "C(=O)O", "C(=O)N", "C(F)(F)F", "NC")
NITRO = "[N+](=O)[O-]"


def ring_world(count: int, knob: float, seed: int = 0) -> GraphSet:
    """Unlabelled rings of 24–32 nodes with two tails, and two noisy numbers on every node.

    With probability `knob`, the class is in the structure: the tails are 7 or 8 steps apart,
    which five WL rounds see and three GIN layers do not. Otherwise they are 12 apart, and the
    class shifts `signal`, which the kernel never reads. IDs say which: "shape-3", "signal-4".
    """
    rng = np.random.default_rng(seed)
    codes = rng.permutation(count) % 2
    in_shape = rng.random(count) < knob
    sizes, edges, first = [], [], 0
    for code, shaped in zip(codes, in_shape, strict=True):
        size = int(rng.integers(24, 33))
        pairs = _ring(size)
        for anchor in 0, 7 + code if shaped else 12:
            tail = size + np.arange(rng.integers(1, 5))
            pairs += zip([anchor, *tail[:-1]], tail, strict=True)
            size += len(tail)
        edges.append(np.array(pairs) + first)
        sizes.append(size)
        first += size
    features = rng.normal(size=(first, 2))
    features[:, 0] += np.repeat((codes - 0.5) * ~in_shape, sizes)
    return GraphSet.from_arrays(
        sizes,
        np.vstack(edges),
        classes=CLASSES[codes],
        node_features=features.round(3),
        feature_names=("signal", "noise"),
        graph_ids=[f"{'shape' if s else 'signal'}-{i}" for i, s in enumerate(in_shape)],
        node_ids=np.concatenate([np.arange(size) for size in sizes]),
    )


def loop_world(count: int, seed: int = 0) -> GraphSet:
    """One ring (class A), or two rings of half the size (class B), with noise on the nodes.

    Every node has two neighbours, so no number of WL rounds or GIN layers tells them apart.
    """
    rng = np.random.default_rng(seed)
    codes, halves = rng.permutation(count) % 2, rng.integers(6, 13, count)
    edges, first = [], 0
    for code, half in zip(codes, halves, strict=True):
        for size in [half, half] if code else [2 * half]:
            edges.append(np.array(_ring(size)) + first)
            first += size
    return GraphSet.from_arrays(
        2 * halves,
        np.vstack(edges),
        classes=CLASSES[codes],
        node_features=rng.normal(size=(first, 2)).round(3),
        feature_names=("signal", "noise"),
    )


def look_alikes() -> GraphSet:
    """Three different graphs of ten nodes. WL tells only the last from the others."""
    two_fives = [*_ring(5), *((a + 5, b + 5) for a, b in _ring(5)), (0, 5)]
    shapes = ([*_ring(10), (0, 5)], two_fives, [*_ring(10), (0, 4)])
    return GraphSet.from_arrays(
        [10] * 3,
        np.vstack([np.array(pairs) + 10 * place for place, pairs in enumerate(shapes)]),
        graph_ids=["two hexagons", "two pentagons", "pentagon and heptagon"],
    )


def molecule_table(count: int, seed: int = 0) -> pd.DataFrame:
    """Made-up molecules of about 25 atoms, most of them with a nitro group.

    One is "toxic" if that group sits on an aromatic ring. One class in 20 is then flipped.
    """
    rng = np.random.default_rng(seed)
    rows = []
    for number in range(1, count + 1):
        units = [UNITS[i] for i in rng.integers(len(UNITS), size=rng.integers(3, 7))]
        groups = [GROUPS[i] for i in rng.integers(len(GROUPS), size=len(units))]
        aromatic = False
        if rng.random() < 0.6:
            place = int(rng.integers(len(units)))
            aromatic = bool(rng.random() < 0.7)
            units[place] = UNITS[rng.integers(4) if aromatic else rng.integers(4, len(UNITS))]
            groups[place] = NITRO
        smiles = "".join(unit.format(group) for unit, group in zip(units, groups, strict=True))
        toxic = aromatic != (rng.random() < 0.05)
        rows.append((f"mol-{number}", smiles, "toxic" if toxic else "safe"))
    return pd.DataFrame(rows, columns=["id", "smiles", "class"])


def _ring(size: int) -> list[tuple[int, int]]:
    return [(node, (node + 1) % size) for node in range(size)]
