"""Bodies of many cells, and what their genomes grow."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd
import PIL.Image


@dataclass(frozen=True)
class Portrait:
    """What a genome grows, alone in the scenario's nursery if it has one.

    genes: a line for each gene that it expresses.
    cells: the cells of the body in `image`.
    """

    genes: list[str]
    cells: int
    image: PIL.Image.Image = field(repr=False)

    @classmethod
    def _of(cls, found: Mapping[str, Any]) -> Self:
        image = PIL.Image.frombytes("RGB", (found["side"], found["side"]), found["rgb"])
        return cls(found["genes"], found["cells"], image)

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.image.save(file, "PNG")
        return file.getvalue()


@dataclass(frozen=True, eq=False)
class Body:
    """Cells that are linked to one root.

    root: its position, as `(x, y)`.
    cells: a row for each, with its offsets `dx` and `dy` from the root, and its `parent`'s row.
        The root is row 0, and its parent is -1.
    energy: that of all its cells.
    """

    root: tuple[int, int]
    cells: pd.DataFrame = field(repr=False)
    energy: int
    portrait: Portrait

    @classmethod
    def _of(cls, found: Mapping[str, Any]) -> Self:
        cells = pd.DataFrame(found["cells"], columns=["dx", "dy", "parent"])
        return cls(found["root"], cells, found["energy"], Portrait._of(found["portrait"]))


@dataclass(frozen=True)
class Form:
    """A common genotype, and those that are much like it.

    cells, species: how many of each they have.
    at: a cell of the commonest, as `(x, y)`.
    """

    cells: int
    species: int
    at: tuple[int, int]
    portrait: Portrait

    @classmethod
    def _of(cls, found: Mapping[str, Any]) -> Self:
        return cls(found["cells"], found["species"], found["at"], Portrait._of(found["portrait"]))
