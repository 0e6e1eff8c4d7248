"""Times the kernels beside NVIDIA's libraries, PyTorch, SciPy and NumPy, and prints the tables.

python3 -m benches.kernels [--json FILE] [NAME ...]
"""

import argparse
import json
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import torch

from .bench_process import BenchProcess
from .measure import copy_rate, measure
from .tables import tables
from .transfers import transfers
from .workloads import BROWSER_WORDS, MEBI, WORKLOADS

CARGO = ["cargo", "bench", "--quiet", "-p", "gigaplate-kernels", "--bench", "speed"]


def main() -> None:
    parser = argparse.ArgumentParser("python3 -m benches.kernels", description=__doc__)
    parser.add_argument("names", nargs="*", help="run only the workloads with one of these words")
    parser.add_argument("--json", type=Path, default="target/kernel-speed.json", metavar="FILE")
    parser.add_argument("--program", help="the `speed` bench, if it was built elsewhere")
    options = parser.parse_args()
    words = [name.lower() for name in options.names] or [""]
    chosen = [each for each in WORKLOADS if any(word in each.name.lower() for word in words)]
    times_transfers = any(word in "transfers" for word in words)
    if not (chosen or times_transfers):
        parser.error(f"the workloads are Transfers; {'; '.join(each.name for each in WORKLOADS)}")
    if not torch.cuda.is_available():
        parser.error("the peers need an NVIDIA GPU, and PyTorch finds none")
    options.json.parent.mkdir(parents=True, exist_ok=True)

    torch.set_default_device("cuda")
    torch.set_float32_matmul_precision("highest")
    warnings.filterwarnings("ignore", "Sparse")
    rows: list[dict[str, Any]] = []
    with tempfile.TemporaryDirectory() as folder:
        bench = BenchProcess([options.program] if options.program else CARGO, Path(folder))
        copy = copy_rate(256 * MEBI)
        results = {**bench.machine, "torch": torch.__version__, "copy": copy, "workloads": rows}
        results["transfers"] = transfers(bench) if times_transfers else None
        options.json.write_text(json.dumps(results, indent=1))
        for workload in chosen:
            print(workload.name, end="... ", flush=True, file=sys.stderr)
            torch.manual_seed(1)
            row = {key: value for key, value in vars(workload).items() if key != "make"}
            for on, most_words in (("gpu", 1 << 40), ("browser", BROWSER_WORDS)):
                row[on] = measure(bench, workload.make(most_words), on, copy)
            rows.append(row)
            torch.cuda.empty_cache()
            options.json.write_text(json.dumps(results, indent=1))
        bench.close()
    print(f"\n{tables(results)}")


main()
