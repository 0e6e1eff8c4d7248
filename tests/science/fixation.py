"""A neutral marker's probability of fixation equals its initial frequency (Kimura 1962)."""

from collections.abc import Iterator
from math import comb

import numpy as np

from .runner import BLUE, ORANGE, Finding, Runner, runs_with

CELLS = 100


def binomial_interval(trials: int, chance: float) -> tuple[int, int]:
    """The counts that hold the middle 99% of the distribution."""
    probabilities = [
        comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(trials + 1)
    ]
    low, high = np.searchsorted(np.cumsum(probabilities), [0.005, 0.995])
    return int(low), int(high)


def check(runner: Runner) -> Iterator[Finding]:
    runs = runner.sweep("fixation", quick=["seeds=400"])
    yield Finding(all(run.last("stopped") == "fixed" for run in runs), "every run ends in fixation")
    with runner.plot("fixation", 1) as [panel]:
        for marked, colour in [(10, BLUE), (50, ORANGE)]:
            won = [run["marker_1"][-1] > 0 for run in runs_with(runs, "events.1.count", marked)]
            low, high = binomial_interval(len(won), marked / CELLS)
            yield Finding(
                low <= sum(won) <= high,
                f"from {marked}% it fixes in {sum(won)} of {len(won)} runs; "
                f"the 99% interval is {low} to {high}",
            )
            trials = np.arange(1, len(won) + 1)
            panel.plot(trials, np.cumsum(won) / trials, color=colour, label=f"from {marked}%")
            panel.axhspan(low / len(won), high / len(won), color=colour, alpha=0.2, linewidth=0)
        panel.set(xlabel="runs", ylabel="share in which the marker fixed", ylim=(0, 0.8))
