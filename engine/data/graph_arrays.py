"""The array work behind a `GraphSet`: boundaries, categories, and one copy of each edge."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.core.stored import require
from engine.data.ids import text_of


def counted(count: int, noun: str) -> str:
    """`1 edge`, `2,000 edges`."""
    plural = "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def starts_of(counts: Any) -> np.ndarray:
    """Where each of several consecutive runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def spans(starts: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions in the `chosen` runs, one run after another, and the runs' new starts."""
    counts = starts[chosen + 1] - starts[chosen]
    new_starts = starts_of(counts)
    shift = np.repeat(starts[chosen] - new_starts[:-1], counts)
    return np.arange(new_starts[-1]) + shift, new_starts


def plain_values(values: list[Any]) -> pd.Index:
    """Values under their natural type. Whole floats, which a gap in a column makes, are whole."""
    index = pd.Index(values, tupleize_cols=False)
    if index.dtype.kind == "f" and all(v.is_integer() and abs(v) < 2**63 for v in index.tolist()):
        return index.astype(np.int64)
    return index


def categorical(values: Any) -> pd.Categorical:
    """Labels or classes with sorted categories. Equal texts are one value, and blanks are gaps."""
    if isinstance(values, pd.Categorical):
        return values
    typed = isinstance(values, pd.Series | pd.Index | np.ndarray)
    codes, distinct = pd.factorize(values if typed else pd.Series(list(values), dtype=object))
    texts = [text_of(value) for value in distinct.tolist()]
    firsts = dict(zip(texts[::-1], distinct.tolist()[::-1], strict=True))
    kept = [value for text, value in firsts.items() if text.strip()]
    try:
        kept.sort()
    except TypeError:
        kept.sort(key=text_of)
    place = {text_of(value): code for code, value in enumerate(kept)}
    recode = np.array([*(place.get(text, -1) for text in texts), -1])
    return pd.Categorical.from_codes(recode[codes], plain_values(kept))


class MergedEdges(NamedTuple):
    """Sorted undirected edges, what goes with them, and remarks for the user."""

    edges: np.ndarray
    labels: pd.Categorical | None
    truth: np.ndarray | None
    notes: list[str]


def merge_edges(pairs: Any, n_nodes: int, labels: Any, truth: Any) -> MergedEdges:
    """Keep each edge once. Its first label stands, and it is true if any copy is."""
    source, target = np.asarray(pairs, np.int64).reshape(-1, 2).T
    keys, high = np.minimum(source, target), np.maximum(source, target)
    require(keys.min(initial=0) >= 0 and high.max(initial=-1) < n_nodes, "an edge to no node")
    # One number an edge, whose last bit is the direction: the way back is not a repeat.
    keys *= n_nodes
    keys += high
    keys <<= 1
    keys += source > target
    order = None if labels is None and truth is None else np.argsort(keys >> 1, kind="stable")
    keys.sort()
    notes = []
    if repeats := int(np.count_nonzero(keys[1:] == keys[:-1])):
        notes.append(f"Merged {counted(repeats, 'repeated edge')}.")
    keys >>= 1
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    edges = np.column_stack(np.divmod(keys[is_first], max(n_nodes, 1)))
    if loops := int(np.count_nonzero(edges[:, 0] == edges[:, 1])):
        notes.append(f"Kept {counted(loops, 'self-loop')}.")
    if order is not None:
        edge_of = np.cumsum(is_first) - 1
        if truth is not None:
            marked = edge_of[np.asarray(truth, bool)[order]]
            truth = np.bincount(marked, minlength=len(edges)) > 0
        if labels is not None:
            given = categorical(labels)[order]
            labels = given[is_first]
            if clashes := len(np.unique(edge_of[given.codes != labels.codes[edge_of]])):
                notes.append(f"Kept the first label of {counted(clashes, 'edge')} with several.")
    return MergedEdges(edges, labels, truth, notes)


def group_nodes(
    node_graph: np.ndarray, n_graphs: int, pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Put nodes graph after graph: their new order, each graph's count, and the pairs moved."""
    order = np.argsort(node_graph, kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    return order, np.bincount(node_graph, minlength=n_graphs), place[pairs]


def finite_features(values: np.ndarray, subject: str) -> np.ndarray:
    """Node features as float32. Gaps may stay, but no value may be infinite."""
    huge = np.argwhere(np.abs(values) > np.finfo(np.float32).max)
    if len(huge):
        raise InputError(
            f"Row {huge[0][0] + 1} of {subject} has a node feature that is infinite or too large. "
            "Correct it, or leave it blank."
        )
    return values.astype(np.float32)
