"""From a table of counts to a verdict, by the published rule or the recommended one."""

import math

import numpy as np
from scipy.special import chdtrc

from engine.core.progress import Progress, silent, span
from engine.core.settings import Variant
from engine.discovery import scores
from engine.discovery.direction import Direction
from engine.discovery.latent import fit_classes
from engine.discovery.result import Finding, HiddenCause

# The constants below were chosen on simulated pairs, with other seeds than the benchmark's.
CONFIDENCE = 0.9
_STRONG_ODDS = math.log(20)
_UNMISTAKABLE = 50.0  # Log evidence at which a dependence is far beyond doubt.
_TIE = 1e-6


def judge(
    counts: np.ndarray,
    variant: Variant = "recommended",
    confidence: float = CONFIDENCE,
    progress: Progress = silent,
) -> Finding:
    """Explain `counts`, whose rows are x and columns y. It has two or more of each, none empty."""
    forward, backward = Direction(counts), Direction(counts.T)
    p_value = independence_p_value(forward.counts)
    if variant == "published":
        forward.score_by_bic(span(progress, 0.1, 0.55))
        backward.score_by_bic(span(progress, 0.55, 1.0))
        return _published(counts, forward, backward, p_value)

    apart = forward.score_by_evidence(span(progress, 0.1, 0.4))
    apart_backward = backward.score_by_evidence(span(progress, 0.4, 0.7))
    reverse = backward.evidence > forward.evidence + _TIE
    confounded, hidden = _common_cause(backward if reverse else forward, span(progress, 0.7, 1.0))
    if hidden is not None and reverse:
        hidden = HiddenCause(hidden.shares, hidden.of_y, hidden.of_x)
    freedom = (forward.values - 1) * (forward.width - 1)
    unstructured = [
        _fitted_evidence(scores.likelihood_gain(forward.counts), freedom),
        apart - math.log(2),
        apart_backward - math.log(2),
    ]
    evidence = {
        "x_causes_y": forward.evidence,
        "y_causes_x": backward.evidence,
        "confounded": confounded,
        "unstructured": float(np.logaddexp.reduce(unstructured)),
    }
    if _is_dependent(p_value, counts.sum(), max(evidence.values())):
        shares = _shares(evidence) | {"independent": 0.0}
        verdict, reason = _decide(evidence, shares, confidence, min(counts.shape))
    else:
        shares = dict.fromkeys(evidence, 0.0) | {"independent": 1.0}
        verdict, reason = "independent", ""

    def size(direction: Direction, claim: str) -> int:
        if verdict == "independent":
            return 1
        return direction.best_size(2, direction.values - (verdict == claim))

    sizes = size(forward, "x_causes_y"), size(backward, "y_causes_x")
    if verdict not in ("x_causes_y", "y_causes_x"):
        # A cause of two values has no evidence as a direct cause, yet may be the better fit.
        lead = np.logaddexp(backward.evidence, apart_backward)
        lead -= np.logaddexp(forward.evidence, apart)
        reverse = lead > _TIE and sizes not in ((1, 1), counts.shape)
    return Finding(
        counts=counts,
        variant=variant,
        verdict=verdict,
        reason=reason,
        reverse=bool(reverse),
        p_value=p_value,
        evidence=evidence | {"independent": 0.0},
        shares=shares,
        forward=forward.compression(sizes[0]),
        backward=backward.compression(sizes[1]),
        hidden=hidden,
    )


def independence_p_value(counts: np.ndarray) -> float:
    """Pearson's χ² test."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) / counts.sum())
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return float(chdtrc(freedom, ((counts - expected) ** 2 / expected).sum()))


def _is_dependent(p_value: float, rows: int, best_evidence: float) -> bool:
    """The test's level falls from 0.05 at 200 rows to 0.01 at 1,000, unless the odds are strong."""
    level = 0.05 if best_evidence > _STRONG_ODDS else min(0.05, max(0.01, 10 / rows))
    return p_value < level


