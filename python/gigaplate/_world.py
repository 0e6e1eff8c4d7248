"""One running world."""

import contextlib
import os
import pathlib
import threading
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Self, Unpack

import numpy as np
import pandas as pd
import PIL.Image
from numpy.typing import NDArray

from . import _native, _notebook
from ._bodies import Body, Form
from ._events import Events
from ._notebook import Chart
from ._pictures import Picture, picture_options
from ._progress import progress_bar, warn
from ._scenarios import Scenario, source
from ._values import Encoder, Path, Size, Ticks, names, size_text, ticks_text, whole

LAST_TICK = 2**64 - 1


class World(Events):
    """A world of microbes, on a GPU if there is one and else on the CPU.

    Its history depends only on its scenario, size and seed, and on the events that you give it.

    scenario: a built-in scenario's name; the path of a scenario, a snapshot or a recording;
        a scenario's text; or the same as a dict, in which an array may stand for an image.
    size: `(width, height)`. Most scenarios default to 8192×4096, which needs a large GPU.
    set: overrides keys of the scenario, as in `{"mutation.resistance": 4e-5}`.
    rows: when `stats` gets a row: every so many ticks, at a list of ticks, or `"log:10"` for ten
        a decade. By default that is at each census.
    before_events: whether `stats` also gets a row just before an event, such as a transfer.
    backend: `"auto"`, `"cpu"`, `"gpu"`, or a part of a GPU's name.
    """

    def __init__(
        self,
        scenario: Scenario = "genesis",
        *,
        size: Size | None = None,
        seed: int | None = None,
        set: Mapping[str, Any] | None = None,
        rows: Ticks | None = None,
        before_events: bool = False,
        backend: str = "auto",
    ) -> None:
        encoder = Encoder()
        seed = None if seed is None else whole("seed", seed)
        changes = (size_text(size), seed, encoder.overrides(set))
        row_options = (ticks_text("rows", rows), before_events)
        self._adopt(
            _native.World(source(scenario, encoder), changes, row_options, backend), backend
        )
        warn(self._native.cautions())

    def _adopt(self, native: _native.World, backend: str) -> None:
        self._native = native
        self._lock = threading.RLock()
        self._asked_backend = backend
        self._description = native.describe()
        self._tick = native.tick()

    @contextlib.contextmanager
    def _borrow(self) -> Iterator[_native.World]:
        """Makes other threads wait their turn."""
        with self._lock:
            yield self._native

    @property
    def tick(self) -> int:
        """Ticks done. Another thread may read it while the world runs."""
        return self._tick

    @property
    def hash(self) -> str:
        """A digest of the whole world, as the command line prints it."""
        with self._borrow() as native:
            return native.hash()

    @property
    def size(self) -> tuple[int, int]:
        """Its width and height. A plane's shape has them the other way round."""
        return self._description["size"]

    @property
    def seed(self) -> int:
        """The seed that it started with."""
        return self._description["seed"]

    @property
    def backend(self) -> str:
        """The name of its GPU, or the CPU's number of threads."""
        return self._description["backend"]

    @property
    def planes(self) -> list[str]:
        """The names that `plane` takes."""
        return list(self._description["planes"])

    @property
    def views(self) -> list[str]:
        """The views that its pictures can have."""
        return list(self._description["views"])

    @property
    def stopped(self) -> str | None:
        """Why it has stopped: `"extinction"`, or the name of a stop condition."""
        with self._borrow() as native:
            stop = native.stopped()
        return stop[0] if stop else None

    def run(self, ticks: int, *, progress: bool | None = None) -> Self:
        """Runs for so many ticks, or until it stops.

        Ctrl-C ends the call at a whole tick, and the world can go on from there. Running a world
        that has stopped on a condition turns that condition off. `progress` says whether to show
        a bar; by default terminals and notebooks get one.
        """
        ticks = whole("ticks", ticks)
        with self._lock, progress_bar(ticks, "tick", progress) as show:
            warn(self._resume() if ticks else [])
            self._advance(ticks, show)
        return self

    def _resume(self) -> list[str]:
        """Lifts the condition that it has stopped on, and gives what to warn of."""
        match self._native.stopped():
            case (name, True):
                self.lift(name)
                return [f'the stop "{name}" has fired, and is lifted from here on']
            case (_, False):
                return ["every cell is dead, so the world goes no further until it is inoculated"]
        return []

    def _advance(self, ticks: int, show: Callable[[int], object] = lambda done: None) -> None:
        first = self._tick

        def on_progress(done: int) -> None:
            self._tick = first + done
            show(done)

        try:
            self._native.run_to(min(first + ticks, LAST_TICK), on_progress)
        finally:
            self._tick = self._native.tick()

    def _frames(self, ticks: int | None, every: int) -> Iterator[int]:
        """Yields the ticks run so far: at once, and after each `every` ticks."""
        first = self._tick
        end = LAST_TICK if ticks is None else first + whole("ticks", ticks)
        if (every := whole("every", every)) == 0:
            raise ValueError("every must be at least 1")
        warn(self._resume())
        yield 0
        while self._tick < end and not self.stopped:
            self._advance(min(every, end - self._tick))
            yield self._tick - first

    def event(self, do: str, **keys: Any) -> Self:
        """Runs any event, by the keys that it has in a scenario."""
        encoder = Encoder()
        command = encoder.json("", {"do": do, **keys})
        with self._borrow() as native:
            native.execute(command, encoder.files)
        return self

    def _transfer(self, source: Self, keys: Mapping[str, Any]) -> Self:
        encoder = Encoder()
        command = encoder.json("", keys)
        donor = self.fork() if source is self else source
        # Always in one order, so that two threads cannot each hold one of the locks.
        first, second = sorted([self, donor], key=id)
        with first._lock, second._lock:
            self._native.transfer(donor._native, command, encoder.files)
        return self

    def plane(self, name: str) -> NDArray[Any]:
        """One of its `planes`, indexed `[y, x]`. `REGION.NAME` gives that of a named region.

        Whole numbers are integers, and `alive` and `wall` are booleans. A quantity of cells is a
        masked array, so that empty positions enter no mean and no picture.
        """
        with self._borrow() as native:
            values, missing = native.plane(name)
        if missing is None:
            return values
        mask, fill_value = missing
        return np.ma.MaskedArray(values, mask, fill_value=fill_value)

    @property
    def stats(self) -> pd.DataFrame:
        """The rows of `stats.csv`, from when it was made or loaded to now."""
        with self._borrow() as native:
            return pd.DataFrame(native.statistics())

    @property
    def species(self) -> pd.DataFrame:
        """The living species, the most numerous first, with the columns of `tree`."""
        with self._borrow() as native:
            return pd.DataFrame(native.species())

    @property
    def clades(self) -> pd.DataFrame:
        """The rows of `clades.csv`."""
        with self._borrow() as native:
            return pd.DataFrame(native.clades())

    def tree(self) -> pd.DataFrame:
        """The tree of life in the ALife data standard, with a row for each species."""
        with self._borrow() as native:
            return pd.DataFrame(native.phylogeny())

    def newick(self) -> str:
        """The tree of life in Newick's format."""
        with self._borrow() as native:
            return native.newick()

    def organisms(self, count: int = 20) -> list[dict[str, Any]]:
        """The typical cell of each of the most numerous species, ready for `inoculate`."""
        with self._borrow() as native:
            found = tomllib.loads(native.organisms(whole("count", count, 8)))
        return [{"name": name, **keys} for name, keys in found.get("organisms", {}).items()]

    def body(self, x: int, y: int) -> Body | None:
        """The body that has a cell at this position, in a scenario that declares `[body]`."""
        with self._borrow() as native:
            found = native.body(whole("x", x, 32), whole("y", y, 32))
        return None if found is None else Body._of(found)

    def forms(self, count: int = 9) -> list[Form]:
        """The forms that have the most cells, in a scenario that declares `[body]`."""
        with self._borrow() as native:
            return [Form._of(found) for found in native.forms(whole("count", count, 8))]

    def track_modes(self, every: int) -> Self:
        """Measures open-ended evolution from here on, for `modes`, `charts` and `report`.

        `every` is a multiple of the census interval. A fork or a snapshot does not keep them.
        """
        with self._borrow() as native:
            native.track_modes(whole("every", every))
        return self

    @property
    def modes(self) -> pd.DataFrame:
        """The rows of `modes.csv`: change, novelty, complexity and ecology, and their control."""
        with self._borrow() as native:
            columns = native.modes()
        if columns is None:
            raise ValueError("nothing has been measured; call track_modes before run")
        return pd.DataFrame(columns)

    def image(self, view: str | None = None, **picture: Unpack[Picture]) -> PIL.Image.Image:
        """Its picture, in one of its `views`.

        width, zoom: the picture's width in pixels, or its pixels to a position.
        region: the part to draw, as `(left, top, width, height)`.
        range: the ends of the colour scale: `(low, high)`, `"fit"` or `"standard"`.
        annotate: whether to add a legend, a scale bar and the tick.
        """
        with self._borrow() as native:
            size, pixels = native.image(picture_options(view, picture))
        return PIL.Image.frombytes("RGB", size, pixels)

    def charts(self) -> dict[str, Chart]:
        """The report's charts by name, such as `cells`, `muller` and each trait that changes."""
        with self._borrow() as native:
            return {name: Chart(*chart) for name, *chart in native.charts()}

    def watch(
        self,
        ticks: int | None = None,
        *,
        every: int = 10,
        view: str | None = None,
        **picture: Unpack[Picture],
    ) -> None:
        """Plays it live in a notebook, for `ticks` or until the kernel is interrupted.

        A frame is drawn after each `every` ticks, with the keywords of `image`.
        """
        show = _notebook.live_display()
        if "zoom" not in picture:
            picture.setdefault("width", _notebook.picture_width(self.size))
        picture = {"annotate": True, "range": "standard", **picture}
        with self._lock, contextlib.suppress(KeyboardInterrupt):
            for _ in self._frames(ticks, every):
                show(self.image(view, **picture))

    def film(
        self,
        path: Path,
        ticks: int,
        *,
        every: int = 10,
        fps: float | None = None,
        view: str | None = None,
        overwrite: bool = False,
        progress: bool | None = None,
        **picture: Unpack[Picture],
    ) -> Self:
        """Runs for `ticks`, and writes a `.gif` or, with ffmpeg, an `.mp4`.

        A frame is drawn after each `every` ticks, with the keywords of `image`. Ctrl-C keeps the
        frames so far.
        """
        options = picture_options(view, picture)
        with self._borrow() as native, progress_bar(ticks, "tick", progress) as show:
            film = _native.Film(os.path.expanduser(path), native, options, fps, overwrite)
            try:
                for done in self._frames(ticks, every):
                    film.add_frame(native)
                    show(done)
            finally:
                film.finish()
        return self

    def report(
        self,
        folder: Path,
        *,
        export: str | Iterable[str] = (),
        view: str | None = None,
        overwrite: bool = False,
        **picture: Unpack[Picture],
    ) -> pathlib.Path:
        """Writes all that `gigaplate run --out` does, and gives the path of `report.html`.

        `export` names planes to write too. The other keywords are those of `image`.
        """
        options = picture_options(view, picture)
        with self._borrow() as native:
            return native.write_results(
                os.path.expanduser(folder), names(export), options, overwrite
            )

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        """Writes a snapshot, or a recording if the path ends in `.gprec`. `load` reads both."""
        with self._borrow() as native:
            native.save(os.path.expanduser(path), overwrite)

    def fork(self, *, seed: int | None = None) -> Self:
        """An independent copy. It repeats this world's future, unless it gets another `seed`."""
        twin = type(self).__new__(type(self))
        twin.__setstate__({**self.__getstate__(), "backend": self._asked_backend})
        return twin if seed is None else twin.reseed(seed)

    def __getstate__(self) -> dict[str, Any]:
        with self._borrow() as native:
            snapshot, rows = native.pickle()
        # It may be opened on a machine with other GPUs, or none.
        backend = "cpu" if self._asked_backend == "cpu" else "auto"
        return {"snapshot": snapshot, "rows": rows, "backend": backend}

    def __setstate__(self, state: dict[str, Any]) -> None:
        backend = state["backend"]
        self._adopt(_native.World.unpickle(state["snapshot"], state["rows"], backend), backend)

    def __str__(self) -> str:
        name, size = self._description["scenario"], size_text(self.size)
        return f"{name}, {size}, seed {self.seed}, tick {self.tick:,}, on {self.backend}"

    def __repr__(self) -> str:
        return f"<World {self}>"

    def _repr_html_(self) -> str:
        picture = self.image(width=_notebook.picture_width(self.size), annotate=True)
        return _notebook.world_html(str(self), picture, self.charts())


def load(path: Path, *, backend: str = "auto", progress: bool | None = None) -> World:
    """Opens a snapshot. It also takes a recording, which it replays to its end, checking hashes."""
    os.stat(os.path.expanduser(path))
    world = World(path, backend=backend)
    return world.run(world._description["recorded_ticks"] or 0, progress=progress)
