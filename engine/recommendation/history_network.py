"""The recommended variant's network. A user is their history, so a new one needs no training."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn.functional import normalize, softplus

from engine.nn.sparse import SparseOperator
from engine.recommendation.holdout import Score, held_out
from engine.recommendation.log import Log
from engine.recommendation.matrices import (
    Matrix,
    entries,
    power,
    row_counts,
    row_of_each,
    scaled,
    tf_idf,
    unit,
)
from engine.recommendation.scoring import Embeddings, Scorer
from engine.recommendation.settings import KGCRSettings
from engine.recommendation.training import Network

COLLABORATIVE_TEMPERATURE, PREFERENCE_TEMPERATURE = 0.4, 0.2
LEARNING_RATE = 0.03
EXPOSURE = 0.25  # The weight of an item's log popularity in g.
AVERAGING = 0.05  # The model is a running average of the steps, each with this weight.
ID_DROPOUT = 0.3  # So that attributes learn to stand alone, as they must for a cold item.
NEGATIVES = 768
HIDDEN_SHARE = 0.5
FEWEST_STEPS = 80


class HistoryNetwork(Network):
    """Hides half of each history, and predicts it from the other half with a sampled softmax.

    i = unit(ID embedding + K̃·attribute embeddings), and u is the unit sum of the same over the
    history. ā is the history's mean of K̃·attribute embeddings.

    The paper's g is u·i. Here it also holds the item's log popularity, so that the embeddings need
    not learn it, and more of it lands in the short cut, where debiasing can reach it.
    """

    check_every, patience = 3, 3
    average_items: torch.Tensor
    average_attributes: torch.Tensor

    def __init__(self, log: Log, settings: KGCRSettings, device: torch.device) -> None:
        super().__init__(settings.seed, device)
        self.settings = settings
        self.facts = tf_idf(log.catalogue.graph)
        # An item's three embeddings: as a candidate, as part of a history, and its ID in i.
        self.items = self.table(len(log.catalogue), 3, settings.dimension)
        self.attributes = self.table(self.facts.shape[1], settings.dimension)
        self.register_buffer("average_items", self.items.detach().clone())
        self.register_buffer("average_attributes", self.attributes.detach().clone())
        decay = min(1 / log.liked.nnz, 1e-3)  # A prior weighs less as the data grows.
        self.optimiser = torch.optim.Adam(
            self.parameters(), LEARNING_RATE, weight_decay=decay, fused=True
        )
        self.steps = 0

    def show(self, log: Log) -> None:
        self.log = log
        self.learners = np.flatnonzero(row_counts(log.liked) > 1)
        users = len(self.learners)
        self.batches = max(min(users // 32, 4), min(-(-users // 512), 64), -(-users // 2048))
        self.fewest_epochs = FEWEST_STEPS // self.batches
        counts = np.log1p(log.popularity)
        self.exposure = EXPOSURE * (counts - np.average(counts, weights=log.popularity)).astype("f")
        # Items that nobody liked are never negatives: they may be new rather than unwanted.
        weights = power(log.popularity, 0.75)
        self.chance = np.minimum(weights * NEGATIVES / weights.sum(), 1)
        if np.count_nonzero(weights) <= NEGATIVES:
            self.chance = np.sign(weights)

    def epoch(self) -> Iterator[float]:
        batches = np.array_split(self.rng.permutation(self.learners), self.batches)
        for number, users in enumerate(batches, 1):
            self.optimiser.zero_grad()
            self._loss(self.log.liked[users]).backward()
            self.optimiser.step()
            self.steps += 1
            weight = max(AVERAGING, 4 / (self.steps + 3))
            self.average_items.lerp_(self.items.detach(), weight)
            self.average_attributes.lerp_(self.attributes.detach(), weight)
            yield number / self.batches

    def _loss(self, liked: Matrix) -> torch.Tensor:
        sampled = np.flatnonzero(self.rng.random(len(self.chance)) < self.chance)
        # Only the batch's items are computed, with the sampled negatives first.
        touched = np.concatenate([sampled, np.setdiff1d(liked.indices, sampled)])
        liked = liked[:, touched]
        hidden = held_out(liked, HIDDEN_SHARE, self.rng)
        user, item = self._vectors(entries(liked, ~hidden), touched)

        rows, columns = row_of_each(liked), liked.indices
        owner = self.tensor(rows[hidden], torch.int64)
        target = self.tensor(columns[hidden], torch.int64)
        users, items = (
            [v.index_select(0, at) for v in vs] for vs, at in ((user, owner), (item, target))
        )
        gate = self._gate((users[2] * items[1]).sum(1))
        exposure = self.tensor(self.exposure[touched])
        preference = (users[1] * items[1]).sum(1) + exposure[target]
        positive = (users[0] * items[0]).sum(1) + preference * gate

        # Dividing by the chance of being sampled makes the softmax's denominator unbiased.
        offset = np.tile(-np.log(self.chance[sampled], dtype=np.float32), (liked.shape[0], 1))
        own = columns < len(sampled)
        offset[rows[own], columns[own]] = -50
        candidate, described = (vectors[: len(sampled)].T for vectors in item)
        gates = self._gate(user[2] @ described)
        negatives = torch.addmm(self.tensor(offset), user[0], candidate)
        preferences = torch.addmm(exposure[: len(sampled)], user[1], described)
        negatives = negatives.addcmul(preferences, gates).logsumexp(1)

        losses = softplus(negatives.index_select(0, owner) - positive)
        if self.settings.margin_loss and len(sampled):
            gap = gate - gates.mean(1).index_select(0, owner)
            losses = losses + (gap - self.settings.margin).relu()
        weights = self.tensor(power(row_counts(liked), -0.5)[rows[hidden]])
        return losses @ weights / weights.sum()

    def _vectors(self, history: Matrix, touched: np.ndarray) -> tuple[list[torch.Tensor], ...]:
        """The users' collaborative vector, u and ā; the items' collaborative vector and i."""
        rows = self.items.index_select(0, self.tensor(touched, torch.int64))
        candidate, remembered, item = rows.unbind(1)
        described = SparseOperator(self.facts[touched], self.device) @ self.attributes
        if self.settings.backdoor:
            has_facts = row_counts(self.facts)[touched] > 0
            dropped = has_facts & (self.rng.random(len(touched)) < ID_DROPOUT)
            item = item * self.tensor(~dropped)[:, None] + described
        mean = SparseOperator(scaled(history, rows=power(row_counts(history), -1)), self.device)
        user = [
            normalize(mean @ remembered.contiguous()) / COLLABORATIVE_TEMPERATURE,
            normalize(mean @ item.contiguous()) / PREFERENCE_TEMPERATURE,
            mean @ described,
        ]
        return user, [normalize(candidate), normalize(item)]

    def _gate(self, fit: torch.Tensor) -> torch.Tensor:
        return fit.sigmoid() if self.settings.gate else torch.ones_like(fit)

    def scorer(self) -> Scorer:
        warm = np.sign(self.log.popularity).astype(np.float32)[:, None]
        candidate, remembered, item = self.average_items.cpu().numpy().transpose(1, 0, 2) * warm
        described = self.facts @ self.average_attributes.cpu().numpy()
        if self.settings.backdoor:
            item = item + described
        candidate, remembered = (self._with_cold(v, warm) for v in (unit(candidate), remembered))
        items = [candidate / COLLABORATIVE_TEMPERATURE, unit(item) / PREFERENCE_TEMPERATURE]
        history = [remembered, item, described * PREFERENCE_TEMPERATURE]  # So that h = ā·unit(i).
        embeddings = Embeddings(np.stack(items), np.stack(history), np.ones(len(warm), "f"), None)
        exposure = self._with_cold(self.exposure[:, None] * warm, warm)[:, 0]
        return Scorer.of(embeddings, self.log.liked, self.settings.gate, exposure)

    def _with_cold(self, vectors: np.ndarray, warm: np.ndarray) -> np.ndarray:
        """Give each item that nobody liked the mean vector of the items it resembles."""
        by_attribute = (self.facts.T @ vectors) * power(self.facts.T @ warm, -1)
        similar = (self.facts @ by_attribute) * power(self.facts.sum(axis=1), -1)[:, None]
        return np.where(warm > 0, vectors, similar)

    def score(self) -> Score:
        return self.scorer().factual
