"""A trained model's scores, in NumPy, so that a page answers without torch.

    score = collaborative + (g − t·s)·σ(h)

g = u·i + e is the user's preference for the item, where e grows with the item's popularity (in the
published variant it is 0). s is g averaged over all users, and the gate σ(h), with h = ā·i, says
how well the item fits the user's attributes. t is `debias`.
"""

from dataclasses import dataclass

import numpy as np

from engine.core.stored import require, stored
from engine.recommendation.linear import Linear
from engine.recommendation.matrices import Matrix, power, require_numbers, row_counts, unit


def sigmoid(values: np.ndarray) -> np.ndarray:
    """In place, by way of tanh: NumPy vectorises that, and SciPy does not vectorise `expit`."""
    values *= 0.5
    np.tanh(values, out=values)
    values += 1
    values *= 0.5
    return values


@dataclass(frozen=True)
class Parts:
    """The pieces of some users' scores, as user × item arrays or as one value an item."""

    collaborative: np.ndarray
    preference: np.ndarray  # g(u, i)
    gate: np.ndarray  # σ(h(i, a))
    average_preference: np.ndarray  # s = g(u*, i)

    @property
    def short_cut(self) -> np.ndarray:
        """S(u*, i, a): what anybody with this user's attributes would give the item."""
        return self.average_preference * self.gate

    def scores(self, debias: float) -> np.ndarray:
        scores = self.preference - np.float32(debias) * self.average_preference
        scores *= self.gate
        scores += self.collaborative
        return scores


@stored("recommendation.Embeddings")
@dataclass(frozen=True)
class Embeddings:
    """Either variant's network, reduced to sums over a user's history.

    The recommended variant scales each sum to length 1, and has no `users`. The published one
    divides it by the root of the user's degree, and adds the user's own embedding.
    """

    items: np.ndarray  # 2 × item × dimension: collaborative, and i.
    history: np.ndarray  # 3 × item × dimension: what a like adds to collaborative, u and ā.
    sizes: np.ndarray  # What a like adds to the count that ā is a mean over.
    users: np.ndarray | None  # 2 × user × dimension

    def validate(self, users: int, items: int, dimension: int) -> None:
        require_numbers(self.items, (2, items, dimension), "item embeddings")
        require_numbers(self.history, (3, items, dimension), "history embeddings")
        require_numbers(self.sizes, (items,), "attribute counts")
        if self.users is not None:
            require_numbers(self.users, (2, users, dimension), "user embeddings")

    def of_users(self, history: Matrix, users: np.ndarray) -> tuple[np.ndarray, ...]:
        """The collaborative vector, u and ā of each user. A new user's row is -1."""
        collaborative, preference, attributes = (history @ part for part in self.history)
        sizes = (history @ self.sizes)[:, None]
        attributes *= power(sizes, -1)
        if self.users is None:
            return unit(collaborative), unit(preference), attributes
        own = self.users[:, users] * (users >= 0)[:, None]
        collaborative *= power(row_counts(history), -0.5)[:, None]
        return own[0] + collaborative, own[1] + preference * power(sizes, -0.5), attributes

    def collaborative(self, history: Matrix, users: np.ndarray) -> np.ndarray:
        return self.of_users(history, users)[0] @ self.items[0].T


@stored("recommendation.Scorer")
@dataclass(frozen=True)
class Scorer:
    """The network, the average user u* and their attributes a*, and the linear score."""

    embeddings: Embeddings
    average_preference: np.ndarray  # g(u*, i)
    average_gate: np.ndarray  # σ(h(i, a*))
    gated: bool
    exposure: np.ndarray  # e
    linear: Linear | None = None
    linear_weight: float = 0.0

    @classmethod
    def of(
        cls, embeddings: Embeddings, liked: Matrix, gated: bool, exposure: np.ndarray
    ) -> "Scorer":
        """g and h are linear in the user, so their averages are those of the average user."""
        users = np.flatnonzero(row_counts(liked))
        _, preference, attributes = embeddings.of_users(liked[users], users)
        items = embeddings.items[1]
        gate = sigmoid(items @ attributes.mean(axis=0)) if gated else np.ones(len(items), "f")
        return cls(embeddings, items @ preference.mean(axis=0) + exposure, gate, gated, exposure)

    def validate(self, users: int, items: int, dimension: int) -> None:
        self.embeddings.validate(users, items, dimension)
        require_numbers(self.average_preference, (items,), "average preferences")
        require_numbers(self.average_gate, (items,), "average gates")
        require_numbers(self.exposure, (items,), "exposures")
        require(np.isfinite(self.linear_weight), "a weight that is no number")
        if self.linear is not None:
            self.linear.validate(items)

    def parts(self, history: Matrix, users: np.ndarray) -> Parts:
        vector, preference, attributes = self.embeddings.of_users(history, users)
        items = self.embeddings.items
        collaborative = vector @ items[0].T
        if self.linear is not None:
            collaborative += standardised(self.linear.scores(history), self.linear_weight)
        gate = sigmoid(attributes @ items[1].T) if self.gated else np.ones_like(collaborative)
        preference = preference @ items[1].T
        preference += self.exposure
        return Parts(collaborative, preference, gate, self.average_preference)

    def factual(self, history: Matrix, users: np.ndarray) -> np.ndarray:
        return self.parts(history, users).scores(0)


def standardised(scores: np.ndarray, size: float = 1.0) -> np.ndarray:
    """Scale each row, in place, to a root mean square of `size`."""
    squares = np.einsum("ij,ij->i", scores, scores) / scores.shape[1]
    scores *= size * power(squares, -0.5)[:, None]
    return scores
