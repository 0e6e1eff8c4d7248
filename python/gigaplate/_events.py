"""A method for each of a scenario's events. The engine checks their keys."""

import abc
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, TypedDict, Unpack

from numpy.typing import ArrayLike

from ._values import Path

Where = Mapping[str, Any] | ArrayLike
"""A place, such as `{"radius": 20}`, or an array that is true at the chosen positions."""

Season = Literal["summer", "winter", "both"]


class Selection(TypedDict, total=False):
    """Which positions an event acts on. With no keys it acts on all."""

    where: Where
    among: Literal["cells", "space"]
    when: str
    strain: str | int | Sequence[str | int]
    share: float
    count: int
    keep: int


class Cells(TypedDict, total=False):
    """What new cells start with. `age` and `marker` may be `(low, high)`."""

    energy: int
    age: int | tuple[int, int]
    marker: int | tuple[int, int]
    heading: str
    variables: Mapping[str, float | str]


class Inoculation(Selection, Cells, total=False):
    """Where cells are sown, and what they start with."""


def organism_keys(organism: str | Mapping[str, Any] | None) -> dict[str, Any]:
    if not isinstance(organism, Mapping):
        return {"organism": organism}
    definition = dict(organism)
    if (name := definition.pop("name", None)) is None:
        raise ValueError('organism: "name" is missing')
    return {"organism": name, "organisms": {name: definition}}


class Events(abc.ABC):
    """Each of these changes the world at once, enters its recording, and returns the world.

    A mistake raises `ValueError`, and changes nothing. Most take these keywords:

    where: a place, such as `{"radius": 20}` or `{"x": (0, "50%")}`, or a boolean array.
    among: `"cells"` or `"space"`.
    when: a condition in the model language, such as `"resistance < 3"`.
    strain: an organism's name, a species' name, a marker, or a list of them.
    share, count, keep: act on a random share, on exactly so many, or on all but so many.
    """

    @abc.abstractmethod
    def event(self, do: str, **keys: Any) -> Self:
        """Runs any event, by the keys that it has in a scenario."""

    @abc.abstractmethod
    def _transfer(self, source: Self, keys: Mapping[str, Any]) -> Self: ...

    def inoculate(
        self,
        organism: str | Mapping[str, Any] | None = None,
        *,
        source: Self | Path | None = None,
        name: str | None = None,
        **keys: Unpack[Inoculation],
    ) -> Self:
        """Sows cells, in place of any that are there.

        `organism` is a name, or a dict with a `name` and a `genome`, as `organisms()` gives.
        With `source`, which is a world or a snapshot's path, the cells are a random sample of
        those there. `name` then counts their descendants in the column `founder_NAME`.
        """
        all_keys = {**organism_keys(organism), "name": name, **keys}
        if isinstance(source, Events):
            return self._transfer(source, {"do": "inoculate", **all_keys})
        return self.event("inoculate", **{"from": source}, **all_keys)

    def kill(self, **selection: Unpack[Selection]) -> Self:
        """Removes cells. `kill(share=0.9)` is a dilution, and `kill(keep=100)` a bottleneck."""
        return self.event("kill", **selection)

    def wall(self, **selection: Unpack[Selection]) -> Self:
        """Builds walls."""
        return self.event("wall", **selection)

    def erase(self, **selection: Unpack[Selection]) -> Self:
        """Removes walls."""
        return self.event("erase", **selection)

    def nutrient(self, value: int, **selection: Unpack[Selection]) -> Self:
        """Sets the nutrient in the ground."""
        return self.event("nutrient", value=value, **selection)

    def relabel(self, marker: int | tuple[int, int], **selection: Unpack[Selection]) -> Self:
        """Gives cells a marker, or a random one from `(low, high)`. Their children inherit it."""
        return self.event("relabel", marker=marker, **selection)

    def assign(self, quantity: str, value: float | str, **selection: Unpack[Selection]) -> Self:
        """Gives a declared field or variable a number, a state, or the result of an expression."""
        return self.event("assign", quantity=quantity, value=value, **selection)

    def run_rule(self, rule: str, **selection: Unpack[Selection]) -> Self:
        """Runs statements of the model language once at each position: the event `run`."""
        return self.event("run", rule=rule, **selection)

    def paint(
        self,
        map: Literal["light", "temperature", "supply", "antibiotic"],
        value: float | tuple[float, float],
        *,
        where: Where | None = None,
        season: Season | None = None,
        **pattern: Any,
    ) -> Self:
        """Paints a map. With a `pattern` or an `image`, `value` is `(low, high)` along that."""
        return self.event("paint", map=map, value=value, where=where, season=season, **pattern)

    def set_plane(
        self,
        name: str,
        array: ArrayLike,
        *,
        organism: str | Mapping[str, Any] | None = None,
        season: Season | None = None,
        **cells: Unpack[Cells],
    ) -> Self:
        """Sets a plane from an array of its shape, indexed `[y, x]`.

        A position that is NaN or masked stays as it is. For `alive`, new cells are of `organism`.
        For a map, `season` limits the change to a part of the year.
        """
        keys = {**organism_keys(organism), "season": season, **cells}
        return self.event("set_plane", quantity=name, array=array, **keys)

    def set(self, key: str, value: float) -> Self:
        """Changes a parameter, such as `light.rate`, or a declared value."""
        return self.event("set", key=key, value=value)

    def stir(self, *, where: Where | None = None, rounds: int | None = None) -> Self:
        """Shuffles the cells, and separately the ground."""
        return self.event("stir", where=where, rounds=rounds)

    def reseed(self, seed: int) -> Self:
        """Draws all later randomness from another seed, so that forks take different courses."""
        return self.event("reseed", seed=seed)

    def lift(self, stop: str | None = None) -> Self:
        """Turns off the stop condition of this name, or all of them."""
        return self.event("lift", stop=stop)
