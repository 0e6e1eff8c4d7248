"""Runs sweeps through the command line, reads their results, and saves plots."""

import csv
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

PLANS = Path(__file__).parent / "plans"
# The colours that pictures give to the first founders and markers.
BLUE, ORANGE, GREEN, PINK = "#56b4e9", "#e69f00", "#009e73", "#cc79a7"

Series = NDArray[np.float64]


@dataclass(frozen=True)
class Finding:
    passed: bool
    text: str


def on_most_seeds(outcomes: Sequence[bool], share: float, text: str) -> Finding:
    """A claim that must hold on at least this share of the seeds."""
    held = sum(outcomes)
    return Finding(held >= share * len(outcomes) > 0, f"{text}: {held} of {len(outcomes)} seeds")


@dataclass(frozen=True)
class Run:
    rows: list[dict[str, str]]
    folder: Path

    def __getitem__(self, column: str) -> Series:
        return np.array([float(row[column] or "nan") for row in self.rows])

    def last(self, column: str) -> str:
        return self.rows[-1][column]

    def plane(self, name: str, tick: int | None = None) -> Series:
        """At the end, or at one of the plan's `planes`."""
        when = "" if tick is None else f".{tick:09}"
        values: Series = np.load(self.folder / f"run-{self.last('run')}{when}.{name}.npy")
        return values


def runs_with(runs: Sequence[Run], column: str, value: object) -> list[Run]:
    """The runs that have this value in a column of `sweep.csv`."""
    return [run for run in runs if run.last(column) == str(value)]


@dataclass(frozen=True)
class Runner:
    binary: Path
    full: bool
    results: Path
    plots: Path | None

    def sweep(self, plan: str, *settings: str, quick: Sequence[str] = ()) -> list[Run]:
        """Runs a plan with overrides. Those in `quick` shrink it, unless this is a full check."""
        folder = Path(tempfile.mkdtemp(dir=self.results))
        overrides = [f"--set={setting}" for setting in [*settings, *(() if self.full else quick)]]
        command = [str(self.binary), "sweep", str(PLANS / f"{plan}.toml"), f"--out={folder}"]
        subprocess.run([*command, *overrides], check=True, stdout=subprocess.DEVNULL)
        with open(folder / "sweep.csv", newline="") as table:
            runs = groupby(csv.DictReader(table), lambda row: row["run"])
            return [Run(list(rows), folder) for _, rows in runs]

    @contextmanager
    def plot(self, name: str, panels: int) -> Iterator[list[Axes]]:
        figure = Figure(figsize=(4.2 * panels, 3.1), layout="constrained")
        axes = [figure.add_subplot(1, panels, index + 1) for index in range(panels)]
        yield axes
        for panel in axes:
            panel.spines[["top", "right"]].set_visible(False)
            if panel.get_legend_handles_labels()[1]:
                panel.legend(frameon=False, fontsize="small")
        if self.plots:
            figure.savefig(self.plots / f"{name}.png", dpi=100)
