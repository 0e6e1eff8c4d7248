"""Finds the plants of `forest` by following their links, and sorts them into body plans."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .runner import Run, Series

TRUNK, SHOOT, LEAF = range(3)
# The step in x and in y of each heading.
STEPS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])
# Two plans clearly differ by this ratio of cells, or this much of their leaves or side branches.
CLEAR_RATIO, CLEAR_SHARE = 3, 0.3
# A plan is a shape that this many grown bodies have, with this share of all grown bodies' cells.
LEAST_BODIES, LEAST_SHARE = 5, 0.02

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Bodies:
    """Each array has an entry for each body."""

    trunks: Indices  # into a flattened plane
    cells: Series
    leaves: Series  # as a share of its cells
    branches: Series  # the share of its shoots that are not on a straight line from the trunk
    is_grown: NDArray[np.bool_]


def at(run: Run, plane: str, positions: Indices) -> Series:
    return run.plane(plane).ravel()[positions]


def find_bodies(run: Run) -> Bodies:
    height, width = run.plane("kind").shape
    kind, heading = run.plane("kind").ravel(), np.nan_to_num(run.plane("heading")).ravel()
    y, x = np.divmod(np.arange(kind.size), width)
    step_x, step_y = STEPS[heading.astype(int)].T * np.isin(kind, [SHOOT, LEAF])
    root = (y - step_y) % height * width + (x - step_x) % width
    has_turned = (kind[root] == SHOOT) & (heading[root] != heading)
    # Each round doubles the links followed.
    for _ in range(8):
        has_turned, root = has_turned | has_turned[root], root[root]
    assert np.array_equal(root, root[root]), "some links form a loop"
    trunks = np.flatnonzero(kind == TRUNK)

    def count(cells: NDArray[np.bool_]) -> Series:
        return np.bincount(root[cells], minlength=kind.size)[trunks].astype(float)

    cells, shoots = count(kind <= LEAF), np.maximum(count(kind == SHOOT), 1)
    return Bodies(
        trunks,
        cells,
        leaves=count(kind == LEAF) / cells,
        branches=count((kind == SHOOT) & has_turned) / shoots,
        is_grown=at(run, "top", trunks) >= at(run, "stature", trunks),
    )


def find_plans(bodies: Bodies) -> list[Indices]:
    """The bodies of each common plan, the commonest first. Each plan clearly differs from the rest.

    The bodies of a plan lie within a third of a clear difference from its middle, so a gap lies
    between any two plans.
    """
    grown = np.flatnonzero(bodies.is_grown & (bodies.cells > 1))
    size = np.log(bodies.cells) / np.log(CLEAR_RATIO)
    shapes = np.stack([size, bodies.leaves / CLEAR_SHARE, bodies.branches / CLEAR_SHARE], 1)[grown]

    def near(middle: Series) -> Indices:
        alike: Indices = grown[abs(shapes - middle).max(1) < 1 / 3]
        return alike

    least_cells = LEAST_SHARE * bodies.cells[grown].sum()
    middles: list[Series] = []
    for middle in sorted(np.unique(shapes, axis=0), key=lambda it: -bodies.cells[near(it)].sum()):
        alike = near(middle)
        is_common = len(alike) >= LEAST_BODIES and bodies.cells[alike].sum() >= least_cells
        if is_common and all(abs(middle - other).max() >= 1 for other in middles):
            middles.append(middle)
    return [near(middle) for middle in middles]
