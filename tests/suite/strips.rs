//! A world in strips has the history, the files and the pictures that it has whole.

use std::io::Cursor;

use gigaplate_engine::parity::{Verdict, compare};
use gigaplate_engine::viewing::{Detail, Highlight, Layer};
use gigaplate_engine::{
    Area, BUILT_IN, Backend, Command, Export, Scenario, Simulation, Snapshot, View,
};
use pollster::FutureExt as _;

use crate::arrays::plane;
use crate::plate::{LAVAPIPE, adapter, assert_balanced, is_full_run};
use crate::program::{command, error_line, files_in, run_ok};
use crate::random_scenario::random_experiment;

/// A `c` is the CPU, and a `g` is one device that they all share.
fn several(letters: &str) -> Backend {
    let device = |letter| if letter == 'c' { Backend::Cpu } else { LAVAPIPE.clone() };
    Backend::Several(letters.chars().map(device).collect())
}

fn built_in(name: &str, size: &str) -> gigaplate_engine::ScenarioBuilder {
    Scenario::built_in(name).unwrap().size(size.parse().unwrap())
}

fn start(scenario: &Scenario, backend: &Backend) -> Simulation {
    Simulation::new(scenario, backend).block_on().unwrap()
}

fn saved(world: &mut Simulation) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.save(&mut bytes).block_on().unwrap();
    bytes
}

/// A snapshot holds the planes, the species, the totals and the tree of life.
#[track_caller]
fn assert_as_whole(scenario: &Scenario, backend: &Backend, ticks: u64) -> [Simulation; 2] {
    let mut pair = [backend, &Backend::Cpu].map(|backend| start(scenario, backend));
    let [cut, whole] = pair.each_mut().map(|world| {
        world.step(ticks).block_on().unwrap();
        (world.statistics().block_on().unwrap(), saved(world))
    });
    if cut != whole {
        let case = format!("{} at {} on {backend}", scenario.name(), scenario.size());
        let verdict = compare(scenario, [backend, &Backend::Cpu], ticks, 13).block_on().unwrap();
        if let Verdict::Differ(mismatch) = verdict {
            panic!("{case}: {mismatch}");
        }
        assert_eq!(cut.0, whole.0, "{case}");
        panic!("{case}: the snapshots differ");
    }
    assert_balanced(&cut.0);
    pair
}

#[test]
fn random_experiments_are_the_same_however_they_are_cut() {
    let cases = [
        ("37x49", "cc"),
        ("1x48", "cc"),
        ("130x75", "ccc"),
        ("530x62", "cc"),
        ("21x131", "ccccc"),
        ("66x101", "gcg"),
        ("128x80", "ggg"),
    ];
    assert!(cases.len() % 2 == 1, "or a case would never meet both kinds of edge");
    let count = cases.len() * if is_full_run() { 20 } else { 1 };
    let cases = cases.iter().cycle().zip(["wrapped", "walled"].iter().cycle());
    for (seed, (&(size, letters), edges)) in (3000..).zip(cases.take(count)) {
        let builder = random_experiment(seed, size, edges).set("world.species_slots", "290");
        let [mut world, _] = assert_as_whole(&builder.build().unwrap(), &several(letters), 90);
        let totals = world.statistics().block_on().unwrap().totals;
        assert!(size == "1x48" || totals.births.min(totals.new_species) > 10, "{seed}: {totals:?}");
    }
}

#[test]
fn built_in_scenarios_are_the_same_in_strips() {
    for (nth, own) in BUILT_IN.iter().enumerate() {
        // Each model is compiled again for a strip on a GPU, which is slow.
        let is_on_gpu = is_full_run() || ["phage", "life", "megaplate"].contains(&own.name);
        let scenario = built_in(own.name, ["90x203", "64x186"][nth % 2]).build().unwrap();
        assert_as_whole(&scenario, &several(if is_on_gpu { "cgc" } else { "ccc" }), 120);
    }
}

