//! Generations against theory, and the sizes of clones.

use gigaplate_engine::experiment::{Column, newick, phylogeny_table, species_table};
use gigaplate_engine::{Backend, Simulation, Statistics};
use pollster::FutureExt as _;

use crate::plate::{LAVAPIPE, Plate};
use crate::snapshots::{loaded, saved};

/// Cells that divide wherever there is room, and never die.
fn culture(size: &str, placement: &str) -> Plate {
    let plate = Plate::wrapped(size).set("light.rate", 100).set("division.chance", 0.25);
    plate.inoculate("when energy above 50: divide", "", placement)
}

fn after(world: &mut Simulation, ticks: u64) -> Statistics {
    world.step(ticks).block_on().unwrap();
    world.statistics().block_on().unwrap()
}

fn start(plate: &Plate, backend: &Backend) -> Simulation {
    Simulation::new(&plate.scenario(), backend).block_on().unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found - expected).abs() <= share * expected, "{found} against {expected}");
}

#[test]
fn n_doublings_from_one_cell_are_n_generations() {
    let mut world = start(&culture("32x32", "count = 1"), &Backend::Cpu);
    for _ in 0..20 {
        let now = after(&mut world, 17);
        assert_near(now.generations, (now.population as f64).log2(), 1e-12);
    }
    assert_near(after(&mut world, 0).generations, 10.0, 1e-12);
}

#[test]
fn each_transfer_adds_the_logarithm_of_its_dilution() {
    let plate = culture("32x32", "share = 1");
    let by_events = plate.clone().with("[[events]]; every = 170; do = 'kill'; count = 992");
    let mut steered = start(&plate, &Backend::Cpu);
    for _ in 0..3 {
        steered.step(170).block_on().unwrap();
        steered.command("{ do = 'kill', count = 992 }").block_on().unwrap();
    }
    assert_near(after(&mut steered, 169).generations, 15.0, 1e-12);
    assert_near(after(&mut start(&by_events, &Backend::Cpu), 679).generations, 15.0, 1e-12);
}

#[test]
fn a_steady_state_has_its_turnover_over_ln_2() {
    let plate = culture("32x32", "share = 1");
    let washed_out = plate.clone().with("[[events]]; every = 1; do = 'kill'; share = 0.01");
    for plate in [plate.set("death.background", 0.01), washed_out] {
        let generations = after(&mut start(&plate, &Backend::Cpu), 1000).generations;
        assert_near(generations, 0.01 * 1000.0 / std::f64::consts::LN_2, 0.03);
    }
}

#[test]
fn growth_with_death_is_near_the_sum_over_single_ticks() {
    let plate = culture("48x48", "count = 20").set("death.background", 0.01);
    let mut world = start(&plate, &Backend::Cpu);
    let (mut last, mut expected) = (after(&mut world, 0), 0.0);
    for _ in 0..300 {
        let now = after(&mut world, 1);
        let births = now.totals.births - last.totals.births;
        expected += (1.0 + births as f64 / last.population as f64).log2();
        last = now;
    }
    assert_near(last.generations, expected, 0.02);
}

#[test]
fn the_count_is_the_same_however_the_world_is_run() {
    let plate = culture("16x16", "count = 3")
        .set("death.background", 0.02)
        .with("[[events]]; every = 70; do = 'kill'; share = 0.8");
    let expected = after(&mut start(&plate, &Backend::Cpu), 230).generations;
    assert!(expected > 10.0);
    for census in [7, 1000] {
        let plate = plate.clone().set("world.census_interval", census);
        assert_eq!(after(&mut start(&plate, &Backend::Cpu), 230).generations, expected);
    }
    let mut world = start(&plate, &Backend::Cpu);
    for (ticks, backend) in [(33, &Backend::Cpu), (37, &*LAVAPIPE), (130, &Backend::Cpu)] {
        after(&mut world, ticks);
        world = loaded(&saved(&mut world), backend).unwrap();
    }
    assert_eq!(after(&mut world, 30).generations, expected);
}

#[test]
fn the_clones_of_first_mutants_hold_every_mutant_cell() {
    let plate = culture("32x32", "count = 1").set("mutation.scale", 1);
    let mut world = start(&plate.set("mutation.resistance", 0.1), &Backend::Cpu);
    let (now, lineage) = (after(&mut world, 250), world.lineage().block_on().unwrap());
    let table = phylogeny_table(&lineage);
    let whole = |name| match table.column(name) {
        Some(Column::Whole(numbers)) => numbers,
        other => panic!("{other:?}"),
    };
    let (depths, clones) = (whole("speciations"), whole("clone_population"));
    let at_depth = |depth: u64| -> u64 {
        depths.iter().zip(&clones).filter(|(own, _)| **own == depth).map(|(_, cells)| cells).sum()
    };
    assert_eq!([at_depth(0), at_depth(1)], [now.population, now.mutant_cells]);
    assert!(now.mutant_cells > 100 && at_depth(2) > 0);

    let living = species_table(&lineage);
    let Some(Column::Whole(cells)) = living.column("population") else { panic!() };
    assert!(cells.is_sorted_by(|a, b| a >= b) && cells.len() as u64 == now.species);
    assert_eq!(newick(&lineage).matches(':').count(), table.len());
}
