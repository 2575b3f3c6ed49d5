"""The KGCR estimator."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.estimator import Estimator
from engine.core.progress import Progress, silent
from engine.core.stored import require, stored
from engine.recommendation import metrics
from engine.recommendation.catalogue import TRIPLE
from engine.recommendation.holdout import chunks
from engine.recommendation.item_tables import triples_of, with_years
from engine.recommendation.log import Columns, Log, read_log, require_something_to_learn
from engine.recommendation.matrices import row_counts
from engine.recommendation.result import Lists
from engine.recommendation.scoring import Parts, Scorer
from engine.recommendation.settings import KGCRSettings, Request
from engine.recommendation.tradeoff import COLUMNS


@stored("recommendation.KGCR")
class KGCR(Estimator[KGCRSettings]):
    """Knowledge graph-based causal recommendation (Wei et al., IEEE TKDE, 2022).

    >>> log = pd.DataFrame({"user_id": ["a", "a", "b"], "item_id": [1, 2, 1]})
    >>> KGCR().fit(log).recommend(["b"], k=1)["item"].tolist()
    [2]
    """

    settings_type = KGCRSettings

    log_: Log
    scorer_: Scorer
    tradeoff_: pd.DataFrame  # What debiasing did on the validation rows.
    chosen_: dict[str, float]  # What else those rows chose.

    def fit(
        self,
        interactions: pd.DataFrame | Log,
        knowledge: pd.DataFrame | None = None,
        *,
        user: Any = "user_id",
        item: Any = "item_id",
        rating: Any = None,
        liked: float | None = None,
        time: Any = None,
        items: Iterable[Any] | None = None,
        names: Any = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn from a log, and from triples (head, relation, tail) or a table of items.

        Every row counts as liked, unless its `rating` is below `liked`. With a `time`, each
        user's latest rows are the ones that validate. `items` lists the items on offer, which
        may include some that the log lacks. `names` maps IDs to what the page calls them.
        """
        from engine.recommendation.fitting import fit_scorer  # Only training needs torch.

        with self._fitting(progress) as report:
            log = interactions
            if not isinstance(log, Log):
                columns = Columns(user, item, rating, liked, time)
                log = read_log(log, columns, "the log", _triples(knowledge, item), items, names)
            require_something_to_learn(log)
            fit = fit_scorer(log, self.settings, report)
            self.log_, self.scorer_ = log, fit.scorer
            self.tradeoff_, self.chosen_ = fit.tradeoff, fit.chosen
        return self

    def recommend(
        self,
        users: Iterable[Any] | None = None,
        k: int | None = None,
        debias: float = 1.0,
        *,
        among: Iterable[Any] | None = None,
    ) -> pd.DataFrame:
        """The top `k` unseen items of `users` (by default all), optionally `among` some items.

        `debias=0` gives the factual list. A user with no history gets the popular items, marked
        as `fallback`. The columns are user, item, rank, score and fallback.
        """
        return self._table(self.log_ if users is None else self.log_.about(users), k, debias, among)

    def recommend_for(
        self,
        history: Iterable[Any],
        k: int | None = None,
        debias: float = 1.0,
        *,
        among: Iterable[Any] | None = None,
    ) -> pd.DataFrame:
        """As `recommend`, for one new user who liked the items in `history`."""
        newcomer = self.log_.newcomer(self.log_.catalogue.find(history))
        return self._table(newcomer, k, debias, among)

    def explain(self, user: Any, items: Iterable[Any]) -> pd.DataFrame:
        """For each of `items`, the parts of one user's score and the causal effects in it."""
        log = self.log_.about([user])
        if not log.liked.nnz:
            raise InputError(f"The user '{user}' has no history, so there is no score to explain.")
        return self.breakdown(log, log.catalogue.find(items))

    def breakdown(self, log: Log, items: np.ndarray) -> pd.DataFrame:
        """`explain`, for the first user of `log` and the items at these positions.

        The factual score is collaborative + preference + short_cut. The preference is the
        total indirect effect, which is the total effect minus the natural direct one.
        """
        parts, scorer = self.parts(log, slice(1)), self.scorer_
        whole, short_cut = (parts.preference * parts.gate)[0, items], parts.short_cut[0, items]
        reference = (scorer.average_preference * scorer.average_gate)[items]
        columns = {
            "collaborative": parts.collaborative[0, items],
            "preference": whole - short_cut,
            "short_cut": short_cut,
            "gate": parts.gate[0, items],
            "total_effect": whole - reference,
            "direct_effect": short_cut - reference,
            "indirect_effect": whole - short_cut,
        }
        return pd.DataFrame(columns, log.catalogue.ids[items].rename("item"), dtype=float)

    def parts(self, log: Log, rows: slice) -> Parts:
        """The scores, in pieces, of some users of a log over this model's catalogue."""
        known = np.arange(len(log.users))[rows]
        if log is not self.log_:
            known = self.log_.rows_of(log.users[rows])
        return self.scorer_.parts(log.liked[rows], known)

    def lists(
        self,
        log: Log,
        k: int,
        debias: Sequence[float],
        allowed: np.ndarray | None = None,
        progress: Progress = silent,
    ) -> list[Lists]:
        """The lists of all users of `log`, at each strength. `allowed` masks the catalogue."""
        for strength in debias:
            Request(k=k, debias=strength)
        offered = log.catalogue.offered
        barred = np.flatnonzero(~(offered if allowed is None else offered & allowed))
        shape = len(debias), len(log.users), min(k, len(offered))
        items, values = np.empty(shape, np.int32), np.empty(shape, np.float32)
        fallback = row_counts(log.liked) == 0
        for rows in chunks(len(log.users), len(offered)):
            progress(rows.start / len(log.users), "Making everyone's list")
            parts, seen = self.parts(log, rows), log.seen[rows]
            for number, strength in enumerate(debias):
                scores = parts.scores(strength * self.settings.counterfactual)
                scores[fallback[rows]] = self.log_.popularity
                scores[:, barred] = -np.inf
                items[number, rows] = best = metrics.top_k(metrics.hide(scores, seen), k)
                values[number, rows] = np.take_along_axis(scores, best, axis=1)
        return [Lists(float(t), items[n], values[n], fallback) for n, t in enumerate(debias)]

    def _table(self, log: Log, k: int | None, debias: float, among: Any) -> pd.DataFrame:
        catalogue, allowed = log.catalogue, None
        if among is not None:
            allowed = np.isin(np.arange(len(catalogue)), catalogue.find(among))
        (lists,) = self.lists(log, self.settings.k if k is None else k, [debias], allowed)
        return lists.table(log.users, catalogue.ids)

    def validate(self) -> None:
        log = self.log_
        require(log.user_texts.is_unique and log.catalogue.texts.is_unique, "repeated IDs")
        self.scorer_.validate(len(log.users), len(log.catalogue), self.settings.dimension)
        require(list(self.tradeoff_) == COLUMNS, "a trade-off with other columns")
        require("validation_users" in self.chosen_, "no record of the validation")


def _triples(knowledge: pd.DataFrame | None, item: Any) -> pd.DataFrame | None:
    if knowledge is None:
        return None
    if not isinstance(knowledge, pd.DataFrame):
        raise InputError("The facts must be a DataFrame or None. engine.read_table reads one.")
    if knowledge.columns.is_unique:
        if set(TRIPLE) <= set(knowledge.columns):
            return None if knowledge.empty else knowledge
        if item in knowledge.columns:
            table = with_years(knowledge)
            return triples_of(table, item, table.columns.drop(item))
    raise InputError(
        f"The facts have the columns {listing(knowledge.columns)}. They need 'head', 'relation' "
        f"and 'tail', or else '{item}' and a column for each kind of fact, each name once."
    )
