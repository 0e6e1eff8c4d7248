"""Gigaplate, an evolution simulator that repeats bit for bit on any GPU and on the CPU.

>>> import gigaplate as gp
>>> world = gp.World("genesis", size=(64, 32)).run(100)
>>> world.tick
100

`World` is one running world, and `sweep` runs many.
"""

import importlib
import os
from typing import TYPE_CHECKING

from . import _native

if TYPE_CHECKING:
    from ._bodies import Body, Form, Portrait
    from ._notebook import Chart
    from ._scenarios import scenario, scenarios
    from ._sweep import sweep
    from ._world import World, load

__all__ = [
    "RULES_VERSION",
    "Body",
    "Chart",
    "Form",
    "Portrait",
    "World",
    "load",
    "scenario",
    "scenarios",
    "sweep",
]
__version__: str = _native.VERSION

RULES_VERSION: int = _native.RULES
"""Releases with the same rules version give the same history for a scenario, size and seed."""

# These are imported on first use, so that the `gigaplate` command does not wait for pandas.
_MODULES = {
    "Body": "_bodies",
    "Chart": "_notebook",
    "Form": "_bodies",
    "Portrait": "_bodies",
    "World": "_world",
    "load": "_world",
    "scenario": "_scenarios",
    "scenarios": "_scenarios",
    "sweep": "_sweep",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f".{_MODULES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


if _variable := _native.variable_to_set():
    os.environ.setdefault(*_variable)
