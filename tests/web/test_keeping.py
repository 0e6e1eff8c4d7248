"""A page loses no work: not to a reload, another tab, Back or full storage."""

import base64
import json
import random

import numpy as np
import pytest
from built import ROOT, native, wait_for

from viewer import SMALL, Viewer

TIMELINES = """async () => {
  const { readAutosaves } = await import("./app/autosaves.js");
  const files = await readAutosaves((names) => names.filter((name) => name.endsWith(".json")));
  return Promise.all(files.map((file) => file.text()));
}"""
WOULD_ASK = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))"


def beside(viewer, address):
    return Viewer(viewer.page.context.new_page(), address, viewer.folder)


def reload(viewer):
    wait_for("leave to go", lambda: not viewer.page.evaluate(WOULD_ASK))
    viewer.page.reload()
    viewer.read("reaches(.|\n)*as you left it")


def test_each_tab_and_each_step_back_has_its_own_world_whole(visit, site):
    asks = "navigator.storage.persist = async () => (window.asked = true)"
    first = visit(SMALL, script=asks)
    wait_for("ticks", lambda: first.tick() >= 200)
    first.pause()
    first.key("4")
    first.click(300, 260)
    end, expected = first.tick(), first.hash()
    first.seek(0.25)
    past = int(first.read(rf"tick (?!{end},)(\d+), paused")[1])
    first.wait_for_autosave(past)
    assert first.page.evaluate("asked")

    second = beside(first, site + "#scenario=sectors&size=64x48")
    second.read("sectors")
    for _ in range(3):
        second.drop("one.toml", b"[organisms.one]\ngenome = 'otherwise: rest'")
        second.read("one is in the library")
        reload(second)
    assert sum(name.endswith("json") for name in second.autosaves()) == 2
    second.page.close()
    first.drop("two.toml", b"[organisms.two]\ngenome = 'otherwise: move'")
    first.read("two is in the library")
    assert first.page.evaluate("localStorage['gigaplate.library']").count("[organisms.") == 2
    reload(first)
    as_it_was = f"crowded.*tick {past}, paused; the timeline reaches {end}\n"
    first.read(as_it_was)
    assert first.hash() == expected

    first.drop("old.gplate", (ROOT / "tests/fixtures/format-1/tick-1133.gplate").read_bytes())
    first.read("tick 1133, paused")
    first.wait_for_autosave(1133)
    reload(first)
    first.read("tick 1133, paused")
    first.page.go_back()
    first.read(as_it_was)
    first.page.go_forward()
    first.read("tick 1133, paused")


def test_an_autosave_of_the_first_release_comes_back_in_its_tab(visit):
    viewer = visit(SMALL)
    viewer.read("crowded")
    store = """async (bytes) => {
      const { keepAutosave } = await import("./app/autosaves.js");
      await keepAutosave("1790000000000-1", new Blob([Uint8Array.from(bytes)]), () => []);
      history.replaceState({ autosave: "1790000000000-1" }, "");
    }"""
    snapshot = ROOT / "tests/fixtures/format-1/extinct-800.gplate"
    viewer.page.evaluate(store, list(snapshot.read_bytes()))
    reload(viewer)
    viewer.read("tick 800, ended")


def test_full_storage_is_reported_and_holds_the_page_until_there_is_room(
    new_page, origin, site, tmp_path
):
    page = new_page(False)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": 50_000})
    viewer = Viewer(page, f"{site}#scenario=crowded&size=256x128", tmp_path)
    viewer.read("crowded")
    viewer.pause()
    viewer.key("4")
    viewer.click(100, 200)
    viewer.read("not autosaved.*storage is too small")
    assert viewer.page.evaluate(WOULD_ASK)
    devtools.send("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": 1e9})
    viewer.key(".")
    wait_for("an autosave", lambda: "not autosaved" not in viewer.words())
    assert not viewer.page.evaluate(WOULD_ASK)


def test_snapshots_make_way_for_a_timeline(visit):
    viewer = visit(SMALL)
    wait_for("ticks", lambda: viewer.tick() >= 3)
    viewer.pause()
    viewer.wait_for_autosave(viewer.tick(), "gplate")
    viewer.page.evaluate(
        """() => {
          const { put, delete: remove } = IDBObjectStore.prototype;
          let room = 0;
          IDBObjectStore.prototype.delete = function (key) {
            room += key.endsWith("gplate");
            return remove.call(this, key);
          };
          IDBObjectStore.prototype.put = function (value) {
            if (!room || value.key.endsWith("gplate"))
              throw new DOMException("", "QuotaExceededError");
            return put.call(this, value);
          };
        }"""
    )
    viewer.key(".")
    viewer.read("will take longer to come back")
    viewer.wait_for_autosave(viewer.tick())


@pytest.mark.full
def test_no_mix_of_uses_in_two_tabs_loses_a_command(visit, site, tmp_path):
    """Each command is a wall of one position, and no two are at the same."""
    dice, link = random.Random(4), "#scenario=chemostat&size=48x16"
    tabs = [visit(link)]
    tabs.append(beside(tabs[0], site + link))
    made = 0
    for nth in range(36):
        tab = dice.choice(tabs)
        tab.page.bring_to_front()
        tab.read("reaches")
        match dice.choice(["run", "paint", "paint", "paint", "seek", "seek", "open", "reload"]):
            case "run":
                tab.key("Space")
            case "paint":
                tab.key("Escape", "4", *"[[[[[[")
                tab.click(70 + 18 * nth, 205)
                made += 1
            case "seek":
                tab.seek(dice.random())
            case "open":
                tab.page.evaluate(f"location.hash = '{link}&seed={nth}'")
                tab.frames(10)
            case "reload":
                reload(tab)
    for tab in tabs:
        wait_for("the autosave", lambda tab=tab: not tab.page.evaluate(WOULD_ASK))

    walls = set()
    for timeline in map(json.loads, tabs[0].page.evaluate(TIMELINES)):
        for history in [timeline["history"], *timeline["set_aside"]]:
            (tmp_path / "a.gprec").write_bytes(base64.b64decode(history))
            native(
                "replay",
                tmp_path / "a.gprec",
                f"--out={tmp_path}/out",
                "--overwrite",
                "--export=wall",
            )
            walls |= set(np.flatnonzero(np.load(tmp_path / "out/wall.npy")))
    assert len(walls) == made > 8
