import functools
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def launch():
    """Gives one Chromium for each list of flags."""
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on the path"
    with sync_playwright() as playwright:
        yield functools.cache(
            lambda *flags: playwright.chromium.launch(executable_path=chromium, args=flags)
        )


@pytest.fixture(scope="session")
def display():
    screen = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1440x900x24"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()