#[test]
fn a_field_is_empty_beyond_a_walled_edge() {
    let text = "
        world = { size = '6x70', edges = 'walled', biology = 'blank' }
        fields = { sugar = { max = 9, start = 5 }, seen = { max = 99 } }
        reactions = [{ name = 'look', do = 'seen = north.sugar + 2 * south.sugar' }]";
    let scenario = Scenario::from_toml("edges", text).build().unwrap();
    for letters in ["cc", "gg"] {
        let [mut world, _] = assert_as_whole(&scenario, &several(letters), 1);
        let (_, seen) = plane(&mut world, "seen");
        assert_eq!([0, 1, 69].map(|y| seen[6 * y]), [10.0, 15.0, 5.0]);
    }
}

#[test]
fn species_that_cross_between_rare_censuses_keep_their_tree() {
    // Tall strips have halos that last for four ticks, and every species is kept.
    let builder = built_in("crowded", "12x3403").set("mutation.scale", "30");
    let builder = builder.set("lineage.established", "0").set("world.census_interval", "70");
    for letters in ["cc", "gg"] {
        let pair = assert_as_whole(&builder.build().unwrap(), &several(letters), 150);
        let [cut, whole] = pair.map(|mut world| world.lineage().block_on().unwrap());
        assert!(cut == whole && whole.species.len() > 2000, "{}", whole.species.len());
    }
}

#[test]
fn idle_tiles_of_a_strip_wake_for_what_comes_through_its_halo() {
    let text =
        "founders = [{ organism = 'alga', count = 30, where = { x = [0, 40], y = [780, 790] } }]";
    let scenario = Scenario::from_toml("a colony", text).size("128x1600".parse().unwrap());
    let [mut world, _] = assert_as_whole(&scenario.build().unwrap(), &several("gg"), 400);
    let beyond = world.sites(0..128, 810..820).block_on().unwrap();
    assert!(beyond.iter().any(|site| site.cell.is_some()));
}

fn evolved(name: &str, letters: &str) -> [Simulation; 2] {
    let builder = built_in(name, "70x139");
    let builder = if name == "crowded" { builder.set("mutation.scale", "20") } else { builder };
    let scenario = builder.build().unwrap();
    [&several(letters), &Backend::Cpu].map(|backend| {
        let mut world = start(&scenario, backend);
        world.step(137).block_on().unwrap();
        world
    })
}

#[track_caller]
fn assert_same<T: PartialEq>(
    pair: &mut [Simulation; 2],
    ask: impl AsyncFn(&mut Simulation) -> gigaplate_engine::Result<T>,
) -> T {
    let [cut, whole] = pair.each_mut().map(|world| ask(world).block_on().unwrap());
    assert!(cut == whole);
    whole
}

#[test]
fn everything_that_is_read_from_strips_is_as_from_a_whole_world() {
    for (name, letters) in [("crowded", "cgcc"), ("forest", "cc")] {
        let pair = &mut evolved(name, letters);
        assert_same(pair, async |world| world.sites(0..70, 0..139).await);
        assert_same(pair, async |world| world.specimens(9).await);
        assert_same(pair, async |world| world.trait_histograms().await);
        assert_same(pair, async |world| world.lineage().await);
        for at in (0..139).map(|y| [y / 2, y]) {
            assert_same(pair, async |world| world.inspect(at).await);
        }
        let planes: Vec<_> = pair[0].scenario().quantities().map(|own| own.key).collect();
        for plane in planes {
            assert_same(pair, async |world| {
                let export = Export::new(world.scenario(), plane)?;
                world.export(&export).await?.next_band_as(|value| value).await
            });
        }
        let views = pair[0].scenario().views();
        for (view, block) in views.into_iter().zip([1, 2, 4, 16, 64, 1024].into_iter().cycle()) {
            assert_same(pair, async |world| world.picture_of(view, 3..70, 9..139, block).await);
        }
        let leader =
            assert_same(pair, async |world| world.statistics().await).leader.clone().unwrap();
        let highlight = &Highlight::Species(leader.id);
        assert!(assert_same(pair, async |world| world.locate(highlight).await).is_some());
        let layers = [Detail::Cells, Detail::Ground, Detail::Blocks(32)];
        let layers = &layers.map(|detail| Layer::new(0..64, 20..130, detail));
        assert_same(pair, async |world| {
            world.draw(View::Clade, highlight, layers).await?.pixels.read().await
        });
    }
}

