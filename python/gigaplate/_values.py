"""Python's values in the forms that the engine reads."""

import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Path = str | os.PathLike[str]
Size = tuple[int, int] | str
Ticks = int | str | Iterable[int]
"""Every so many ticks, a list of ticks, or `"log:10"` for ten to a decade."""


def whole(name: str, value: object, bits: int = 64) -> int:
    """Also takes `1e4` and NumPy's numbers."""
    if not isinstance(value, int | float | np.integer | np.floating):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not (0 <= value < 2**bits and value == int(value)):
        raise ValueError(f"{name} must be a whole number from 0 to {2**bits - 1}, not {value}")
    return int(value)


def size_text(size: Size | None) -> str | None:
    if size is None or isinstance(size, str):
        return size
    if np.shape(size) != (2,):
        raise ValueError(f"size must be (width, height), not {size!r}")
    return "x".join(str(whole("size", side, 32)) for side in size)


def ticks_text(name: str, ticks: Ticks | None) -> str | None:
    if ticks is None or isinstance(ticks, str):
        return ticks
    if isinstance(ticks, Iterable):
        return "at:" + ",".join(str(whole(name, tick)) for tick in ticks)
    return str(whole(name, ticks))


def names(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def dotted(keys: Mapping[str, Any] | None) -> Iterator[tuple[str, Any]]:
    """Flattens nested tables, so that an override changes only the keys that it names."""
    for key, value in (keys or {}).items():
        if isinstance(value, Mapping):
            yield from ((f"{key}.{rest}", leaf) for rest, leaf in dotted(value))
        else:
            yield key, value


def npy(name: str, array: ArrayLike) -> bytes:
    """What is masked, or missing in pandas, becomes NaN."""
    try:
        values: Any = np.ma.asanyarray(array)
        if values.dtype.kind == "O" or values.dtype == np.longdouble or np.ma.is_masked(values):
            values = values.astype(float).filled(np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangle of numbers: {error}") from None
    file = io.BytesIO()
    np.save(file, np.asarray(values))
    return file.getvalue()


class Encoder:
    """Writes values as JSON. Arrays among them go into `files`, and leave their names behind."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}

    def json(self, key: str, value: object) -> str:
        return json.dumps(self._plain(key, value))

    def overrides(self, keys: Mapping[str, Any] | None) -> list[tuple[str, str]]:
        return [(key, self.json(key, value)) for key, value in dotted(keys)]

    def _plain(self, key: str, value: Any) -> object:
        word = key.rpartition(".")[2]
        if isinstance(value, str):
            return value
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Mapping):
            start = f"{key}." if key else ""
            given = {name: item for name, item in value.items() if item is not None}
            return {name: self._plain(f"{start}{name}", item) for name, item in given.items()}
        if word == "where":
            # A masked comparison, such as `world.plane("diet") > 50`, is false where it is masked.
            mask = value.filled(0) if np.ma.isMaskedArray(value) else value
            return {"image": self._file(key, mask)}
        if word in ("image", "array"):
            return self._file(key, value)
        if isinstance(value, np.generic | np.ndarray):
            # A float32 is taken as it prints: 0.1, and not 0.10000000149.
            is_float = value.dtype.kind == "f"
            return self._plain(
                key, (value.astype(str).astype(float) if is_float else value).tolist()
            )
        if isinstance(value, Iterable):
            return [self._plain(f"{key}.{nth}", item) for nth, item in enumerate(value, 1)]
        if not isinstance(value, int | float):
            raise TypeError(f"{key}: expected a number, text, a list or a dict, not {value!r}")
        if not abs(value) < 2**64:
            raise ValueError(f"{key}: {value} is out of range")
        return value

    def _file(self, key: str, array: ArrayLike) -> str:
        name = f"array {len(self.files) + 1}" if self.files else "array"
        self.files[name] = npy(key, array)
        return name
