"""An epoch of LightGCN beside PyG's, and the time from files to the first answer.

python -m benchmarks.recommendation.speed [epoch] [answer] [large]
"""

import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

import engine
from benchmarks.common import data_folder, in_fresh_process, measure, print_table
from benchmarks.recommendation import sets
from engine.data.files import DataFile
from engine.nn.runtime import repeatable
from engine.recommendation import graph_networks, one_user
from engine.recommendation.log import Log
from engine.recommendation.settings import KGCRSettings
from engine.recommendation.worlds import large_log

AMAZON_BOOK = {"users": 70_679, "items": 24_915, "rows": 847_733, "triples": 2_557_746}
PAPER_BATCH = 1024


def pyg_epoch(log: Log, batches: int) -> Callable[[], None]:
    from torch_geometric.nn import LightGCN

    users, items = log.liked.shape
    likes = torch.as_tensor(np.stack(log.liked.nonzero()) + np.array([[0], [users]]))
    edges = torch.cat([likes, likes.flip(0)], dim=1)
    model = LightGCN(users + items, KGCRSettings().dimension, graph_networks.LAYERS)
    optimiser = torch.optim.Adam(model.parameters(), fused=True)

    def epoch() -> None:
        for batch in torch.randperm(likes.shape[1]).tensor_split(batches):
            others = torch.stack([likes[0, batch], users + torch.randint(items, batch.shape)])
            pairs = torch.cat([likes[:, batch], others], dim=1)
            optimiser.zero_grad()
            positive, negative = model(edges, pairs).chunk(2)
            model.recommendation_loss(positive, negative, node_id=pairs.unique()).backward()
            optimiser.step()

    return epoch


def own_epoch(log: Log, batches: int) -> Callable[[], Any]:
    network = graph_networks.LightGCN(log, KGCRSettings(), torch.device("cpu"))
    network.show(log)
    return lambda: list(network.epoch(batches))


def cpu_seconds(work: Callable[[], Any], repeats: int) -> float:
    """The median of several runs."""
    times = []
    for _ in range(repeats):
        with measure() as cost:
            work()
        times.append(cost.cpu)
    return statistics.median(times)


def epoch() -> None:
    """Both take the same number of steps: the paper's, and then the six that Whyboard takes."""
    rows = []
    for name in sets.MAIN:
        log = sets.load(name)
        for batches, repeats in (-(-log.liked.nnz // PAPER_BATCH), 1), (graph_networks.BATCHES, 3):
            with repeatable(0):
                pyg_epoch(log, 1)(), own_epoch(log, 1)()  # Neither pays for its first call.
                own, pyg = (cpu_seconds(f(log, batches), repeats) for f in (own_epoch, pyg_epoch))
            rows.append({"set": name, "steps": batches, "own": own, "PyG": pyg, "×": pyg / own})
    print_table(rows)


def analysed(files: Sequence[DataFile], roles: dict[str, Any]) -> dict[str, Any]:
    """From bytes to every user's two lists; then one user's lists from the reloaded model."""
    with measure() as cost:
        outcome = engine.analyse("recommendation", files, **roles)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.safetensors"
        outcome.model.save(path)
        size, model = path.stat().st_size, engine.load(path)
    log, rng = model.log_, np.random.default_rng(0)

    def milliseconds(answer: Callable[[list[Any]], Any]) -> float:
        return 1000 * cpu_seconds(lambda: answer([log.users[rng.integers(len(log.users))]]), 51)

    return {
        "likes": log.liked.nnz,
        "items": len(log.catalogue),
        "epochs": model.chosen_["epochs"],
        "CPU s": cost.cpu,
        "peak MB": round(cost.peak_mb),
        "model MB": size / 1e6,
        "one list, ms": milliseconds(lambda user: model.recommend(user, debias=0.75)),
        "what moved, ms": milliseconds(
            lambda user: one_user.movements(model, log.about(user), 20, 0.75)
        ),
    }


def answer() -> None:
    """Real logs of about 100,000 rows, every rating counted."""
    for name in "movietweetings", "ml-latest-small", "lastfm":
        paths = sorted((data_folder() / "recommendation" / name).glob("*.csv.gz"))
        files = [DataFile(path.name, path.read_bytes()) for path in paths]
        print_table([{"set": name, **in_fresh_process(analysed, files, {"rating": ""})}])


def large() -> None:
    log, triples = large_log(**AMAZON_BOOK)
    files = [DataFile.from_table("log.csv", log), DataFile.from_table("triples.csv", triples)]
    print_table([in_fresh_process(analysed, files, {})])


PARTS = {"epoch": epoch, "answer": answer, "large": large}

if __name__ == "__main__":
    from benchmarks.recommendation.speed import PARTS as IMPORTABLE

    for part in sys.argv[1:] or PARTS:
        IMPORTABLE[part]()
