"""The default estimator: SCI, blended with simpler learners."""

from engine.core.progress import Progress
from engine.core.stored import stored
from engine.effects.adjustment import Adjustment
from engine.effects.estimator import EffectEstimator
from engine.effects.members import Member
from engine.effects.stacking import Stack, fit_stack


@stored("effects.StackedEffects")
class StackedEffects(EffectEstimator):
    """SCI, linear models, boosted trees and a constant, weighted by held-out R-loss.

    `weights_` holds each member's share. `variant` chooses which SCI stands in the stack.

    >>> from engine.effects.worlds import tutoring
    >>> table = tutoring(rows=300).drop(columns=["pupil", "true_effect"])
    >>> StackedEffects(steps=50).fit(table, "tutored", "exam_score").average_effect_.low > 0
    True
    """

    def _stack(self, adjustment: Adjustment, network: Member, progress: Progress) -> Stack:
        return fit_stack(adjustment, network, self.settings.seed, progress)
