"""Errors on rows that no learner saw: IHDP, generated studies and Jobs, beside EconML.

    python -m benchmarks.effects.accuracy [ihdp|generated|jobs]... [--networks] [--first N]

Each answer is cached under Whyboard's home, so a run can go in parts. Clear that after a change.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.common import cached_all, data_folder, print_table
from benchmarks.effects.generated import FAMILIES, mixed_world
from benchmarks.effects.learners import OURS, PEERS, STACK, Learner

_SIZES = ((1_000, 12), (1_500, 60), (2_500, 30), (5_000, 48))
_NEW_ROWS = 2_000


@dataclass(frozen=True)
class Split:
    name: str
    train: pd.DataFrame
    test: pd.DataFrame
    truth: np.ndarray | None = None

    def score(self, effect: np.ndarray) -> float:
        """√PEHE where the truth is known, and policy risk where it is not."""
        if self.truth is None:
            return policy_risk(effect > 0, self.test["t"].to_numpy(bool), self.test["y"].to_numpy())
        return float(np.sqrt(np.mean((effect - self.truth) ** 2)))


def policy_risk(chosen: np.ndarray, treated: np.ndarray, outcome: np.ndarray) -> float:
    """One less the mean outcome under a policy, from randomised rows that happened to follow it."""
    value = 0.0
    for arm in (False, True):
        if (followed := (chosen == arm) & (treated == arm)).any():
            value += np.mean(chosen == arm) * outcome[followed].mean()
    return 1 - value


def ihdp() -> Iterator[Split]:
    folder = data_folder() / "effects"
    covariates = pd.read_csv(folder / "ihdp_covariates.csv", index_col="unit")
    for number, rows in pd.read_csv(folder / "ihdp_outcomes_1_50.csv.gz").groupby("replication"):
        rows = rows.set_index("unit")
        table = covariates.assign(t=rows["treatment"], y=rows["y_factual"]).loc[rows.index]
        test = rows["split"] == "test"
        truth = (rows["mu1"] - rows["mu0"])[test].to_numpy()
        yield Split(f"ihdp-{number}", table[~test], table[test], truth)


def generated() -> Iterator[Split]:
    for family in FAMILIES:
        for seed, (rows, width) in enumerate(_SIZES):
            world = mixed_world(family, rows + _NEW_ROWS, width, seed)
            name = f"{family}, {rows} by {width}"
            yield Split(name, world.table[:rows], world.table[rows:], world.effect[rows:])


def jobs() -> Iterator[Split]:
    rows = pd.read_csv(data_folder() / "effects" / "jobs.csv.gz")
    table = rows.filter(regex=r"^x\d").assign(t=rows["treatment"], y=rows["employed"])
    for number in range(1, 11):
        test = rows[f"test_{number}"] == 1
        yield Split(f"jobs-{number}", table[~test], table[test & (rows["experiment"] == 1)])


def scores(splits: list[Split], learners: dict[str, Learner]) -> pd.DataFrame:
    answers = cached_all(
        {
            f"effects-{name}-{split.name}": partial(learner, split.train, split.test)
            for split in splits
            for name, learner in learners.items()
        }
    )
    table = {
        name: [split.score(np.array(answers[f"effects-{name}-{split.name}"])) for split in splits]
        for name in learners
    }
    return pd.DataFrame(table, pd.Index([split.name for split in splits], name="set"))


def main() -> None:
    studies = {"ihdp": ihdp, "generated": generated, "jobs": jobs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(studies))
    parser.add_argument("--networks", action="store_true", help="add both variants of SCI alone")
    parser.add_argument("--first", type=int, help="use only this many sets of each study")
    chosen = parser.parse_args()
    learners = (OURS if chosen.networks else {STACK: OURS[STACK]}) | PEERS
    for name in chosen.studies:
        splits = list(studies[name]())[: chosen.first]
        table = scores(splits, learners)
        if name == "jobs":
            table["Treat everyone"] = [split.score(np.ones(len(split.test))) for split in splits]
        if name == "generated":
            table["ratio to the best peer"] = table[STACK] / table[list(PEERS)].min(axis=1)
            print_table(table)
        print_table(table.agg(["mean", "median", "sem"]).T.rename_axis(name))


if __name__ == "__main__":
    main()
