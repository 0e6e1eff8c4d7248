//! Saving, loading, recording and replaying change nothing.

use std::io::Cursor;

use gigaplate_engine::{Backend, Recording, Scenario, Simulation, Snapshot, Stop};
use pollster::FutureExt as _;

use crate::plate::{LAVAPIPE, Plate, assert_balanced};
use crate::random_scenario::{random_experiment, random_scenario};

pub const COMMANDS: [&str; 5] = [
    "{ do = 'kill', share = 0.1 }",
    "do = 'inoculate'\norganism = 'guest'\ncount = 30\n[organisms.guest]\ngenome = 'otherwise: divide'",
    "{ do = 'set', key = 'light.rate', value = 55 }",
    "{ do = 'paint', map = 'antibiotic', value = 2, where = { radius = 9 } }",
    "{ do = 'reseed', seed = 4 }",
];

pub fn saved(world: &mut Simulation) -> Vec<u8> {
    let mut file = Vec::new();
    world.save(&mut file).block_on().unwrap();
    file
}

pub fn loaded(file: &[u8], backend: &Backend) -> gigaplate_engine::Result<Simulation> {
    Simulation::load(Snapshot::open("saved.gplate", Cursor::new(file))?, backend).block_on()
}

fn run_with_commands(scenario: &Scenario, backend: &Backend, ticks: u64) -> Simulation {
    let mut world = Simulation::new(scenario, backend).block_on().unwrap();
    world.step(ticks - 5).block_on().unwrap();
    for command in COMMANDS {
        world.step(1).block_on().unwrap();
        world.command(command).block_on().unwrap();
    }
    world
}

#[track_caller]
fn assert_same(one: &mut Simulation, other: &mut Simulation) {
    assert_eq!(one.hash().block_on(), other.hash().block_on());
    assert_eq!(one.statistics().block_on(), other.statistics().block_on());
    assert!(one.lineage().block_on() == other.lineage().block_on(), "the lineages differ");
    assert!(saved(one) == saved(other), "the snapshots differ");
}

#[test]
fn a_world_goes_on_from_a_snapshot_as_if_it_had_never_stopped() {
    // Censuses are 20 ticks apart and a year is 64, so tick 47 is between two censuses and in mid-autumn.
    let cases =
        [(1, "75x41", "wrapped", 47), (2, "64x33", "walled", 47), (3, "50x50", "wrapped", 60)];
    for (seed, size, edges, pause) in cases {
        let scenario = random_experiment(seed, size, edges)
            .set("world.census_interval", "20")
            .set("seasons.length", "64")
            .set("lineage", "{ established = 3, budget = 100 }")
            .build()
            .unwrap();
        let mut straight = run_with_commands(&scenario, &Backend::Cpu, pause);
        straight.step(93).block_on().unwrap();
        let (now, lineage) =
            (straight.statistics().block_on().unwrap(), straight.lineage().block_on().unwrap());
        assert!(now.totals.births > 500 && now.totals.conflicts > 0 && lineage.species.len() > 50);
        for (before, after) in [(&Backend::Cpu, &*LAVAPIPE), (&LAVAPIPE, &Backend::Cpu)] {
            let file = saved(&mut run_with_commands(&scenario, before, pause));
            let mut resumed = loaded(&file, after).unwrap();
            assert!(saved(&mut resumed) == file);
            resumed.step(93).block_on().unwrap();
            assert_same(&mut resumed, &mut straight);
            assert_balanced(&resumed.statistics().block_on().unwrap());
        }
    }
}

#[test]
fn saving_and_inspecting_change_nothing() {
    let scenario = random_scenario(5, "40x40", "wrapped").build().unwrap();
    for backend in [&Backend::Cpu, &LAVAPIPE] {
        let [mut watched, mut alone] =
            [(); 2].map(|()| Simulation::new(&scenario, backend).block_on().unwrap());
        alone.step(49).block_on().unwrap();
        for _ in 0..7 {
            saved(&mut watched);
            watched.lineage().block_on().unwrap();
            watched.specimens(3).block_on().unwrap();
            watched.step(7).block_on().unwrap();
        }
        assert_same(&mut watched, &mut alone);
    }
}

#[test]
fn a_world_of_several_blocks_comes_back_whole() {
    let scenario = Scenario::built_in("crowded").unwrap().size("2051x1100".parse().unwrap());
    let mut world = Simulation::new(&scenario.build().unwrap(), &Backend::Cpu).block_on().unwrap();
    world.step(3).block_on().unwrap();
    assert_same(&mut loaded(&saved(&mut world), &LAVAPIPE).unwrap(), &mut world);
}

#[test]
fn a_stopped_world_stays_stopped_until_a_command() {
    let plate = Plate::walled("4x4").cell([1, 1], "rest", "").set("cost.upkeep", 50);
    let mut world = Simulation::new(&plate.scenario(), &Backend::Cpu).block_on().unwrap();
    world.step(500).block_on().unwrap();
    let mut world = loaded(&saved(&mut world), &Backend::Cpu).unwrap();
    assert_eq!((world.tick(), world.stopped()), (100, Some(&Stop::Extinction)));
    world.command("{ do = 'inoculate', organism = 'alga' }").block_on().unwrap();
    world.step(1).block_on().unwrap();
    assert_eq!((world.tick(), world.statistics().block_on().unwrap().population), (101, 16));
}

#[test]
fn a_recording_replays_its_commands_on_the_other_backend() {
    let scenario = random_scenario(6, "33x31", "wrapped").build().unwrap();
    for (recorder, player) in [(&Backend::Cpu, &*LAVAPIPE), (&LAVAPIPE, &Backend::Cpu)] {
        let mut world = run_with_commands(&scenario, recorder, 30);
        world.command("{ do = 'stir' }").block_on().unwrap();
        assert!(world.command("{ do = 'kil' }").block_on().is_err());
        let mut file = Vec::new();
        world.recording().block_on().unwrap().write(&mut file).unwrap();
        let recording = Recording::read("run.gprec", Cursor::new(&file)).unwrap();
        assert!(file.len() < 4096 && recording.commands() == 6);
        let mut replayed = Simulation::replay(&recording, player).block_on().unwrap();
        replayed.step(30).block_on().unwrap();
        assert_eq!(replayed.hash().block_on(), world.hash().block_on());
        assert!(replayed.lineage().block_on() == world.lineage().block_on());
    }
}

#[test]
fn a_long_recording_keeps_a_bounded_number_of_hashes() {
    let plate = Plate::walled("1x1").cell([0, 0], "rest", "").set("world.census_interval", 100_000);
    let mut world = Simulation::new(&plate.scenario(), &Backend::Cpu).block_on().unwrap();
    world.step(130_000).block_on().unwrap();
    let recording = world.recording().block_on().unwrap();
    assert_eq!(recording.checks(), 130 + 2);
    let mut replayed = Simulation::replay(&recording, &Backend::Cpu).block_on().unwrap();
    replayed.step(130_000).block_on().unwrap();
    assert_eq!(replayed.recording().block_on().unwrap(), recording);
}
