//! Compares statistics, stop conditions and exported planes with counts made cell by cell.

use std::collections::{BTreeMap, BTreeSet};

use gigaplate_engine::{Backend, Export, QUANTITIES, Simulation, Site, SpeciesId, Stop, Survey};
use pollster::FutureExt as _;

use crate::plate::{LAVAPIPE, Plate};
use crate::random_scenario::random_scenario;

pub fn exported(world: &mut Simulation, name: &str) -> ([u32; 2], Vec<f32>) {
    let export = Export::new(world.scenario(), name).unwrap();
    let (mut rows, mut values) = (world.export(&export).block_on().unwrap(), Vec::new());
    while let Some(band) = rows.next_band().block_on().unwrap() {
        values.extend(band);
    }
    (rows.shape(), values)
}

fn in_disc(index: usize) -> bool {
    (index % 301).abs_diff(140).pow(2) + (index / 301).abs_diff(30).pow(2) <= 25 * 25
}

fn busy_world(backend: &Backend) -> (Simulation, Vec<Site>) {
    let builder = random_scenario(3, "301x67", "wrapped").set(
        "regions",
        "{ disc = { centre = [140, 30], radius = 25 }, nothing = { x = [400, 500] } }",
    );
    let mut world = Simulation::new(&builder.build().unwrap(), backend).block_on().unwrap();
    world.step(41).block_on().unwrap();
    let sites = world.sites(0..301, 0..67).block_on().unwrap();
    (world, sites)
}

fn assert_counts(survey: &Survey, sites: &[&Site], founders: &[f32]) {
    let cells: Vec<_> = sites.iter().filter_map(|site| site.cell.as_ref()).collect();
    let mut species = BTreeMap::new();
    cells.iter().for_each(|cell| *species.entry(cell.species).or_insert(0_u64) += 1);
    assert_eq!((survey.population, survey.species), (cells.len() as u64, species.len() as u64));
    assert!(survey.species > 20);
    assert_eq!(survey.open_ground, sites.iter().filter(|site| !site.wall).count() as u64);
    assert_eq!(
        survey.stored_nutrient,
        sites.iter().map(|site| u64::from(site.nutrient)).sum::<u64>()
    );
    let simpson: f64 =
        species.values().map(|&count| (count as f64 / cells.len() as f64).powi(2)).sum();
    assert!((survey.diversity * simpson - 1.0).abs() < 1e-9);

    let (id, most) = species.iter().rev().max_by_key(|(_, count)| **count).unwrap();
    let leader = survey.leader.as_ref().unwrap();
    assert!(leader.population == *most && leader.id == *id);
    assert_eq!(leader.genome, cells.iter().find(|cell| cell.species == *id).unwrap().genome);
    assert_eq!((survey.markers.len(), survey.founders.len()), (256, 5));
    for &(marker, count) in &survey.markers {
        assert_eq!(count, cells.iter().filter(|cell| cell.marker == marker).count() as u64);
    }
    for (nth, (_, count)) in survey.founders.iter().enumerate() {
        assert_eq!(
            *count,
            founders.iter().filter(|&&founder| founder == nth as f32).count() as u64
        );
    }
    let mean = cells.iter().map(|cell| f64::from(cell.diet)).sum::<f64>() / cells.len() as f64;
    let variance = cells.iter().map(|cell| (f64::from(cell.diet) - mean).powi(2)).sum::<f64>()
        / cells.len() as f64;
    let diet = survey.traits.iter().find(|spread| spread.name == "diet").unwrap();
    assert!((diet.mean - mean).abs() + (diet.deviation - variance.sqrt()).abs() < 1e-9);
}

#[test]
fn surveys_of_the_world_and_its_regions_match_a_count_of_cells() {
    for backend in [&Backend::Cpu, &LAVAPIPE] {
        let (mut world, sites) = busy_world(backend);
        let statistics = world.statistics().block_on().unwrap();
        assert_counts(
            &statistics,
            &sites.iter().collect::<Vec<_>>(),
            &exported(&mut world, "founder").1,
        );
        let disc: Vec<_> = sites
            .iter()
            .enumerate()
            .filter(|&(index, _)| in_disc(index))
            .map(|(_, site)| site)
            .collect();
        assert_counts(&statistics.regions[0].1, &disc, &exported(&mut world, "disc.founder").1);
        let nothing = &statistics.regions[1].1;
        assert_eq!((nothing.open_ground, nothing.population, &nothing.leader), (0, 0, &None));
        assert_eq!(exported(&mut world, "nothing.age"), ([0, 0], Vec::new()));
    }
}

