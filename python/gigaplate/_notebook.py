"""How worlds and charts show in a notebook."""

import base64
import html
import io
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd
from PIL.Image import Image

# As wide as two charts.
PICTURE_WIDTH = 964
PICTURE_HEIGHT = 540
CHARTS_SHOWN = 4
# These say less about a world than its traits and its own statistics do.
CHARTS_LAST = ("energy", "deaths")
SECONDS_A_FRAME = 1 / 30


@dataclass(frozen=True)
class Chart:
    """One of the report's charts. It shows itself in a notebook."""

    title: str
    svg: str = field(repr=False)
    csv: str = field(repr=False)

    @property
    def data(self) -> pd.DataFrame:
        """The numbers that it plots."""
        return pd.read_csv(io.StringIO(self.csv))

    def _repr_svg_(self) -> str:
        return self.svg


def picture_width(size: tuple[int, int]) -> int:
    width, height = size
    return max(1, min(PICTURE_WIDTH, PICTURE_HEIGHT * width // height))


def encode(image: Image, format: str, **options: int) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def image_tag(kind: str, content: bytes, title: str) -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    style = "display:inline-block;max-width:100%;margin:0 4px 4px 0"
    return f'<img src="{source}" alt="{html.escape(title)}" style="{style}">'


def world_html(caption: str, picture: Image, charts: Mapping[str, Chart]) -> str:
    shown = [charts[name] for name in sorted(charts, key=lambda name: name in CHARTS_LAST)]
    tags = [image_tag("svg+xml", chart.svg.encode(), chart.title) for chart in shown]
    figures = image_tag("png", encode(picture, "png"), caption) + "".join(tags[:CHARTS_SHOWN])
    style = f"max-width:{PICTURE_WIDTH + 8}px"
    return f'<div style="{style}"><p>{html.escape(caption)}</p>{figures}</div>'


def live_display() -> Callable[[Image], None]:
    """Gives a function that shows each picture in place of the last, at a pace that eyes follow."""
    try:
        from IPython.core.getipython import get_ipython
        from IPython.display import display

        has_kernel = hasattr(get_ipython(), "kernel")
    except ImportError:
        has_kernel = False
    if not has_kernel:
        raise RuntimeError(
            "watch() needs a notebook; use film(), or `gigaplate view` on a snapshot"
        )
    handle = display({"text/plain": ""}, raw=True, display_id=True)  # type: ignore[no-untyped-call]
    due = time.monotonic()

    def show(picture: Image) -> None:
        nonlocal due
        time.sleep(max(0, due - time.monotonic()))
        due = time.monotonic() + SECONDS_A_FRAME
        # PNG would take longer to pack than the ticks take to run.
        frame = encode(picture, "jpeg", quality=90, subsampling=0)
        handle.update({"image/jpeg": base64.b64encode(frame).decode()}, raw=True)

    return show
