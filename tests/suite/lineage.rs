//! Compares the tree of life with one that is built by observing every birth.

use std::collections::{BTreeMap, BTreeSet};

use gigaplate_engine::{
    Backend, Cell, CladeLayout, Genome, Lineage, Scenario, ScenarioBuilder, Simulation, Site, Taxon,
};
use pollster::FutureExt as _;

use crate::plate::LAVAPIPE;

const SIDE: u32 = 32;
const CENSUS: u64 = 25;
const TICKS: u64 = 610;
/// The offset of one step, indexed by heading.
const STEPS: [[i32; 2]; 8] = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

/// A species' birth tick and site.
type Id = (u64, u64);

#[derive(Debug, Clone, PartialEq)]
struct SpeciesRecord {
    parent: Option<Id>,
    birthplace: Option<[u32; 2]>,
    genome: Genome,
    extinct: Option<u64>,
    peak: u64,
    population: u64,
}

/// Short lives and many mutants, in so small a table that every slot is used many times.
fn high_turnover(lineage: &str) -> ScenarioBuilder {
    (Scenario::built_in("crowded").unwrap().size(format!("{SIDE}x{SIDE}").parse().unwrap()))
        .set("world.census_interval", &CENSUS.to_string())
        .set("world.species_slots", "656")
        .set("death.background", "0.03")
        .set("mutation.scale", "70")
        .set("lineage", lineage)
}

fn lineage_of(builder: ScenarioBuilder, backend: &Backend, ticks: u64) -> Lineage {
    let mut world = Simulation::new(&builder.build().unwrap(), backend).block_on().unwrap();
    world.step(ticks).block_on().unwrap();
    world.lineage().block_on().unwrap()
}

/// Builds the tree by reading every position after every tick. A newborn's parent is one step
/// behind it, against its heading.
fn by_brute_force() -> BTreeMap<Id, SpeciesRecord> {
    let mut world =
        Simulation::new(&high_turnover("{}").build().unwrap(), &Backend::Cpu).block_on().unwrap();
    let mut records = BTreeMap::new();
    let mut before = Vec::<Site>::new();
    for tick in 0..=TICKS {
        let sites = world.sites(0..SIDE, 0..SIDE).block_on().unwrap();
        let cells = || {
            (0..)
                .zip(&sites)
                .filter_map(|(at, site)| Some(([at % SIDE, at / SIDE], site.cell.as_ref()?)))
        };
        for (at, cell) in cells().filter(|(_, cell)| tick == 0 || cell.age == 0) {
            let [x, y] = [0, 1].map(|axis| {
                at[axis].wrapping_sub_signed(STEPS[cell.heading as usize][axis]) % SIDE
            });
            let parent = before
                .get((y * SIDE + x) as usize)
                .map(|site| species_of(site.cell.as_ref().unwrap()));
            if parent != Some(species_of(cell)) {
                assert_eq!(species_of(cell).0, tick);
                let (birthplace, genome) = (parent.map(|_| at), cell.genome);
                records.insert(
                    species_of(cell),
                    SpeciesRecord {
                        parent,
                        birthplace,
                        genome,
                        extinct: None,
                        peak: 0,
                        population: 0,
                    },
                );
            }
        }
        if tick % CENSUS == 0 || tick == TICKS {
            for (id, life) in records.iter_mut().filter(|(_, life)| life.extinct.is_none()) {
                life.population =
                    cells().filter(|(_, cell)| species_of(cell) == *id).count() as u64;
                life.peak = life.peak.max(life.population);
                life.extinct = (life.population == 0).then_some(tick);
            }
        }
        before = sites;
        world.step(1).block_on().unwrap();
    }
    records
}

fn id(taxon: &Taxon) -> Id {
    (taxon.id.born(), taxon.id.site())
}

fn species_of(cell: &Cell) -> Id {
    (cell.species.born(), cell.species.site())
}

fn records_in(lineage: &Lineage) -> BTreeMap<Id, SpeciesRecord> {
    let life = |&Taxon { parent, birthplace, genome, extinct, peak, population, .. }| {
        let parent = parent.map(|parent| id(&lineage.species[parent]));
        SpeciesRecord { parent, birthplace, genome, extinct, peak, population }
    };
    lineage.species.iter().map(|taxon| (id(taxon), life(taxon))).collect()
}

