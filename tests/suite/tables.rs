//! The tables and JSON that a run writes are consistent and complete.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use gigaplate_engine::{Backend, Scenario, Simulation, Totals};
use pollster::FutureExt as _;
use serde_json::Value;

use crate::program::{command, json, run_ok, table};

/// Each count of events, summed over the rows of each folder up to a tick.
fn sums(path: &Path, pieces: &[(&str, u64)]) -> BTreeMap<&'static str, u64> {
    let rows = |&(folder, until): &(&str, u64)| {
        let mut rows = table(&path.join(folder).join("stats.csv"));
        rows.retain(|row| row["tick"].parse::<u64>().unwrap() <= until);
        rows
    };
    let rows: Vec<_> = pieces.iter().flat_map(rows).collect();
    let sum = |name| rows.iter().map(|row| row[name].parse::<u64>().unwrap()).sum();
    Totals::default().named().map(|(name, _)| (name, sum(name))).collect()
}

#[test]
fn each_event_is_in_one_row_however_a_run_is_split() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    for line in [
        "run crowded --size 48x32 --ticks 200 --out a",
        "run a/final.gplate --ticks 130 --event do='kill',share=0.9 --out b",
        "run b/final.gplate --ticks 150 --checkpoint 150 --event do='kill',count=9 --out c",
        "run c/checkpoint.gplate --ticks 30 --out d",
        "replay d/run.gprec --out whole",
    ] {
        run_ok(command(path, line).arg("--backend=cpu"));
    }
    let snapshot = fs::read(path.join("d/final.gplate")).unwrap();
    let mut end = crate::snapshots::loaded(&snapshot, &Backend::Cpu).unwrap();
    let totals: BTreeMap<_, _> = end.statistics().block_on().unwrap().totals.named().collect();
    assert!(totals["deaths_command"] > 1000);
    assert_eq!(sums(path, &[("whole", 480)]), totals);
    assert_eq!(sums(path, &[("a", 200), ("b", 330), ("c", 480)]), totals);
    // Like a run that crashed: its last row is from before its checkpoint at tick 450.
    assert_eq!(sums(path, &[("a", 200), ("b", 330), ("c", 450), ("d", 480)]), totals);
}

#[test]
fn a_command_at_a_census_counts_toward_the_next() {
    let scenario = Scenario::built_in("crowded").unwrap().size("32x32".parse().unwrap());
    let mut world = Simulation::new(&scenario.build().unwrap(), &Backend::Cpu).block_on().unwrap();
    world.step(100).block_on().unwrap();
    world.command("{ do = 'kill', count = 70 }").block_on().unwrap();
    let at_census = world.statistics().block_on().unwrap().recent;
    world.step(100).block_on().unwrap();
    let next = world.statistics().block_on().unwrap().recent;
    assert_eq!([at_census.deaths_command, next.deaths_command], [0, 70]);
}

#[test]
fn a_long_run_has_small_ids_and_a_colour_for_each_clade() {
    let folder = tempfile::tempdir().unwrap();
    let line =
        "run genesis --size 64x48 --ticks 12000 --set lineage.established=5 --backend cpu --out .";
    run_ok(&mut command(folder.path(), line));
    let species = table(&folder.path().join("phylogeny.csv"));
    assert!(species.iter().enumerate().all(|(nth, row)| row["id"] == nth.to_string()));
    assert!(species.iter().any(|row| row["origin_time"].parse::<u64>().unwrap() > 4096));
    let clades = table(&folder.path().join("clades.csv"));
    let colours: HashSet<_> = clades.iter().map(|row| &row["colour"]).collect();
    assert!(
        clades.len() > 80 && colours.len() == clades.len(),
        "{} of {}",
        colours.len(),
        clades.len()
    );
}

#[test]
fn a_world_that_dies_early_or_never_lives_has_a_tree_and_says_why_it_is_empty() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    let dark = "world.size = '8x8'\nlight.rate = 0\nfounders = [{ organism = 'alga', count = 20 }]";
    let plan = "scenario = 'dark.toml'\nticks = 90\nvary.founders.1.count = [0, 20]";
    for (name, text) in
        [("dark.toml", dark), ("bare.toml", "world.size = '8x8'"), ("plan.toml", plan)]
    {
        fs::write(path.join(name), text).unwrap();
    }
    for (name, tree) in [("dark", "'t0s0 alga':0;\n"), ("bare", "'no species';\n")] {
        run_ok(&mut command(
            path,
            &format!("run {name}.toml --ticks 300 --backend cpu --out {name}"),
        ));
        assert_eq!(fs::read_to_string(path.join(name).join("phylogeny.nwk")).unwrap(), tree);
    }
    run_ok(&mut command(path, "sweep plan.toml --backend cpu --out sweep"));
    let stopped: Vec<_> =
        table(&path.join("sweep/sweep.csv")).iter().map(|row| row["stopped"].clone()).collect();
    assert_eq!(stopped, ["empty", "extinction"]);
}

#[test]
fn json_keeps_large_seeds_as_text_and_takes_large_bounds() {
    const LARGE: &str = "9007199254740993";
    let folder = tempfile::tempdir().unwrap();
    let line = format!(
        "run crowded --size 8x8 --ticks 1 --backend cpu --json --out . --seed {LARGE} \
         --set events=[{{do='reseed',seed={LARGE}}}] --set stop=[{{statistic='births',above=1e9}}]"
    );
    assert_eq!(json(folder.path(), &line)["seed"], LARGE);
    let run: Value =
        serde_json::from_slice(&fs::read(folder.path().join("run.json")).unwrap()).unwrap();
    let scenario = &run["resolved_scenario"];
    let last_event = scenario["events"].as_array().unwrap().last().unwrap();
    assert_eq!([&scenario["seed"], &last_event["command"]["reseed"]], [LARGE; 2]);
    assert_eq!(scenario["terrain_seed"], 1);
}

#[test]
fn cautions_come_before_a_run_a_resumed_run_and_a_sweep() {
    let folder = tempfile::tempdir().unwrap();
    let plan = "scenario = 'crowded'\nsize = '8x8'\nticks = 1\nvary.division.chance = [0.5, 1]";
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    for (line, warned) in [
        ("run crowded --size 8x8 --ticks 1 --out a", false),
        ("run crowded --size 8x8 --ticks 1 --set division.chance=1", true),
        ("run a/final.gplate --ticks 1 --set division.chance=1", true),
        ("sweep plan.toml --out b", true),
    ] {
        let output = command(folder.path(), line).arg("--backend=cpu").output().unwrap();
        let printed = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.success() && printed.contains("always ready to divide") == warned,
            "{printed}"
        );
    }
}
