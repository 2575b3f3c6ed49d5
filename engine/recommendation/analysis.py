"""What the page, the command and the benchmarks run."""

from collections.abc import Sequence

from engine.core.outcome import Outcome
from engine.core.progress import Progress, span
from engine.data.files import DataFile
from engine.recommendation.inputs import Roles, read_for
from engine.recommendation.kgcr import KGCR
from engine.recommendation.lesson import lesson
from engine.recommendation.log import Log
from engine.recommendation.result import Comparison, Lists, Recommendations
from engine.recommendation.settings import KGCRSettings


def analyse(log: Log, settings: KGCRSettings, progress: Progress) -> tuple[KGCR, Recommendations]:
    model = KGCR(**settings.values()).fit(log, progress=span(progress, 0, 0.85))
    return model, _recommendations(model, log, span(progress, 0.85, 1))


def apply(
    model: KGCR, files: Sequence[DataFile], roles: Roles, progress: Progress
) -> tuple[Log, Recommendations]:
    log = read_for(model.log_, files, roles)
    return log, _recommendations(model, log, progress)


def _recommendations(model: KGCR, log: Log, progress: Progress) -> Recommendations:
    factual, debiased = model.lists(log, model.settings.k, (0.0, 1.0), progress=progress)
    ids, names = log.catalogue.ids, log.catalogue.names
    return Recommendations(log.users, ids, names, factual, debiased, model.tradeoff_)


def _lists(outcome: Outcome, progress: Progress, k: int = 20, debias: float = 1.0) -> Lists:
    return outcome.model.lists(outcome.data, k, [debias], progress=progress)[0]


def _compare(outcome: Outcome, progress: Progress, k: int = 20, slow: bool = False) -> Comparison:
    # Loading a model imports this module, and must not import torch.
    from engine.recommendation.comparison import compare

    return compare(outcome, progress, k, slow)


FOLLOW_UPS = {"compare": _compare, "lists": _lists}
SHARED = {"lesson": lesson}