/// A species, and then each of its ancestors.
fn ancestry(records: &BTreeMap<Id, SpeciesRecord>, from: Id) -> impl Iterator<Item = Id> {
    std::iter::successors(Some(from), |id| records[id].parent)
}

#[test]
fn the_pruned_tree_matches_a_brute_force_tree() {
    let all = by_brute_force();
    let living = all.values().filter(|life| life.extinct.is_none()).count();
    assert!(all.len() > 3 * living && living > 100, "{living} of {}", all.len());
    for established in [0, 5, 1_000_000] {
        let matter = all.iter().filter(|(_, life)| {
            life.extinct.is_none() || life.parent.is_none() || life.peak >= established
        });
        let kept = matter.flat_map(|(&id, _)| ancestry(&all, id));
        let expected: BTreeMap<_, _> = kept.map(|id| (id, all[&id].clone())).collect();
        assert_eq!(expected.len() == all.len(), established == 0);
        for backend in [&Backend::Cpu, &LAVAPIPE] {
            let lineage = lineage_of(
                high_turnover(&format!("{{ established = {established} }}")),
                backend,
                TICKS,
            );
            assert!(records_in(&lineage) == expected, "established at {established}, on {backend}");
            for taxon in &lineage.species {
                let ancestors: Vec<_> = ancestry(&expected, id(taxon)).collect();
                assert_eq!(
                    (ancestors.last().unwrap().0, ancestors.len() as u64),
                    (0, taxon.depth + 1)
                );
            }
        }
    }
}

#[test]
fn thinning_meets_the_budget_and_keeps_the_ancestry_of_the_living() {
    let [whole, thin] = ["{ established = 0 }", "{ established = 0, budget = 100 }"]
        .map(|lineage| lineage_of(high_turnover(lineage), &Backend::Cpu, 3000));
    let (all, kept) = (records_in(&whole), records_in(&thin));
    let living = |records: &BTreeMap<Id, SpeciesRecord>| {
        records.values().filter(|life| life.extinct.is_none()).count()
    };
    assert_eq!(
        (whole.thinned, thin.thinned as usize, living(&kept)),
        (0, all.len() - kept.len(), living(&all))
    );
    assert!(
        kept.len() <= 2 * living(&kept) + 100 && all.len() > 5 * kept.len(),
        "{} of {}",
        kept.len(),
        all.len()
    );
    for (&id, life) in &kept {
        let parent = ancestry(&all, id).skip(1).find(|ancestor| kept.contains_key(ancestor));
        assert_eq!(*life, SpeciesRecord { parent, ..all[&id].clone() });
        assert_eq!(parent.is_none(), id.0 == 0);
    }
}

#[test]
fn clades_partition_the_cells_and_samples_stay_evenly_spaced() {
    let builder =
        high_turnover("{ established = 4, budget = 160 }").set("world.census_interval", "2");
    let Lineage { species, clades, samples, .. } = lineage_of(builder, &Backend::Cpu, 2501);
    let ticks: Vec<_> = samples.iter().map(|sample| sample.tick).collect();
    assert_eq!(ticks, (0..=2500).step_by(8).chain([2501]).collect::<Vec<_>>());
    for sample in &samples {
        assert_eq!(sample.clades.iter().map(|(_, cells)| cells).sum::<u64>(), sample.population);
    }
    for &(clade, cells) in &samples.last().unwrap().clades {
        assert_eq!(clades[clade].population, cells);
    }
    let names: BTreeSet<_> = clades.iter().map(|clade| &clade.name).collect();
    assert!(names.len() == clades.len() && (15..=24).contains(&clades.len()), "{names:?}");
    for (nth, taxon) in species.iter().enumerate() {
        let (clade, inherited) =
            (&clades[taxon.clade], taxon.parent.map(|parent| species[parent].clade));
        assert_eq!(
            inherited,
            if clade.founder == Some(nth) { clade.parent } else { Some(taxon.clade) }
        );
    }
}

#[test]
fn a_layout_leaves_out_the_clades_that_it_is_not_given() {
    let Lineage { clades, samples, .. } = lineage_of(high_turnover("{}"), &Backend::Cpu, 0);
    let [all, first] = [&clades[..], &clades[..1]].map(|clades| CladeLayout::of(clades, &samples));
    assert!(all.order.len() > 1 && first.order == [0]);
    assert_eq!(first.bands[0][0].own, all.bands[0][0].own);
}
