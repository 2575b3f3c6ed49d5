"""The ring world at three settings of its knob, and how far the weights move between seeds."""

import numpy as np

from benchmarks.common import print_table
from engine.classification.analysis import analyse, seeds
from engine.classification.settings import KerGINSettings
from engine.classification.worlds import ring_world
from engine.core.outcome import Outcome
from engine.core.progress import silent


def main() -> None:
    rows, settings = [], KerGINSettings(holdout=0.5)
    for knob in 0.0, 0.5, 1.0:
        graphs = ring_world(800, knob, seed=2)
        model, result = analyse(graphs, settings, silent)
        fresh, votes = result.fresh, result.votes
        row = {"Knob": knob, **(100 * result.accuracies().set_index("model")["accuracy"])}
        rows.append(
            row | {"Weight": votes.weight[fresh].mean(), "Share": votes.share[fresh].mean()}
        )
        if knob == 0.5:
            moved = seeds(Outcome(graphs, model, result, settings), silent, count=1)
            both = {"weights": moved.weights[:, fresh], "shares": moved.shares[:, fresh]}
    print_table(rows)
    print("Correlation between two seeds at knob 0.5")
    print_table([{name: np.corrcoef(values)[0, 1] for name, values in both.items()}])


if __name__ == "__main__":
    main()
