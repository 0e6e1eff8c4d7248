"""Sweeps."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from . import _native
from ._progress import progress_bar, warn
from ._scenarios import Scenario, source
from ._values import Encoder, Path, Size, Ticks, dotted, names, size_text, ticks_text, whole
from ._world import World

# The engine refuses far fewer. This only keeps a mistake from filling memory with a list.
SEED_COUNT_BITS = 24


def sweep(
    scenario: Scenario | World,
    *,
    ticks: int,
    size: Size | None = None,
    seeds: int | Iterable[int] | None = None,
    set: Mapping[str, Any] | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    every: Ticks | None = None,
    before_events: bool = False,
    after_extinction: bool = False,
    out: Path | None = None,
    export: str | Iterable[str] = (),
    planes: Ticks | None = None,
    snapshots: Ticks | bool = False,
    pictures: bool = False,
    trees: bool = False,
    overwrite: bool = False,
    backend: str = "auto",
    progress: bool | None = None,
) -> pd.DataFrame:
    """Runs every combination of the values in `vary` with each seed, and gives one table.

    It has a row for each run, with the varied keys, `seed`, `stopped`, `hash` and all statistics.

    scenario: as for `World`. From a world or a snapshot, each run goes on for `ticks` more.
    seeds: a number N, for the seeds 1 to N, or the seeds themselves.
    set, vary: keys of the scenario, with one value for all runs or a list of values.
    every: more rows: every so many ticks, at a list of ticks, or `"log:10"` for ten a decade.
    before_events: also a row just before each tick's events, as before a transfer.
    after_extinction: a run that dies out still gives its later rows.
    out: a folder that keeps each finished run, so that the same call resumes or adds seeds.
    export, planes, snapshots, pictures, trees: files for each run, in `out`.
    """
    exported = names(export)
    if out is None and (
        exported or planes is not None or snapshots is not False or pictures or trees
    ):
        raise ValueError(
            "export, planes, snapshots, pictures and trees write files, and so need out"
        )
    if seeds is not None and not isinstance(seeds, Iterable):
        seeds = range(1, whole("seeds", seeds, SEED_COUNT_BITS) + 1)
    seed_list = [] if seeds is None else [whole("a seed", seed) for seed in seeds]
    if seeds is not None and not seed_list:
        raise ValueError("seeds: give at least one")

    encoder = Encoder()
    varied = []
    for key, values in dotted(vary):
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise ValueError(f"vary: {key} needs a list of values, not {values!r}")
        varied.append((key, [encoder.json(key, value) for value in values]))
    settings = {
        "size": size_text(size),
        "ticks": whole("ticks", ticks),
        "seeds": seed_list,
        "set": encoder.overrides(set),
        "vary": varied,
        "every": ticks_text("every", every),
        "before_events": before_events,
        "after_extinction": after_extinction,
        "export": exported,
        "planes": ticks_text("planes", planes),
        "snapshots": None if isinstance(snapshots, bool) else ticks_text("snapshots", snapshots),
        "final_snapshot": snapshots is True,
        "pictures": pictures,
        "trees": trees,
    }
    if isinstance(scenario, World):
        start = _native.Source.snapshot(scenario.__getstate__()["snapshot"], encoder.files)
    else:
        start = source(scenario, encoder)
    plan = _native.Sweep(start, settings)
    warn(plan.cautions())
    folder = None if out is None else os.path.expanduser(out)
    with progress_bar(plan.run_count(), "run", progress) as show:
        return pd.DataFrame(plan.run(folder, overwrite, backend, show))
