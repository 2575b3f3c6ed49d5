"""The neural methods on one CPU thread and on a GPU, at several multiples of their usual size.

python -m benchmarks.gpu [--times 1 10] [METHOD...]
"""

import argparse
import importlib

import torch

from benchmarks.common import measure, print_table
from engine.registry import METHODS


def main() -> None:
    neural = [name for name, method in METHODS.items() if "device" in method.settings_type.names()]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=neural)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    chosen = parser.parse_args()
    print(torch.cuda.get_device_name())
    for method in chosen.methods:
        workload = importlib.import_module(f"benchmarks.{method}.workload").workload
        workload(1).fit(device="cuda")  # Compiles, and loads the GPU's kernels.
        rows = []
        for times in chosen.times:
            job = workload(times)
            row = {"method": method, "data": job.description}
            for device in "cpu", "cuda":
                with measure() as cost:
                    job.fit(device=device)
                row[f"{device} s"] = round(cost.wall, 1)
            rows.append(row)
        print_table(rows)


if __name__ == "__main__":
    main()
