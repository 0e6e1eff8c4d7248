//! Sweeps from snapshots and from memory, with more seeds, and with a genome's numbers as keys.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::ops::ControlFlow;

use gigaplate_engine::experiment::{
    Column, Schedule, SweepEvent, SweepOptions, SweepPlan, SweepSettings, SweepSource, Table,
    sweep_table,
};
use gigaplate_engine::{Backend, Scenario};

use crate::program::{command, error_line, json, names_in, run_ok, table};
use crate::steered_runs::whole;

const FLASK: &str = "
world.size = '16x16'
founders = [{ organism = 'alga', count = 20 }]
";

fn folder_with(plan: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("flask.toml"), FLASK).unwrap();
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    folder
}

#[test]
fn a_run_from_a_snapshot_matches_the_command_line() {
    let folder = folder_with(
        "scenario = 'home/final.gplate'
        ticks = 120
        seeds = [5, 6]
        every = 'at:200'
        before_events = true
        trees = true
        export = ['energy']
        planes = [180]
        snapshots = true
        set.events = [{ do = 'kill', share = 0.9 }, { do = 'inoculate', organism = 'mat', count = 5 }]
        vary.light.rate = [12]
        vary.events.1.share = [0.1, 0.5]",
    );
    let path = folder.path();
    json(path, "run flask.toml --backend cpu --ticks 130 --json --out home");
    run_ok(&mut command(path, "sweep plan.toml --backend cpu --out sweep"));
    let line = "run home/final.gplate --backend cpu --ticks 120 --seed 6 --set light.rate=12 --json \
        --event do='kill',share=0.5 --event do='inoculate',organism='mat',count=5 \
        --rows at:200 --before-events --export energy --planes at:180 --out alone";
    let (summary, rows) = (json(path, line), table(&path.join("sweep/sweep.csv")));
    let alone = table(&path.join("alone/stats.csv"));
    assert_eq!([rows.len(), alone.len()], [16, 4]);
    assert!(summary["hash"] == rows[15]["hash"] && rows[11]["hash"] != rows[15]["hash"]);
    for (alone, swept) in alone.iter().zip(&rows[12..]) {
        alone.iter().for_each(|(name, cell)| assert_eq!(swept[name], *cell, "{name}"));
        assert_eq!(swept["seed"], "6");
    }
    let read = |name: &str| fs::read(path.join(name)).unwrap();
    assert!(read("sweep/run-4.phylogeny.nwk") == read("alone/phylogeny.nwk"));
    assert!(read("sweep/run-4.000000180.energy.npy") == read("alone/planes/000000180.energy.npy"));
    assert!(read("sweep/run-4.gplate") == read("alone/final.gplate"));

    for (wrong, expected) in [
        ("set.founders.1.count=3", "only parameters, values and events"),
        ("size=8x8", "the snapshot's world is 16x16"),
        ("vary.events.2.organism=nobody", "\"nobody\" is unknown"),
        ("every=often", "log:10"),
    ] {
        let output = command(path, &format!("sweep plan.toml --set {wrong} --out bad")).output();
        let cause = error_line(output.unwrap(), 2);
        assert!(cause.contains(expected) && !path.join("bad").exists(), "{cause}");
    }
    fs::write(path.join("plan.toml"), "scenario = 'flask.toml'\nticks = 1").unwrap();
    run_ok(&mut command(path, "sweep plan.toml --backend cpu --out sweep --overwrite"));
    assert_eq!(names_in(&path.join("sweep")), ["runs", "sweep.csv"]);
}

#[test]
fn each_seed_draws_its_own_sample_of_a_snapshot_and_loses_no_column() {
    let folder = folder_with("scenario = 'sown.toml'\nticks = 5\nseeds = 6");
    let path = folder.path();
    let sown = "world.size = '8x8'\nfounders = [{ from = 'home/final.gplate', count = 1 }]";
    fs::write(path.join("sown.toml"), sown).unwrap();
    json(
        path,
        "run flask.toml --backend cpu --ticks 0 --set founders.1.marker=[1,9] --json --out home",
    );
    run_ok(&mut command(path, "sweep plan.toml --backend cpu --out sweep"));
    let rows = table(&path.join("sweep/sweep.csv"));
    let marker_of = |row: &HashMap<String, String>| {
        let mut markers = row.iter().filter(|(name, _)| name.starts_with("marker_"));
        markers.find(|(_, cells)| **cells == row["population"]).unwrap().0.clone()
    };
    assert!(rows.iter().map(marker_of).collect::<HashSet<_>>().len() > 1);
    let alone = json(path, "run sown.toml --backend cpu --ticks 5 --seed 6 --json");
    assert_eq!(alone["hash"], rows[5]["hash"]);
}

