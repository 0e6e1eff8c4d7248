"""The built site in Chromium, with WebGPU and without."""

import base64
import gzip
import random

import numpy as np
import pytest
from built import ROOT, native, wait_for
from PIL import Image

from viewer import SMALL, difference, picture


def is_alive(pixels):
    return (pixels.max(axis=2) > 110).mean() > 0.2 and pixels.std(axis=(0, 1)).max() > 10


@pytest.mark.parametrize("has_webgpu", [True, False], ids=["webgpu", "no webgpu"])
def test_a_world_is_painted_inspected_saved_and_shared(visit, site, has_webgpu):
    viewer = visit(SMALL, has_webgpu)
    page = viewer.page
    viewer.read("crowded, 96x64, on " + ("CPU, 1 thread" if not has_webgpu else "(?!CPU)"))
    assert ("for lack of WebGPU" in viewer.words()) != has_webgpu
    check = page.text_content("#first-check")
    assert ("only in software" if has_webgpu else "offers no adapter") in check
    assert "WebAssemblyyes" in check and "Storageyes" in check
    wait_for("ticks", lambda: viewer.tick() >= 5)
    viewer.pause()
    far = viewer.settle()
    assert is_alive(far)

    page.mouse.move(200, 260)
    page.mouse.wheel(0, -300)
    near = viewer.settle()
    assert is_alive(near) and difference(far, near) > 0.2

    viewer.key("4", *"[[[[[")
    viewer.drag((100, 230), (300, 290))
    viewer.key("1")
    wait_for("the stroke", lambda: difference(near, viewer.map()) > 0.2)
    painted, before = viewer.settle(), viewer.tick()
    viewer.key(".", "v")
    viewer.read(f"clade at tick {before + 1},")
    wait_for("the new view", lambda: difference(painted, viewer.map()) > 0.05)
    shared = viewer.settle()
    assert shared[:, :150].std(axis=(0, 1)).max() > 10
    tick, expected, link = viewer.tick(), viewer.hash(), viewer.link()

    with Image.open(viewer.download("p")) as screenshot:
        beneath_the_menu = picture(page)[34 : 34 + screenshot.height]
        assert difference(np.asarray(screenshot)[..., :3], beneath_the_menu) < 0.1

    viewer.click(300, 300)
    viewer.read("inspecting")
    panel = picture(page)[60:400, 440:]
    assert (panel.max(axis=2) < 40).mean() > 0.6 and (panel.min(axis=2) > 150).any()
    viewer.click_control("Traits")
    bar_colour = np.array([0x56, 0xB4, 0xE9])
    wait_for("traits", lambda: (picture(page)[100:400, 440:] == bar_colour).all(axis=2).sum() > 20)
    assert page.text_content("#spoken") == ""

    viewer.wait_for_autosave(tick, "gplate")
    assert len(page.workers) == 1
    page.reload()
    viewer.read(f"tick {tick}, paused(.|\n)*as you left it")
    assert native("run", viewer.download("Control+s"), "--ticks=0")["hash"] == expected
    page.close()

    assert link.startswith(site + "#")
    friend = visit(link.removeprefix(site), has_webgpu)
    friend.read(f"clade at tick {tick}, paused")
    assert friend.hash() == expected
    friend.page.mouse.move(300, 290)
    wait_for("the same picture", lambda: difference(friend.map()[:, :150], shared[:, :150]) < 0.02)


def test_it_opens_on_a_living_world_in_an_iframe_on_a_phone(new_page, served, origin, site):
    other = site.replace("127.0.0.1", "localhost")
    (served / "outer.html").write_text(
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f'<body style="margin: 0"><iframe src="{other}" width="360" height="700" frameborder="0">'
    )
    page = new_page(False, viewport={"width": 360, "height": 700}, is_mobile=True, has_touch=True)
    page.goto(f"{origin}/outer.html")
    world = page.frame_locator("iframe").locator("#world[aria-label*=genesis][aria-label*=running]")
    world.wait_for()
    wait_for("colonies", lambda: (picture(page)[300:450, :, 1] > 130).mean() > 0.1)


def test_native_files_and_scenarios_with_pictures_open(visit, tmp_path):
    native("run", "sectors", "--size=64x48", "--ticks=30", f"--out={tmp_path / 'run'}")
    viewer = visit(SMALL)
    viewer.read("crowded")
    viewer.pause()
    viewer.open(tmp_path / "run/final.gplate")
    viewer.read("sectors, 64x48.*tick 30,")
    viewer.key(".", ".")
    viewer.read("tick 32,")
    assert viewer.hash() == native("run", "sectors", "--size=64x48", "--ticks=32")["hash"]

    Image.linear_gradient("L").save(tmp_path / "mask.png")
    text = "\ufeff[world]\r\nsize = '32x32'\r\n[[walls]]\r\nwhere = { image = 'mask.png' }\r\n"
    (tmp_path / "maze.toml").write_text(text)
    viewer.open(tmp_path / "maze.toml")
    viewer.read("maze.toml:4: .*mask.png: this picture must come with the scenario")
    viewer.open(tmp_path / "mask.png", tmp_path / "maze.toml")
    viewer.read("maze.toml, 32x32")
    assert viewer.hash() == native("run", tmp_path / "maze.toml", "--ticks=0")["hash"]


