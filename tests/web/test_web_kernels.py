"""Every shader compiles in Chromium, and every kernel agrees there with its CPU path."""

import re

import pytest
from built import ROOT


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
    # Only the viewer's Traits tab uses this shader, and test_site.py covers that tab.
    assert {line.split(":")[0] for line in missed} == {"engine/src/statistics/trait_bins.wgsl"}, (
        missed
    )
