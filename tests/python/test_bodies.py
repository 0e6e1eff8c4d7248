"""Bodies, their forms, and the measures of open-ended evolution."""

import pandas as pd
import pytest

import gigaplate as gp

STAR = """
world = { biology = "blank", size = "16x16" }
variables.depth = { max = 1 }
founders = [{ where = { x = 5, y = 7 } }]
body.parent = "if depth then heading xor 4 else here"
genes = [{ text = "A star of depth {depth}." }]
[[contacts]]
name = "bud"
when = "not depth"
do = "divide; other.depth = 1; other.heading = direction"
"""


def test_a_body_has_its_cells_its_genes_and_a_picture():
    world = gp.World(STAR, backend="cpu").run(10)
    body = world.body(6, 8)
    assert (body.root, list(body.cells.parent)) == ((5, 7), [-1] + [0] * 8)
    assert set(body.cells.dx) == set(body.cells.dy) == {-1, 0, 1}
    assert body.portrait.genes == ["A star of depth 0."]
    assert body.portrait._repr_png_().startswith(b"\x89PNG")
    [form] = world.forms()
    assert (form.cells, form.species, form.portrait) == (9, 1, body.portrait)
    assert world.body(0, 0) is None
    with pytest.raises(ValueError, match="outside"):
        world.body(16, 0)


def test_modes_are_a_table_charts_and_a_file(tmp_path):
    world = gp.World("crowded", size=(16, 16), backend="cpu")
    with pytest.raises(ValueError, match="track_modes"):
        _ = world.modes
    assert world.track_modes(100).modes.empty
    modes = world.run(600).modes
    assert list(modes["filter"]) == [100] * 5 + [400] * 2
    assert list(world.charts()["complexity"].data["run"]) == list(modes.complexity[5:])
    written = pd.read_csv(world.report(tmp_path).with_name("modes.csv"))
    pd.testing.assert_frame_equal(written, modes, check_dtype=False, rtol=1e-4)
