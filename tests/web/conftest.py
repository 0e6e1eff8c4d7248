"""Fixtures: Chromium, and a local server for the site and for a project with the npm package."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from built import ROOT
from chromium import NO_WEBGPU, WEBGPU, serving

from viewer import Viewer

HERE = Path(__file__).parent
WEB = ROOT / "web"
# Gives every device WebGPU's default limits, and exposes the latest as `window.raw`.
DEFAULT_LIMITS = """if (navigator.gpu) {
  const request = GPUAdapter.prototype.requestDevice;
  GPUAdapter.prototype.requestDevice = async function () {
    return (window.raw = await request.call(this));
  };
}"""


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "some").mkdir()
    (folder / "some/path").symlink_to(WEB / "site")
    return folder


@pytest.fixture(scope="session")
def origin(served):
    with serving(served) as origin:
        yield origin


@pytest.fixture(scope="session")
def site(origin):
    return f"{origin}/some/path/"


@pytest.fixture(scope="session")
def project(served):
    folder = served / "project"
    folder.mkdir()
    (folder / "package.json").write_text('{"type": "module"}')
    tarball = subprocess.check_output(["npm", "pack", WEB / "pkg"], cwd=folder, text=True).strip()
    subprocess.run(["npm", "install", "--offline", "--no-audit", tarball], cwd=folder, check=True)
    readme = (WEB / "pkg/README.md").read_text()
    import_map = re.search(r'<script type="importmap">.*</script>', readme)[0]
    head = '<!doctype html><link rel="icon" href="data:,">'
    (folder / "index.html").write_text(head + import_map)
    for script in HERE.glob("*.js"):
        shutil.copy(script, folder)
    return folder


@pytest.fixture
def new_page(launch):
    """Opens pages, each in its own browser context. Any console error there fails the test."""
    contexts, errors = [], []

    def new_page(has_webgpu, *flags, **options):
        browser = launch(*(WEBGPU if has_webgpu else NO_WEBGPU), *flags)
        context = browser.new_context(**{"viewport": {"width": 800, "height": 520}, **options})
        context.add_init_script(DEFAULT_LIMITS)
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        context.on("console", lambda line: line.type == "error" and errors.append(line.text))
        contexts.append(context)
        return context.new_page()

    yield new_page
    for context in contexts:
        context.close()
    assert not errors


def with_package(page, origin):
    page.goto(f"{origin}/project/")
    page.evaluate("async () => { window.g = await import('gigaplate'); }")
    return page


@pytest.fixture
def page(new_page, origin, project):
    return with_package(new_page(True), origin)


@pytest.fixture
def plain_page(new_page, origin, project):
    """Like `page`, but with no WebGPU adapter."""
    return with_package(new_page(False), origin)


@pytest.fixture
def visit(new_page, site, tmp_path):
    def visit(suffix, has_webgpu=False, *flags, script="", **options):
        page = new_page(has_webgpu, *flags, **options)
        page.add_init_script(script)
        # The only adapter here is a software one, which `auto` skips.
        query = "?backend=gpu" if has_webgpu else ""
        return Viewer(page, site + query + suffix, tmp_path)

    return visit
