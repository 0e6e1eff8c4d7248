"""Late organisms beat their ancestor, and suit the temperature where they live."""

from collections.abc import Iterator

import numpy as np

from .lab import BLUE, ORANGE, Finding, Lab, Run, Series, having, on_most

BELTS = [19, 23, 27, 31]


def late_share(run: Run, contest: int) -> Series:
    shares: Series = (run["marker_1"] / run["population"])[run["tick"] >= contest]
    return shares


def optima(run: Run, contest: int) -> list[float]:
    """The mean optimum in each belt, before the ancestor comes back."""
    return [run[f"{belt}.optimum_mean"][run["tick"] < contest][-1] for belt in BELTS]


def check(lab: Lab) -> Iterator[Finding]:
    contest = 20_000 if lab.full else 11_000
    moved = [f"set.events.{nth}.at={contest}" for nth in (1, 2, 3)]
    runs = lab.sweep("adaptation", *moved, quick=["seeds=1", "ticks=14000"])
    with lab.plot("adaptation", 2) as [race, climate]:
        for scale, name, needed, colour in [
            (1, "mutation on", 0.9, BLUE),
            (0, "mutation off", 1, ORANGE),
        ]:
            group, adapts = having(runs, "mutation.scale", scale), scale != 0
            shares = np.array([late_share(run, contest) for run in group])
            start, end = (f"{min(at):.0%} to {max(at):.0%}" for at in shares[:, [0, -1]].T)
            held = (abs(shares[:, 0] - 0.5) < 0.02) & ((shares[:, -1] > 0.75) == adapts)
            yield on_most(list(held), needed, f"{name}, late organisms go from {start}, to {end}")
            slopes = [np.polyfit(BELTS, optima(run, contest), 1)[0] for run in group]
            yield on_most(
                [slope > 0.5 if adapts else abs(slope) < 0.01 for slope in slopes],
                needed,
                f"{name}, the optimum rises {min(slopes):.2f} to {max(slopes):.2f} for each degree",
            )
            for run, share in zip(group, shares, strict=True):
                ticks = run["tick"][run["tick"] >= contest] - contest
                race.plot(
                    ticks, share, color=colour, lw=0.8, label=name if run is group[0] else None
                )
                climate.plot(BELTS, optima(run, contest), color=colour, lw=0.8)
        race.set(xlabel="ticks of competition", ylabel="share of late organisms", ylim=(0, 1.02))
        climate.plot(BELTS, BELTS, ":", color="black", label="a perfect match")
        climate.set(xlabel="temperature (°C)", ylabel="mean optimum (°C)")
