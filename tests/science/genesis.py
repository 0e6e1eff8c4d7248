"""A single ancestor evolves into a lasting ecology."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from .runner import BLUE, GREEN, PINK, Finding, Run, Runner, Series, on_most_seeds

SOURCES = {"light": GREEN, "ground": BLUE, "prey": PINK}
SETTLED_TICK = 10_000
LEAD_TICKS = 1000


def first_tick_with_hunters(run: Run) -> float:
    """The first tick at which hunters are 1% of all cells."""
    ticks = run["tick"][run["hunters"] >= np.maximum(run["population"] / 100, 1)]
    return float(ticks[0]) if len(ticks) else np.inf


def intake(run: Run, source: str) -> Series:
    """A source's share of all energy taken in, for each span between censuses."""
    total = np.sum([run[f"energy_{each}"] for each in SOURCES], axis=0)
    shares: Series = run[f"energy_{source}"] / np.maximum(total, 1)
    return shares


def count_leaders(run: Run) -> int:
    """How many species were the most numerous for at least `LEAD_TICKS` ticks in a row."""
    streaks = groupby(run.rows, lambda row: row["leader"])
    ticks = [(leader, [int(row["tick"]) for row in rows]) for leader, rows in streaks]
    return len({leader for leader, streak in ticks if streak[-1] - streak[0] >= LEAD_TICKS})


def measures(run: Run) -> dict[str, tuple[float, float, float]]:
    """Each measure of a run, with its lowest and highest acceptable values."""
    late = run["tick"] >= SETTLED_TICK
    return {
        "lasts to the end": (float(run.last("stopped") == ""), 1, 1),
        "tick at which hunters are 1%": (first_tick_with_hunters(run), 0, 5000),
        "lowest % alive": (100 * run["occupancy"][late].min(initial=1), 30, 95),
        "highest % alive": (100 * run["occupancy"][late].max(initial=0), 30, 95),
        **{
            f"lowest % of intake from {source}": (
                100 * intake(run, source)[late].min(initial=1),
                3,
                100,
            )
            for source in SOURCES
        },
        "species that lead in turn": (count_leaders(run), 5, np.inf),
        "mutations lost": (run["mutations_lost"].sum(), 0, 0),
    }


def check_ecology(runner: Runner, name: str, runs: list[Run]) -> Iterator[Finding]:
    figures = [measures(run) for run in runs]
    held = [all(least <= value <= most for value, least, most in run.values()) for run in figures]
    ranges = "".join(
        f"\n        {measure}: {', '.join(f'{run[measure][0]:.4g}' for run in figures)}"
        for measure in figures[0]
    )
    verdict = on_most_seeds(held, 15 / 16, "the ecology lasts")
    yield Finding(verdict.passed, verdict.text + ranges)
    with runner.plot(name, 2) as [cells, energy]:
        for run in runs:
            first, ticks = run is runs[0], run["tick"][1:]
            hunters = run["hunters"] / run["open_ground"]
            for share, colour, label in [
                (run["occupancy"], "grey", "all"),
                (hunters, PINK, "hunters"),
            ]:
                cells.plot(ticks, share[1:], color=colour, lw=0.5, label=label if first else None)
            for source, colour in SOURCES.items():
                share = intake(run, source)[1:]
                energy.plot(ticks, share, color=colour, lw=0.5, label=source if first else None)
        cells.set(xlabel="ticks", ylabel="cells, as a share of open ground", ylim=(0, 1))
        energy.set(xlabel="ticks", ylabel="share of energy taken in", ylim=(0, 1))


def check_large(runner: Runner) -> Iterator[Finding]:
    yield from check_ecology(runner, "genesis-large", runner.sweep("genesis"))


def check_whole(runner: Runner) -> Iterator[Finding]:
    runs = runner.sweep("genesis", "size=8192x4096", "ticks=200000", "seeds=[101]")
    yield from check_ecology(runner, "genesis-whole", runs)


def check(runner: Runner) -> Iterator[Finding]:
    runs = runner.sweep("genesis", "size=512x256", "seeds=8", quick=["seeds=2", "ticks=8000"])
    first = [first_tick_with_hunters(run) for run in runs]
    lasted = [run.last("stopped") == "" and first_tick_with_hunters(run) < np.inf for run in runs]
    text = f"at 512x256 it lasts {runs[0].last('tick')} ticks, with 1% hunters at ticks {first}"
    yield on_most_seeds(lasted, 7 / 8, text)
