"""A front roughens as time^(1/3), and sector boundaries behind it wander as distance^(2/3)."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from .runner import BLUE, Finding, Run, Runner, Series

BOUNDARIES = 8
POINTS = 16


def sides(plane: Series) -> list[Series]:
    """Each front's half of the plate, with its rows in order from the founding line."""
    line = len(plane) // 2
    return [plane[line + 1 :], plane[:line][::-1]]


def squared_widths(run: Run, times: Series) -> Series:
    """The variance of the front's height at each time. A height is a column's count of cells."""
    born = sides(run["tick"][-1] - run.plane("age"))
    if any(np.isfinite(side[-1]).any() for side in born):
        raise ValueError("the two fronts met")
    return np.array([np.mean([(side <= t).sum(axis=0).var() for side in born]) for t in times])


def roughening(run: Run, times: Series) -> Series:
    """The variance at each time t, minus the variance at t / 4.

    It grows with the same power as the variance, without the constant that the lattice adds.
    """
    return squared_widths(run, times) - squared_widths(run, times / 4)


def squared_wanderings(run: Run, distances: Series) -> Series:
    """The mean square of how far the boundaries have strayed at each distance from the line."""
    rows = np.stack([side[distances.astype(int) - 1] for side in sides(run.plane("marker"))])
    if np.isnan(rows).any():
        raise ValueError("the front fell short of the window")
    # Each boundary starts in the middle of its own stretch of the row.
    stretches = rows.reshape(2, len(distances), BOUNDARIES, -1)
    squares: Series = ((stretches.sum(axis=3) - stretches.shape[3] / 2) ** 2).mean(axis=(0, 2))
    return squares


def fit(panel: Axes, x: Series, squares: Series, expected: float, margin: float) -> Finding:
    """Fits and plots the root mean square as a power of `x`. `squares` has a row for each seed."""

    def exponent(rows: Series) -> float:
        return float(np.polyfit(np.log(x), np.log(rows.mean(axis=0)) / 2, 1)[0])

    draws = np.random.default_rng(0).integers(len(squares), size=(2000, len(squares)))
    low, high = np.quantile([exponent(squares[draw]) for draw in draws], [0.025, 0.975])
    found, spread = exponent(squares), np.sqrt(squares.mean(axis=0))
    panel.loglog(x, spread, "o", color=BLUE, label=f"measured: {found:.3f}")
    line = x**expected * np.exp(np.mean(np.log(spread / x**expected)))
    panel.loglog(x, line, color="black", linewidth=1, label=f"theory: {expected}")
    panel.tick_params(axis="x", which="minor", labelbottom=False)
    return Finding(
        abs(found - expected) <= margin,
        f"{panel.get_title()}: exponent {found:.3f} (95% interval {low:.3f} to {high:.3f}) "
        f"from {x[0]:.0f} to {x[-1]:.0f} over {len(squares)} seeds; expected {expected} ± {margin}",
    )


def check(runner: Runner) -> Iterator[Finding]:
    runs = runner.sweep("fronts", quick=["size=1024x608", "ticks=640", "seeds=12"])
    times, distances = ((60, 2000), (22, 700)) if runner.full else ((40, 640), (12, 200))
    t, y = 4 * (np.geomspace(*times, POINTS) / 4).round(), np.geomspace(*distances, POINTS).round()
    with runner.plot("fronts", 2) as [rough, wander]:
        rough.set(title="Eden roughening", xlabel="ticks", ylabel="roughness gained")
        yield fit(rough, t, np.array([roughening(run, t) for run in runs]), 0.33, 0.04)
        wander.set(title="Sector boundaries", xlabel="distance grown", ylabel="distance strayed")
        yield fit(wander, y, np.array([squared_wanderings(run, y) for run in runs]), 0.67, 0.06)
