"""The items, and what the facts say about them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.limits import check_limit
from engine.core.stored import require, stored
from engine.data.ids import id_text
from engine.recommendation.matrices import (
    Matrix,
    column_counts,
    ones_at,
    require_numbers,
    row_counts,
)

TRIPLE = ["head", "relation", "tail"]


@stored("recommendation.Catalogue")
@dataclass(frozen=True)
class Catalogue:
    """Items in a fixed order. Everything else refers to them by position."""

    ids: pd.Index
    offered: np.ndarray  # Which items may be recommended.
    names: pd.Index | None
    attributes: pd.DataFrame  # relation, value. Only those that two items share can teach.
    links: Matrix  # item × attribute
    described: int | None  # How many items have any fact; None if no facts were given.

    def __post_init__(self) -> None:
        count = len(self.ids)
        require(self.offered.shape == (count,) and self.offered.dtype == bool, "a wrong catalogue")
        require(self.names is None or len(self.names) == count, "names of other items")
        require(list(self.attributes) == ["relation", "value"], "attributes with other columns")
        require_numbers(self.links, (count, len(self.attributes)), "facts")

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def texts(self) -> pd.Index:
        return id_text(self.ids)

    @cached_property
    def labels(self) -> np.ndarray:
        """What to call each item: its name, or else its ID."""
        named = self.texts if self.names is None else self.names
        return np.where(named.isna(), self.texts.to_numpy(object), named.to_numpy(object))

    @cached_property
    def graph(self) -> Matrix:
        """The links that a model learns from. With none, each item is its own attribute."""
        everything = np.arange(len(self))
        return self.links if self.links.nnz else ones_at(everything, everything, (len(self),) * 2)

    def find(self, items: Iterable[Any]) -> np.ndarray:
        """The positions of `items`, all of which must be known."""
        wanted = id_text(listed(items))
        found = self.texts.get_indexer(wanted)
        if (found < 0).any():
            raise InputError(
                f"The model does not know the items {listing(wanted[found < 0])}. "
                f"Its items look like {listing(self.texts, 4)}."
            )
        return found

    def summary(self) -> str:
        """How much of the catalogue the facts cover."""
        if self.described is None:
            return "There are no facts about the items, so each item is its own only attribute."
        sharing = np.count_nonzero(row_counts(self.links))
        return (
            f"The facts cover {self.described:,} of {len(self):,} items "
            f"({self.described / len(self):.0%}); {sharing:,} share an attribute with another."
        )


def listed(values: Any) -> Any:
    """IDs as a sequence that keeps their types. A lone ID becomes a list of one."""
    if isinstance(values, pd.Series | pd.Index | np.ndarray):
        return values
    alone = isinstance(values, str) or not isinstance(values, Iterable)
    return pd.Series([values] if alone else list(values), dtype=object)


def distinct(values: Any) -> tuple[np.ndarray, pd.Index]:
    """A code for each ID (-1 for a blank), and the IDs as they were first written."""
    codes, _ = pd.factorize(id_text(values))
    found, firsts = np.unique(codes, return_index=True)
    return codes, pd.Index(np.asarray(pd.Series(values).iloc[firsts[found >= 0]]).tolist())


def build_catalogue(
    logged: pd.Index, triples: pd.DataFrame | None, items: Any = None, names: Any = None
) -> Catalogue:
    """The `logged` items, then the rest of `items`. `names` maps IDs to names."""
    ids, offered = logged, np.ones(len(logged), bool)
    if items is not None:
        _, given = distinct(listed(items))
        if given.empty:
            raise InputError("items= is empty. List the items on offer, or leave it out.")
        ids = logged.append(given[~id_text(given).isin(id_text(logged))])
        offered = id_text(ids).isin(id_text(given))
    check_limit("nodes", len(ids), "The catalogue")
    texts = id_text(ids)
    if names is not None:
        named = pd.Series(names).dropna()
        named = pd.Series(id_text(named), id_text(named.index))
        names = pd.Index(named[~named.index.duplicated()].reindex(texts))
    if triples is None:
        nothing = pd.DataFrame({"relation": [], "value": []}, dtype="str")
        no_links = ones_at(np.zeros(0), np.zeros(0), (len(ids), 0))
        return Catalogue(ids, offered, names, nothing, no_links, None)
    attributes, links = _attributes(texts, len(logged), triples)
    shared = np.flatnonzero(column_counts(links) >= 2)
    described = int(np.count_nonzero(row_counts(links)))
    attributes = attributes.iloc[shared].reset_index(drop=True)
    return Catalogue(ids, offered, names, attributes, links[:, shared], described)


def _attributes(items: pd.Index, logged: int, triples: pd.DataFrame) -> tuple[pd.DataFrame, Matrix]:
    """An attribute is the other end of any triple that touches an item, whatever the relation."""
    check_limit("edges", len(triples), "The table of facts")
    head, relation, tail = (id_text(triples[column]) for column in TRIPLE)
    item = np.concatenate([items.get_indexer(head), items.get_indexer(tail)])
    other = tail.append(head)
    touching = np.flatnonzero((item >= 0) & other.notna())
    if not (item[touching] < logged).any():
        raise no_overlap(items[:logged], head.dropna().unique(), "the facts")
    codes, values = pd.factorize(other[touching])
    firsts = touching[np.unique(codes, return_index=True)[1]] % len(triples)
    attributes = pd.DataFrame({"relation": relation[firsts].fillna(""), "value": values})
    return attributes, ones_at(item[touching], codes, (len(items), len(values)))


def no_overlap(logged: Iterable[Any], described: Iterable[Any], source: str) -> InputError:
    return InputError(
        f"No item of the log appears in {source}. The log has IDs such as {listing(logged, 4)}, "
        f"against {listing(described, 4) or 'none'} in {source}. Use the same IDs in both."
    )
