"""Checks a kernel against its peer, the library that it is compared with, and times both."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .bench_process import BenchProcess
from .workloads import Trial

# As in `kernels/benches/speed/timing.rs`.
SAMPLES, CALLS, SECONDS_PER_SAMPLE = 7, 3, 0.08


def sample(work: Callable[[], Any], runs: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(runs):
        work()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / runs


def time_on_device(work: Callable[[], Any]) -> float:
    work()
    runs = max(1, int(SECONDS_PER_SAMPLE / sample(work, 4)))
    return statistics.median([sample(work, runs) for _ in range(1 + SAMPLES)][1:])


def time_on_host(work: Callable[[], Any]) -> float:
    """Seconds for one call. As for our kernels, freeing the result is not timed."""

    def once() -> float:
        start = time.perf_counter()
        _result = work()
        return time.perf_counter() - start

    return statistics.median([once() for _ in range(1 + CALLS)][1:])


def copy_rate(words: int) -> float:
    """The bandwidth of a device copy, in bytes read plus bytes written per second."""
    source, target = torch.rand(words), torch.empty(words)
    return 2 * float(source.nbytes) / time_on_device(lambda: target.copy_(source))


def check(trial: Trial, found: Tensor, expected: Tensor | None) -> float:
    if expected is None:
        assert trial.compare
        found, expected = trial.compare(found)
    elif trial.tolerance == 0:
        found, expected = found.view(torch.int32), expected.view(torch.int32)
    if expected.is_complex():
        expected = torch.view_as_real(expected)
    found, expected = found.double().flatten(), expected.double().flatten()
    difference = float((found - expected).norm() / expected.norm())
    if not (len(found) == len(expected) and difference <= trial.tolerance):
        raise SystemExit(f"{trial.kernel} is {difference:.1e} from its reference")
    return difference


def measure(bench: BenchProcess, trial: Trial, on: str, copy: float) -> dict[str, Any]:
    """In the result, `share` is our speed relative to the peer or a copy, or else pairs/s."""
    bench.load(trial.inputs)
    expected = None
    if trial.own_peer:
        peer_times, expected = bench.run(trial.own_peer, on, call=False)
    elif not trial.compare:
        expected = trial.peer() if trial.peer else bench.run(trial.kernel, "cpu", True)[1]
    times, found = bench.run(trial.kernel, on, call=on == "gpu")
    row = {"size": trial.size, "difference": check(trial, found, expected), **times}
    row["run"] /= trial.steps
    if trial.peer:
        row["peer"] = time_on_device(trial.peer) / trial.steps
    elif trial.own_peer:
        row["peer"] = peer_times["run"] / trial.steps
    elif trial.least_bytes:
        row["peer"] = trial.least_bytes / copy
    row["share"] = row.get("peer", trial.pairs) / row["run"]

    if on == "gpu" and (cpu_peer := trial.cpu_peer):
        times, found = bench.run(trial.kernel, "cpu", True)
        arrays = [array.cpu().numpy() for array in trial.inputs]
        check(trial, found, torch.as_tensor(cpu_peer(*arrays)))
        row["cpu"], row["cpu_peer"] = times["call"], time_on_host(lambda: cpu_peer(*arrays))
    return row
