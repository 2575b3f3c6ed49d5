"""A fit on generated molecules."""

from benchmarks.common import Workload
from engine.classification.kergin import KerGIN
from engine.classification.worlds import molecule_table
from engine.data.files import DataFile
from engine.data.graph_files import read_graphs

USUAL = 600


def workload(times: int) -> Workload:
    graphs = read_graphs(DataFile.from_table("molecules.csv", molecule_table(USUAL * times)))
    return Workload(f"{len(graphs):,} molecules", lambda **settings: KerGIN(**settings).fit(graphs))
