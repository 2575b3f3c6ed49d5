"""CHCR: does x cause y, y cause x, or something hidden cause both?"""

from typing import Any, Self

import numpy as np
import pandas as pd

from engine.core.errors import InputError
from engine.core.estimator import Estimator
from engine.core.progress import Progress, span
from engine.core.stored import require, stored
from engine.data.ids import text_of
from engine.discovery.columns import find_column
from engine.discovery.pairs import count_pair, long_form
from engine.discovery.result import PairResult
from engine.discovery.scores import mapping_score
from engine.discovery.settings import PairSettings
from engine.discovery.variable import key_of
from engine.discovery.verdict import judge


@stored("discovery.CHCR")
class CHCR(Estimator[PairSettings]):
    """The confounder hidden compact representation model, for two columns of categories.

    A cause is taken to act through a hidden state with fewer values, X → f(X) → Y, which the
    reverse direction usually cannot imitate. After Cai, Bai, Qiao and Hao, who build on Cai et
    al., "Causal Discovery from Discrete Data using Hidden Compact Representation" (2018).

    >>> counts = pd.DataFrame([[800, 150, 50], [790, 160, 50], [100, 300, 600]], list("abc"))
    >>> pair = CHCR().fit_counts(counts)
    >>> pair.verdict_, pair.mapping_
    ('x_causes_y', {'a': 0, 'b': 0, 'c': 1})
    """

    settings_type = PairSettings
    result_: PairResult

    def fit(
        self,
        table: pd.DataFrame,
        x: Any,
        y: Any,
        *,
        count: Any = None,
        progress: Progress | None = None,
    ) -> Self:
        """Judge the columns `x` and `y`. Each row stands for its cell in `count`, if given."""
        with self._fitting(progress) as report:
            settings = self.settings
            first, second, counts, notes = count_pair(table, x, y, count, settings)
            report(0.2, "Grouping values")
            finding = judge(counts, settings.variant, settings.confidence, span(report, 0.2, 1.0))
            self.result_ = PairResult(first, second, finding, notes)
        return self

    def fit_counts(self, counts: Any, *, progress: Progress | None = None) -> Self:
        """Judge a cross-table (a DataFrame or 2-D array) with x down the side."""
        try:
            crosstab = pd.DataFrame(counts)
        except ValueError as error:
            raise InputError("The counts must be a table of rows and columns.") from error
        table = long_form(crosstab)
        x, y, count = table.columns
        return self.fit(table, x, y, count=count, progress=progress)

    @property
    def verdict_(self) -> str:
        """One of "x_causes_y", "y_causes_x", "confounded", "independent" and "undecided"."""
        return self.result_.finding.verdict

    @property
    def reason_(self) -> str:
        """Why it is undecided: "close", "both_ways", "two_values" or "unstructured"; else ""."""
        return self.result_.finding.reason

    @property
    def cause_(self) -> Any:
        """The column that fits better as the cause (x in a tie). Only `verdict_` is a claim."""
        return self.result_.mapping().cause.name

    @property
    def effect_(self) -> Any:
        return self.result_.mapping().effect.name

    @property
    def mapping_(self) -> dict[Any, int]:
        """The hidden state of each value of `cause_`. State 0 has the most rows."""
        return self.result_.mapping().states()

    @property
    def reverse_mapping_(self) -> dict[Any, int]:
        """The hidden state of each value of `effect_`, were that the cause."""
        return self.result_.mapping(not self.result_.finding.reverse).states()

    @property
    def evidence_(self) -> pd.DataFrame:
        """For each explanation, its `log_evidence` against independence and its `share`."""
        return self.result_.evidence()

    @property
    def p_value_(self) -> float:
        """Of Pearson's test of independence."""
        return self.result_.finding.p_value

    @property
    def warnings_(self) -> list[str]:
        return list(self.result_.notes)

    def score(self, mapping: dict[Any, Any] | None = None, *, cause: Any = None) -> float:
        """The score of a grouping of the values of `cause`, in nats above independence.

        The defaults are `mapping_` and `cause_`. Values left out keep their fitted state.
        """
        result = self.result_
        names = [text_of(result.x.name), text_of(result.y.name)]
        if cause is not None and text_of(cause) not in names:
            raise InputError(f"The cause must be '{names[0]}' or '{names[1]}', not '{cause}'.")
        fitted = result.mapping(None if cause is None else text_of(cause) == names[1])
        keys = map(key_of, fitted.cause.values)
        states = dict(zip(keys, fitted.compression.states.tolist(), strict=True))
        pooled = set(map(key_of, fitted.cause.pooled))
        for value, state in (mapping or {}).items():
            key = key_of(fitted.cause.values[-1] if key_of(value) in pooled else value)
            if key not in states:
                raise InputError(f"'{fitted.cause.name}' has no value '{value}'.")
            states[key] = state
        numbered = pd.factorize(pd.Series(list(states.values())), use_na_sentinel=False)[0]
        return mapping_score(fitted.counts, numbered, self.settings.variant)

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        """Each row's `hidden_state`, that state's `likeliest` effect and its `probability`.

        They are NA for a gap or a value that the fit never saw.
        """
        fitted = self.result_.mapping()
        given = fitted.effect_given_state()
        by_state = pd.DataFrame(
            {
                "hidden_state": pd.array(range(len(given)), dtype="Int64"),
                "likeliest": pd.Series(fitted.effect.values, dtype=object).array[given.argmax(1)],
                "probability": given.max(axis=1),
            }
        )
        codes = fitted.cause.encode(find_column(table, fitted.cause.name))
        states = np.append(fitted.compression.states, -1)[codes]
        return by_state.reindex(states).set_axis(table.index)

    def validate(self) -> None:
        require(isinstance(self.result_, PairResult), "no pair")
        counts = self.result_.finding.counts
        require(counts.any(axis=0).all() and counts.any(axis=1).all(), "a value without rows")
