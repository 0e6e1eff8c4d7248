//! Drift, genome mutations and the census.

use std::collections::HashSet;

use gigaplate_engine::{Backend, Cell, Genome, PARAMETERS, Simulation, Stop};
use pollster::FutureExt as _;

use crate::plate::{Outcome, Plate, assert_share};

const GENOME: &str = "resistance 5; immunity 50; when energy above 5: divide; when age above 900: feed; otherwise: rest";

/// Sparsely placed parents, with one kind of mutation at a given probability and no other.
pub fn mutating_parents(size: &str, kind: &str, probability: f64) -> Plate {
    let plate = Plate::wrapped(size).inoculate(
        GENOME,
        "diet = 50; armour = 50; key = 1; tag = 62",
        "share = 0.1",
    );
    let kinds = PARAMETERS.iter().filter(|parameter| parameter.key.starts_with("mutation."));
    kinds
        .fold(plate, |plate, parameter| plate.set(parameter.key, 0))
        .set("mutation.scale", 1)
        .set(&format!("mutation.{kind}"), probability)
}

pub fn children(after: &Outcome) -> impl Iterator<Item = ([u32; 2], &Cell)> {
    after.cells().filter(|(_, cell)| cell.age == 0)
}

/// The genome's lines, with `otherwise:` normalised to `when possible:`.
fn lines(genome: &Genome) -> Vec<String> {
    genome.to_string().replace("otherwise:", "when possible:").lines().map(str::to_owned).collect()
}

fn mutants(kind: &str) -> (Vec<String>, Vec<Vec<String>>) {
    let after = mutating_parents("64x64", kind, 0.5).run(1);
    let mutants: Vec<_> = children(&after)
        .filter(|(_, cell)| cell.species.born() != 0)
        .map(|(_, cell)| lines(&cell.genome))
        .collect();
    assert!(mutants.len() > 50 && mutants.len() as u64 == after.statistics.totals.new_species);
    assert_eq!(after.statistics.species, 1 + after.statistics.totals.new_species);
    (lines(&GENOME.replace(';', "\n").parse().unwrap()), mutants)
}

#[test]
fn each_trait_drifts_at_its_probability_and_within_its_step() {
    type Read = fn(&Cell) -> f64;
    let traits: [(&str, Read, &[f64]); 5] = [
        ("diet", |cell| cell.diet.into(), &[48.0, 49.0, 51.0, 52.0, 50.0]),
        ("armour", |cell| cell.armour.into(), &[48.0, 49.0, 51.0, 52.0, 50.0]),
        ("key", |cell| cell.key.into(), &[63.0, 0.0, 2.0, 3.0, 1.0]),
        ("tag", |cell| cell.tag.into(), &[60.0, 61.0, 63.0, 0.0, 62.0]),
        ("optimum", |cell| cell.optimum, &[24.5, 24.75, 25.25, 25.5, 25.0]),
    ];
    for (name, read, values) in traits {
        let step = if name == "optimum" { 0.5 } else { 2.0 };
        let after =
            mutating_parents("512x512", name, 0.2).set(&format!("step.{name}"), step).run_on_cpu(1);
        for (&value, share) in values.iter().zip([0.05, 0.05, 0.05, 0.05, 0.8]) {
            let seen = children(&after).filter(|(_, cell)| read(cell) == value).count();
            assert_share(seen as u64, after.statistics.totals.births, share);
        }
        assert_eq!(after.statistics.species, 1);
    }
}

#[test]
fn genome_traits_mutate_by_their_step() {
    for (kind, values) in [
        ("resistance", ["4", "6"]),
        ("immunity", ["0", "100"]),
        ("affinity", ["90", "110"]),
        ("growth", ["99", "101"]),
    ] {
        let (parent, mutants) = mutants(kind);
        let expected = values
            .map(|value| lines(&format!("{}\n{kind} {value}", parent.join("\n")).parse().unwrap()));
        assert_eq!(mutants.into_iter().collect::<HashSet<_>>(), HashSet::from(expected));
    }
}

#[test]
fn rules_are_inserted_deleted_duplicated_reordered_and_changed() {
    let without = |all: &[String], nth: usize| [&all[..nth], &all[nth + 1..]].concat();
    let one_longer =
        |long: &[String], short: &[String]| (0..long.len()).any(|nth| without(long, nth) == short);
    let rules =
        |all: &[String]| all.iter().filter(|line| line.contains(':')).cloned().collect::<Vec<_>>();
    let (parent, inserted) = mutants("insert");
    assert!(inserted.iter().all(|mutant| one_longer(mutant, &parent)));
    assert!(inserted.iter().collect::<HashSet<_>>().len() > 50);
    assert!(mutants("delete").1.iter().all(|mutant| one_longer(&rules(&parent), &rules(mutant))));
    assert!(mutants("duplicate").1.iter().all(
        |mutant| one_longer(mutant, &parent) && mutant.iter().all(|line| parent.contains(line))
    ));
    let sorted = |all: &[String]| all.iter().cloned().collect::<std::collections::BTreeSet<_>>();
    assert!(
        mutants("reorder")
            .1
            .iter()
            .all(|mutant| *mutant != parent && sorted(mutant) == sorted(&parent))
    );
    for mutant in mutants("point").1 {
        let changed =
            rules(&mutant).iter().zip(rules(&parent)).filter(|(new, old)| *new != old).count();
        assert!(mutant != parent && rules(&mutant).len() == 3 && changed <= 1, "{mutant:?}");
    }
}

#[test]
fn a_rare_mutation_happens_at_its_probability() {
    let totals = mutating_parents("2048x1024", "growth", 0.002).totals_on_cpu(2);
    assert_share(totals.mutations, totals.births, 0.002);
}

#[test]
fn a_mutation_that_changes_nothing_is_not_counted() {
    let totals = mutating_parents("256x256", "reorder", 1.0).run(1).statistics.totals;
    // One swap in three picks the same of the three rules twice.
    assert_share(totals.mutations, totals.births, 2.0 / 3.0);
    assert_eq!(totals.mutations, totals.new_species);
}

#[test]
fn extinction_stops_a_run_at_the_next_census() {
    let plate = Plate::walled("4x4")
        .cell([1, 1], "rest", "")
        .set("cost.upkeep", 30)
        .set("world.census_interval", 10);
    let mut world = Simulation::new(&plate.scenario(), &Backend::Cpu).block_on().unwrap();
    world.step(1000).block_on().unwrap();
    assert_eq!((world.tick(), world.stopped()), (10, Some(&Stop::Extinction)));
    let rescued = plate
        .with("[[events]]; at = 25; do = 'inoculate'; organism = 'organism1'; count = 3")
        .run(1000);
    assert_eq!((rescued.statistics.tick, rescued.statistics.totals.deaths_starvation), (30, 4));
}

#[test]
fn every_evolved_genome_reads_back_from_its_text() {
    let plate = mutating_parents("128x128", "insert", 0.3)
        .set("mutation.point", 0.5)
        .set("mutation.resistance", 0.1)
        .set("step.resistance", 0.3);
    let after = plate
        .set("death.background", 0.2)
        .set("light.rate", 50)
        .set("world.census_interval", 5)
        .run_on_cpu(200);
    assert!(after.statistics.species > 2000);
    for (_, cell) in after.cells() {
        assert_eq!(
            cell.genome.to_string().parse::<Genome>().as_ref(),
            Ok(&cell.genome),
            "{}",
            cell.genome
        );
    }
}
