"""Draws the manual's pictures of worlds: python3 docs/pictures/make.py BINARY [forest|notebooks]

Those of `forest` are drawn only when named, since they need a large GPU. So is that of the
notebooks, which needs the Python package.

The plots come from the commands beside them.
"""

import base64
import io
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

PICTURES = Path(__file__).parent
MARGIN, CAPTION = 6, 26
MOMENTS = {
    "islands": 8000,
    "predator-prey": 1500,
    "megaplate": 5900,
    "sectors": 2900,
    "rock-paper-scissors": 1500,
}
MODEL_MOMENTS = {
    "life": 200,
    "cooperation": 200,
    "plasmid": 800,
    "phage": 550,
    "cross-feeding": 1250,
    "two-drugs": 3100,
    "sex": 1100,
    "chemotaxis": 480,
}
FOREST_PARTS = {
    "forest": "--region 750,330,384x160 --zoom 5",
    "forest-far": "--zoom 0.75",
    "forest-middle": "--region 900,360,240x120 --zoom 6",
    "forest-near": "--region 770,340,80x40 --zoom 18",
}
FORM_SIDE = 400


def gigaplate(*arguments: object) -> None:
    subprocess.run([sys.argv[1], *map(str, arguments)], check=True)


def render(source: object, flags: str) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        gigaplate("render", source, *flags.split(), "--out", f"{folder}/world.png")
        return Image.open(f"{folder}/world.png").copy()


def sheet(name: str, panels: dict[str, Image.Image]) -> None:
    """Two panels to a row, each above its caption."""
    left, right = list(panels.values())[:2]
    pitch = left.height + CAPTION + MARGIN
    size = (left.width + right.width + 3 * MARGIN, len(panels) // 2 * pitch + MARGIN)
    page = Image.new("RGB", size, "white")
    for nth, (caption, panel) in enumerate(panels.items()):
        x, y = MARGIN + nth % 2 * (left.width + MARGIN), MARGIN + nth // 2 * pitch
        page.paste(panel, (x, y))
        place = (x + panel.width / 2, y + panel.height + CAPTION / 2)
        ImageDraw.Draw(page).text(place, caption, "black", ImageFont.load_default(16), "mm")
    page.save(PICTURES / name, quality=85)


def forest() -> None:
    with tempfile.TemporaryDirectory() as out:
        gigaplate("run", "forest", "--size=2048x1024", "--seed=202", "--ticks=100000", "--out", out)
        pictures = {name: render(f"{out}/final.gplate", it) for name, it in FOREST_PARTS.items()}
        report = Path(out, "report.html").read_text()
    pictures["forest-forms"] = Image.new("RGB", (3 * FORM_SIDE, 3 * FORM_SIDE))
    for nth, png in enumerate(re.findall(r"alt='Form \d+' src='[^,]*,([^']*)'", report)):
        form = Image.open(io.BytesIO(base64.b64decode(png))).resize((FORM_SIDE, FORM_SIDE))
        pictures["forest-forms"].paste(form, (nth % 3 * FORM_SIDE, nth // 3 * FORM_SIDE))
    for name, picture in pictures.items():
        picture.save(PICTURES / f"{name}.jpg", quality=86, subsampling=0)


def notebooks() -> None:
    """The figure that each notebook ends in, one below the other."""
    figures = []
    for name in ["first-look", "serial-transfer", "own-model"]:
        source = PICTURES.parents[1] / f"examples/notebooks/{name}.ipynb"
        with tempfile.TemporaryDirectory() as work:
            subprocess.run(["jupyter", "execute", source, f"--output={work}/run"], check=True)
            cells = json.loads(Path(work, "run.ipynb").read_text())["cells"]
        last = [cell for cell in cells if cell.get("outputs")][-1]["outputs"][-1]
        figure = Image.open(io.BytesIO(base64.b64decode(last["data"]["image/png"])))
        figures.append(ImageOps.contain(figure.convert("RGB"), (1000, 1000)))
    page, top = Image.new("RGB", (1000, sum(each.height + CAPTION for each in figures)), "white"), 0
    for each in figures:
        page.paste(each, (0, top))
        top += each.height + CAPTION
    page.save(PICTURES / "notebooks.png", optimize=True)


def main() -> None:
    panels = {
        name: render(name, f"--size 1024x512 --ticks {ticks} --zoom 0.75")
        for name, ticks in MOMENTS.items()
    }
    panels["chemostat"] = render("chemostat", "--size 256x128 --ticks 150 --zoom 3")
    sheet("scenarios.jpg", panels)
    panels = {
        name: render(name, f"--size 512x256 --ticks {ticks} --zoom 1")
        for name, ticks in MODEL_MOMENTS.items()
    }
    sheet("models.jpg", panels)
    plate = render("megaplate", "--size 512x192 --ticks 12000 --annotate --width 1536")
    plate.save(PICTURES / "figure.png", optimize=True)

    with tempfile.TemporaryDirectory() as work:
        panels, source, before = {}, "genesis", 0
        for tick in [500, 5000, 50_000]:
            out = f"{work}/{tick}"
            gigaplate("run", source, "--size", "2048x1024", "--ticks", tick - before, "--out", out)
            source, before = f"{out}/final.gplate", tick
            panels[f"tick {tick:,}"] = render(source, "--zoom 0.5")
            panels[f"close at {tick:,}"] = render(source, "--region 896,448,128x128 --zoom 4")
        sheet("genesis-ages.jpg", panels)
        wide = render(f"{work}/5000/final.gplate", "--region 0,128,2048x768 --zoom 0.78125")
        wide.save(PICTURES / "genesis.jpg", quality=86, subsampling=0)


if sys.argv[2:] == ["forest"]:
    forest()
elif sys.argv[2:] == ["notebooks"]:
    notebooks()
else:
    main()
