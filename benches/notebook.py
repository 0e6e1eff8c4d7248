"""Measures the time and host memory of snapshots, and host memory over a long run. Linux only.

python3 benches/notebook.py snapshot|memory [--binary FILE] [FLAGS FOR gigaplate run]
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

SAVES = 3
TICKS_BETWEEN_SAVES = 500
MIB = 1 << 20

Process = subprocess.Popen[bytes]


def start(command: list[str]) -> Process:
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def finish(process: Process) -> tuple[bytes, float]:
    """What it printed, and the most memory that it held, in MiB."""
    assert process.stdout
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode > 0:
        raise SystemExit(f"{process.args!r} failed")
    return printed, usage.ru_maxrss / 1024


def wait_until(holds: Callable[[], bool], process: Process) -> float:
    while not holds():
        if process.poll() is not None:
            raise SystemExit(f"{process.args!r} ended early")
        time.sleep(0.002)
    return time.perf_counter()


def time_plain_write(data: bytes, path: Path) -> float:
    begun = time.perf_counter()
    with open(path, "wb") as file:
        file.write(data)
        os.fsync(file.fileno())
    return time.perf_counter() - begun


def snapshot(run: list[str], folder: Path) -> None:
    whole, partial = folder / "checkpoint.gplate", folder / "checkpoint.gplate.partial"
    ticks = SAVES * TICKS_BETWEEN_SAVES
    straight, plain_peak = finish(start([*run, "crowded", f"--ticks={ticks}"]))

    flags = [f"--ticks={2 * ticks}", f"--checkpoint={TICKS_BETWEEN_SAVES}", f"--out={folder}"]
    saving = start([*run, "crowded", *flags])
    saves = []
    for _ in range(SAVES):
        begun = wait_until(partial.exists, saving)
        saves.append(wait_until(lambda: not partial.exists(), saving) - begun)
    saving.kill()
    _, save_peak = finish(saving)

    loads, load_peak = [], 0.0
    for _ in range(SAVES):
        begun = time.perf_counter()
        loaded, peak = finish(start([*run, str(whole), "--ticks=0"]))
        loads.append(time.perf_counter() - begun)
        load_peak = max(load_peak, peak)
        if json.loads(loaded)["hash"] != json.loads(straight)["hash"]:
            raise SystemExit("the loaded world is not the one that was saved")

    floor = time_plain_write(whole.read_bytes(), folder / "floor")
    print(straight.decode().strip())
    print(f"file   {whole.stat().st_size / MIB:.0f} MiB; a plain write of it takes {floor:.2f} s")
    print(f"run    {plain_peak:.0f} MiB at most")
    print(f"save   {median(saves):.2f} s, {save_peak:.0f} MiB at most")
    print(f"load   {median(loads):.2f} s for the whole process, {load_peak:.0f} MiB at most")


def memory(run: list[str], folder: Path) -> None:
    ticks, parts = 1_000_000, 10
    process = start([*run, "genesis", "--size=2048x1024", f"--ticks={ticks}", f"--out={folder}"])
    table = folder / "stats.csv.partial"
    wait_until(table.exists, process)
    rows, reported = 0, 0
    with open(table, "rb") as growing:
        while reported < parts and process.poll() is None:
            pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            rows += growing.read().count(b"\n")
            # A header, and a row for tick 0 and for each census.
            if (rows - 2) * 100 >= (reported + 1) * ticks // parts:
                reported += 1
                held = pages * os.sysconf("SC_PAGE_SIZE") / MIB
                print(f"tick {reported * ticks // parts:>9,}  {held:.0f} MiB", flush=True)
            time.sleep(0.05)
    print(process.communicate()[0].decode().strip())


def main() -> None:
    measures = {"snapshot": snapshot, "memory": memory}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--binary", default="target/release/gigaplate")
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        measures[arguments.measure]([arguments.binary, "run", "--json", *flags], Path(folder))


if __name__ == "__main__":
    main()
