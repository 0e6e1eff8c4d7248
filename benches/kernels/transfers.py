"""Times what a caller with data on the host sees, beside PyTorch."""

from typing import Any

import torch
from torch import Tensor

from .bench_process import BenchProcess
from .measure import check, time_on_device
from .workloads import MEBI, Trial, noise

LENGTH = 1024


def peer_times(data: Tensor, is_pinned: bool) -> dict[str, float]:
    source, target = (torch.empty_like(data, device="cpu", pin_memory=is_pinned) for _ in range(2))
    source.copy_(data)
    return {
        "upload": time_on_device(lambda: data.copy_(source)),
        "download": time_on_device(lambda: target.copy_(data)),
        "call": time_on_device(lambda: target.copy_(torch.fft.fft(data.copy_(source)))),
    }


def transfers(bench: BenchProcess) -> dict[str, Any]:
    """Seconds for an upload, a download and a batch of FFTs, between arrays that are reused."""
    data = torch.view_as_complex(noise(64 * MEBI // LENGTH, LENGTH, 2))
    trial = Trial("", {"name": "transfers", "len": LENGTH}, [data])
    bench.load(trial.inputs)
    results: dict[str, Any] = {"bytes": data.nbytes}
    for on in ("gpu", "cpu"):
        results[on], found = bench.run(trial.kernel, on, True)
        check(trial, found, torch.fft.fft(data))
    return results | {"pageable": peer_times(data, False), "pinned": peer_times(data, True)}
