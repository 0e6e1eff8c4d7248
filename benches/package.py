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
PLANE_REPEATS = 5


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def in_python() -> str:
    world = gp.World("crowded", size=SIZE)
    # It ends with a row of statistics, and so waits for the GPU.
    rate = TICKS / seconds(world.run, TICKS)
    return json.dumps({"ticks_per_second": rate, "hash": world.hash})


if sys.argv[2:]:
    print(in_python())
    sys.exit()

# Each run has a new process, so that both load their shaders.
flags = ["crowded", "--size", SIZE, "--ticks", str(TICKS), "--json"]
commands = {
    "the command line": [sys.executable, "-m", "gigaplate", "run", *flags],
    "World.run": [sys.executable, __file__, SIZE, "once"],
}
world = gp.World("crowded", size=SIZE)
world.run(TICKS)
rates: dict[str, list[float]] = {name: [] for name in commands}
for _ in range(REPEATS):
    for name, command in commands.items():
        said = json.loads(subprocess.check_output(command))
        assert said["hash"] == world.hash
        rates[name].append(said["ticks_per_second"])

print(f"crowded, {SIZE}, on {world.backend}; medians")
for name, samples in rates.items():
    print(f"{name}: {statistics.median(samples):.1f} ticks/s")
last = world.stats.iloc[-1]
assert world.plane("energy").sum() == last["stored_cells"]
assert world.plane("nutrient").sum() == last["stored_nutrient"]
for name in ["alive", "nutrient", "light", "energy", "resistance", "species"]:
    times = [seconds(world.plane, name) for _ in range(PLANE_REPEATS)]
    print(f"plane({name!r}): {1000 * statistics.median(times):.1f} ms")
