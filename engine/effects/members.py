"""Fitted members of the stack. Each is five models, and model k never saw fold k."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from engine.core.stored import require, stored
from engine.effects.learners.curve import Curve
from engine.effects.learners.formula import Formula
from engine.effects.learners.task import Part
from engine.effects.learners.trees import Forest
from engine.effects.sample import FOLDS, with_arm

Parts = tuple[Part, ...]


def total(parts: Parts, features: np.ndarray) -> np.ndarray:
    return sum((part(features) for part in parts), np.zeros(len(features)))


class Member:
    """`predict` gives rows × 2: the outcome without treatment, and with it."""

    def predict(self, features: np.ndarray, fold: int) -> np.ndarray:
        raise NotImplementedError

    def check(self, width: int) -> None:
        """`require` that this member reads `width` features."""
        raise NotImplementedError

    def averaged(self, features: np.ndarray) -> np.ndarray:
        """The five models' mean, for new rows."""
        return np.mean([self.predict(features, fold) for fold in range(FOLDS)], axis=0)

    def held_out(self, features: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Each training row's answer from the model that never saw it."""
        outcomes = np.empty((len(features), 2))
        for fold in range(FOLDS):
            outcomes[folds == fold] = self.predict(features[folds == fold], fold)
        return outcomes


def _check_parts(by_fold: list[Parts], width: int) -> None:
    require(len(by_fold) == FOLDS, "a member with folds missing")
    for part in (part for parts in by_fold for part in parts):
        require(isinstance(part, Curve | Forest | Formula), "a member with an unknown part")
        require(part.columns_needed() <= width, "a member that reads a column too many")


@stored("effects.OutcomeMember")
@dataclass(frozen=True)
class OutcomeMember(Member):
    """An arm's score is the `shared` parts, which see the arm as a last column, plus its own."""

    shared: list[Parts]
    control: list[Parts]
    treated: list[Parts]
    logistic: bool

    def predict(self, features: np.ndarray, fold: int) -> np.ndarray:
        scores = np.empty((len(features), 2))
        for arm, own in enumerate((self.control, self.treated)):
            scores[:, arm] = total(own[fold], features)
            if self.shared[fold]:
                scores[:, arm] += total(self.shared[fold], with_arm(features, bool(arm)))
        return expit(scores) if self.logistic else scores

    def check(self, width: int) -> None:
        _check_parts(self.shared, width + 1)
        _check_parts(self.control, width)
        _check_parts(self.treated, width)


@stored("effects.EffectMember")
@dataclass(frozen=True)
class EffectMember(Member):
    """Models the effect directly. Only the difference of its two outcomes means anything."""

    parts: list[Parts]

    def predict(self, features: np.ndarray, fold: int) -> np.ndarray:
        return np.column_stack([np.zeros(len(features)), total(self.parts[fold], features)])

    def check(self, width: int) -> None:
        _check_parts(self.parts, width)


def no_parts() -> list[Parts]:
    return [() for _ in range(FOLDS)]


def difference(outcomes: np.ndarray) -> np.ndarray:
    return outcomes[:, 1] - outcomes[:, 0]
