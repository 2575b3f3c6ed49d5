"""What discovery finds: about a table of counts, about a named pair, and about a network."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from engine.core.settings import Variant
from engine.core.stored import require, stored
from engine.discovery.variable import Variable

VERDICTS = ("x_causes_y", "y_causes_x", "confounded", "independent", "undecided")
EXPLANATIONS = ("x_causes_y", "y_causes_x", "confounded", "unstructured", "independent")
# Why a pair is undecided: the best explanations are close; both directions compress; a column
# of two values cannot compress; or nothing compresses and no small common cause fits.
REASONS = ("close", "both_ways", "two_values", "unstructured")


@stored("discovery.Compression")
@dataclass(frozen=True)
class Compression:
    """The hidden state of each value of a supposed cause."""

    states: np.ndarray
    score: float  # In nats above independence.
    best_scores: dict[int, float]  # For each number of states that was searched.

    def __post_init__(self) -> None:
        used = set(self.states.tolist())
        require(self.states.dtype.kind == "i" and used == set(range(len(used))), "bad states")

    @property
    def size(self) -> int:
        return int(self.states.max()) + 1


@stored("discovery.HiddenCause")
@dataclass(frozen=True)
class HiddenCause:
    """The common cause that fits best: P(z), and a row of P(x | z) and of P(y | z) for each z."""

    shares: np.ndarray
    of_x: np.ndarray
    of_y: np.ndarray


@stored("discovery.Finding")
@dataclass(frozen=True, kw_only=True)
class Finding:
    """The verdict on a table whose rows are the values of x and whose columns are those of y."""

    counts: np.ndarray
    variant: Variant
    verdict: str
    reason: str  # One of REASONS if the verdict is "undecided", else empty.
    reverse: bool  # Whether y is the better cause.
    p_value: float
    evidence: dict[str, float]  # In nats above independence; -inf where a column is too small.
    shares: dict[str, float]
    forward: Compression
    backward: Compression
    hidden: HiddenCause | None = None

    def __post_init__(self) -> None:
        shape = (len(self.forward.states), len(self.backward.states))
        require(self.counts.shape == shape, "the counts and the mappings differ in size")
        require(self.counts.min() >= 0, "negative counts")
        require(self.verdict in VERDICTS and self.reason in ("", *REASONS), "an unknown verdict")
        require(set(self.evidence) == set(self.shares) <= set(EXPLANATIONS), "unknown evidence")
        if self.hidden is not None:
            shapes = (self.hidden.of_x.shape, self.hidden.of_y.shape)
            classes = len(self.hidden.shares)
            require(shapes == tuple((classes, size) for size in shape), "a misshapen common cause")


@dataclass(frozen=True)
class Mapping:
    """One direction of a pair, with its names: cause value → hidden state → effect value."""

    cause: Variable
    effect: Variable
    counts: np.ndarray  # A row for each value of the cause.
    compression: Compression

    def states(self) -> dict[Any, int]:
        """The hidden state of each value. Pooled rare values are listed one by one."""
        states = self.compression.states.tolist()
        named = dict(zip(self.cause.values, states, strict=True))
        if self.cause.pooled:
            named.popitem()
            named.update(dict.fromkeys(self.cause.pooled, states[-1]))
        return named

    def effect_given_state(self) -> np.ndarray:
        """P(effect | hidden state), a row a state."""
        sums = np.zeros((self.compression.size, self.counts.shape[1]))
        np.add.at(sums, self.compression.states, self.counts)
        return sums / sums.sum(axis=1, keepdims=True)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "cause": [self.cause.name] * len(self.counts),
                "value": pd.Series(self.cause.values, dtype=object),
                "hidden_state": self.compression.states,
                "rows": self.counts.sum(axis=1),
            }
        )


class Summary(NamedTuple):
    """One line about a pair."""

    x: Any
    y: Any
    verdict: str
    reason: str
    better_cause: Any
    hidden_states: int
    p_value: float
    rows: int


@stored("discovery.PairResult")
@dataclass(frozen=True)
class PairResult:
    """A finding with the user's names. `answers` are a saved model's, for the rows of new data."""

    x: Variable
    y: Variable
    finding: Finding
    notes: tuple[str, ...] = ()
    answers: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        shape = (len(self.x.values), len(self.y.values))
        require(self.finding.counts.shape == shape, "the counts and the values differ in size")

    def mapping(self, reverse: bool | None = None) -> Mapping:
        """The mapping from x, from y if `reverse`, or by default from the better cause."""
        finding = self.finding
        if finding.reverse if reverse is None else reverse:
            return Mapping(self.y, self.x, finding.counts.T, finding.backward)
        return Mapping(self.x, self.y, finding.counts, finding.forward)

    def evidence(self) -> pd.DataFrame:
        """Each explanation's log evidence against independence, and its share of the verdict."""
        table = pd.DataFrame({"log_evidence": self.finding.evidence, "share": self.finding.shares})
        return table.rename_axis("explanation")

    def summary(self) -> Summary:
        finding, better = self.finding, self.mapping()
        return Summary(
            x=self.x.name,
            y=self.y.name,
            verdict=finding.verdict,
            reason=finding.reason,
            better_cause=better.cause.name,
            hidden_states=better.compression.size,
            p_value=finding.p_value,
            rows=int(finding.counts.sum()),
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        return ({} if self.answers is None else {"answers": self.answers}) | {
            "mapping": self.mapping().table(),
            "reverse_mapping": self.mapping(not self.finding.reverse).table(),
            "verdict": pd.DataFrame([self.summary()]),
            "evidence": self.evidence().reset_index(),
        }


@stored("discovery.NetworkResult")
@dataclass(frozen=True)
class NetworkResult:
    """A network, and each pair of its columns judged alone.

    A saved model's `edges` have one more column, `p_value`: the test of each on the new data.
    """

    variables: tuple[Variable, ...]
    edges: pd.DataFrame  # source, target, directed, strength
    pairs: pd.DataFrame  # A `Summary` a row.
    rows: int
    notes: tuple[str, ...] = ()

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"edges": self.edges, "pairs": self.pairs}


@stored("discovery.Stability")
@dataclass(frozen=True)
class Stability:
    """How a pair's verdict and mapping hold under resampling and under other binnings."""

    verdicts: dict[str, float]  # The share of resamples that gave each.
    kept: np.ndarray  # For each value of the cause, the share of resamples that kept its state.
    resamples: int
    binnings: pd.DataFrame  # `bins` and a `Summary` a row; empty if neither column is numeric.
