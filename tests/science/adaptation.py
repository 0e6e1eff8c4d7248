"""Evolved cells outcompete their ancestor, and adapt to the local temperature."""

from collections.abc import Iterator

import numpy as np

from .runner import BLUE, ORANGE, Finding, Run, Runner, Series, on_most_seeds, runs_with

# The plan's regions, each named after its temperature.
BELTS = [19, 23, 27, 31]


def evolved_share(run: Run, contest_tick: int) -> Series:
    shares: Series = (run["marker_1"] / run["population"])[run["tick"] >= contest_tick]
    return shares


def optima(run: Run, contest_tick: int) -> list[float]:
    """The mean optimum in each belt, before the ancestor is put back."""
    return [run[f"{belt}.optimum_mean"][run["tick"] < contest_tick][-1] for belt in BELTS]


def check(runner: Runner) -> Iterator[Finding]:
    contest_tick = 20_000 if runner.full else 11_000
    moved = [f"set.events.{index}.at={contest_tick}" for index in (1, 2, 3)]
    runs = runner.sweep("adaptation", *moved, quick=["seeds=1", "ticks=14000"])
    with runner.plot("adaptation", 2) as [competition, climate]:
        for scale, name, needed, colour in [
            (1, "mutation on", 0.9, BLUE),
            (0, "mutation off", 1, ORANGE),
        ]:
            group, adapts = runs_with(runs, "mutation.scale", scale), scale != 0
            shares = np.array([evolved_share(run, contest_tick) for run in group])
            start, end = (f"{min(at):.0%} to {max(at):.0%}" for at in shares[:, [0, -1]].T)
            held = (abs(shares[:, 0] - 0.5) < 0.02) & ((shares[:, -1] > 0.75) == adapts)
            yield on_most_seeds(
                list(held), needed, f"{name}, late organisms go from {start}, to {end}"
            )
            slopes = [np.polyfit(BELTS, optima(run, contest_tick), 1)[0] for run in group]
            yield on_most_seeds(
                [slope > 0.5 if adapts else abs(slope) < 0.01 for slope in slopes],
                needed,
                f"{name}, the optimum rises {min(slopes):.2f} to {max(slopes):.2f} for each degree",
            )
            for run, share in zip(group, shares, strict=True):
                ticks = run["tick"][run["tick"] >= contest_tick] - contest_tick
                competition.plot(
                    ticks, share, color=colour, lw=0.8, label=name if run is group[0] else None
                )
                climate.plot(BELTS, optima(run, contest_tick), color=colour, lw=0.8)
        competition.set(
            xlabel="ticks of competition", ylabel="share of late organisms", ylim=(0, 1.02)
        )
        climate.plot(BELTS, BELTS, ":", color="black", label="a perfect match")
        climate.set(xlabel="temperature (°C)", ylabel="mean optimum (°C)")
