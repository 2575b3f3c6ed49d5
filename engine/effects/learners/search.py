"""Forward selection of a formula's terms, in the manner of MARS.

Each round scans histograms for promising terms, scores those exactly against the present fit,
and keeps the ones whose z² beats 2·log(number of such terms that could have been tried) + 3.
That is about |z| > 4 for a product of two among fifty columns.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from engine.effects.learners.formula import Factor, Formula, Shape, Term, term_values
from engine.effects.learners.kernels import histograms
from engine.effects.learners.regression import Prior, Regression, strongest_columns
from engine.effects.learners.task import Grid, Task
from engine.effects.sample import at_most

_MOST_ROWS = 50_000
_MOST_TERMS = 40
_MOST_PARENTS = 10
_LEAST_ROWS = 15  # On each side of a knot.
_KNOTS = 10  # About how many independent tries the knots of one column amount to.

Candidates = Iterator[tuple[Term, float]]  # Each with the number of tries that found it.


def fit_formula(
    grid: Grid,
    task: Task,
    rows: np.ndarray,
    rng: np.random.Generator,
    *,
    given: Sequence[Term] = (),
    arm_last: bool = False,
    rounds: int = 6,
) -> Formula:
    """Fit slopes and the `given` terms on `rows`, then search for more terms.

    With `arm_last`, the last column is the treatment: its slope is not shrunk, and its
    products with everything else are searched.
    """
    rows = at_most(rows, _MOST_ROWS, rng)
    search = _Search(grid.take(rows), task.take(rows), arm_last)
    search.add(list(dict.fromkeys(given)))
    for _ in range(rounds):
        if len(search.terms) >= _MOST_TERMS or not search.add(search.best_terms()):
            break
    return search.formula()


def step_gains(grid: Grid, task: Task, least: float) -> np.ndarray:
    """z² of a step at each cut of each column that leaves a share of `least` on either side."""
    residual, weight = task.slopes(np.full(len(task.target), task.flat_score()))
    sums = np.zeros((1, *grid.edges.shape, 2))
    histograms(grid.bins, np.ones(len(weight), np.float32), residual, weight, sums[0])
    _, steps, _ = _gains(sums[..., 0], sums[..., 1], grid.centres, np.array([least]))
    return steps[0] / (np.mean(residual**2 / weight) + 1e-12)


class _Search:
    def __init__(self, grid: Grid, task: Task, arm_last: bool) -> None:
        self.grid = grid
        self.columns = np.ascontiguousarray(grid.features.T)
        self.covariates = len(self.columns) - arm_last
        self.roots: list[Term] = [(), (Factor(self.covariates),)] if arm_last else [()]
        self.strong = strongest_columns(self.columns[: self.covariates], task)
        self.sloped = np.append(self.strong, np.arange(self.covariates, len(self.columns)))
        design = np.vstack([np.ones(len(task.target)), self.columns[self.sloped]])
        priors = [Prior.FREE] + [Prior.POOLED] * len(self.strong) + [Prior.FREE] * arm_last
        self.fit = Regression(design, priors, task)
        self.terms: list[Term] = []

    def add(self, terms: list[Term]) -> bool:
        if terms:
            self.terms += terms
            self.fit.add(np.array([term_values(term, self.columns) for term in terms]))
        return bool(terms)

    def formula(self) -> Formula:
        first = 1 + len(self.sloped)
        slopes = np.zeros(len(self.columns))
        slopes[self.sloped] = self.fit.coefficients[1:first]
        values = self.fit.design[first:]
        return Formula(
            float(self.fit.coefficients[0]),
            slopes,
            tuple(self.terms),
            tuple(self.fit.coefficients[first:].tolist()),
            tuple(zip(values.min(axis=1).tolist(), values.max(axis=1).tolist(), strict=True)),
        )

    def best_terms(self) -> list[Term]:
        """Sweep the candidates that pay their way into the fit, best first."""
        residual, curvature = self.fit.task.slopes(self.fit.score)
        tries: dict[Term, float] = {}
        for term, count in (*self._knotted(residual, curvature), *self._pairs(residual)):
            tries.setdefault(tuple(sorted(term)), count)
        pool = [term for term in tries if term not in self.terms]
        if not pool:
            return []
        price = 2 * np.log([tries[term] for term in pool]) + 3
        values = np.array([term_values(term, self.columns) for term in pool], float)
        weighted = values * curvature
        overlap, whole = weighted @ self.fit.design.T, weighted @ values.T
        unexplained = whole - overlap @ self.fit.shrinkage.inverse @ overlap.T
        pull = values @ residual
        # A term that lives where the noise is large must beat that noise, not the average.
        local = values**2 @ residual**2 / (whole.diagonal() + 1e-12)
        noise = np.maximum(local, self.fit.shrinkage.noise)
        floor = 1e-4 * whole.diagonal() + 1e-9

        chosen: list[Term] = []
        first = 0.0
        while len(chosen) < 8:
            size = unexplained.diagonal()
            profit = np.where(size > floor, pull**2 / np.maximum(size, floor) / noise, 0) - price
            best = int(profit.argmax())
            first = max(first, profit[best])
            # Knots found beside a far stronger term are off. They are found again next round.
            if profit[best] <= first / 25:
                break
            chosen.append(pool[best])
            share = unexplained[best] / size[best]
            pull = pull - share * pull[best]
            unexplained = unexplained - np.outer(share, unexplained[best])
        return chosen

    def _parents(self) -> list[Term]:
        """The roots, then the weightiest terms that have room for another factor."""
        weight = np.abs(self.fit.coefficients[1:]) * self.fit.design[1:, :2000].std(axis=1)
        present = [(Factor(int(column)),) for column in self.sloped] + self.terms
        ranked = [present[place] for place in np.argsort(-weight)]
        roomy = [
            term
            for term in ranked
            if term not in self.roots and sum(f.column < self.covariates for f in term) < 3
        ]
        return self.roots + roomy[:_MOST_PARENTS]

    def _knotted(self, residual: np.ndarray, curvature: np.ndarray) -> Candidates:
        """Each shape of the few columns that promise most as a factor of some parent."""
        grid, parents = self.grid, self._parents()
        sums = np.zeros((len(parents), *grid.edges.shape, 2))
        least = np.empty(len(parents))
        for place, parent in enumerate(parents):
            values = term_values(parent, self.columns)
            histograms(grid.bins, values, residual, curvature, sums[place])
            least[place] = _LEAST_ROWS / max(int(np.count_nonzero(values)), 1)
        line, steps, hinges = _gains(sums[..., 0], sums[..., 1], grid.centres, least)
        promise = np.maximum(steps.max(axis=2), line + hinges.max(axis=2))
        roots = len(self.roots)
        for start, stop, most in [*((r, r + 1, 3) for r in range(roots)), (roots, None, 4)]:
            order = np.argsort(-promise[start:stop], axis=None)[:most]
            for place, column in (divmod(int(flat), len(grid.sizes)) for flat in order):
                at, parent = (start + place, column), parents[start + place]
                tries = self.covariates * (1 if start < roots else _MOST_PARENTS)
                if column >= self.covariates:
                    if all(factor.column != column for factor in parent):
                        yield (*parent, Factor(column)), tries
                    continue
                if steps[at].max() > 0:
                    step = Factor(column, Shape.STEP, float(grid.edges[column, steps[at].argmax()]))
                    yield (*parent, step), tries * min(_KNOTS, grid.sizes[column] - 1)
                if hinges[at].max() > 0:
                    knot = float(grid.centres[column, hinges[at].argmax()])
                    yield (*parent, Factor(column)), tries
                    yield (*parent, Factor(column, Shape.RISE, knot)), tries * _KNOTS
                    yield (*parent, Factor(column, Shape.FALL, knot)), tries * _KNOTS
                    if start < roots:
                        yield (*parent, Factor(column), Factor(column)), tries

    def _pairs(self, residual: np.ndarray) -> Candidates:
        """The best products of two columns, which may show nothing one at a time."""
        columns = self.columns[self.strong]
        spread = columns.std(axis=1) + 1e-9
        for root in self.roots:
            pulled = columns * (residual * term_values(root, self.columns)).astype(np.float32)
            strength = np.triu(np.abs(pulled @ columns.T) / np.outer(spread, spread))
            count = min(5, math.comb(len(columns) + 1, 2))
            for flat in np.argsort(-strength, axis=None)[:count]:
                pair = (Factor(int(self.strong[at])) for at in divmod(flat, len(columns)))
                yield (*root, *pair), math.comb(self.covariates + 1, 2)


def _gains(
    pull: np.ndarray, weight: np.ndarray, centres: np.ndarray, least: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The fall in loss from a line, from a step at each bin, and from a hinge beside the line.

    `pull` and `weight` are histograms, parents × columns × bins.
    """

    def above(values: np.ndarray) -> np.ndarray:
        running = values.cumsum(axis=2)
        return running[..., -1:] - running

    total = weight.sum(axis=2, keepdims=True) + 1e-12
    pull = pull - weight * (pull.sum(axis=2, keepdims=True) / total)
    x = centres - (weight * centres).sum(axis=2, keepdims=True) / total
    first, second = weight * x, weight * x * x
    variance = second.sum(axis=2, keepdims=True) + 1e-12
    line_pull = (pull * x).sum(axis=2, keepdims=True)

    mass, mass_x, step_pull = above(weight), above(first), above(pull)
    share = mass / total
    allowed = np.minimum(share, 1 - share) >= least[:, None, None]
    steps = allowed * step_pull**2 / (np.abs(mass * (1 - share)) + 1e-12)

    hinge_sum, hinge_x = mass_x - x * mass, above(second) - x * mass_x
    size = hinge_x - x * hinge_sum - hinge_sum**2 / total - hinge_x**2 / variance
    hinge_pull = above(pull * x) - x * step_pull - line_pull * hinge_x / variance
    bends = allowed & (size > 1e-6 * variance)
    return (line_pull**2 / variance)[..., 0], steps, bends * hinge_pull**2 / (np.abs(size) + 1e-12)
