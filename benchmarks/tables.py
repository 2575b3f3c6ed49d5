"""CPU time of `read_table` beside `pandas.read_csv`, which is told how each file is written."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.common import measure, print_table
from engine import read_table


def files() -> Iterator[tuple[str, bytes, dict[str, Any]]]:
    """Each file's description and bytes, and what pandas must be told about it."""
    random = np.random.default_rng(0)
    numbers = _as_csv({f"x{i}": random.normal(size=500_000) for i in range(20)})
    yield "500,000 × 20 numbers", numbers, {}
    european = numbers.translate(bytes.maketrans(b",.", b";,"))
    yield "The same with semicolons and decimal commas", european, {"sep": ";", "decimal": ","}
    sizes = {"head": 100_000, "relation": 40, "tail": 300_000}
    triples = {
        name: np.char.add(name[0], random.integers(size, size=2_500_000).astype("U6"))
        for name, size in sizes.items()
    }
    yield "2.5 million triples", _as_csv(triples), {}


def _as_csv(columns: dict[str, np.ndarray]) -> bytes:
    content = io.BytesIO()
    csv.write_csv(pa.table(columns), content, csv.WriteOptions(quoting_style="none"))
    return content.getvalue()


def main() -> None:
    rows = []
    for description, content, told in files():
        with measure() as ours:
            table = read_table(io.BytesIO(content))
        with measure() as peer:
            expected = pd.read_csv(io.BytesIO(content), **told)
        pd.testing.assert_frame_equal(table, expected)
        rows.append(
            {
                "File": description,
                "MB": round(len(content) / 1e6),
                "read_table, CPU s": round(ours.cpu, 1),
                "pandas, CPU s": round(peer.cpu, 1),
            }
        )
    print_table(rows)


if __name__ == "__main__":
    main()
