"""Worlds in Python, beside the command line."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading

import dendropy
import numpy as np
import pandas as pd
import pytest
from built import BINARY, native, wait_for

import gigaplate as gp

LIFE = """
world = { size = "16x8", biology = "blank" }
fields.on = { max = 1 }
[[reactions]]
name = "step"
do = "let n = count(other.on); on = n == 3 or (on and n == 2)"
"""


def small(scenario="genesis", **options):
    return gp.World(scenario, **{"size": (48, 32), "backend": "cpu", **options})


@pytest.mark.parametrize("backend", ["auto", "gpu"])
def test_a_world_gives_what_the_command_line_does(backend, tmp_path):
    flags = ["--size=64x32", "--seed=3", "--set=mutation.resistance=2e-3", "--ticks=450"]
    planes = ["alive", "energy", "marker", "resistance", "antibiotic", "species", "low.diet"]
    out = tmp_path / "command"
    said = native("run", "megaplate", *flags, "--out", out, "--export", ",".join(planes))
    set = {"mutation": {"resistance": 2e-3}}
    world = gp.World("megaplate", size=(64, 32), seed=3, set=set, backend=backend).run(450)
    assert (world.tick, world.hash) == (said["tick"], said["hash"])
    assert ("CPU" in world.backend) == (backend == "auto")

    for found, file in [(world.stats, "stats.csv"), (world.tree(), "phylogeny.csv")]:
        written = pd.read_csv(out / file)
        assert list(found) == list(written)
        numbers = written.select_dtypes("number")
        np.testing.assert_allclose(found[numbers.columns].astype(float), numbers, atol=1e-6)
    for name in planes:
        plane = np.ma.filled(world.plane(name).astype(float), np.nan)
        np.testing.assert_array_equal(plane, np.load(out / f"{name}.npy"))
    assert world.species["population"].sum() == world.plane("alive").sum() > 0
    assert len(dendropy.Tree.get(data=world.newick(), schema="newick").nodes()) > 2

    report = world.report(tmp_path / "python")
    assert report == tmp_path / "python/report.html"
    for file in ["stats.csv", "phylogeny.csv", "final.png", "genomes.toml"]:
        assert (report.parent / file).read_bytes() == (out / file).read_bytes(), file
    assert world.image().tobytes() == gp.load(out / "final.gplate").image().tobytes()
    assert gp.load(out / "run.gprec").hash == world.hash


def test_a_scenario_is_a_name_a_path_a_text_or_a_dict(tmp_path):
    text = subprocess.check_output([BINARY, "scenarios", "phage"], text=True)
    (tmp_path / "mine.toml").write_text(text)
    forms = ["Phage", tmp_path / "mine.toml", str(tmp_path / "mine.toml"), text]
    hashes = {small(form).run(20).hash for form in [*forms, gp.scenario("phage")]}
    assert len(hashes) == 1
    assert "antibiotic" in gp.scenarios()["megaplate"]


def test_whole_numbers_are_integers_and_empty_positions_enter_no_mean():
    world = small().run(30)
    kinds = {name: world.plane(name).dtype.kind for name in ["alive", "nutrient", "age", "light"]}
    assert kinds == {"alive": "b", "nutrient": "i", "age": "i", "light": "f"}
    assert 0 < world.plane("alive").mean() < 1
    for name in ["growth", "optimum"]:
        assert world.plane(name).mean() == pytest.approx(world.stats[f"{name}_mean"].iloc[-1])
        np.testing.assert_array_equal(world.plane(name).mask, ~world.plane("alive"))


def test_a_wide_variable_keeps_every_bit(tmp_path):
    top = 2**32 - 1
    variables = {"loci": {"max": top, "start": top - 1}, "debt": {"min": -5, "max": 5, "start": -1}}
    model = {"world": {"biology": "blank"}, "variables": variables, "founders": [{"count": 9}]}
    world = small(model)
    assert world.plane("loci").compressed().tolist() == [top - 1] * 9
    assert world.plane("debt").compressed().tolist() == [-1] * 9
    world.report(tmp_path, export="loci")
    assert np.nanmax(np.load(tmp_path / "loci.npy")) == top - 1


@pytest.mark.parametrize(
    "domain",
    [
        {"max": 2**32 - 1},
        {"min": -(2**31), "max": 2**31 - 1},
        {"max": 400, "step": 1e-7},
        {"max": 2**32 - 1, "scale": [1000, 1004]},
        {"min": 2, "max": 6, "scale": [2, 6]},
    ],
)
def test_any_variable_is_drawn_along_its_whole_scale(domain):
    def colours(domain):
        ends = domain.get("scale", [domain.get("min", 0), domain["max"]])
        values = np.linspace(*ends, 5)
        model = {"world": {"biology": "blank"}, "variables": {"v": domain}, "founders": [{}]}
        world = small(model, size=(5, 1)).set_plane("v", [values])
        return np.asarray(world.image("v", zoom=1), int)

    plain = colours({"max": 4})
    assert len(np.unique(plain, axis=1)[0]) == 5
    np.testing.assert_allclose(colours(domain), plain, atol=4)


GRID = np.arange(32 * 48).reshape(32, 48) % 120
ARRAYS = {
    "list": GRID.tolist(),
    "fortran": np.asfortranarray(GRID),
    "strided": np.repeat(GRID, 2, axis=1)[:, ::2],
    "reversed": GRID[::-1].copy()[::-1],
    "frame": pd.DataFrame(GRID),
    **{kind: GRID.astype(kind) for kind in ["i1", ">u2", "u8", "f2", ">f4", "g", "O"]},
}


@pytest.mark.parametrize("form", ARRAYS)
def test_an_array_works_in_any_form(form):
    world = small("sectors").set_plane("nutrient", ARRAYS[form])
    np.testing.assert_array_equal(world.plane("nutrient"), GRID)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda world: world.set_plane("nutrient", GRID.T), r"48.*32.*32.*48|32.*48.*48.*32"),
        (lambda world: world.set_plane("nutrient", GRID - 1), "row 0, column 0.*-1|-1.*row 0"),
        (lambda world: world.set_plane("nutrient", [[1, 2], [3]]), "rectangle"),
        (lambda world: world.set_plane("nutrient", GRID.astype(str)), "array"),
        (lambda world: world.set_plane("nutrien", GRID), '"nutrient"'),
        (lambda world: world.kill(share=1.5), "^share"),
        (lambda world: world.kill(shar=0.5), '^shar.*"share"'),
        (lambda world: world.kill(share=float("nan")), "^share"),
        (lambda world: world.kill(when="enrgy > 3"), '"energy"'),
        (lambda world: world.inoculate("algae"), '"alga"'),
        (lambda world: world.run(-1), "^ticks"),
        (lambda world: world.run(0.5), "^ticks"),
        (lambda world: world.plane("enrgy"), '"energy"'),
        (lambda world: world.image("enrgy"), '"energy"'),
        (lambda world: small({"light": {"rate": 1000}}), "^light.rate"),
        (lambda world: small(size=(0, 3)), "0"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(mistake, words):
    world, untouched = small().run(5), small().run(5)
    with pytest.raises(ValueError, match=words):
        mistake(world)
    assert world.run(5).hash == untouched.run(5).hash


def test_a_glider_drawn_as_an_array_flies():
    start = np.zeros((8, 16), bool)
    start[:3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    world = gp.World(LIFE).set_plane("on", start).run(8)
    np.testing.assert_array_equal(world.plane("on"), np.roll(start, (2, 2), (0, 1)))


def test_every_event_is_a_method_and_a_steered_run_replays(steered, tmp_path):
    steered.save(tmp_path / "run.gprec")
    steered.save(tmp_path / "world.gplate")
    assert native("replay", tmp_path / "run.gprec")["hash"] == steered.hash
    later = native("run", tmp_path / "world.gplate", "--ticks=30")
    assert later["hash"] == steered.run(30).hash

    stats = steered.stats
    gained = stats[["births", "inoculated"]].sum().sum() - stats.filter(like="deaths_").sum().sum()
    assert gained == stats["population"].iloc[-1]


def test_arrays_choose_places():
    world = small().run(60)
    rich = world.plane("energy") > 80
    left = world.plane("alive") & ~rich.filled(False)
    assert 0 < left.sum() < world.plane("alive").sum()
    np.testing.assert_array_equal(world.kill(where=rich).plane("alive"), left)
    walled = small({"walls": [{"where": GRID > 100}], "founders": [{"organism": "alga"}]})
    np.testing.assert_array_equal(walled.plane("wall"), GRID > 100)


@pytest.mark.parametrize("copy", [gp.World.fork, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_copy_has_the_past_and_the_future_and_is_independent(copy):
    world = small().run(130)
    twin, other = copy(world), copy(world).kill(share=0.9)
    assert twin.run(90).hash == world.run(90).hash != other.run(90).hash
    pd.testing.assert_frame_equal(twin.stats, world.stats)
    assert world.fork(seed=2).run(9).hash != world.run(9).hash


def test_nothing_is_overwritten_unasked(tmp_path):
    world = small()
    for write in [world.save, world.report, lambda path, **keys: world.film(path, 9, **keys)]:
        path = tmp_path / f"{len(os.listdir(tmp_path))}.gif"
        write(path)
        with pytest.raises(FileExistsError, match="overwrite=True"):
            write(path)
        write(path, overwrite=True)
    with pytest.raises(FileNotFoundError):
        gp.load(tmp_path / "missing.gplate")


def test_a_stop_ends_a_run_and_another_run_lifts_it():
    stop = {"name": "full", "statistic": "population", "above": 10}
    world = small(set={"stop": [stop]}).run(1000)
    assert world.stopped == "full" and world.tick < 1000
    with pytest.warns(UserWarning, match="lifted"):
        assert world.run(1000).tick >= 1000
    assert world.kill().run(200).stopped == "extinction"
    with pytest.warns(UserWarning, match="dead"):
        world.run(1)


def test_other_threads_go_on_and_ctrl_c_leaves_the_world_whole():
    world = small()

    def interrupt():
        wait_for("a tick", lambda: world.tick > 0)
        signal.raise_signal(signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        world.run(1e12)
    signal.signal(signal.SIGINT, handler)
    assert world.run(7).hash == small().run(world.tick).hash


def later_hash(world):
    return world.run(20).hash


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_worlds_run_in_forked_processes():
    world = small().run(20)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(later_hash, [world]).get(60) == later_hash(world)


def test_a_sweep_gives_the_rows_of_single_runs_and_takes_more_seeds(tmp_path):
    vary = {"light.rate": np.float32([6.1, 9])}
    options = {"size": (32, 16), "ticks": 60, "vary": vary, "out": tmp_path}
    gp.sweep("genesis", seeds=1, **options)
    table = gp.sweep("genesis", seeds=2, **options)
    assert sorted(zip(table["light.rate"], table["seed"], strict=True)) == [
        (rate, seed) for rate in (6.1, 9) for seed in (1, 2)
    ]
    for _, row in table.iterrows():
        alone = small(size=(32, 16), seed=row["seed"], set={"light.rate": row["light.rate"]})
        assert alone.run(60).hash == row["hash"]
    assert list(pd.read_csv(tmp_path / "sweep.csv")) == list(table)

    world = small().run(40)
    forks = gp.sweep(world, ticks=30, seeds=[7, 8])
    assert list(forks["hash"]) == [world.fork(seed=seed).run(30).hash for seed in (7, 8)]


def test_the_package_has_the_command():
    command = [sys.executable, "-m", "gigaplate", "run", "--size=48x32", "--backend=cpu"]
    assert small().run(9).hash in subprocess.check_output([*command, "--ticks=9"], text=True)
    assert subprocess.run([*command, "--ticks=x"], capture_output=True).returncode == 2
