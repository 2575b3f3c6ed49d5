"""causal-learn's PC, FCI and GES, each from integer codes to a set of edges."""

import contextlib
import io
from collections.abc import Callable

import numpy as np
from causallearn.graph.GeneralGraph import GeneralGraph
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.ScoreBased.GES import ges

ALPHA = 0.05
_TAIL, _HEAD = -1, 1


def _ges(codes: np.ndarray) -> GeneralGraph:
    """On two columns its prior over graphs is NaN. A constant third makes that prior flat."""
    if codes.shape[1] == 2:
        codes = np.column_stack([codes, np.zeros(len(codes), int)])
    return ges(codes, "local_score_BDeu")["G"]


PEERS: dict[str, Callable[[np.ndarray], GeneralGraph]] = {
    "PC": lambda codes: pc(codes, ALPHA, "chisq", show_progress=False).G,
    "FCI": lambda codes: fci(codes, "chisq", ALPHA, show_progress=False)[0],
    "GES": _ges,
}


def search(peer: str, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which columns of `codes` are joined, and the arrows, in which [u, v] means u → v."""
    with contextlib.redirect_stdout(io.StringIO()):  # FCI prints its edges.
        marks = PEERS[peer](codes).graph[: codes.shape[1], : codes.shape[1]]
    return marks != 0, (marks == _TAIL) & (marks.T == _HEAD)
