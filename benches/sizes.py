"""Tabulates the tick and its passes beside the copy floor, on full and sparse worlds of five sizes.

python3 benches/sizes.py gpu|cpu [--binary FILE]
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

WORLDS = {"full": "crowded", "sparse": str(Path(__file__).with_name("sparse.toml"))}
SIZES = [(256, 256), (1024, 1024), (4096, 4096), (8192, 4096), (16384, 16384)]
PASSES = ["intent", "resolve", "apply", "speciate"]


def measure(binary: str, backend: str, world: str, width: int, height: int) -> Any:
    command = [binary, "bench", world, f"--backend={backend}", f"--size={width}x{height}", "--json"]
    if backend == "cpu":
        command.append(f"--ticks={min(max((1 << 31) // (width * height), 10), 2000)}")
    return json.loads(subprocess.check_output(command))


def format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def row(name: str, report: Any) -> list[str]:
    rate, floor = report["median_ticks_per_second"], report["floor_ticks_per_second"]
    times = [report["pass_milliseconds"][each] for each in PASSES]
    return [
        report["size"].replace("x", "×"),
        f"{name}, {report['occupancy']:.0%}",
        format_number(report["ticks_per_second"]),
        format_number(rate),
        format_number(floor),
        f"{rate / floor:.0%}",
        *(f"{format_number(time)} ({time * floor / 1e3:.2f})" for time in times),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("backend", choices=["gpu", "cpu"])
    parser.add_argument("--binary", default="target/release/gigaplate")
    arguments = parser.parse_args()
    headings = ["Size", "Alive", "Ticks/s", "Median", "Floor", "Of the floor"]
    headings += map(str.title, PASSES)
    print("|", " | ".join(headings), "|\n|" + "---|" * len(headings))
    for name, world in WORLDS.items():
        for size in SIZES:
            report = measure(arguments.binary, arguments.backend, world, *size)
            print("|", " | ".join(row(name, report)), "|", flush=True)


if __name__ == "__main__":
    main()