#[test]
fn a_species_is_killed_in_every_strip_and_sown_from_any() {
    let pair = &mut evolved("crowded", "gcc");
    assert_same(pair, async |world| {
        world.command("{ do = 'stir' }").await?;
        world.step(3).await
    });
    let specimens = assert_same(pair, async |world| world.specimens(255).await);
    let mutant = specimens.iter().find(|own| own.id.born() > 0).unwrap();
    let killed = assert_same(pair, async |world| {
        let before = world.statistics().await?.population;
        world.command(&format!("{{ do = 'kill', strain = '{}' }}", mutant.id)).await?;
        Ok(before - world.statistics().await?.population)
    });
    assert!(killed == mutant.population && killed > 3, "{killed}");

    let mut fresh = evolved("crowded", "cgc");
    for (fresh, source) in fresh.iter_mut().zip(pair) {
        let sowing = Command::sow(Area::everywhere()).count(900).unwrap();
        fresh.transfer(source, &sowing).block_on().unwrap();
        fresh.step(80).block_on().unwrap();
    }
    assert!(saved(&mut fresh[0]) == saved(&mut fresh[1]));
}

#[test]
fn a_snapshot_from_any_strips_goes_on_in_any_others() {
    let [cut, mut whole] = evolved("crowded", "cc");
    let mut world = cut;
    for letters in ["cgcgc", "c", "ccc"] {
        let snapshot = Snapshot::open("cut", Cursor::new(saved(&mut world))).unwrap();
        world = Simulation::load(snapshot, &several(letters)).block_on().unwrap();
        for world in [&mut world, &mut whole] {
            world.step(111).block_on().unwrap();
        }
        assert!(saved(&mut world) == saved(&mut whole), "{letters}");
    }
}

#[test]
fn a_world_of_earlier_rules_moves_into_strips() {
    let file = std::fs::read("tests/fixtures/format-1/tick-1133.gplate").unwrap();
    let [cut, whole] = [&several("cg"), &Backend::Cpu].map(|backend| {
        let snapshot = Snapshot::open("old", Cursor::new(&file)).unwrap();
        let mut world = Simulation::load(snapshot, backend).block_on().unwrap();
        assert!(world.scenario().size().height() >= 48, "it is too short to be cut");
        world.step(180).block_on().unwrap();
        saved(&mut world)
    });
    assert!(cut == whole);
}

#[test]
fn two_adapters_share_a_run() {
    let folder = tempfile::tempdir().unwrap();
    let run = |flags: &str| {
        command(folder.path(), &format!("run crowded --size 75x53 --ticks 30 {flags}"))
    };
    run_ok(&mut run("--backend cpu --out whole"));
    let output = run("--adapter llvmpipe,SwiftShader --out cut").output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && said.contains(") and SwiftShader"), "{said}");
    let [cut, whole] = ["cut", "whole"].map(|name| files_in(&folder.path().join(name)));
    for name in ["final.gplate", "stats.csv", "phylogeny.csv", "final.png"] {
        assert!(cut[name] == whole[name], "{name}");
    }
    let missing = error_line(run("--adapter llvmpipe --adapter voodoo").output().unwrap(), 1);
    assert!(missing.contains("\"voodoo\""), "{missing}");
}

#[test]
#[ignore = "it takes a minute on a software driver"]
fn a_world_larger_than_a_browsers_buffer_is_cut_by_itself() {
    let scenario = built_in("crowded", "8200x4101").build().unwrap();
    let [cut, whole] = [&adapter("llvmpipe", true), &Backend::Cpu].map(|backend| {
        let mut world = start(&scenario, backend);
        world.step(12).block_on().unwrap();
        (world.hash().block_on().unwrap(), world.statistics().block_on().unwrap())
    });
    assert_eq!(cut, whole);
}
