"""Measures the viewer's input latency in Chromium while ticks are slow.

It needs `web/build`, and Playwright. Latency is the time from any moment until the device has
finished the next frame that begins, as in `gigaplate bench --window`.
"""

import argparse
import re
import shutil
from bisect import bisect_left
from pathlib import Path

from chromium import NO_WEBGPU, WEBGPU, serving
from playwright.sync_api import Page, sync_playwright

SITE = Path(__file__).parents[1] / "web/site"
FIND_QUEUE = """const configure = GPUCanvasContext.prototype.configure;
GPUCanvasContext.prototype.configure = function (options) {
  window.queue = options.device.queue;
  return configure.call(this, options);
};"""
# The viewer rewrites the canvas's aria-label in each frame, so a change marks a submitted frame.
RECORD_FRAMES = """async (seconds) => {
  const [frames, began] = [[], performance.now()];
  const finish = async () => {
    if (window.queue) return queue.onSubmittedWorkDone();
    const gl = world.getContext("webgl2");
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    while (gl.clientWaitSync(fence, 0, 0) == gl.TIMEOUT_EXPIRED) await new Promise(setTimeout);
  };
  let start;
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (draw) =>
    request((time) => ((start = performance.now()), draw(time)));
  const observer = new MutationObserver(async () => {
    const own = start;
    await finish();
    if (own) frames.push([own - began, performance.now() - began]);
  });
  observer.observe(world, { attributeFilter: ["aria-label"] });
  const place = { clientX: innerWidth / 2, clientY: innerHeight / 2, bubbles: true };
  while (performance.now() - began < 1000 * seconds) {
    const deltaY = (performance.now() - began) % 8000 < 4000 ? -4 : 4;
    world.dispatchEvent(new MouseEvent("mousemove", place));
    world.dispatchEvent(new WheelEvent("wheel", { ...place, deltaY }));
    await new Promise(request);
  }
  observer.disconnect();
  window.requestAnimationFrame = request;
  return frames.sort((a, b) => a[0] - b[0]);
}"""


def tick_of(page: Page) -> int:
    found = re.search(r"tick (\d+)", page.get_attribute("#world", "aria-label") or "")
    return int(found[1]) if found else 0


def measure_latency(page: Page, seconds: float) -> str:
    starts, ends = zip(*page.evaluate(RECORD_FRAMES, seconds), strict=True)
    moments = range(int(starts[0]), int(starts[-1]))
    delays = sorted(ends[bisect_left(starts, moment)] - moment for moment in moments)
    delay = delays[len(delays) * 95 // 100]
    return f"{len(starts) / seconds:.0f} frames/s, input within {delay:.0f} ms 95 times in 100"


def measure(page: Page, seconds: float) -> str:
    while tick_of(page) < 5:
        page.wait_for_timeout(200)
    page.keyboard.press("Escape")  # closes the note that there is no WebGPU
    first = tick_of(page)
    running = measure_latency(page, seconds)
    ticks = tick_of(page) - first
    if ticks == 0:
        raise SystemExit("the world stood still")
    page.keyboard.press("Space")
    page.wait_for_timeout(3000)
    paused = measure_latency(page, seconds / 2)
    return f"{1000 * seconds / ticks:.0f} ms a tick: {running}\npaused: {paused}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=["cpu", "gpu"], help="cpu also turns WebGPU off")
    parser.add_argument("size", help="of the world, as WxH")
    parser.add_argument("--window", default="256x160")
    parser.add_argument("--seconds", type=float, default=12)
    arguments = parser.parse_args()
    width, height = map(int, arguments.window.split("x"))

    with serving(SITE) as origin, sync_playwright() as playwright:
        flags = WEBGPU if arguments.backend == "gpu" else NO_WEBGPU
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": width, "height": height})
        page.add_init_script(FIND_QUEUE)
        query = f"?backend={arguments.backend}#scenario=crowded&size={arguments.size}"
        page.goto(f"{origin}/{query}")
        print(measure(page, arguments.seconds))


if __name__ == "__main__":
    main()
