"""The real window on a virtual screen, with lavapipe, a pointer and a keyboard."""

import glob
import json
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from built import BINARY, wait_for
from PIL import ImageGrab

WIDTH, HEIGHT = 1000, 640


class Window:
    def __init__(self, display, folder, arguments, environment):
        self.display, self.folder, self.id = display, folder, None
        driver = glob.glob("/usr/share/vulkan/icd.d/lvp_icd*.json")[0]
        self.environment = {
            **{name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"},
            **{"DISPLAY": display, "GIGAPLATE_HOME": str(folder / "home")},
            **{"VK_ICD_FILENAMES": driver, "VK_DRIVER_FILES": driver},
            **{"WINIT_X11_SCALE_FACTOR": "1"},
            **environment,
        }
        self.process = subprocess.Popen(
            [BINARY, *arguments], cwd=folder, env=self.environment, stderr=subprocess.PIPE
        )

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout

    def attach(self, lit=0.2):
        """Waits for a window that it has not had before, and for a world in it."""

        def new():
            assert self.process.poll() is None, self.process.stderr.read()
            found = self.do("search", "--onlyvisible", "--name", "^Gigaplate$").split()
            return [each for each in found if each != self.id]

        [self.id] = wait_for("a window", new)
        self.resize(WIDTH, HEIGHT)
        self.do("windowfocus", self.id)
        self.wait_for_world(lit)

    def wait_for_world(self, lit=0.2):
        wait_for("a world", lambda: (self.map().max(axis=2) > 110).mean() > lit)

    def resize(self, width, height):
        self.do("windowsize", self.id, width, height)

    def screen(self):
        return np.asarray(ImageGrab.grab((0, 0, WIDTH, HEIGHT), xdisplay=self.display), dtype=int)

    def map(self):
        """A part of the canvas that nothing floats over."""
        return self.screen()[230:420, 40:560]

    def work(self):
        """Ticks of the clock that it has used. Here the GPU's work is among them."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")")[1].split()
        return int(fields[11]) + int(fields[12])

    def settle(self, seconds=0.3):
        """Waits until it does no work at all."""

        def idle():
            assert self.process.poll() is None, self.process.stderr.read()
            before = self.work()
            time.sleep(seconds)
            return self.work() == before

        wait_for("rest", idle)
        return self.screen()

    def key(self, *keys):
        for key in keys:
            self.do("key", key)
            self.settle()

    def point(self, x, y):
        self.do("mousemove", x, y)
        return self.settle()

    def click(self, x, y, button=1):
        self.point(x, y)
        self.do("click", button)
        return self.settle()

    def drag(self, start, end):
        self.point(*start)
        self.do("mousedown", 1)
        self.point(*end)
        self.do("mouseup", 1)
        return self.settle()

    def choose(self, keys, name):
        self.key(keys)
        self.do("type", name)
        self.settle()
        self.key("Return")

    def save(self, keys, name):
        """Saves a file, and gives what the command line says of it."""
        self.choose(keys, name)
        wait_for(name, (self.folder / name).exists)
        return self.read(name)

    def read(self, name):
        verb = ["replay"] if name.endswith("gprec") else ["run", "--ticks=0"]
        command = [BINARY, *verb, name, "--backend=cpu"]
        said = subprocess.check_output(command, cwd=self.folder, text=True)
        result = json.loads(subprocess.check_output([*command, "--json"], cwd=self.folder))
        return result | {"commands": sum(map(int, re.findall(r"commands: (\d+)", said)))}

    def autosaved(self):
        """The tick and hash of each snapshot."""
        found = (self.read(str(path)) for path in self.folder.glob("home/autosave-*.gplate"))
        return {world["tick"]: world["hash"] for world in found}

    def close(self):
        self.do("key", "ctrl+q")
        return self.process.wait(60)


@pytest.fixture
def open_window(display, tmp_path):
    opened = []

    def start(*arguments, lit=0.2, **environment):
        opened.append(Window(display, tmp_path, arguments, environment))
        opened[-1].attach(lit)
        return opened[-1]

    yield start
    for window in opened:
        window.process.kill()
        window.process.communicate()
