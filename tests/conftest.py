import functools
import shutil
import subprocess

import numpy as np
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


@pytest.fixture
def steered():
    """A world that Python has changed in every way that it can."""
    import gigaplate as gp

    world = gp.World("plasmid", size=(48, 32), backend="cpu").run(20)
    ramp = np.tile(np.linspace(0, 1, 48), (32, 1))
    world.set_plane("nutrient", np.round(300 * ramp)).set_plane("light", 1 - ramp / 2)
    world.set_plane("wall", ramp > 0.95).set_plane("alive", ramp < 0.5, organism="alga")
    world.set_plane("plasmid", np.ma.masked_where(~world.plane("alive"), ramp < 0.25)).run(15)
    world.wall(where={"y": 3}).erase(where={"x": (0, "25%")}).nutrient(40, share=0.5)
    world.relabel((1, 2)).kill(strain=2, keep=10).assign("plasmid", 1, when="energy > 50")
    world.run_rule("energy += 1").paint("temperature", (20, 30), image=ramp).stir(rounds=2)
    world.inoculate({**world.organisms(1)[0], "name": "copy"}, count=5, among="space")
    world.inoculate(source=world, count=20, marker=3)
    return world.set("light.rate", 9).reseed(2**64 - 1).lift().run(25)
