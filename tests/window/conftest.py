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
from controls import find_control, point_in
from PIL import ImageGrab

WIDTH, HEIGHT = 1000, 640


class Window:
    def __init__(self, display, folder, arguments, environment):
        self.display, self.folder, self.id = display, folder, None
        self.controls = folder / "controls.json"
        driver = glob.glob("/usr/share/vulkan/icd.d/lvp_icd*.json")[0]
        self.environment = {
            **{name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"},
            **{"DISPLAY": display, "GIGAPLATE_HOME": str(folder / "home")},
            **{"VK_ICD_FILENAMES": driver, "VK_DRIVER_FILES": driver},
            **{"WINIT_X11_SCALE_FACTOR": "1", "GIGAPLATE_CONTROLS_FILE": str(self.controls)},
            **environment,
        }
        self.process = subprocess.Popen(
            [BINARY, *arguments], cwd=folder, env=self.environment, stderr=subprocess.PIPE
        )

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout

    def attach(self, min_lit=0.2):
        """Waits for a window that it has not had before, and for a world in it."""

        def new():
            assert self.process.poll() is None, self.process.stderr.read()
            found = self.xdotool("search", "--onlyvisible", "--name", "^Gigaplate$").split()
            return [each for each in found if each != self.id]

        [self.id] = wait_for("a window", new)
        self.resize(WIDTH, HEIGHT)
        self.xdotool("windowfocus", self.id)
        self.wait_for_world(min_lit)

    def wait_for_world(self, min_lit=0.2):
        wait_for("a world", lambda: (self.map().max(axis=2) > 110).mean() > min_lit)

    def resize(self, width, height):
        self.xdotool("windowsize", self.id, width, height)

    def screen(self):
        return np.asarray(ImageGrab.grab((0, 0, WIDTH, HEIGHT), xdisplay=self.display), dtype=int)

    def control(self, label, role=None):
        return find_control(self.controls.read_text, label, role)

    def map(self):
        """A part of the canvas that nothing floats over."""
        left, top, _, _ = self.control("The world")
        return self.screen()[top + 196 : top + 386, left + 40 : left + 560]

    def side_panel(self):
        """The panel beside the map, beneath its tabs."""
        _, _, left, bottom = self.control("The world")
        return self.screen()[self.control("Charts")[3] + 60 : bottom, left:]

    def cpu_time(self):
        """In ticks of the clock. With lavapipe it includes the GPU's work."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")")[1].split()
        return int(fields[11]) + int(fields[12])

    def settle(self, seconds=0.3):
        """Waits until it does no work at all."""

        def idle():
            assert self.process.poll() is None, self.process.stderr.read()
            before = self.cpu_time()
            time.sleep(seconds)
            return self.cpu_time() == before

        wait_for("rest", idle)
        return self.screen()

    def key(self, *keys):
        for key in keys:
            self.xdotool("key", key)
            self.settle()

    def on_map(self, x, y):
        """The point of the screen that is this far from the map's top left corner."""
        left, top, _, _ = self.control("The world")
        return left + x, top + y

    def move_to(self, point):
        self.xdotool("mousemove", *point)
        return self.settle()

    def click_at(self, point, button=1):
        self.move_to(point)
        self.xdotool("click", button)
        return self.settle()

    def click(self, label, role=None, along=0.5):
        return self.click_at(point_in(self.control(label, role), along))

    def drag(self, start, end):
        self.move_to(start)
        self.xdotool("mousedown", 1)
        self.move_to(end)
        self.xdotool("mouseup", 1)
        return self.settle()

    def choose_file(self, keys, name):
        self.key(keys)
        self.xdotool("type", name)
        self.settle()
        self.key("Return")

    def save(self, keys, name):
        """Saves a file, and gives what the command line says of it."""
        self.choose_file(keys, name)
        wait_for(name, (self.folder / name).exists)
        return self.summarise(name)

    def summarise(self, name):
        verb = ["replay"] if name.endswith("gprec") else ["run", "--ticks=0"]
        command = [BINARY, *verb, name, "--backend=cpu"]
        output = subprocess.check_output(command, cwd=self.folder, text=True)
        result = json.loads(subprocess.check_output([*command, "--json"], cwd=self.folder))
        return result | {"commands": sum(map(int, re.findall(r"commands: (\d+)", output)))}

    def autosaved(self):
        """The tick and hash of each snapshot."""
        found = (self.summarise(str(path)) for path in self.folder.glob("home/autosave-*.gplate"))
        return {world["tick"]: world["hash"] for world in found}

    def close(self):
        self.xdotool("key", "ctrl+q")
        return self.process.wait(60)


@pytest.fixture
def open_window(display, tmp_path):
    opened = []

    def start(*arguments, min_lit=0.2, **environment):
        opened.append(Window(display, tmp_path, arguments, environment))
        opened[-1].attach(min_lit)
        return opened[-1]

    yield start
    for window in opened:
        window.process.kill()
        window.process.communicate()
