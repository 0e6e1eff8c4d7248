//! The size of the species table, and when its slots are freed, affect no result.

use gigaplate_engine::{Backend, Scenario, ScenarioBuilder, Simulation, View};
use pollster::FutureExt as _;

use crate::mutation::mutating_parents;
use crate::plate::{LAVAPIPE, Plate};
use crate::snapshots::saved;

/// Half of all births mutate, and cells soon die, so slots are used again and again.
fn high_turnover() -> ScenarioBuilder {
    let builder = Scenario::built_in("crowded").unwrap().size("48x40".parse().unwrap());
    let short_lived =
        "[{ do = 'inoculate', organism = 'hunter', count = 2, energy = 1, every = 30 }]";
    builder.set("mutation.point", "0.5").set("death.background", "0.03").set("events", short_lived)
}

fn after(builder: ScenarioBuilder, backend: &Backend, ticks: u64) -> Simulation {
    let mut world = Simulation::new(&builder.build().unwrap(), backend).block_on().unwrap();
    world.step(ticks).block_on().unwrap();
    world
}

#[test]
fn every_mutant_founds_a_species_however_small_the_table_starts() {
    let after = mutating_parents("128x128", "insert", 1.0).set("world.species_slots", 257).run(1);
    let totals = after.statistics.totals;
    assert!(totals.births > 1000);
    assert_eq!([totals.mutations, totals.new_species], [totals.births; 2]);
    assert_eq!(after.statistics.species, 1 + totals.births);
    for ([x, y], child) in after.cells().filter(|(_, cell)| cell.age == 0) {
        assert_eq!(child.species.to_string(), format!("t1s{}", 256 + 128 * y + x));
    }
}

#[test]
fn a_table_of_more_slots_than_one_row_of_workgroups_is_counted_and_freed() {
    let plate = mutating_parents("640x640", "insert", 1.0)
        .set("founders.1.share", 0.4)
        .set("world.census_interval", 2);
    let plate = plate.set("death.background", 0.2);
    let statistics = plate.run(3).statistics;
    assert!(
        statistics.species > 140_000 && statistics.totals.mutations_lost == 0,
        "{}",
        statistics.species
    );
}

#[test]
fn the_world_and_species_names_do_not_depend_on_table_size_or_census_interval() {
    let seen = |backend: &Backend, slots: &str, census: &str| {
        let builder =
            high_turnover().set("world.species_slots", slots).set("world.census_interval", census);
        let mut world = after(builder, backend, 200);
        let statistics = world.statistics().block_on().unwrap();
        let lineage = world.lineage().block_on().unwrap();
        let living = lineage.species.iter().filter(|taxon| taxon.extinct.is_none());
        let descent: Vec<_> =
            living.map(|own| (own.id, own.parent.map(|nth| lineage.species[nth].id))).collect();
        let pictures = [View::Species, View::Resistance]
            .map(|view| world.picture(view, 64).block_on().unwrap());
        let sites = world.sites(0..48, 0..40).block_on().unwrap();
        (
            statistics.totals,
            statistics.whole,
            world.hash().block_on().unwrap(),
            descent,
            pictures,
            sites,
        )
    };
    let expected = seen(&Backend::Cpu, "100000", "100");
    assert!(expected.0.new_species > 4000 && expected.0.mutations_lost == 0, "{:?}", expected.0);
    for (slots, census) in [("257", "1"), ("257", "1000000"), ("5000", "37")] {
        for backend in [&Backend::Cpu, &LAVAPIPE] {
            assert!(
                seen(backend, slots, census) == expected,
                "{slots} slots, every {census}, {backend}"
            );
        }
    }
}

#[test]
fn collections_between_censuses_leave_no_trace_in_the_tree_or_a_snapshot() {
    let builder = || {
        high_turnover()
            .set("world.census_interval", "25")
            .set("lineage", "{ established = 2, budget = 100 }")
    };
    let mut straight = after(builder(), &Backend::Cpu, 250);
    let expected = (straight.lineage().block_on().unwrap(), saved(&mut straight));
    let (thinned, clades) = (expected.0.thinned, expected.0.clades.len());
    assert!(thinned > 0 && clades > 5, "{thinned} thinned, {clades} clades");
    for backend in [&Backend::Cpu, &LAVAPIPE] {
        let mut watched = after(builder(), backend, 0);
        for _ in 0..25 {
            // Each picture of clades triggers a collection.
            watched.picture(View::Clade, 64).block_on().unwrap();
            watched.step(10).block_on().unwrap();
        }
        assert!(
            (watched.lineage().block_on().unwrap(), saved(&mut watched)) == expected,
            "{backend}"
        );
    }
}

#[test]
fn an_organism_is_one_species_and_stays_in_the_tree() {
    let plate = Plate::walled("4x4")
        .cell([1, 1], "rest", "")
        .set("cost.upkeep", 30)
        .set("world.census_interval", 10);
    let plate =
        plate.with("[[events]]; at = 25; do = 'inoculate'; organism = 'organism1'; count = 3");
    let mut world = Simulation::new(&plate.scenario(), &Backend::Cpu).block_on().unwrap();
    for (ticks, population, extinct) in [(20, 0, Some(10)), (6, 3, None), (10, 0, Some(30))] {
        world.step(ticks).block_on().unwrap();
        let species = world.lineage().block_on().unwrap().species;
        let found: Vec<_> =
            species.iter().map(|own| (own.id.to_string(), own.population, own.extinct)).collect();
        assert_eq!(found, [("t0s0".to_owned(), population, extinct)]);
    }
}
