"""The example notebooks, and the examples of the manual."""

import base64
import io
import re

import nbformat
import numpy as np
import pytest
from built import ROOT
from nbclient import NotebookClient
from PIL import Image

NOTEBOOKS = ["first-look", "serial-transfer", "own-model"]
# What each notebook says that it shows.
CLAIMS = {
    "first-look": """
assert world.stopped == "the top band is reached"
assert tolerated.max() > 1000 > tolerated[:, 0].mean()
""",
    "serial-transfer": """
first, last = (results.groupby("line").nth(end) for end in (0, -1))
assert abs(first["fitness"].mean() - 1) < 0.03 and (last["fitness"] > 1.05).all()
assert last["generations"].between(250, 350).all()
""",
    "own-model": """
sick = table.groupby("values.spread")["sick"].mean()
assert sick[:1.5].max() < 0.005 and sick[1.75:].min() > 0.15 and sick.max() < 2 / 3
""",
}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_short_and_ends_in_its_figure(name, tmp_path):
    notebook = nbformat.read(ROOT / f"examples/notebooks/{name}.ipynb", 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert sum(bool(line.strip()) for cell in code for line in cell.source.splitlines()) < 50
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS[name]))
    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)

    shown = [output.get("data", {}) for cell in code for output in cell.outputs]
    figure = np.asarray(Image.open(io.BytesIO(base64.b64decode(shown[-1]["image/png"]))))
    assert np.ptp(figure[..., :3], axis=2).mean() > 1, "the figure has no colour"
    if name == "first-look":
        assert any("image/svg+xml;base64" in data.get("text/html", "") for data in shown)
        assert any("image/jpeg" in data for data in shown), "watch() showed no frame"


@pytest.mark.full
@pytest.mark.parametrize("page", ["README.md", "python/README.md", "docs/python.md"])
def test_the_examples_of_the_manual_run(page, tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, blocks)))
    NotebookClient(notebook, timeout=3600).execute(cwd=tmp_path)
