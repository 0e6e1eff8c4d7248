"""The workloads, with their data and their peers."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import scipy.fft
import torch
from torch import Tensor

MEBI = 1 << 20
# The most words in a binding under WebGPU's default limits.
BROWSER_WORDS = 1 << 25
ITERATIONS = 10
# Fluids and waves alternate between two grids, so they are run for an even number of steps.
STEPS = 2


@dataclass
class Trial:
    """A workload at one size, with its data on the device."""

    size: str
    kernel: dict[str, Any]
    inputs: list[Tensor]
    # The same computation in the library that we compare with.
    peer: Callable[[], Any] | None = None
    # Maps our result to a pair of found and expected values. Without it, the expected result is
    # the peer's, or else our CPU path's.
    compare: Callable[[Tensor], tuple[Tensor, Tensor]] | None = None
    # The largest relative L2 difference that is accepted.
    tolerance: float = 1e-5
    # The bytes that any implementation must move, for comparing with a copy.
    least_bytes: int = 0
    pairs: int = 0
    # Reported times are per step.
    steps: int = 1
    cpu_peer: Callable[..., Any] | None = None
    # Another kernel of ours, in place of `peer`.
    own_peer: dict[str, Any] | None = None


@dataclass
class Workload:
    name: str
    # Takes the most words that an array may have.
    make: Callable[[int], Trial]
    # A library, another of our kernels, "copy" or "pairs/s".
    against: str
    goal: float
    cpu_against: str = ""


def format_count(number: int) -> str:
    return f"{number / MEBI:.3g} Mi"


def noise(*shape: int) -> Tensor:
    return torch.rand(shape) * 2 - 1


def fft(shape: tuple[int, ...], points: int, words: int) -> Trial:
    while 2 * math.prod(shape) > words:
        shape = (*shape[:-1], shape[-1] // 2)
    batch = min(points, words // 2) // math.prod(shape)
    data = torch.view_as_complex(noise(batch, *shape, 2))
    axes = tuple(range(1, data.dim()))
    return Trial(
        f"{batch:,} × {shape[0]:,}" if len(shape) == 1 else "×".join(map(str, shape)),
        {"name": "fft", "shape": shape},
        [data],
        lambda: torch.fft.fftn(data, dim=axes),
        cpu_peer=partial(scipy.fft.fftn, axes=axes, workers=-1),
    )


def dct(length: int, words: int) -> Trial:
    """cuFFT has no cosine transform."""
    data = noise(min(64 * MEBI, words) // length, length)
    return Trial(
        f"{len(data):,} × {length:,}",
        {"name": "dct", "len": length},
        [data],
        least_bytes=2 * data.nbytes,
        cpu_peer=partial(scipy.fft.dct, workers=-1),
    )


def rfft(length: int, words: int) -> Trial:
    data = noise(min(128 * MEBI // length, words // (length + 2)), length)
    return Trial(
        f"{len(data):,} × {length:,}",
        {"name": "rfft", "len": length},
        [data],
        lambda: torch.fft.rfft(data),
        cpu_peer=partial(scipy.fft.rfft, workers=-1),
    )


def matmul(m: int, n: int, k: int, words: int) -> Trial:
    m, n, k = (min(side, math.isqrt(words)) for side in (m, n, k))
    a, b = noise(m, k), noise(k, n)
    kernel = {"name": "matmul", "m": m, "n": n, "k": k}
    return Trial(f"{m}×{n}×{k}", kernel, [a, b], lambda: a @ b, cpu_peer=np.matmul)


def spmv(lengths: Tensor, columns: Tensor) -> Trial:
    offsets = torch.nn.functional.pad(lengths.cumsum(0), (1, 0)).int()
    columns, values, x = columns.int(), noise(len(columns)), noise(len(lengths))
    matrix = torch.sparse_csr_tensor(offsets, columns, values, (len(x), len(x)))
    inputs = [offsets, columns, values, x]
    return Trial(format_count(len(values)), {"name": "spmv"}, inputs, lambda: matrix @ x)


def laplacian(words: int) -> Trial:
    """The sparsity pattern of a five-point Laplacian, with random values."""
    side = math.isqrt(min(50 * MEBI, words) // 5)
    cell = torch.arange(side * side)
    x, y = cell % side, cell // side
    exists = torch.stack([y > 0, x > 0, x >= 0, x + 1 < side, y + 1 < side], 1)
    columns = cell[:, None] + torch.tensor([-side, -1, 0, 1, side])
    return spmv(exists.sum(1), columns[exists])


def power_law(words: int) -> Trial:
    """The share of rows that are longer than n falls as n to the power of -1.2."""
    nonzeros = min(50 * MEBI, words)
    rows = nonzeros // 12
    ranks = torch.randperm(rows).double() + 1
    weights = ranks ** (-1 / 1.2)
    lengths = (
        (weights.cumsum(0) * (nonzeros / weights.sum())).long().diff(prepend=ranks[:1].long() * 0)
    )
    row = torch.repeat_interleave(lengths)
    places = (row * rows + torch.randint(rows, (len(row),))).sort().values
    return spmv(lengths, places % rows)


def nbody(words: int) -> Trial:
    bodies = min(262_144, words // 128)
    step, softening = 1e-3, 1e-2
    places, masses = noise(bodies, 3), torch.rand(bodies, 1) / bodies

    def compare(found: Tensor) -> tuple[Tensor, Tensor]:
        """The velocities of every 257th body, in double precision."""
        offsets = places.double() - places[::257, None]
        cubes = (offsets.square().sum(2, keepdim=True) + softening**2) ** 1.5
        return found.view(bodies, 7)[::257, 4:], step * (offsets * masses / cubes).sum(1)

    return Trial(
        f"{bodies:,}",
        {"name": "nbody", "time_step": step, "softening": softening},
        [torch.cat([places, masses, torch.zeros(bodies, 3)], 1)],
        compare=compare,
        pairs=bodies**2,
    )


def grid(name: str, width: int, height: int, planes: int, moved: int, words: int) -> Trial:
    """`moved` is the bytes that one step must read and write per cell."""
    height = min(height, words // (planes * width))
    return Trial(
        f"{width}×{height}",
        {"name": name, "size": [width, height], "steps": STEPS},
        [noise(planes, height, width) / 1000],
        least_bytes=moved * width * height,
        steps=STEPS,
    )


def fluid(words: int) -> Trial:
    trial = grid("fluid", 4096, 2048, 9, 72, words)
    return replace(trial, kernel={**trial.kernel, "half": False})


def half_fluid(words: int) -> Trial:
    """A run packs and unpacks the state, which is timed too, so it is longer than the others."""
    trial, steps = fluid(words), 100
    full = {**trial.kernel, "steps": steps}
    # Each step rounds to 11 bits.
    return replace(trial, kernel={**full, "half": True}, own_peer=full, steps=steps, tolerance=5e-3)


def particles(words: int) -> Trial:
    state = torch.rand(min(64 * MEBI, words // 4), 4)
    # The backends may round a particle to different sides of a wall.
    return Trial(
        format_count(len(state)),
        {"name": "particles"},
        [state],
        tolerance=2e-3,
        least_bytes=2 * state.nbytes,
    )


def heatmap(words: int) -> Trial:
    values = torch.rand(min(64 * MEBI, words))
    kernel = {"name": "heatmap"}
    return Trial(
        format_count(len(values)), kernel, [values], tolerance=0, least_bytes=2 * values.nbytes
    )


def reduce(words: int) -> Trial:
    values = torch.rand(min(64 * MEBI, words))
    return Trial(
        format_count(len(values)),
        {"name": "reduce"},
        [values],
        compare=lambda found: (found, values.double().sum()),
        least_bytes=values.nbytes,
    )


def scan(words: int) -> Trial:
    values = noise(min(256 * MEBI, words))
    return Trial(
        format_count(len(values)),
        {"name": "scan"},
        [values],
        compare=lambda found: (found, values.double().cumsum(0)),
        least_bytes=2 * values.nbytes,
    )


def unit_values(all_equal: bool, words: int) -> Tensor:
    values = torch.rand(min(256 * MEBI, words))
    return values.fill_(0.3) if all_equal else values.clamp(max=1 - 2**-24)


def histogram(all_equal: bool, words: int) -> Trial:
    values = unit_values(all_equal, words)
    return Trial(
        format_count(len(values)),
        {"name": "histogram", "bins": 256},
        [values],
        lambda: torch.histc(values, 256, 0, 1),
        lambda found: (found.view(torch.int32), (values * 256).int().bincount(minlength=256)),
        tolerance=0,
    )


def binning(all_equal: bool, words: int) -> Trial:
    """The peer gives sums alone, and we give counts and means too."""
    keys = (unit_values(all_equal, words) * 256).int()
    values = noise(len(keys))
    return Trial(
        format_count(len(values)),
        {"name": "binning", "keys": 256},
        [keys, values],
        lambda: keys.bincount(values, minlength=256),
        lambda found: (found[::3], keys.bincount(values.double(), minlength=256)),
    )


def kmeans(words: int) -> Trial:
    """Both end with one more labelling pass, which is included in the time per iteration."""
    clusters, dimensions = 256, 16
    points = noise(min(4 * MEBI, words // dimensions), dimensions)
    start = points[:clusters].clone()

    def nearest(centres: Tensor) -> Tensor:
        return torch.addmm(centres.square().sum(1), points, centres.T, alpha=-2).argmin(1)

    def lloyd() -> Tensor:
        centres, labels = start, nearest(start)
        for _ in range(ITERATIONS):
            sums = torch.zeros_like(centres).index_add_(0, labels, points)
            centres = sums / labels.bincount(minlength=clusters)[:, None]
            labels = nearest(centres)
        return centres

    return Trial(
        format_count(len(points)),
        {
            "name": "kmeans",
            "clusters": clusters,
            "dimensions": dimensions,
            "iterations": ITERATIONS,
        },
        [points, start],
        lloyd,
        # Rounding decides near ties, and later iterations amplify the difference.
        tolerance=5e-3,
        steps=ITERATIONS,
    )


def batched(length: int, goal: float) -> Workload:
    return Workload(f"FFT {length:,}", partial(fft, (length,), 64 * MEBI), "cuFFT", goal, "SciPy")


WORKLOADS = [
    *(batched(length, 0.85) for length in (256, 1024, 4096)),
    batched(1000, 0.7),
    Workload("FFT real 4,096", partial(rfft, 4096), "cuFFT", 0.7, "SciPy"),
    *(batched(length, 0.6) for length in (1 << 16, 1 << 20)),
    Workload("FFT 2-D", partial(fft, (4096, 8192), 32 * MEBI), "cuFFT", 0.9, "SciPy"),
    Workload("FFT 3-D", partial(fft, (256,) * 3, 16 * MEBI), "cuFFT", 0.8, "SciPy"),
    batched(4099, 0.5),
    Workload("DCT 1,024", partial(dct, 1024), "copy", 0.5, "SciPy"),
    Workload("Matmul", partial(matmul, 4096, 4096, 4096), "cuBLAS", 0.95, "NumPy"),
    Workload("Matmul, odd sides", partial(matmul, 4097, 4095, 4099), "cuBLAS", 0.65, "NumPy"),
    Workload("SpMV, Laplacian", laplacian, "cuSPARSE", 0.8),
    Workload("SpMV, power law", power_law, "cuSPARSE", 0.8),
    Workload("N-body", nbody, "pairs/s", 1.8e12),
    Workload("Fluid", fluid, "copy", 0.85),
    Workload("Fluid in 16 bits", half_fluid, "32 bits", 1.6),
    Workload("Wave", partial(grid, "wave", 8192, 8192, 2, 12), "copy", 0.85),
    Workload("Particles", particles, "copy", 0.85),
    Workload("Heatmap", heatmap, "copy", 0.85),
    Workload("Reduce", reduce, "copy", 0.85),
    Workload("Scan", scan, "copy", 0.8),
    Workload("Histogram, uniform", partial(histogram, False), "PyTorch", 1),
    Workload("Histogram, all equal", partial(histogram, True), "PyTorch", 1),
    Workload("Binning, uniform", partial(binning, False), "PyTorch", 1),
    Workload("Binning, all equal", partial(binning, True), "PyTorch", 1),
    Workload("K-means", kmeans, "PyTorch", 2),
]
