"""50,000 generated molecules, from a CSV of SMILES to the page's result."""

from benchmarks.common import measure, print_table
from engine.classification.worlds import molecule_table
from engine.data.files import DataFile
from engine.running import analyse

MOLECULES = 50_000


def main() -> None:
    file = DataFile.from_table("molecules.csv", molecule_table(MOLECULES))
    with measure() as cost:
        outcome = analyse("classification", file, holdout=0.02)
    row = {"Molecules": MOLECULES, "Atoms": outcome.data.n_nodes, "CPU-s": cost.cpu}
    print_table([row | {"Wall s": cost.wall, "Peak MB": cost.peak_mb}])
    print_table(outcome.result.accuracies())


if __name__ == "__main__":
    main()
