//! Runs that are steered, rows before edits, and what is written at chosen ticks.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use gigaplate_engine::experiment::{
    Column, Error, KeptRows, OutputOptions, RowOptions, Run, RunFolder, Schedule, Table,
};
use gigaplate_engine::{Backend, Scenario, Simulation};
use pollster::FutureExt as _;

use crate::plate::LAVAPIPE;
use crate::program::{command, error_line, json, names_in, run_ok, table};
use crate::snapshots::{loaded, saved};

/// A serial transfer.
const FLASK: &str = "
world.size = '24x16'
founders = [{ organism = 'alga', count = 20 }]
events = [{ every = 150, do = 'kill', share = 0.9 }]
";
const KILL: &str = "{ do = 'kill', share = 0.5 }";

pub fn whole(table: &Table, name: &str) -> Vec<u64> {
    match table.column(name) {
        Some(Column::Whole(numbers)) => numbers,
        other => panic!("{name} is {other:?}"),
    }
}

fn csv(table: &Table) -> String {
    let mut text = Vec::new();
    table.write_csv(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn start(backend: &Backend, out: Option<&Path>, is_counted_before: bool) -> Run {
    let scenario = Scenario::from_toml("flask", FLASK).build().unwrap();
    let claim = |out| RunFolder::claim(out, &scenario, 0..=400, &OutputOptions::default()).unwrap();
    let world = Simulation::new(&scenario, backend).block_on().unwrap();
    let (mut run, mut rows) = (Run::new(world, out.map(claim)).unwrap(), RowOptions::default());
    (rows.before_events, rows.before_commands) = (is_counted_before, is_counted_before);
    run.set_row_options(rows).unwrap();
    run.keep_rows(KeptRows::default()).unwrap();
    run
}

fn run_to(run: &mut Run, end: u64) {
    run.run_to(end, |_| ControlFlow::Continue(())).block_on().unwrap();
}

fn give(run: &mut Run, command: &str) {
    run.world_mut().command(command).block_on().unwrap();
}

/// Commands at the start, at a census, at a tick with an event, and at the end.
fn steer(mut run: Run, between: impl Fn(Run) -> Run) -> Run {
    give(&mut run, KILL);
    for (end, command) in
        [(100, KILL), (150, KILL), (200, "{ do = 'inoculate', organism = 'mat', count = 9 }")]
    {
        run_to(&mut run, end);
        run = between(run);
        give(&mut run, command);
        run = between(run);
        give(&mut run, "{ do = 'kill', count = 1 }");
    }
    run_to(&mut run, 320);
    give(&mut run, KILL);
    run
}

#[test]
fn each_event_of_a_steered_run_is_in_one_row() {
    for is_counted_before in [false, true] {
        let mut run = steer(start(&Backend::Cpu, None, is_counted_before), |run| run);
        let table = run.table().block_on().unwrap();
        let totals = run.world_mut().statistics().block_on().unwrap().totals;
        for (name, total) in totals.named() {
            assert_eq!(whole(&table, name).iter().sum::<u64>(), total, "{name}");
        }
        let [ticks, killed, mats] =
            ["tick", "deaths_command", "founder_mat"].map(|name| whole(&table, name));
        if is_counted_before {
            assert_eq!(ticks, [0, 100, 100, 150, 150, 200, 200, 300, 300, 320, 320]);
            assert_eq!(whole(&table, "before_event"), [0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0]);
            let [cells, births] = ["population", "births"].map(|name| whole(&table, name));
            assert!(killed[7] == 0 && births[8] == 0 && cells[7] - killed[8] == cells[8]);
        } else {
            assert_eq!(ticks, [0, 100, 150, 200, 300, 320]);
            assert!(mats[..3] == [0; 3] && mats[3] >= 8 && table.column("before_event").is_none());
        }
    }
}

#[test]
fn a_copy_goes_on_with_the_same_table_on_any_backend() {
    let copy = |mut run: Run| {
        let rows = KeptRows::from_bytes(&run.kept_rows().to_bytes()).unwrap();
        let backend = if run.world().tick() == 150 { &LAVAPIPE } else { &Backend::Cpu };
        let world = loaded(&saved(run.world_mut()), backend).unwrap();
        let mut copy = Run::new(world, None).unwrap();
        copy.keep_rows(rows).unwrap();
        copy
    };
    let mut straight = steer(start(&Backend::Cpu, None, true), |run| run);
    let mut copied = steer(start(&Backend::Cpu, None, true), copy);
    assert_eq!(copied.table().block_on().unwrap(), straight.table().block_on().unwrap());
    assert!(start(&Backend::Cpu, None, true).keep_rows(straight.kept_rows()).is_err());
    assert!(KeptRows::from_bytes(b"[").is_err());
}

#[test]
fn a_steered_run_writes_the_folder_of_its_replay_as_often_as_asked() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    let mut options = OutputOptions::default();
    options.overwrite = true;
    let mut run = steer(start(&Backend::Cpu, Some(&path.join("own")), true), |mut run| {
        if run.world().tick() == 150 {
            run.write_results(path.join("asked"), &options, None).block_on().unwrap();
        }
        run
    });
    let refused = run.write_results(path.join("asked"), &OutputOptions::default(), None).block_on();
    assert!(matches!(refused, Err(Error::FileExists { .. })));
    run.write_results(path.join("asked"), &options, None).block_on().unwrap();
    run.finish(None).block_on().unwrap();
    run_ok(&mut command(path, "replay asked/run.gprec --backend cpu --before-events --out again"));

    let read = |out: &str, name: &str| fs::read(path.join(out).join(name)).unwrap();
    assert_eq!(read("asked", "stats.csv"), csv(&run.table().block_on().unwrap()).as_bytes());
    for other in ["own", "again"] {
        assert_eq!(names_in(&path.join("asked")), names_in(&path.join(other)));
        for name in ["stats.csv", "phylogeny.csv", "final.png", "final.gplate"] {
            assert!(read("asked", name) == read(other, name), "{other}/{name}");
        }
    }
}

#[test]
fn schedules_read_as_they_print() {
    let ticks = |text: &str, end| {
        let schedule: Schedule = text.parse().unwrap();
        assert_eq!(schedule.to_string().parse::<Schedule>().unwrap(), schedule);
        schedule.within(2..=end).collect::<Vec<_>>()
    };
    assert_eq!(ticks("2e2", 500), [200, 400]);
    assert_eq!(ticks("at:1_000, 7,1,7", 1000), [7, 1000]);
    assert_eq!(ticks("log:10", 32), [2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32]);
    assert_eq!(ticks("LOG:1", u64::MAX).len(), 20);
    for wrong in ["", "0", "-5", "1.5", "100,200", "log:0", "log:1e9", "at:x", "each:5"] {
        assert!(wrong.parse::<Schedule>().is_err(), "{wrong}");
    }
}

#[test]
fn files_at_chosen_ticks_match_runs_that_end_there_and_belong_to_their_folder() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    fs::write(path.join("flask.toml"), FLASK).unwrap();
    let line = "run flask.toml --backend cpu --export energy --json";
    let chosen = "--ticks 200 --planes 130 --snapshots at:130,999 --rows log:2 --out out";
    let last = json(path, &format!("{line} {chosen}"));
    json(path, &format!("{line} --ticks 130 --out short"));
    let read = |name: &str| fs::read(path.join(name)).unwrap();
    assert_eq!(
        names_in(&path.join("out/planes")),
        ["000000000.energy.npy", "000000130.energy.npy"]
    );
    assert!(read("out/planes/000000130.energy.npy") == read("short/energy.npy"));
    let rows = table(&path.join("out/stats.csv"));
    let ticks: Vec<_> = rows.iter().map(|row| row["tick"].as_str()).collect();
    assert_eq!(ticks, ["0", "1", "3", "10", "32", "100", "200"]);

    let resume = "run out/snapshots/000000130.gplate --backend cpu --ticks 70 --json --out rest";
    let resumed = json(path, resume);
    assert_eq!([&resumed["hash"], &resumed["generations"]], [&last["hash"], &last["generations"]]);
    let births = table(&path.join("rest/stats.csv")).into_iter();
    let births: u64 = births.map(|row| row["births"].parse::<u64>().unwrap()).sum();
    assert_eq!(births.to_string(), rows[6]["births"]);

    fs::write(path.join("out/planes/mine.npy"), "").unwrap();
    json(path, &format!("{line} --ticks 9 --planes at:0 --out out --overwrite"));
    assert_eq!(names_in(&path.join("out/planes")), ["000000000.energy.npy", "mine.npy"]);
    assert!(!path.join("out/snapshots").exists());
    let many = command(path, &format!("{line} --ticks 1e6 --snapshots 1 --out many")).output();
    assert!(error_line(many.unwrap(), 2).contains("at most 10000 times"));
}
