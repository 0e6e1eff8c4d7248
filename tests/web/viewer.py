"""The viewer in a page, as a user meets it."""

import io
import re
import time

import numpy as np
from built import native, wait_for
from controls import find_control, point_in
from PIL import Image

SMALL = "#scenario=crowded&size=96x64"
# The viewer passes over frames while the adapter is behind, and rewrites its label in those that
# it draws. The event asks for one, which comes unless the viewer is starting or has failed.
FRAMES = """async (left) => {
  await new Promise((drawn) => {
    new MutationObserver((_, observer) => drawn(observer.disconnect()))
      .observe(world, { attributeFilter: ["aria-label"] });
    dispatchEvent(new Event("pageshow"));
    setTimeout(drawn, 5000);
  });
  while (--left) await new Promise(requestAnimationFrame);
}"""


def picture(page, **options):
    return np.asarray(Image.open(io.BytesIO(page.screenshot(**options))).convert("RGB"), dtype=int)


def difference(a, b):
    return (np.abs(a - b).max(axis=2) > 24).mean()


class Viewer:
    def __init__(self, page, address, folder):
        self.page, self.folder = page, folder
        page.goto(address)

    def words(self):
        """What a screen reader is told: the world, and then any notices."""
        label = self.page.get_attribute("#world", "aria-label")
        return f"{label}\n{self.page.text_content('#spoken')}"

    def read(self, pattern):
        deadline = time.monotonic() + 60
        while not (found := re.search(pattern, words := self.words())):
            state = self.page.text_content("#state")
            assert time.monotonic() < deadline, f"{pattern!r} is not in {words!r} ({state})"
            assert self.page.is_hidden("#reload"), state
            time.sleep(0.05)
        return found

    def tick(self):
        return int(self.read(r"tick (\d+)")[1])

    def frames(self, count=3):
        self.page.evaluate(FRAMES, count)

    def key(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.frames()

    def click(self, x, y):
        self.page.mouse.move(x, y)
        self.frames()
        self.page.mouse.click(x, y)
        self.frames()

    def click_control(self, label, along=0.5):
        def read_list():
            self.frames(1)
            return self.page.evaluate("import('./app/main.js').then((it) => it.controls())")

        self.click(*point_in(find_control(read_list, label), along))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.frames()
        self.page.mouse.down()
        self.frames()
        self.page.mouse.move(*end, steps=3)
        self.frames()
        self.page.mouse.up()
        self.frames()

    def map(self):
        """A part of the canvas that nothing floats over."""
        return picture(self.page, clip={"x": 40, "y": 200, "width": 340, "height": 120})

    def settle(self):
        seen = [self.map()]

        def still():
            self.frames(8)
            seen.append(self.map())
            return (seen[-1] == seen[-2]).all()

        wait_for("a still picture", still)
        return seen[-1]

    def pause(self):
        self.key("Space")
        self.read("paused")
        # The driver answers in order, so it has stopped by the time that this comes.
        self.download("Control+e")
        self.frames()

    def download(self, key):
        with self.page.expect_download() as download:
            self.key(key)
        path = self.folder / download.value.suggested_filename
        download.value.save_as(path)
        return path

    def hash(self):
        """As a native replay of its recording confirms it."""
        return native("replay", self.download("Control+e"))["hash"]

    def open(self, *paths):
        with self.page.expect_file_chooser() as chooser:
            self.key("Control+o")
        chooser.value.set_files(paths)

    def link(self):
        self.key("c")
        self.page.wait_for_selector("#link")
        link = self.page.input_value("#link")
        self.page.click("#share >> text=Close")
        return link

    def seek(self, along):
        self.click_control("Timeline", along)

    def drop(self, name, content):
        drop = """([name, bytes]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
          world.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }"""
        self.page.evaluate(drop, [name, list(content)])

    def autosaves(self):
        return self.page.evaluate("import('./app/autosaves.js').then((it) => it.listAutosaves())")

    def wait_for_autosave(self, tick, extension="json"):
        own = self.page.evaluate("history.state.autosave[0]")
        pattern = re.compile(rf"{own}\d+-\w+-{tick}-.*\.{extension}")
        wait_for("the autosave", lambda: any(map(pattern.search, self.autosaves())))
