//! Saving a world while it runs on.

use std::ops::ControlFlow;

use gigaplate_engine::experiment::{Checkpoints, Error, OutputOptions, Run, RunFolder};
use gigaplate_engine::runtime::{Gpu, GpuOptions};
use gigaplate_engine::{Backend, Scenario, Simulation};
use pollster::FutureExt as _;

use crate::plate::LAVAPIPE;
use crate::snapshots::saved;

fn scenario(name: &str) -> Scenario {
    let scenario = Scenario::built_in(name).unwrap().size("64x48".parse().unwrap());
    let scenario = scenario.set("world.census_interval", "20");
    if name == "crowded" { scenario.set("mutation.scale", "10") } else { scenario }.build().unwrap()
}

fn world_at(scenario: &Scenario, backend: &Backend, tick: u64) -> Simulation {
    let mut world = Simulation::new(scenario, backend).block_on().unwrap();
    world.step(tick).block_on().unwrap();
    world
}

fn check_captures(scenario: &Scenario) {
    let mut world = world_at(scenario, &LAVAPIPE, 0);
    // At a census and between two. Nothing is read until the world has run on, and is gone.
    let captures = [20, 33].map(|tick| {
        world.step(tick - world.tick()).block_on().unwrap();
        (tick, world.capture().block_on().unwrap().unwrap())
    });
    world.step(17).block_on().unwrap();
    assert!(saved(&mut world) == saved(&mut world_at(scenario, &Backend::Cpu, 50)));
    drop(world);
    for (tick, capture) in captures {
        let draining = capture.drain(async |capture| {
            let mut bytes = Vec::new();
            capture.save(&mut bytes).await.map(|()| bytes)
        });
        let expected = saved(&mut world_at(scenario, &Backend::Cpu, tick));
        assert!(draining.finish().block_on().unwrap() == expected, "at tick {tick}");
    }
}

#[test]
fn a_capture_gives_the_bytes_of_a_save_however_the_world_goes_on() {
    check_captures(&scenario("crowded"));
}

#[test]
#[ignore = "compiles each model's shaders; tests/run --full runs it"]
fn captures_hold_variables_and_fields() {
    ["chemotaxis", "phage", "plasmid"].into_iter().for_each(|name| check_captures(&scenario(name)));
}

#[test]
fn there_is_no_capture_on_the_cpu_or_without_room() {
    let scenario = scenario("crowded");
    assert!(world_at(&scenario, &Backend::Cpu, 0).capture().block_on().unwrap().is_none());

    let options = GpuOptions::default().allow_software(true).named("llvmpipe");
    let gpu = Gpu::request(&options.memory_budget(100 << 20)).block_on().unwrap();
    let mut world = world_at(&scenario, &Backend::Gpu(gpu.clone()), 0);
    let before = saved(&mut world);
    let words_left = ((100 << 20) - gpu.memory().in_use as usize) / 4;
    let _the_rest = gpu.buffer::<u32>("the rest", words_left - 64 * 48).block_on().unwrap();
    assert!(world.capture().block_on().unwrap().is_none());
    assert!(saved(&mut world) == before);
}

#[test]
fn a_run_on_a_gpu_has_its_checkpoint_when_it_returns_and_reports_one_that_fails() {
    let (folder, scenario) = (tempfile::tempdir().unwrap(), scenario("crowded"));
    let mut options = OutputOptions::default();
    options.checkpoints = Checkpoints::At("10".parse().unwrap());
    let claimed = RunFolder::claim(folder.path(), &scenario, 0..=50, &options).unwrap();
    let mut run = Run::new(world_at(&scenario, &LAVAPIPE, 0), Some(claimed)).unwrap();
    let mut run_to = |end| {
        let outcome = run.run_to(end, |_| ControlFlow::Continue(())).block_on();
        (outcome, run.last_snapshot().map(|(tick, path)| (tick, std::fs::read(path).unwrap())))
    };
    let (outcome, checkpoint) = run_to(35);
    assert!(outcome.is_ok() && checkpoint.as_ref().unwrap().0 == 30);
    let mut resumed =
        crate::snapshots::loaded(&checkpoint.as_ref().unwrap().1, &Backend::Cpu).unwrap();
    assert_eq!(resumed.hash().block_on(), world_at(&scenario, &Backend::Cpu, 30).hash().block_on());

    std::fs::create_dir(folder.path().join("checkpoint.gplate.partial")).unwrap();
    let (outcome, latest) = run_to(45);
    assert!(matches!(outcome, Err(Error::Write { .. })) && latest == checkpoint);
}
