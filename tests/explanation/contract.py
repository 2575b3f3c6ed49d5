import pandas as pd

from engine.explanation.gem import Gem
from tests.contract import Case
from tests.explanation.sets import QUICK, few_houses, named_molecules

__all__ = ["CASES", "QUICK"]


def _answer(model, graphs):
    return pd.concat([model.predict_proba(graphs), model.explain(graphs, 3).edges])


def _case(name, data, ids, **settings):
    return Case(
        name=name,
        estimator=Gem,
        settings=QUICK | settings,
        data=data,
        fit=lambda model, graphs, progress: model.fit(graphs, progress=progress),
        answer=_answer,
        ids=lambda graphs: [*graphs.ids, *ids],
    )


CASES = [
    _case("Gem", named_molecules, ["toxic", "00", "05"]),
    _case("Gem-published", named_molecules, ["toxic", "00", "05"], variant="published"),
    _case("Gem-nodes", few_houses, ["top"]),
]
