"""Every kernel in Chromium, beside its CPU path."""

import pytest


@pytest.mark.full
def test_every_kernel_agrees_with_its_cpu_path(page):
    found = page.evaluate("import('./kernels.js').then((cases) => cases.run())")
    assert [case for case in found["errors"] if not case["error"] <= case["bound"]] == []
    assert set(found["methods"]) == {case["name"] for case in found["errors"]}
