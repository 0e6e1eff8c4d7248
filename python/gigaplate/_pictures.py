"""What a picture shows."""

from typing import Literal, TypedDict

from ._values import whole


class Picture(TypedDict, total=False):
    """The keywords of a picture, which `World.image` describes."""

    width: int
    zoom: float
    region: tuple[int, int, int, int]
    range: tuple[float, float] | Literal["fit", "standard"]
    annotate: bool


def picture_options(view: str | None, given: Picture) -> dict[str, object]:
    known = Picture.__annotations__
    for key in given.keys() - known.keys():
        raise TypeError(f"a picture has no keyword {key!r}; it takes {', '.join(known)}")
    options: dict[str, object] = {"view": view, **dict.fromkeys(known), **given}
    if (width := given.get("width")) is not None:
        options["width"] = whole("width", width, 32)
    if (region := given.get("region")) is not None:
        if len(region) != 4:
            raise ValueError(f"region must be (left, top, width, height), not {region!r}")
        options["region"] = [whole("region", number, 32) for number in region]
    if (ends := given.get("range")) is not None and not isinstance(ends, str):
        options["range"] = ",".join(map(str, ends))
    return options
