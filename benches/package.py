"""The Python package beside the command that it installs: python3 benches/package.py [SIZE]"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import gigaplate as gp

SIZE = sys.argv[1] if len(sys.argv) > 1 else "8192x4096"
TICKS = 3000
REPEATS = 3


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


command = [sys.executable, "-m", "gigaplate", "run", "crowded", "--size", SIZE, "--json"]
rates: dict[str, list[float]] = {"the command line": [], "World.run": []}
for _ in range(REPEATS):
    said = json.loads(subprocess.check_output([*command, f"--ticks={TICKS}"]))
    rates["the command line"].append(said["ticks_per_second"])
    world = gp.World("crowded", size=SIZE)
    # It ends with a row of statistics, and so waits for the GPU.
    rates["World.run"].append(TICKS / seconds(world.run, TICKS))
    assert world.hash == said["hash"]

print(f"crowded, {SIZE}, on {world.backend}; medians of {REPEATS}")
for name, samples in rates.items():
    print(f"{name}: {statistics.median(samples):.1f} ticks/s")
last = world.stats.iloc[-1]
assert world.plane("energy").sum() == last["stored_cells"]
assert world.plane("nutrient").sum() == last["stored_nutrient"]
for name in ["alive", "nutrient", "light", "energy", "resistance", "species"]:
    times = [seconds(world.plane, name) for _ in range(REPEATS)]
    print(f"plane({name!r}): {1000 * statistics.median(times):.1f} ms")
