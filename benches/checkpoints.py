"""Measures the time and host memory of snapshots, and a long run's memory and ledger. Linux only.

python3 benches/checkpoints.py snapshot|endurance [--binary FILE] [FLAGS FOR gigaplate run]
"""

import argparse
import csv
import json
import os
import shutil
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
    """Waits for the process, and returns its output and its peak memory in MiB."""
    assert process.stdout
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode > 0:
        raise SystemExit(f"{process.args!r} failed")
    return printed, usage.ru_maxrss / 1024


def wait_until(condition: Callable[[], bool], process: Process) -> float:
    while not condition():
        if process.poll() is not None:
            raise SystemExit(f"{process.args!r} ended early")
        time.sleep(0.002)
    return time.perf_counter()


def check_same(loaded: bytes, saved: bytes) -> None:
    if json.loads(loaded)["hash"] != json.loads(saved)["hash"]:
        raise SystemExit("the loaded world is not the one that was saved")


def time_plain_write(data: bytes, path: Path) -> float:
    start_time = time.perf_counter()
    with open(path, "wb") as file:
        file.write(data)
        os.fsync(file.fileno())
    return time.perf_counter() - start_time


def snapshot(run: list[str], folder: Path) -> None:
    checkpoint, partial = folder / "checkpoint.gplate", folder / "checkpoint.gplate.partial"
    ticks = SAVES * TICKS_BETWEEN_SAVES
    straight, plain_peak = finish(start([*run, "crowded", f"--ticks={ticks}"]))

    flags = [f"--ticks={2 * ticks}", f"--checkpoint={TICKS_BETWEEN_SAVES}", f"--out={folder}"]
    saving = start([*run, "crowded", *flags])
    saves = []
    for _ in range(SAVES):
        start_time = wait_until(partial.exists, saving)
        saves.append(wait_until(lambda: not partial.exists(), saving) - start_time)
    saving.kill()
    _, save_peak = finish(saving)

    loads, load_peak = [], 0.0
    for _ in range(SAVES):
        start_time = time.perf_counter()
        loaded, peak = finish(start([*run, str(checkpoint), "--ticks=0"]))
        loads.append(time.perf_counter() - start_time)
        load_peak = max(load_peak, peak)
        check_same(loaded, straight)

    floor = time_plain_write(checkpoint.read_bytes(), folder / "floor")
    print(straight.decode().strip())
    print(
        f"file   {checkpoint.stat().st_size / MIB:.0f} MiB; a plain write of it takes {floor:.2f} s"
    )
    print(f"run    {plain_peak:.0f} MiB at most")
    print(f"save   {median(saves):.2f} s, {save_peak:.0f} MiB at most")
    print(f"load   {median(loads):.2f} s for the whole process, {load_peak:.0f} MiB at most")


def memory_in_use(process: Process) -> str:
    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    host = f"{pages * os.sysconf('SC_PAGE_SIZE') / MIB:.0f} MiB"
    if not shutil.which("nvidia-smi"):
        return host
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader"]
    return f"{host}, and {subprocess.check_output(query, text=True).strip()} on the GPU"


def check_ledger(table: Path) -> None:
    def total(row: dict[str, str], prefix: str, names: str) -> int:
        return sum(int(row[prefix + name]) for name in names.split())

    energy_in, energy_out = 0, 0
    with open(table, newline="") as file:
        for row in csv.DictReader(file):
            energy_in += total(row, "energy_", "light supplied added")
            energy_out += total(row, "energy_", "heat washed_out taken_away")
            if energy_in - energy_out != total(row, "stored_", "cells nutrient detritus"):
                raise SystemExit(f"the ledger does not balance at tick {row['tick']}")
    print(
        f"ledger {energy_in:,} came, {energy_out:,} went, and the rest is stored, at every census"
    )


def endurance(run: list[str], folder: Path) -> None:
    ticks, parts = 300_000, 10
    flags = [f"--ticks={ticks}", f"--checkpoint={ticks // parts}", f"--out={folder}"]
    process = start([*run, "genesis", *flags])
    table = folder / "stats.csv.partial"
    wait_until(table.exists, process)
    # Memory is read half-way between saves.
    due = list(range(ticks // parts // 2, ticks, ticks // parts))
    rows = 0
    with open(table, "rb") as growing:
        while due and process.poll() is None:
            rows += growing.read().count(b"\n")
            # The file has a header, and a row for tick 0 and for each census.
            if (rows - 2) * 100 >= due[0]:
                print(f"tick {due.pop(0):>7,}  {memory_in_use(process)}", flush=True)
            time.sleep(0.05)
    printed, peak = finish(process)
    print(f"{printed.decode().strip()}\nrun    {peak:.0f} MiB at most")
    check_ledger(folder / "stats.csv")
    loaded, _ = finish(start([*run, str(folder / "final.gplate"), "--ticks=0"]))
    check_same(loaded, printed)


def main() -> None:
    measures = {"snapshot": snapshot, "endurance": endurance}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--binary", default="target/release/gigaplate")
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        measures[arguments.measure]([arguments.binary, "run", "--json", *flags], Path(folder))


if __name__ == "__main__":
    main()
