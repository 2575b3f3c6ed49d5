"""SCI, the network alone."""

from engine.core.progress import Progress
from engine.core.stored import stored
from engine.effects.adjustment import Adjustment
from engine.effects.estimator import EffectEstimator
from engine.effects.members import Member
from engine.effects.stacking import Stack, network_alone


@stored("effects.SCI")
class SCI(EffectEstimator):
    """Individual effects from a common subspace and one subspace for each arm.

    After "SCI: Subspace Learning Based Counterfactual Inference for Individual Treatment Effect
    Estimation" (CIKM 2021). The averages and the test of variation do not use the network.

    >>> from engine.effects.worlds import tutoring
    >>> table = tutoring(rows=300).drop(columns=["pupil", "true_effect"])
    >>> SCI(steps=50).fit(table, "tutored", "exam_score").effect(table).shape
    (300,)
    """

    def _stack(self, adjustment: Adjustment, network: Member, progress: Progress) -> Stack:
        return network_alone(adjustment, network)
