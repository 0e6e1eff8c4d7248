"""Every shader compiles in Chromium, and every kernel agrees there with its CPU path."""

import re
from functools import partial

import numpy as np
import pytest
from built import ROOT
from scipy import fft


@pytest.mark.full
def test_every_shader_compiles_and_every_kernel_agrees_with_its_cpu_path(page):
    page.on("console", lambda line: print(line.text, flush=True))
    found = page.evaluate("import('./shaders.js').then((all) => all.compileAll())")
    assert [case for case in found["errors"] if not case["error"] <= case["bound"]] == []
    assert set(found["methods"]) == {case["name"] for case in found["errors"]}
    assert found["complaints"] == []
    print(found["count"], "shaders")

    compiled = {line.strip() for line in found["lines"]}
    files = [*(ROOT / "engine/src").rglob("*.wgsl"), *(ROOT / "kernels/src").rglob("*.wgsl")]
    missed = {
        f"{path.relative_to(ROOT)}: {line}"
        for path in files
        for line in path.read_text().splitlines()
        if re.match(r"\s*(fn|let) ", line) and line.strip() not in compiled
    }
    elsewhere = {
        "engine/src/statistics/trait_bins.wgsl",  # the viewer's Traits tab, in test_site.py
        "engine/src/backend/gpu/entries.wgsl",  # the world in strips, in test_worlds.py
        "engine/src/backend/gpu/ensemble/copy.wgsl",  # a page has no ensembles
    }
    assert {line.split(":")[0] for line in missed} == elsewhere, "\n".join(sorted(missed))


def test_a_plan_takes_other_parameters_and_stays_as_it_was(page):
    found = page.evaluate(
        """async () => {
          const device = await g.Device.request({ allowSoftware: true });
          const upload = (value) => device.upload(Float32Array.of(value));
          const [a, b, c] = [await upload(2), await upload(3), await upload(0)];
          const plain = await device.plan.matmul({ m: 1, n: 1, k: 1 }, a, b, c);
          const tenfold = await plain.with({ alpha: 10 });
          const adding = await tenfold.with({ beta: 1 });
          const results = [];
          for (const plan of [tenfold, plain, adding]) {
            await plan.run();
            results.push(...(await c.read()));
          }
          return results;
        }"""
    )
    assert found == [60, 6, 66]


@pytest.mark.parametrize(
    ("name", "options", "reference"),
    [
        ("dct", {"axes": [0, -1], "norm": "ortho"}, partial(fft.dctn, axes=[0, -1], norm="ortho")),
        ("idst", {"type": 3}, partial(fft.idstn, type=3)),
        ("rfft", {"axes": [2, 0]}, partial(fft.rfftn, axes=[2, 0])),
    ],
)
def test_transforms_agree_with_scipy(plain_page, name, options, reference):
    x = np.random.default_rng(1).standard_normal((5, 3, 4), np.float32)
    found = plain_page.evaluate(
        """async ([name, options, x]) => {
          const kernels = await g.Kernels.create();
          return [...(await kernels[name](options, Float32Array.from(x))).value];
        }""",
        [name, {"shape": list(x.shape), **options}, x.ravel().tolist()],
    )
    expected = reference(x.astype(float)).ravel().view(float)
    assert np.linalg.norm(found - expected) < 2e-6 * np.linalg.norm(expected)
