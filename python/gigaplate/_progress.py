"""Progress bars and warnings."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

# A loop of short runs shows no bars.
SECONDS_BEFORE_BAR = 0.5


@contextmanager
def progress_bar(total: int, unit: str, shown: bool | None) -> Iterator[Callable[[int], object]]:
    """Gives a function that takes how much is done. By default a log gets no bar."""
    in_notebook = "ipykernel" in sys.modules
    if shown is None:
        shown = in_notebook or bool(sys.stderr and sys.stderr.isatty())
    # A notebook colours standard error as a warning.
    file = sys.stdout if in_notebook else sys.stderr
    with tqdm(
        total=total, unit=unit, file=file, delay=SECONDS_BEFORE_BAR, leave=False, disable=not shown
    ) as bar:
        yield lambda done: bar.update(done - bar.n)


def warn(messages: Iterable[str]) -> None:
    """Blames the caller of the function that calls this."""
    for message in messages:
        warnings.warn(message, stacklevel=3)