def test_a_run_that_python_steered_replays(visit, steered, tmp_path):
    steered.save(tmp_path / "steered.gprec")
    viewer = visit(SMALL)
    viewer.read("crowded")
    viewer.open(tmp_path / "steered.gprec")
    # The page checks each recorded hash on its way, and would stop at one that differs.
    viewer.read("plasmid, 48x32")
    wait_for("the recording's end", lambda: viewer.tick() >= steered.tick)
    viewer.pause()
    snapshot = native("run", viewer.download("Control+s"), "--ticks=0")
    assert snapshot["hash"] == steered.run(snapshot["tick"] - steered.tick).hash


def test_bad_links_and_files_leave_it_working_and_stay_text(visit):
    markup = "<img/src=x/onerror=alert(1)>"
    viewer = visit(f"#scenario={markup}")
    page = viewer.page
    viewer.read(f"genesis(.|\n)*The link: .*{markup[:18]}")
    viewer.pause()
    damaged = base64.urlsafe_b64encode(b"\x89GPRECO\r\n\x1a" + bytes(14)).decode()
    for fragment, cause in [
        ("world=" + "A" * 40_000, "may have 32000"),
        ("v=9&world=AAAA", "version 9"),
        (f"world={damaged}", "The link: the file is damaged"),
        ("scenario=genesis&size=60000x30000", "too large"),
    ]:
        page.evaluate("(fragment) => { location.hash = fragment; }", fragment)
        viewer.read(cause)

    viewer.drop(f"{markup}.gplate", b"GIF89a")
    viewer.read(f"{markup[:18]}.*this is a GIF image, not a scenario")
    viewer.drop("empty.toml", b"")
    viewer.read("empty.toml: this is empty")

    organism = f'[organisms."{markup}"]\ngenome = "otherwise: rest"'.encode()
    fragment = "organism=" + base64.urlsafe_b64encode(organism).decode().rstrip("=")
    page.evaluate("(fragment) => { location.hash = fragment; }", fragment)
    viewer.read(f"{markup[:18]}.* is in the lab")
    assert page.locator("img").count() == 0
    tick = viewer.tick()
    viewer.key(".")
    viewer.read(f"genesis.*tick {tick + 1},")


def test_a_history_too_long_for_a_link_is_offered_as_a_file(visit, tmp_path):
    Image.frombytes("L", (200, 200), random.Random(1).randbytes(40_000)).save(tmp_path / "a.png")
    text = "[world]\nsize = '32x32'\n[[walls]]\nwhere = { image = 'a.png' }"
    (tmp_path / "long.toml").write_text(text)
    viewer = visit(SMALL)
    viewer.read("crowded")
    viewer.pause()
    viewer.open(tmp_path / "long.toml", tmp_path / "a.png")
    viewer.read("long.toml")
    viewer.key("c")
    with viewer.page.expect_download() as download:
        viewer.page.click("text=Save long-0.gprec")
    assert "too long for a link" in viewer.page.text_content("#share")
    assert native("replay", download.value.path())["tick"] == 0


@pytest.mark.parametrize("has_webgpu", [pytest.param(True, marks=pytest.mark.full), False])
def test_the_world_is_restored_after_a_lost_device(visit, has_webgpu):
    viewer = visit(SMALL, has_webgpu)
    wait_for("ticks", lambda: viewer.tick() >= 3)
    viewer.pause()
    expected, tick = viewer.hash(), viewer.tick()
    lose = "world.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()"
    viewer.page.evaluate("raw.destroy()" if has_webgpu else lose)
    viewer.read(f"tick {tick}, paused(.|\n)*The GPU was lost")
    assert viewer.hash() == expected
    assert is_alive(viewer.settle())


@pytest.mark.full
def test_a_gpu_that_answers_on_a_timer_is_given_many_ticks_at_a_time(visit):
    """Imitates Firefox, which polls for finished GPU work on a timer (Mozilla bug 1870699)."""
    script = """window.rounds = 0;
      let waiting = [];
      setInterval(() => {
        rounds += waiting.length > 0;
        waiting.splice(0).forEach((go) => go());
      }, 100);
      for (const [type, name] of [[GPUQueue, "onSubmittedWorkDone"], [GPUBuffer, "mapAsync"]]) {
        const real = type.prototype[name];
        type.prototype[name] = async function (...all) {
          await real.apply(this, all);
          await new Promise((go) => waiting.push(go));
        };
      }"""
    viewer = visit("#scenario=crowded&size=16x16", True, script=script)
    wait_for("ticks", lambda: viewer.tick() >= 100)
    first, rounds = viewer.tick(), viewer.page.evaluate("rounds")
    wait_for("more ticks", lambda: viewer.tick() >= first + 200)
    assert viewer.tick() - first > 2 * (viewer.page.evaluate("rounds") - rounds)


def test_when_memory_runs_out_a_size_that_fits_is_offered(visit):
    flag = "--js-flags=--wasm-max-mem-pages=2400"
    viewer = visit("#scenario=sectors&size=4096x2048", False, flag)
    size = viewer.read(r"genesis(.|\n)*MiB of memory.*largest of that shape that fits is (\w+)")[2]
    viewer.pause()
    viewer.click_control("Start at ")
    viewer.read(f"sectors, {size}")


def test_with_no_webassembly_it_says_so(visit):
    page = visit("", script="delete window.WebAssembly").page
    page.wait_for_selector("text=it needs WebAssembly")
    assert "missing" in page.text_content("#first-check")


@pytest.mark.full
def test_the_download_is_small():
    site = ROOT / "web/site"
    files = [site / "index.html", site / "style.css", *(site / "app").rglob("*.*")]
    assert 1e6 < sum(len(gzip.compress(path.read_bytes(), 6)) for path in files) <= 4e6
