"""The built-in scenarios, and the forms in which a scenario can be given."""

import os
import tomllib
from collections.abc import Mapping
from typing import Any

from . import _native
from ._values import Encoder, Path

Scenario = Path | Mapping[str, Any]
"""A built-in scenario's name, a file's path, a scenario's text, or the same as a dict."""


def scenarios() -> dict[str, str]:
    """The name of each built-in scenario, with what it shows."""
    return {name: tomllib.loads(text)["description"] for name, text in _native.scenarios()}


def scenario(name: str) -> dict[str, Any]:
    """A built-in scenario as a dict, to change and pass to `World` or `sweep`."""
    texts = dict(_native.scenarios())
    if (text := texts.get(name.strip().lower())) is None:
        raise ValueError(f"no built-in scenario is called {name!r}; there are {', '.join(texts)}")
    return tomllib.loads(text)


def source(given: Scenario, encoder: Encoder) -> _native.Source:
    """It gets the arrays that `encoder` has met, so encode any overrides first."""
    if isinstance(given, Mapping):
        return _native.Source.document(encoder.json("", given), encoder.files)
    if isinstance(given, str) and "\n" in given.strip():
        return _native.Source.text(given, encoder.files)
    return _native.Source.named(os.path.expanduser(given), encoder.files)