#[test]
fn more_seeds_add_runs_and_leave_the_finished_ones_as_they_are() {
    let folder = folder_with("scenario = 'flask.toml'\nticks = 30\nvary.light.rate = [8, 12]");
    let path = folder.path();
    let sweep = |rest: &str| command(path, &format!("sweep plan.toml --backend cpu {rest}"));
    let read = |out: &str| table(&path.join(out).join("sweep.csv"));
    let written = || fs::metadata(path.join("more/runs/4.csv")).unwrap().modified().unwrap();
    run_ok(&mut sweep("--set seeds=2 --out more"));
    let (first, first_written) = (read("more"), written());
    run_ok(&mut sweep("--set seeds=[3,2,1] --out more --shard 2/2"));
    run_ok(&mut sweep("--set seeds=5 --out more"));
    run_ok(&mut sweep("--set seeds=5 --out straight"));
    let [mut more, mut straight] = ["more", "straight"].map(read);
    assert!(more[..4] == first && written() == first_written && more.len() == 10);
    for rows in [&mut more, &mut straight] {
        rows.iter_mut().for_each(|row| drop(row.remove("run")));
        rows.sort_by_key(|row| row["hash"].clone());
    }
    assert_eq!(more, straight);

    assert!(error_line(sweep("--set seeds=4 --out more").output().unwrap(), 2).contains("seed 5"));
    fs::copy(path.join("straight/runs/4.csv"), path.join("more/runs/4.csv")).unwrap();
    let mixed = sweep("--set seeds=5 --out more").output().unwrap();
    assert!(error_line(mixed, 2).contains("4.csv is a run of another plan"));
    run_ok(&mut sweep("--set seeds=1 --out more --overwrite"));
    assert_eq!(names_in(&path.join("more/runs")), ["1.csv", "2.csv", "plan.txt"]);
}

fn in_memory(settings: &SweepSettings, cancels: impl Fn(SweepEvent) -> bool) -> Table {
    let source = SweepSource::scenario(Scenario::from_toml("flask", FLASK));
    let plan = SweepPlan::new(source, settings).unwrap();
    let on_event = |event: SweepEvent| match cancels(event) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    sweep_table(&plan, None, &Backend::Cpu, &SweepOptions::default(), on_event).unwrap()
}

#[test]
fn a_run_that_has_died_out_can_have_all_its_rows() {
    let mut settings = SweepSettings::default();
    (settings.ticks, settings.every) = (350, Some(Schedule::every(150).unwrap()));
    settings.vary = vec![("cost.upkeep".to_owned(), vec!["1.5".to_owned(), "900".to_owned()])];
    let short = in_memory(&settings, |_| false);
    assert_eq!(whole(&short, "tick"), [0, 150, 300, 350, 0, 100]);
    settings.after_extinction = true;
    let full = in_memory(&settings, |_| false);
    assert_eq!(whole(&full, "tick"), [0, 150, 300, 350].repeat(2));
    assert_eq!(whole(&full, "population")[4..], [20, 0, 0, 0]);
    assert_eq!(whole(&full, "deaths_starvation")[4..], [0, 20, 0, 0]);
    assert_eq!(full.column("cost.upkeep"), Some(Column::Real([[1.5; 4], [900.0; 4]].concat())));
    let stopped = [vec![None; 7], vec![Some("extinction".to_owned())]].concat();
    assert_eq!(full.column("stopped"), Some(Column::Text(stopped)));
}

#[test]
fn a_cancelled_sweep_gives_its_finished_runs() {
    let mut settings = SweepSettings::default();
    settings.ticks = 1 << 40;
    settings.vary = vec![("cost.upkeep".to_owned(), vec!["900".to_owned(), "0".to_owned()])];
    let table = in_memory(&settings, |event| matches!(event, SweepEvent::RunFinished { .. }));
    assert_eq!(whole(&table, "cost.upkeep"), [900]);
}

#[test]
fn a_key_changes_a_number_of_a_genome_and_nothing_else() {
    let hunter = |keys: &[(&str, &str)]| {
        let builder = Scenario::from_toml("test", "founders = [{ organism = 'hunter' }]");
        let set = |builder: gigaplate_engine::ScenarioBuilder, (key, value): &(&str, &str)| {
            builder.set(&format!("organisms.hunter.{key}"), value)
        };
        let scenario = keys.iter().fold(builder, set).build().map_err(|error| error.to_string())?;
        Ok::<_, String>(scenario.organisms().next().unwrap())
    };
    let (mut expected, keys) =
        (hunter(&[]).unwrap(), [("resistance", "1.5"), ("energy_above", "99"), ("chance", "5%")]);
    let text = expected.genome.to_string().replace("150", "99").replace("30%", "5%");
    expected.genome = format!("resistance 1.5\n{text}").parse().unwrap();
    assert_eq!(hunter(&keys), Ok(expected));
    let own = hunter(&[("growth", "120"), ("genome", "growth 50; otherwise: rest")]).unwrap();
    assert_eq!(own.genome.to_string(), "growth 120\notherwise: rest\n");
    for (key, value, expected) in [
        ("growth", "256", "from 0 to 255"),
        ("age_above", "5", "no rule of the genome tests"),
        ("grwth", "5", "did you mean \"growth\""),
    ] {
        let cause = hunter(&[(key, value)]).unwrap_err();
        assert!(cause.contains(expected), "{cause}");
    }
}
