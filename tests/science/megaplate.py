"""Cells cross graded bands of antibiotic, but not one large jump (Baym and others 2016)."""

from collections.abc import Iterator

import numpy as np

from .runner import BLUE, ORANGE, PINK, Finding, Run, Runner, on_most_seeds

DOSES = {"low": 3, "medium": 30, "high": 300, "top": 3000}


def arrival(run: Run, band: str) -> int | None:
    """The first row with a cell in the middle of a band."""
    rows = np.flatnonzero(run[f"{band}.population"])
    return int(rows[0]) if len(rows) else None


def crossed_by_mutants(run: Run) -> bool:
    """Whether the first cells in each band have an MIC above its dose."""
    rows = [(band, arrival(run, band)) for band in DOSES]
    return all(
        row is not None and 2 ** run[f"{band}.resistance_mean"][row] > DOSES[band]
        for band, row in rows
    )


def reached_at(run: Run, band: str) -> float:
    row = arrival(run, band)
    return np.nan if row is None else float(run["tick"][row])


def crossing_times(runs: list[Run]) -> list[float]:
    """The mean ticks from the middle of each band to the middle of the next.

    It is NaN, which fails every comparison, if a run never got there.
    """
    ticks = [[reached_at(run, band) for band in ["clean", *DOSES]] for run in runs]
    return list(np.diff(ticks).mean(axis=0))


def dose_overrides(dose: int) -> list[str]:
    return [f"set.maps.{index + 1}.value={dose}" for index in range(len(DOSES))]


def check(runner: Runner) -> Iterator[Finding]:
    quick = ["seeds=3", "size=320x96", "ticks=16000", "set.mutation.resistance=0.0002"]
    # The wait for a mutant varies widely, so its mean needs more seeds. These runs end early.
    quick_timed = [*quick[1:], "seeds=16"]
    graded = runner.sweep("megaplate", quick=quick_timed)
    yield on_most_seeds(
        [crossed_by_mutants(run) for run in graded],
        0.9,
        "graded bands are crossed, each by a mutant that resists it",
    )
    stalled, free = (
        crossing_times(graded),
        crossing_times(runner.sweep("megaplate", *dose_overrides(0), quick=quick_timed)),
    )
    yield Finding(
        all(slow > 2 * fast for slow, fast in zip(stalled, free, strict=True)),
        f"the front stalls at every band: {np.round(stalled).tolist()} ticks from one to the next, "
        f"against {np.round(free).tolist()} with no drug",
    )
    jump = runner.sweep("megaplate", *dose_overrides(DOSES["top"]), quick=quick)
    no_mutation = runner.sweep("megaplate", "set.mutation.scale=0", quick=quick)
    for runs, share, text in [(jump, 0.9, "with one jump"), (no_mutation, 1, "with mutation off")]:
        held = [arrival(run, "low") is None and run["clean.population"][-1] > 0 for run in runs]
        yield on_most_seeds(held, share, f"{text}, nothing crosses in {runs[0].last('tick')} ticks")

    with runner.plot("megaplate", 1) as [panel]:
        groups = [
            (graded, "graded", BLUE),
            (jump, "one jump", ORANGE),
            (no_mutation, "no mutation", PINK),
        ]
        for runs, name, colour in groups:
            for run in runs:
                style, label = ":" if runs is no_mutation else "-", name if run is runs[0] else None
                panel.plot(run["tick"], run["occupancy"], style, color=colour, lw=0.9, label=label)
        panel.set(xlabel="ticks", ylabel="share of the plate covered", ylim=(0, 1))
