from engine.classification.kergin import KerGIN
from tests.classification.sets import QUICK, labelled_paths
from tests.contract import Case

__all__ = ["CASES", "QUICK"]


def _case(name, **settings):
    return Case(
        name=name,
        estimator=KerGIN,
        settings=QUICK | settings,
        data=labelled_paths,
        fit=lambda model, graphs, progress: model.fit(graphs, progress=progress),
        answer=lambda model, graphs: model.predict_proba(graphs).join(model.attention(graphs)),
        ids=lambda graphs: [*graphs.ids, "with N", "007"],
    )


CASES = [_case("KerGIN"), _case("KerGIN-published", variant="published")]
