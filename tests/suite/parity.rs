//! The history is the same on every backend, and observing a world does not change it.

use gigaplate_engine::parity::{Verdict, compare};
use gigaplate_engine::{
    BUILT_IN, Backend, PARAMETERS, Scenario, Simulation, StateHash, Statistics, Totals, View,
};
use pollster::FutureExt as _;

use crate::plate::{LAVAPIPE, Plate, adapter, assert_balanced, is_full_run};
use crate::random_scenario::{format_value, random_experiment, random_scenario};

fn rounds() -> u64 {
    if is_full_run() { 10 } else { 1 }
}

#[track_caller]
fn assert_parity(scenario: &Scenario, backend: &Backend, ticks: u64) -> Totals {
    agreed_end(scenario, backend, ticks).totals
}

#[track_caller]
fn agreed_end(scenario: &Scenario, backend: &Backend, ticks: u64) -> Statistics {
    match compare(scenario, [backend, &Backend::Cpu], ticks, 13).block_on().unwrap() {
        Verdict::Differ(mismatch) => {
            panic!("{} at {} on {backend}: {mismatch}", scenario.name(), scenario.size())
        }
        Verdict::Agree(_, end) => {
            assert_balanced(&end);
            *end
        }
    }
}

const SIZES: [&str; 9] =
    ["1x1", "3x5", "2x2", "1x9", "6x1", "37x23", "64x32", "257x129", "1030x11"];

fn agrees_on_random_scenarios(backend: &Backend, sizes: &[&str], first_seed: u64) {
    let cases = sizes.iter().flat_map(|size| ["wrapped", "walled"].map(|edges| (size, edges)));
    let mut happened = std::collections::BTreeMap::new();
    for (seed, (size, edges)) in
        (first_seed..).zip(cases.cycle().take(2 * sizes.len() * rounds() as usize))
    {
        let mut builder = random_experiment(seed, size, edges);
        let table_is_tiny = edges == "walled";
        if table_is_tiny {
            builder = builder.set("world.species_slots", "290");
        }
        let totals = assert_parity(&builder.build().unwrap(), backend, 60);
        if *size == "257x129" {
            // Two dead worlds always agree.
            assert!(
                totals.births.min(totals.deaths()).min(totals.conflicts) > 1000,
                "seed {seed}: {totals:?}"
            );
            assert!(totals.new_species > 100, "seed {seed}: the table never grew");
        }
        totals.named().for_each(|(name, count)| *happened.entry(name).or_insert(0) += count);
    }
    assert_eq!(happened.remove("mutations_lost"), Some(0));
    assert!(happened.values().all(|&count| count > 0), "something never happened: {happened:?}");
}

#[test]
fn lavapipe_with_checks_agrees_with_the_cpu() {
    agrees_on_random_scenarios(&LAVAPIPE, &SIZES, 1000);
}

#[test]
fn lavapipe_without_checks_agrees_with_the_cpu() {
    agrees_on_random_scenarios(&adapter("llvmpipe", false), &SIZES, 2000);
}

#[test]
fn swiftshader_agrees_with_the_cpu() {
    // It takes seconds to compile each world's shaders.
    let sizes = if is_full_run() { &SIZES[..] } else { &["3x5", "37x23", "257x129"] };
    agrees_on_random_scenarios(&adapter("swiftshader", true), sizes, 1000);
}

#[test]
fn built_in_scenarios_agree_and_run_at_any_size() {
    for built_in in BUILT_IN {
        for size in ["1x1", "160x96"] {
            let scenario = Scenario::built_in(built_in.name)
                .unwrap()
                .size(size.parse().unwrap())
                .build()
                .unwrap();
            let backend = match size == "1x1" && scenario.rule_names().count() > 0 {
                false => LAVAPIPE.clone(),
                // At this size lavapipe 22 compiles a model's kernels again in every tick.
                true if is_full_run() => adapter("swiftshader", true),
                // Each size has its own kernels, and random models already run at the smallest.
                true => continue,
            };
            let end = agreed_end(&scenario, &backend, 110 * rounds());
            let firings: u64 = end.firings(&end.totals).iter().map(|&(_, count)| count).sum();
            assert!(size == "1x1" || end.totals.births + firings > 0, "{}", built_in.name);
        }
    }
}

#[test]
fn random_scenarios_turn_on_every_parameter_that_is_off_by_default() {
    for seed in 0..20 {
        let scenario = random_scenario(seed, "1x1", "wrapped").build().unwrap();
        let world = Simulation::new(&scenario, &Backend::Cpu).block_on().unwrap();
        for known in PARAMETERS.iter().filter(|known| known.default == 0.0) {
            assert!(world.parameter(known) > 0.0, "{}", known.key);
        }
    }
}

/// The passes are compiled for the maps that vary within a block.
#[test]
fn each_map_agrees_when_it_alone_has_fine_detail() {
    for (map, value) in
        [("light", 0.333), ("temperature", 30.1), ("supply", 0.9), ("antibiotic", 3.0)]
    {
        let disc = format!("[{{ map = '{map}', value = {value}, where = {{ radius = 9 }} }}]");
        let builder = Scenario::built_in("crowded").unwrap().size("41x27".parse().unwrap());
        // Every other tick is midwinter, where a blend is at its largest.
        let builder = builder.set("maps", &disc).set("seasons.length", "2");
        assert!(assert_parity(&builder.build().unwrap(), &LAVAPIPE, 300).births > 1000, "{map}");
    }
}

