"""Simulated pairs, judged beside their truth: what the simulator and the lesson show."""

import numpy as np

from engine.core.settings import Variant
from engine.discovery.chcr import CHCR
from engine.discovery.result import PairResult
from engine.discovery.simulation import World


def judged(world: World, rows: int, seed: int, variant: Variant = "recommended") -> PairResult:
    """The result on one sample. Every variant is given the same sample."""
    counts = world.crosstab(rows, np.random.default_rng([seed, rows]))
    return CHCR(variant=variant).fit_counts(counts).result_