def _decide(
    evidence: dict[str, float], shares: dict[str, float], confidence: float, fewest_values: int
) -> tuple[str, str]:
    """The verdict on a dependent pair, and the reason if it is "undecided"."""
    best, second = sorted(evidence, key=evidence.__getitem__, reverse=True)[:2]
    is_clear = shares[best] >= confidence and evidence[best] > evidence[second] + _TIE
    if is_clear and best != "unstructured":
        return best, ""
    if best == "unstructured" and fewest_values == 2:
        return "undecided", "two_values"
    if is_clear:
        return "undecided", "unstructured"
    if {best, second} == {"x_causes_y", "y_causes_x"} and evidence[second] > _UNMISTAKABLE:
        return "undecided", "both_ways"
    return "undecided", "close"


def _shares(evidence: dict[str, float]) -> dict[str, float]:
    total = np.logaddexp.reduce(list(evidence.values()))
    return {name: math.exp(value - total) for name, value in evidence.items()}


def _fitted_evidence(gain: float, parameters: int) -> float:
    """Log evidence for a model whose `parameters` raise the log-likelihood by `gain`.

    It is the evidence under a Gaussian prior of the best width, less a price for that choice.
    """
    ratio = max(2 * gain / parameters, 1.0)
    return parameters / 2 * (ratio - 1 - math.log(ratio)) - 2 - 0.05 * parameters


def _common_cause(direction: Direction, progress: Progress) -> tuple[float, HiddenCause | None]:
    """The log evidence for a hidden common cause, summed over its sizes, and the best of them."""
    counts = direction.counts.astype(float)
    rows, columns = counts.shape
    independent = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum() ** 2
    terms, fits = [], []
    for classes in range(2, min(scores.MOST_STATES, rows - 1, columns - 1) + 1):
        progress(classes / scores.MOST_STATES, "Looking for a common cause")
        shares, of_rows, of_columns = fit = fit_classes(counts, direction.grouping(classes))
        gain = float(np.vdot(counts, np.log((of_rows.T * shares) @ of_columns / independent)))
        parameters = (classes - 1) * (rows + columns - classes - 1)
        terms.append(_fitted_evidence(gain, parameters) + scores.log_weight(classes))
        fits.append(fit)
        if terms[-1] < max(terms) - (0 if classes >= scores.USUAL_STATES else 5):
            break
    if not terms:
        return -math.inf, None
    shares, of_rows, of_columns = fits[int(np.argmax(terms))]
    order = np.argsort(-shares)
    hidden = HiddenCause(
        shares[order],
        of_rows[order][:, np.argsort(direction.rows)],
        of_columns[order][:, np.argsort(direction.columns)],
    )
    return float(np.logaddexp.reduce(terms)), hidden


def _published(
    counts: np.ndarray, forward: Direction, backward: Direction, p_value: float
) -> Finding:
    """Keep the direction with the higher BIC, and read the verdict from its number of states."""
    there, back = (d.compression(d.best_size()) for d in (forward, backward))
    reverse = back.score > there.score + _TIE
    best = back if reverse else there
    if best.size == 1:
        verdict, reason = "independent", ""
    elif best.size == len(best.states):
        # The paper says "confounded" even where one column is too small ever to compress.
        is_testable = min(counts.shape) > 2
        verdict, reason = ("confounded", "") if is_testable else ("undecided", "two_values")
    elif abs(there.score - back.score) <= _TIE:
        verdict, reason = "undecided", "both_ways"
    else:
        verdict, reason = "y_causes_x" if reverse else "x_causes_y", ""
    evidence = {
        "x_causes_y": forward.evidence,
        "y_causes_x": backward.evidence,
        "confounded" if min(counts.shape) > 2 else "unstructured": forward.scores[forward.values],
        "independent": 0.0,
    }
    return Finding(
        counts=counts,
        variant="published",
        verdict=verdict,
        reason=reason,
        reverse=reverse,
        p_value=p_value,
        evidence=evidence,
        shares=_shares(evidence),
        forward=there,
        backward=back,
    )
