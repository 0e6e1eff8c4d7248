"""Times `crowded` in strips beside the same world whole.

python3 benches/large.py gpu [--size WxH] [--binary FILE]    a huge world beside 8192x4096
python3 benches/large.py ranks [--ranks N] [--binary FILE]   N ranks of one thread beside N threads
"""

import argparse
import json
import os
import subprocess
from typing import Any


def bench(command: list[str], threads: int | None = None) -> Any:
    limit = {"RAYON_NUM_THREADS": str(threads)} if threads else {}
    return json.loads(subprocess.check_output([*command, "--json"], env=os.environ | limit))


def positions_per_second(report: Any) -> float:
    width, height = map(int, report["size"].split("x"))
    return float(width * height * report["ticks_per_second"])


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("what", choices=["gpu", "ranks"])
    parser.add_argument("--size", default="65536x32768")
    parser.add_argument("--ranks", type=int, default=16)
    parser.add_argument("--binary", default="target/release/gigaplate")
    arguments = parser.parse_args()
    if arguments.what == "gpu":
        command = [arguments.binary, "bench", "--backend=gpu"]
        reports = [bench(command), bench([*command, f"--size={arguments.size}"])]
    else:
        command = [arguments.binary, "bench", "--backend=cpu", "--warm-up=100", "--ticks=200"]
        mpirun = f"mpirun --use-hwthread-cpus --bind-to hwthread -n {arguments.ranks}".split()
        reports = [bench(command, arguments.ranks), bench([*mpirun, *command], 1)]
    print("| Size | On | Ticks/s | Billion positions a second | Share | Species | GPU memory |")
    print("|---" * 7 + "|")
    for report in reports:
        rate, memory = positions_per_second(report), report["gpu_bytes"]
        cells = [
            report["size"].replace("x", "×"),
            report["adapter"],
            f"{report['ticks_per_second']:,.1f}",
            f"{rate / 1e9:.2f}",
            f"{rate / positions_per_second(reports[0]):.0%}",
            f"{report['species']:,}",
            f"{memory / 2**30:.1f} GiB" if memory else "",
        ]
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