#[test]
fn every_parameter_at_either_end_keeps_parity_and_the_ledger() {
    let base = random_scenario(7, "33x17", "wrapped");
    let (mut all_least, mut all_most) = (base.clone(), base.clone());
    for parameter in PARAMETERS {
        for (value, all) in [(parameter.least, &mut all_least), (parameter.most, &mut all_most)] {
            let value = format_value(parameter, value);
            assert_parity(&base.clone().set(parameter.key, &value).build().unwrap(), &LAVAPIPE, 12);
            *all = all.clone().set(parameter.key, &value);
        }
    }
    for extreme in [all_least, all_most.clone(), all_most.set("death.starvation", "false")] {
        assert_parity(&extreme.build().unwrap(), &LAVAPIPE, 40);
    }
}

fn hash_after(
    scenario: &Scenario,
    backend: &Backend,
    step_sizes: &[u64],
    watch: bool,
) -> (StateHash, Totals) {
    let run = async {
        let mut world = Simulation::new(scenario, backend).await?;
        for &step_size in step_sizes {
            if watch {
                world.statistics().await?;
                world.hash().await?;
                world.picture(View::Life, 64).await?;
                world.step_timed().await?;
            }
            world.step(step_size - u64::from(watch)).await?;
        }
        Ok::<_, gigaplate_engine::Error>((world.hash().await?, world.statistics().await?.totals))
    };
    run.block_on().unwrap()
}

#[test]
fn threads_batches_and_watching_change_nothing() {
    for (seed, size, edges) in
        [(1, "257x129", "wrapped"), (2, "2100x70", "walled"), (3, "3x5", "wrapped")]
    {
        let scenario =
            random_scenario(seed, size, edges).set("world.census_interval", "45").build().unwrap();
        let expected = hash_after(&scenario, &Backend::Cpu, &[70], false);
        for threads in [1, 3, 16] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert_eq!(
                pool.install(|| hash_after(&scenario, &Backend::Cpu, &[70], false)),
                expected,
                "{threads} threads"
            );
        }
        for backend in [&Backend::Cpu, &LAVAPIPE] {
            assert_eq!(hash_after(&scenario, backend, &[1; 70], false), expected);
            assert_eq!(hash_after(&scenario, backend, &[3, 29, 1, 37], true), expected);
        }
    }
    // With no events in the way, a step spans several submissions.
    let scenario = Scenario::built_in("crowded")
        .unwrap()
        .size("40x24".parse().unwrap())
        .set("world.census_interval", "999")
        .build()
        .unwrap();
    assert_eq!(
        hash_after(&scenario, &LAVAPIPE, &[600], false),
        hash_after(&scenario, &Backend::Cpu, &[7, 593], false)
    );
}

#[test]
fn the_hash_covers_every_part_of_the_state() {
    let single_cell = |genome: &str, traits: &str, placement: &str| {
        Plate::walled("3x2").inoculate(
            genome,
            traits,
            &format!("where = {{ x = 1, y = 1 }}; heading = 'east'; {placement}"),
        )
    };
    let base = single_cell("", "", "");
    let mut plates =
        vec![base.clone(), base.clone().set("world.size", "2x3"), Plate::walled("3x2")];
    plates.extend(
        [
            "otherwise: rest",
            "growth 99",
            "affinity 99",
            "immunity 1",
            "resistance 0.1",
            "unused age above 1",
        ]
        .map(|genome| single_cell(genome, "", "")),
    );
    plates.extend(
        ["diet = 1", "armour = 1", "key = 1", "tag = 1", "optimum = 1"]
            .map(|traits| single_cell("", traits, "")),
    );
    plates.extend(
        ["energy = 99", "age = 1", "marker = 1"].map(|placement| single_cell("", "", placement)),
    );
    let additions = [
        "[[walls]]; where = { x = 0 }",
        "[[walls]]; where = { x = 2 }",
        "[[events]]; do = 'nutrient'; value = 1",
        "[[maps]]; map = 'light'; season = 'winter'; value = 0",
    ];
    plates.extend(additions.map(|addition| base.clone().with(addition)));
    let hashes: std::collections::HashSet<_> = plates
        .iter()
        .map(|plate| hash_after(&plate.scenario(), &Backend::Cpu, &[], false).0)
        .collect();
    assert_eq!(hashes.len(), plates.len());
}

#[test]
fn pictures_are_the_same_on_both_backends_at_every_level() {
    let scenario = random_scenario(5, "1031x67", "wrapped").build().unwrap();
    let mut worlds = [&Backend::Cpu, &LAVAPIPE]
        .map(|backend| Simulation::new(&scenario, backend).block_on().unwrap());
    worlds.iter_mut().for_each(|world| world.step(12).block_on().unwrap());
    let mean =
        |rgba: &[u8]| rgba.iter().map(|&byte| f64::from(byte)).sum::<f64>() / rgba.len() as f64;
    let finest = worlds[0].picture(View::Life, 2048).block_on().unwrap();
    assert!(finest.rgba.chunks(4).collect::<std::collections::HashSet<_>>().len() > 500);
    for (side, block) in [(2048, 1), (1030, 2), (300, 4), (129, 8), (65, 16), (64, 32)] {
        let [ours, theirs] =
            worlds.each_mut().map(|world| world.picture(View::Life, side).block_on().unwrap());
        assert_eq!((ours.block, ours.size.width()), (block, 1031_u32.div_ceil(block)));
        assert!(ours == theirs, "pictures differ at blocks of {block}");
        assert!(
            (mean(&ours.rgba) / mean(&finest.rgba) - 1.0).abs() < 0.05,
            "blocks of {block} change the brightness"
        );
    }
    let mut seen = vec![finest];
    for view in [View::Founder, View::Marker, View::Species, View::Resistance] {
        for side in [2048, 129] {
            let [ours, theirs] =
                worlds.each_mut().map(|world| world.picture(view, side).block_on().unwrap());
            assert!(ours == theirs && !seen.contains(&ours), "{view:?} at {side}");
            seen.push(ours);
        }
    }
}
