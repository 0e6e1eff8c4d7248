"""Simulations run through the npm package in Chromium match those of the command line."""

import pytest
from built import native
from PIL import Image

KILL = '{ do = "kill", share = 0.25 }'


@pytest.mark.parametrize(
    ("backend", "only"),
    [
        ("cpu", None),
        ("gpu", ["genesis", "megaplate"]),
        pytest.param("gpu", None, marks=pytest.mark.full),
    ],
)
def test_scenarios_give_the_native_hash(page, backend, only):
    hashes = page.evaluate(
        """async ([backend, only]) => {
          backend = backend == "gpu" ? await g.Device.request({ allowSoftware: true }) : backend;
          const hashes = {};
          for (const { name: scenario } of (await g.about()).scenarios) {
            if (only && !only.includes(scenario)) continue;
            const options = { scenario, width: 96, height: 50, seed: 2n ** 60n + 1n, backend };
            const world = await g.Simulation.create(options);
            await world.step(20);
            hashes[scenario] = [world.backend, await world.hash()];
            world.dispose();
          }
          return hashes;
        }""",
        [backend, only],
    )
    assert sorted(hashes) == only if only else len(hashes) >= 8
    for scenario, found in hashes.items():
        expected = native("run", scenario, "--size=96x50", f"--seed={2**60 + 1}", "--ticks=20")
        assert found == [backend, expected["hash"]], scenario


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_files_move_between_the_browser_and_the_command_line(page, backend, tmp_path):
    native("run", "crowded", "--size=64x48", "--ticks=120", f"--out={tmp_path / 'there'}")
    snapshot = next((tmp_path / "there").glob("*.gplate"))
    found = page.evaluate(
        """async ([bytes, backend, command]) => {
          const world = await g.Simulation.load(Uint8Array.from(bytes), { backend });
          // Calls run in order even if they are not awaited.
          world.command(command);
          world.step(30);
          const calls = [world.hash(), world.save(), world.recording()];
          const [hash, saved, recording] = await Promise.all(calls);
          await world.step(10);
          const replay = await g.Simulation.load(recording, { backend: "cpu" });
          await replay.step(150);
          return { hash, saved: [...saved], recording: [...recording], later: await world.hash(),
            replayed: await replay.hash(),
            kinds: [await g.fileKind(saved), await g.fileKind(recording)] };
        }""",
        [list(snapshot.read_bytes()), backend, KILL],
    )
    assert found["kinds"] == ["snapshot", "recording"]
    expected = native("run", snapshot, f"--event={KILL}", "--ticks=30")["hash"]
    assert found["hash"] == found["replayed"] == expected
    (tmp_path / "back.gplate").write_bytes(bytes(found["saved"]))
    (tmp_path / "back.gprec").write_bytes(bytes(found["recording"]))
    assert native("run", tmp_path / "back.gplate", "--ticks=10")["hash"] == found["later"]
    assert native("replay", tmp_path / "back.gprec")["hash"] == expected


@pytest.mark.parametrize("backend", ["cpu", pytest.param("gpu", marks=pytest.mark.full)])
def test_a_world_is_inspected_and_drawn(page, backend):
    found = page.evaluate(
        """async (backend) => {
          const options = { scenario: "crowded", width: 64, height: 48, backend };
          const world = await g.Simulation.create(options);
          await world.step(3);
          await world.command('{ do = "wall", where = { radius = 6 } }');
          const region = { x: 21, y: 10, width: 20, height: 20 };
          const canvas = new OffscreenCanvas(80, 80);
          await world.draw(canvas, { region });
          const drawn = canvas.getContext("2d").getImageData(0, 0, 80, 80).data;
          const { data } = await world.picture({ region });
          const at = (i) =>
            drawn[(Math.floor(i / 80) * 4 + 1) * 320 + (Math.floor(i / 4) % 20) * 16 + (i % 4)];
          const row = await Promise.all([0, 1, 2, 3].map((x) => world.inspect(x, 0)));
          return { same: data.every((byte, i) => byte == at(i)),
            colours: new Set(new Uint32Array(data.buffer)).size,
            middle: await world.inspect(32, 24), alive: row.find((site) => site.cell),
            statistics: await world.statistics() };
        }""",
        backend,
    )
    assert found["same"] and found["colours"] > 3
    assert found["middle"]["wall"] and found["middle"]["cell"] is None
    assert found["alive"]["cell"]["genome"] == found["alive"]["ancestry"][0]["genome"]
    assert found["statistics"]["tick"] == 3 and 2000 < found["statistics"]["population"] < 64 * 48


def test_a_scenario_is_given_its_pictures(plain_page, tmp_path):
    Image.linear_gradient("L").save(tmp_path / "mask.png")
    toml = "[world]\nsize = '32x32'\n[[walls]]\nwhere = { image = 'mask.png' }"
    (tmp_path / "maze.toml").write_text(toml)
    found = plain_page.evaluate(
        """async ([toml, png]) => {
          const pictures = { "Mask.PNG": Uint8Array.from(png) };
          return (await g.Simulation.create({ toml, pictures })).hash();
        }""",
        [toml, list((tmp_path / "mask.png").read_bytes())],
    )
    assert found == native("run", tmp_path / "maze.toml", "--ticks=0")["hash"]


def test_a_long_step_lets_the_page_run_and_can_be_aborted(plain_page):
    name, tick = plain_page.evaluate(
        """async () => {
          const world = await g.Simulation.create({ width: 64, height: 64 });
          const stop = new AbortController();
          setInterval(() => world.tick > 0 && stop.abort(), 1);
          const error = await world.step(1e6, { signal: stop.signal }).catch((error) => error);
          return [error.name, world.tick];
        }"""
    )
    assert name == "AbortError" and 0 < tick < 1e6


@pytest.mark.full
@pytest.mark.parametrize("height", [4096, 4201], ids=["whole", "in strips"])
def test_the_full_world_is_ticked_and_drawn(page, height):
    found = page.evaluate(
        """async (height) => {
          const options = { scenario: "crowded", backend: "gpu", width: 8192, height };
          const world = await g.Simulation.create(options);
          await world.step(2);
          const canvas = new OffscreenCanvas(256, 128);
          await world.draw(canvas);
          const { data } = canvas.getContext("2d").getImageData(0, 0, 256, 128);
          return [await world.hash(), new Set(new Uint32Array(data.buffer)).size];
        }""",
        height,
    )
    assert found[0] == native("run", "crowded", f"--size=8192x{height}", "--ticks=2")["hash"]
    assert found[1] > 20
    assert page.evaluate("raw.limits.maxStorageBufferBindingSize") == 128 << 20
