"""A single cell evolves into plants of several forms, which beat the earlier ones."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .bodies import LEAF, Bodies, at, find_bodies, find_plans
from .runner import BLUE, GREEN, ORANGE, Finding, Run, Runner, Series, on_most_seeds

GENOME = ["stature", "arms", "stalk", "ahead", "sides", "foliage"]
NO_MUTATION = ["set.values.mutation=0", "set.values.variation=0"]
# Each has a range of temperature, a range of rain, and a colour.
HABITATS = {
    "warm and wet": ((22, 30), (0.75, 1), GREEN),
    "warm and dry": ((22, 30), (0, 0.25), ORANGE),
    "cold": ((0, 8), (0, 1), BLUE),
}
LARGE_BODY = 20
# The genomes that each side brings to a contest, and the positions for each seed that is sown.
CONTESTANTS, POSITIONS_PER_SEED = 32, 4096
# Each contest takes its early forms from this far through the run, and the late forms must come
# to hold this percentage of the cells.
CONTESTS = {"a tenth": (10, 75), "a fifth": (5, 50)}


def is_balanced(run: Run) -> bool:
    entered = run["energy_supplied"] + run["energy_added"]
    left = run["energy_heat"] + run["energy_taken_away"]
    return np.array_equal(np.diff(run["stored_cells"]), (entered - left)[1:])


def grown_in(habitat: str, run: Run, bodies: Bodies) -> Series:
    """The cells of each grown body in this habitat, and 0 for the others."""
    is_there = bodies.is_grown
    for plane, (low, high) in zip(["temperature", "supply"], HABITATS[habitat][:2], strict=True):
        values = at(run, plane, bodies.trunks)
        is_there = is_there & (low <= values) & (values <= high)
    return bodies.cells * is_there


def sowings(run: Run, tick: int | None, marker: int) -> list[str]:
    """Founders with the genomes of random cells, each sown around the place where it lived."""
    kind = run.plane("kind", tick)
    cells = np.random.default_rng(marker).choice(np.flatnonzero(kind <= LEAF), CONTESTANTS)
    genomes = np.stack([run.plane(name, tick).ravel()[cells] for name in GENOME], 1).astype(int)
    founders = []
    for y, x, genome in zip(*np.divmod(cells, kind.shape[1]), genomes, strict=True):
        variables = ", ".join(f"{name}={value}" for name, value in zip(GENOME, genome, strict=True))
        founders.append(
            f'{{where={{centre=[{x}, {y}], radius="15%"}}, energy=30, marker={marker}, '
            f"count={kind.size // POSITIONS_PER_SEED}, "
            f'variables={{kind="seed", top=0, {variables}}}}}'
        )
    return founders


def contests(runner: Runner, runs: list[Run], early: int) -> list[Run]:
    """For each run, its early and late forms on bare ground. The late ones have marker 1."""
    height, width = runs[0].plane("kind").shape
    sown = [", ".join(sowings(run, early, 0) + sowings(run, None, 1)) for run in runs]
    # They are too long for a command line.
    plan = runner.results / "contest.toml"
    plan.write_text(f"[vary]\nfounders = [{', '.join(f'[{each}]' for each in sown)}]\n")
    ticks = int(runs[0].last("tick")) // 10
    settings = ["scenario=forest", f"size={width}x{height}", f"ticks={ticks}", "seeds=1"]
    return runner.sweep(str(plan.with_suffix("")), *settings, f"every={ticks // 20}", *NO_MUTATION)


def measures(run: Run) -> dict[str, float]:
    bodies = find_bodies(run)
    large = bodies.cells[bodies.cells >= LARGE_BODY]

    def mean_in(habitat: str, values: Series) -> float:
        cells = grown_in(habitat, run, bodies)
        return float(values @ cells / cells.sum()) if cells.any() else np.nan

    traits = {
        "stature": at(run, "stature", bodies.trunks),
        "cells": bodies.cells,
        "% leaves": 100 * bodies.leaves,
    }
    return {
        "% of cells in large bodies": 100 * large.sum() / run["population"][-1],
        "largest body": bodies.cells.max(),
        "plans": len(find_plans(bodies)),
        **{
            f"{trait}, {habitat}": mean_in(habitat, values)
            for trait, values in traits.items()
            for habitat in HABITATS
        },
    }


def listed(name: str, values: Series) -> str:
    return f"\n        {name}: {', '.join(f'{value:.0f}' for value in values)}"


def check_flora(runner: Runner, name: str, ticks: int, *settings: str) -> Iterator[Finding]:
    earlier = [ticks // parts for parts, _ in CONTESTS.values()]
    runs = runner.sweep("forest", *settings, f"ticks={ticks}", f"planes={earlier}")
    figures = [measures(run) for run in runs]
    found = {key: np.array([run[key] for run in figures]) for key in figures[0]}
    claims = {
        f"bodies of {LARGE_BODY} cells hold a tenth": found["% of cells in large bodies"] >= 10
    }
    # A quick run's habitats are hardly wider than its plants.
    if runner.full:
        claims["three plans live together"] = found["plans"] >= 3
        claims["warm forests inherit 1.5 times the stature of cold ones"] = (
            found["stature, warm and wet"] >= 1.5 * found["stature, cold"]
        )
    for claim, held in claims.items():
        yield on_most_seeds(list(held), 0.8, claim)
    verdict = on_most_seeds([is_balanced(run) for run in runs], 1, "the ledger is exact")
    yield Finding(verdict.passed, verdict.text + "".join(map(listed, found, found.values())))

    races = {}
    for part, (parts, target) in CONTESTS.items():
        held_contests = contests(runner, runs, ticks // parts)
        races[part] = [(it["tick"], it["marker_1"] / it["population"]) for it in held_contests]
        late = np.array([100 * shares[-1] for _, shares in races[part]])
        claim = f"late forms take {target}% from those of {part} of the way through"
        verdict = on_most_seeds(list(late > target), 0.8, claim)
        yield Finding(verdict.passed, verdict.text + listed("% late after the contest", late))
    with runner.plot(name, 3) as [growth, forms, race]:
        for run, shares in zip(runs, races["a tenth"], strict=True):
            growth.plot(run["tick"], run["canopy_height"], color=GREEN, lw=0.8)
            race.plot(*shares, color=GREEN, lw=0.8)
        bodies = find_bodies(runs[0])
        for habitat, (_, _, colour) in HABITATS.items():
            there = grown_in(habitat, runs[0], bodies) > 0
            forms.scatter(bodies.cells[there], bodies.leaves[there], 8, colour, label=habitat)
        growth.set(xlabel="ticks", ylabel="mean height of the canopy")
        forms.set(xlabel="cells in a grown body", ylabel="share that are leaves", xscale="log")
        race.set(xlabel="ticks of contest", ylabel="late forms' share of cells", ylim=(0, 1.02))


def check_large(runner: Runner) -> Iterator[Finding]:
    yield from check_flora(replace(runner, full=True), "forest-large", 100_000)


def check(runner: Runner) -> Iterator[Finding]:
    if runner.full:
        yield from check_flora(runner, "forest", 30_000, "size=768x384", "seeds=[101, 102, 103]")
    else:
        yield from check_flora(runner, "forest", 6000, "size=128x64", "seeds=[101]")
    [control] = runner.sweep("forest", *NO_MUTATION, "size=64x64", "ticks=1000", "seeds=[101]")
    sizes = find_bodies(control).cells
    yield Finding(
        set(sizes) == {1},
        f"with no mutation, the largest of {len(sizes)} bodies has {sizes.max(initial=0):.0f} cell",
    )
