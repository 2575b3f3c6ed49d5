"""Weights for the stack's members, from their held-out predictions."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from engine.core.progress import Progress, span
from engine.effects.adjustment import Adjustment
from engine.effects.baselines import constant_member, effect_members, outcome_members
from engine.effects.learners.task import Task
from engine.effects.members import Member, difference
from engine.effects.sample import FOLDS

_CAUTION = 0.25


@dataclass(frozen=True)
class Stack:
    """`held_out` has each member's effects, and `task` the R-loss that judges them."""

    members: dict[str, Member]
    held_out: dict[str, np.ndarray]
    task: Task
    weights: dict[str, float]
    level_weights: dict[str, float]  # For the outcome itself, by its own squared error.
    fold_weights: list[dict[str, float]]  # Each chosen without that fold's rows.

    def held_out_effect(self, folds: np.ndarray) -> np.ndarray:
        """Each row's effect, from members and weights that were fitted without it."""
        effect = np.zeros(len(folds))
        for fold, weights in enumerate(self.fold_weights):
            for name, weight in weights.items():
                effect[folds == fold] += weight * self.held_out[name][folds == fold]
        return effect

    def effect_on(self, features: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Likewise, for altered copies of the rows."""
        effect = np.zeros(len(folds))
        for fold, weights in enumerate(self.fold_weights):
            own = features[folds == fold]
            effect[folds == fold] = sum(
                weight * difference(self.members[name].predict(own, fold))
                for name, weight in weights.items()
            )
        return effect


def simplex_weights(errors: dict[str, np.ndarray], caution: float = 0.0) -> dict[str, float]:
    """Non-negative weights that sum to 1, and minimise the squared error of the blend.

    `caution` moves that share of the objective to the members' own errors (Q-aggregation),
    which keeps out a poor member that happens to cancel some noise. Zero weights are left out.
    """
    stacked = np.array(list(errors.values()))
    gram = stacked @ stacked.T
    best = int(gram.diagonal().argmin())
    # On the simplex a constant can be taken off, which leaves the differences that matter.
    gram = (gram - gram[best, best]) / (np.median(gram.diagonal() - gram[best, best]) + 1e-9)
    found = minimize(
        lambda w: (1 - caution) * w @ gram @ w + caution * w @ gram.diagonal(),
        np.eye(len(gram))[best],
        jac=lambda w: 2 * (1 - caution) * gram @ w + caution * gram.diagonal(),
        method="SLSQP",
        bounds=[(0, 1)] * len(gram),
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1, "jac": np.ones_like},
        options={"ftol": 1e-10},
    )
    kept = {name: w for name, w in zip(errors, found.x.tolist(), strict=True) if w > 0.01}
    return {name: weight / sum(kept.values()) for name, weight in kept.items()}


def network_alone(adjustment: Adjustment, network: Member) -> Stack:
    """All weight on the network. The constant is there to be compared with."""
    sample, task = adjustment.sample, adjustment.residuals()
    members = {"sci": network, "constant": constant_member(task, sample.folds)}
    held_out = {
        name: difference(member.held_out(sample.features, sample.folds))
        for name, member in members.items()
    }
    alone = {"sci": 1.0}
    return Stack(members, held_out, task, alone, alone, [alone] * FOLDS)


def fit_stack(adjustment: Adjustment, network: Member, seed: int, progress: Progress) -> Stack:
    """Blend the outcome models first. That takes noise out of the R-loss, which then trains
    the R-learners and weights everything."""
    sample, rng = adjustment.sample, np.random.default_rng([seed, 4])
    members = {"sci": network} | outcome_members(adjustment, rng, span(progress, 0, 0.65))
    outcomes = {}
    for name, member in members.items():
        progress(0.65, "Checking each model on rows that it has not seen")
        outcomes[name] = member.held_out(sample.features, sample.folds)
    level_weights = simplex_weights(
        {
            name: sample.outcome - np.where(sample.treated, both[:, 1], both[:, 0])
            for name, both in outcomes.items()
        }
    )
    blend = np.sum([weight * outcomes[name] for name, weight in level_weights.items()], axis=0)
    task = adjustment.residuals(blend)

    direct = effect_members(adjustment, task, rng, span(progress, 0.7, 0.98))
    direct["constant"] = constant_member(task, sample.folds)
    outcomes |= {name: m.held_out(sample.features, sample.folds) for name, m in direct.items()}
    held_out = {name: difference(both) for name, both in outcomes.items()}
    errors = {name: np.sqrt(task.weight) * (task.target - e) for name, e in held_out.items()}
    fold_weights = [
        simplex_weights({name: e[sample.folds != fold] for name, e in errors.items()}, _CAUTION)
        for fold in range(FOLDS)
    ]
    weights = simplex_weights(errors, _CAUTION)
    return Stack(members | direct, held_out, task, weights, level_weights, fold_weights)
