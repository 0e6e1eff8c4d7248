import functools
import shutil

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
