"""LightGCN, and the published KGCR that is built on it."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy import sparse
from torch.nn.functional import softplus

from engine.nn.sparse import SparseOperator
from engine.recommendation.holdout import Score
from engine.recommendation.log import Log
from engine.recommendation.matrices import normalised, power, row_counts, row_of_each, scaled
from engine.recommendation.scoring import Embeddings, Scorer
from engine.recommendation.settings import KGCRSettings
from engine.recommendation.training import Network

LAYERS = 3
# Every step convolves the whole graph, so a few large steps cost a fraction of the paper's many
# small ones (1,024 rows at a rate of 0.001).
BATCHES, LEARNING_RATE = 6, 0.02
L2 = 1e-3
ATTRIBUTE_L2 = 30  # Times as much: unlike LightGCN, this side is not a mean of four layers.


class LightGCN(Network):
    """The mean of three graph convolutions and their input, trained with the BPR loss."""

    check_every, patience = 4, 4

    def __init__(self, log: Log, settings: KGCRSettings, device: torch.device, l2: float = L2):
        super().__init__(settings.seed, device)
        self.settings, self.l2 = settings, l2
        self.user_count = len(log.users)
        self.nodes = self.table(sum(log.liked.shape), settings.dimension)
        self.optimiser = torch.optim.Adam([self.nodes], LEARNING_RATE, fused=True)

    def show(self, log: Log) -> None:
        self.log = log
        self.negatives = np.arange(len(log.catalogue))
        weights = normalised(log.liked)
        both_ways = sparse.block_array([[None, weights], [weights.T, None]], format="csr")
        self.graph = SparseOperator(both_ways, self.device, symmetric=True)

    def epoch(self, batches: int = BATCHES) -> Iterator[float]:
        liked = self.log.liked
        users = row_of_each(liked)
        negatives = self.rng.choice(self.negatives, liked.nnz)
        for _ in range(3):  # Not until none is left: a user may have liked nearly everything.
            again = np.flatnonzero(liked[users, negatives])
            negatives[again] = self.rng.choice(self.negatives, len(again))
        rows = np.stack([users, liked.indices + self.user_count, negatives + self.user_count])
        batches = min(batches, liked.nnz)
        for number, batch in enumerate(np.array_split(self.rng.permutation(liked.nnz), batches), 1):
            self.optimiser.zero_grad()
            self._loss(self.tensor(rows[:, batch], torch.int64)).backward()
            self.optimiser.step()
            yield number / batches

    def _spread(self, layers: int) -> torch.Tensor:
        """The sum of the embeddings and `layers` convolutions of them."""
        total: torch.Tensor = self.nodes
        for _ in range(layers):
            total = self.graph @ total + self.nodes
        return total

    def _loss(self, batch: torch.Tensor) -> torch.Tensor:
        """`batch` has three rows of nodes: users, items that they liked, and other items."""
        return softplus(-self._lead(batch)).mean() + self._penalty(self.nodes, batch)

    def _lead(self, batch: torch.Tensor) -> torch.Tensor:
        """By how much each liked item outscores the other."""
        user, positive, negative = _rows(self._spread(LAYERS), batch)
        return (user * (positive - negative)).sum(1) / (LAYERS + 1) ** 2

    def _penalty(self, table: torch.Tensor, batch: torch.Tensor) -> torch.Tensor:
        uses = torch.bincount(batch.ravel(), minlength=len(table)).float()
        return self.l2 / 2 * (table * table).sum(1) @ uses / batch.shape[1]

    @torch.no_grad()
    def _collaborative(self) -> tuple[np.ndarray, ...]:
        """Item vectors, what each item adds to a user's vector, and users' own embeddings."""
        final, before, own = (
            part.cpu().numpy() / (LAYERS + 1)
            for part in (self._spread(LAYERS), self._spread(LAYERS - 1), self.nodes.detach())
        )
        added = before[self.user_count :] * power(self.log.popularity, -0.5)[:, None]
        return final[self.user_count :], added, own[: self.user_count]

    def score(self) -> Score:
        items, added, own = self._collaborative()
        sizes = np.ones(len(items), np.float32)
        return Embeddings(
            items[None], np.stack([added] * 3), sizes, np.stack([own] * 2)
        ).collaborative


class PublishedNetwork(LightGCN):
    """S_cf + g·σ(h), after one convolution over each of the two attribute graphs."""

    def __init__(self, log: Log, settings: KGCRSettings, device: torch.device) -> None:
        super().__init__(log, settings, device)
        self.links = links = log.catalogue.graph
        self.own = self.table(sum(log.liked.shape), settings.dimension)
        self.attributes = self.table(links.shape[1], settings.dimension)
        self.optimiser.add_param_group({"params": [self.own, self.attributes]})
        self.to_items = SparseOperator(normalised(links), device)
        self.to_attributes = SparseOperator(normalised(links).T, device)
        self.summed = SparseOperator(links, device)

    def show(self, log: Log) -> None:
        super().show(log)
        # As a negative, a new item would learn to repel the very users whom its facts suit.
        self.negatives = np.flatnonzero(log.popularity)
        # The user–attribute graph is XK. It can have tens of millions of edges, so it is only
        # ever applied as X·(K·A), and an attribute counts once for each item that has it.
        degrees = log.liked @ row_counts(self.links)
        towards = scaled(self.links, columns=power(log.popularity @ self.links, -0.5))
        self.towards_users = SparseOperator(towards, self.device)
        self.to_users = SparseOperator(scaled(log.liked, rows=power(degrees, -0.5)), self.device)
        self.user_mean = SparseOperator(scaled(log.liked, rows=power(degrees, -1)), self.device)

    def _item_side(self) -> tuple[torch.Tensor, ...]:
        """Each item's vector i, and what it adds to a user's u and ā."""
        items = self.own[self.user_count :]
        if not self.settings.backdoor:
            return items, torch.zeros_like(items), self.summed @ self.attributes
        attributes = self.attributes + self.to_attributes @ items
        items = items + self.to_items @ attributes
        return items, self.towards_users @ attributes, self.summed @ attributes

    def _loss(self, batch: torch.Tensor) -> torch.Tensor:
        items, added, summed = self._item_side()
        users = self.own[: self.user_count] + self.to_users @ added
        user, *pair = _rows(torch.cat([users, items]), batch)
        scores = [(user * item).sum(1) for item in pair]
        loss = self._penalty(self.nodes, batch) + ATTRIBUTE_L2 * (
            self._penalty(self.own, batch) + self.l2 * self.attributes.square().sum(1).mean()
        )
        if self.settings.gate:
            mean = (self.user_mean @ summed).index_select(0, batch[0])
            gates = [(mean * item).sum(1).sigmoid() for item in pair]
            scores = [score * gate for score, gate in zip(scores, gates, strict=True)]
            if self.settings.margin_loss:
                loss = loss + (gates[0] - gates[1] - self.settings.margin).relu().mean()
        return loss + softplus(scores[1] - scores[0] - self._lead(batch)).mean()

    @torch.no_grad()
    def scorer(self) -> Scorer:
        collaborative, added, own = self._collaborative()
        items, *history = (part.detach().cpu().numpy() for part in self._item_side())
        embeddings = Embeddings(
            np.stack([collaborative, items]),
            np.stack([added, *history]),
            row_counts(self.links).astype(np.float32),
            np.stack([own, self.own[: self.user_count].detach().cpu().numpy()]),
        )
        return Scorer.of(embeddings, self.log.liked, self.settings.gate, np.zeros(len(items), "f"))

    def score(self) -> Score:
        return self.scorer().factual


def _rows(table: torch.Tensor, batch: torch.Tensor) -> tuple[torch.Tensor, ...]:
    return table.index_select(0, batch.ravel()).view(*batch.shape, -1).unbind()