#[test]
fn exported_planes_hold_what_each_site_holds() {
    type Read = fn(&Site) -> Option<f64>;
    let planes: [(&str, Read); 8] = [
        ("wall", |site| Some(site.wall.into())),
        ("toxin", |site| Some(site.toxin.into())),
        ("detritus", |site| Some(site.detritus.into())),
        ("energy", |site| Some(site.cell.as_ref()?.energy.into())),
        ("heading", |site| Some(site.cell.as_ref()?.heading.into())),
        ("marker", |site| Some(site.cell.as_ref()?.marker.into())),
        ("armour", |site| Some(site.cell.as_ref()?.armour.into())),
        ("optimum", |site| Some(site.cell.as_ref()?.optimum)),
    ];
    let known = |values: Vec<f32>| {
        values.into_iter().map(|value| (!value.is_nan()).then_some(f64::from(value)))
    };
    for backend in [&Backend::Cpu, &LAVAPIPE] {
        let (mut world, sites) = busy_world(backend);
        let ids = sites.iter().map(|site| site.cell.as_ref().map(|cell| cell.species));
        let mutants: BTreeSet<_> = ids.clone().flatten().filter(|id| id.site() >= 256).collect();
        let number = |id: SpeciesId| match id.site() {
            organism @ ..256 => organism as u32,
            _ => 256 + mutants.range(..id).count() as u32,
        };
        let numbers = ids.map(|id| id.map(number).map(f64::from));
        assert!(known(exported(&mut world, "species").1).eq(numbers));
        for (plane, read) in planes {
            let (shape, values) = exported(&mut world, plane);
            assert!(shape == [67, 301] && known(values).eq(sites.iter().map(read)), "{plane}");
            let (shape, values) = exported(&mut world, &format!("Disc.{plane}"));
            let square = (5..=55).flat_map(|y| (115..=165).map(move |x| y * 301 + x));
            let expected = square.map(|index| read(&sites[index]).filter(|_| in_disc(index)));
            assert!(shape == [51, 51] && known(values).eq(expected), "disc.{plane}");
        }
    }
}

#[test]
fn every_quantity_exports_within_its_range_and_alike_on_both_backends() {
    let [mut on_cpu, mut on_gpu] = [&Backend::Cpu, &LAVAPIPE].map(|backend| busy_world(backend).0);
    for quantity in QUANTITIES {
        let [values, others] = [&mut on_cpu, &mut on_gpu].map(|world| {
            let (_, values) = exported(world, quantity.key);
            values.into_iter().filter(|value| !value.is_nan()).collect::<Vec<_>>()
        });
        let range = quantity.least as f32..=quantity.most as f32;
        assert!(!values.is_empty() && values == others, "{}", quantity.key);
        assert!(values.iter().all(|value| range.contains(value)), "{}", quantity.key);
    }
}

#[test]
fn an_inspection_reads_each_quantity_with_its_unit() {
    let plate = Plate::walled("4x1").cell([0, 0], "rest", "armour = 7; optimum = 25.5");
    let mut world = Simulation::new(&plate.scenario(), &Backend::Cpu).block_on().unwrap();
    let [cell, empty] = [0, 3].map(|x| world.inspect([x, 0]).block_on().unwrap());
    let readings = cell.cell_readings.iter().chain(&empty.position_readings);
    let lines: Vec<_> = readings.map(|line| format!("{}: {}", line.label, line.text)).collect();
    let expected = [
        "last action: none",
        "armour: 7%",
        "optimum: 25.5 °C",
        "memory: clear",
        "toxin: 0",
        "light: 100%",
        "temperature: 25 °C",
        "antibiotic: 0 × MIC",
    ];
    assert!(expected.iter().all(|line| lines.iter().any(|found| found == line)), "{lines:?}");
    assert!(empty.cell_readings.is_empty());
}

#[test]
fn a_plane_of_several_bands_comes_whole_and_in_order() {
    let plate = Plate::walled("1001x2300").with("[[walls]]; where = { x = 3, y = 2299 }");
    let mut world = Simulation::new(&plate.scenario(), &Backend::Cpu).block_on().unwrap();
    let (_, walls) = exported(&mut world, "wall");
    assert_eq!(
        (walls.len(), walls.iter().position(|&wall| wall == 1.0)),
        (1001 * 2300, Some(1001 * 2299 + 3))
    );
}

#[test]
fn a_condition_stops_a_run_at_the_first_census_at_which_it_holds() {
    let stop = |condition: &str, backend: &Backend| {
        let plate = Plate::walled("60x1")
            .cell([0, 0], "divide", "")
            .set("world.census_interval", 10)
            .with(&format!("[regions.far]; x = [25, 60]; [[stop]]; name = 'there'; {condition}"));
        let mut world = Simulation::new(&plate.scenario(), backend).block_on().unwrap();
        world.step(99).block_on().unwrap();
        assert_eq!(world.stopped() == Some(&Stop::Condition("there".into())), world.tick() < 99);
        world.tick()
    };
    for backend in [&Backend::Cpu, &LAVAPIPE] {
        assert_eq!(stop("statistic = 'far.population'; above = 0", backend), 30);
        assert_eq!(stop("statistic = 'far.population'; above = 6", backend), 40);
        assert_eq!(stop("statistic = 'occupancy'; above = 0.2; below = 0.4", backend), 20);
        assert_eq!(stop("statistic = 'births'; above = 0; from = 45", backend), 50);
        assert_eq!(stop("statistic = 'far.diet_mean'; below = 1", backend), 30);
        assert_eq!(stop("statistic = 'species'; below = 1", backend), 99);
    }
}
