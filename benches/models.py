"""Tabulates the scenarios of the model language on a GPU and on the CPU, beside `crowded`.

python3 benches/models.py [--binary FILE]
"""

import argparse
import json
import subprocess

MODELS = [
    "life",
    "cooperation",
    "plasmid",
    "phage",
    "cross-feeding",
    "two-drugs",
    "sex",
    "chemotaxis",
    "forest",
]
GPU = "--backend=gpu"
# Small enough that a colony has spread over much of the plate before the timing starts.
CPU = "--backend=cpu --size=2048x1024 --warm-up=2000 --ticks=300"


def rate(binary: str, scenario: str, flags: str) -> float:
    report = json.loads(
        subprocess.check_output([binary, "bench", scenario, *flags.split(), "--json"])
    )
    return float(report["ticks_per_second"])


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--binary", default="target/release/gigaplate")
    binary = parser.parse_args().binary
    print("| Scenario | GPU, ticks/s | CPU, ticks/s | CPU, beside `crowded` |\n|---|---|---|---|")
    on_cpu = {}
    for name in ["crowded", *MODELS]:
        on_gpu, on_cpu[name] = rate(binary, name, GPU), rate(binary, name, CPU)
        share = on_cpu[name] / on_cpu["crowded"]
        print(f"| `{name}` | {on_gpu:,.0f} | {on_cpu[name]:,.0f} | {share:.0%} |", flush=True)


if __name__ == "__main__":
    main()
