//! `gigaplate sweep`, the files that it shares with `run`, and the library that both are built on.

#[expect(dead_code, reason = "its `main` only reads the arguments")]
#[path = "../../engine/examples/sweep.rs"]
mod example;

use std::fs;
use std::ops::ControlFlow;

use gigaplate_engine::Backend;
use gigaplate_engine::experiment::{
    Error, OutputOptions, Overrides, Run, RunFolder, SweepEvent, SweepOptions, SweepPlan,
    WorldSource, run_sweep,
};

use crate::program::{
    command, error_line, files_in, json, names_in, run_ok, spawn, table, wait_for,
};

const PLAN: &str = "
scenario = 'crowded'
size = '24x16'
ticks = 250
seeds = [7, 9]
every = 100
pictures = true
export = ['west.energy']

[set]
regions.west = { x = [0, 10] }

[vary]
cost.upkeep = [1.5, 900]
description = ['=1+1', 'a, \"b\"']
";

fn folder_with(plan: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    folder
}

#[test]
fn each_run_of_a_sweep_matches_a_single_run() {
    let folder = folder_with(PLAN);
    let path = folder.path();
    run_ok(&mut command(path, "sweep plan.toml --out sweep"));
    let rows = table(&path.join("sweep/sweep.csv"));
    let column = |name: &str| rows.iter().map(|row| row[name].as_str()).collect::<Vec<_>>();
    assert_eq!(
        column("tick"),
        [["0", "100", "200", "250"].repeat(4), ["0", "100"].repeat(4)].concat()
    );
    assert_eq!(column("stopped")[15..18], ["", "", "extinction"]);
    assert_eq!([&rows[0]["description"], &rows[8]["description"]], ["'=1+1", "a, \"b\""]);

    let line = "run crowded --size 24x16 --ticks 250 --seed 9 --set regions.west.x=[0,10] --out run --export west.energy --json";
    assert_eq!(rows[7]["hash"], json(path, line)["hash"]);
    for (alone, swept) in table(&path.join("run/stats.csv")).iter().zip(&rows[4..8]) {
        assert!(
            alone.contains_key("west.founder_hunter")
                && alone.iter().all(|(name, cell)| swept[name] == *cell)
        );
    }
    let read = |name: &str| fs::read(path.join(name)).unwrap();
    assert_eq!(read("run/final.png"), read("sweep/run-2.png"));
    assert_eq!(read("run/west.energy.npy"), read("sweep/run-2.west.energy.npy"));
    let array = read("run/west.energy.npy");
    let array = npyz::NpyFile::new(&array[..]).unwrap();
    assert_eq!(array.shape(), [16, 10]);
    let energy: f32 = array.into_vec::<f32>().unwrap().iter().filter(|value| !value.is_nan()).sum();
    assert_eq!(energy.to_string(), rows[7]["west.stored_cells"]);
}

#[test]
fn the_table_is_the_same_on_any_backend_and_is_not_overwritten_unasked() {
    let folder = folder_with(&format!("\u{feff}{}", PLAN.replace('\n', "\r\n")));
    let line = "sweep plan.toml --out out --set ticks=30 --set seeds=2";
    let sweep = |rest: &str, threads: &str| {
        run_ok(
            command(folder.path(), &format!("{line} --overwrite {rest}"))
                .env("RAYON_NUM_THREADS", threads),
        );
        fs::read_to_string(folder.path().join("out/sweep.csv")).unwrap()
    };
    let first = sweep("--backend cpu", "1");
    assert_eq!(first.lines().count(), 1 + 8 * 2);
    assert_eq!(sweep("--backend cpu", "5"), first);
    assert_eq!(sweep("--backend gpu", "2"), first);
    let another = command(folder.path(), &format!("{line} --set set.light.rate=9")).output();
    assert!(error_line(another.unwrap(), 2).contains("holds runs of another plan"));
    assert_eq!(fs::read_to_string(folder.path().join("out/sweep.csv")).unwrap(), first);
}

#[test]
fn a_mistake_anywhere_in_a_plan_is_found_before_the_first_run() {
    let many = format!("{:?}", (0..5001).collect::<Vec<_>>());
    let cases = [
        ("ticks =", "tiks =", "plan.toml:4: tiks: unknown key; did you mean \"ticks\"?"),
        ("900]", "9000]", "plan.toml:14: vary.cost.upkeep.2: expected a number from 0 to 1023"),
        ("cost.upkeep", "cots.upkeep", "plan.toml:14: cots: unknown key; did you mean \"cost\"?"),
        ("[1.5, 900]", "[]", "plan.toml:14: vary.cost.upkeep: give at least one value"),
        ("[1.5, 900]", &many, "at most 10000 combinations"),
        ("cost.upkeep", "world.seed", "plan.toml:14: vary.world.seed: the plan's \"seeds\""),
        ("'crowded'", "'gone.toml'", "plan.toml:2: scenario: gone.toml: No such file"),
        ("'west.energy'", "'east.energy'", "plan.toml:8: export.1: no region is called \"east\""),
        ("24x16", "99999x99999", "the largest of that shape that fits"),
    ];
    for (right, wrong, expected) in cases {
        let folder = folder_with(&PLAN.replace(right, wrong));
        let cause =
            error_line(command(folder.path(), "sweep plan.toml --out out").output().unwrap(), 2);
        assert!(cause.contains(expected), "{cause}");
        assert!(!folder.path().join("out/sweep.csv.partial").exists());
    }
}

#[test]
fn three_shards_with_one_killed_and_started_again_give_the_table_of_a_straight_run() {
    let folder = folder_with(PLAN);
    let path = folder.path();
    let sweep = |rest: &str| {
        let mut sweep = command(
            path,
            &format!("sweep plan.toml --backend cpu --set seeds=9 --set ticks=1500 {rest}"),
        );
        sweep.env("RAYON_NUM_THREADS", "1");
        sweep
    };
    let [first, mut second, third] =
        [1, 2, 3].map(|part| spawn(&mut sweep(&format!("--out split --shard {part}/3"))));
    wait_for(&path.join("split/runs/2.csv"));
    second.kill().unwrap();
    assert_eq!(
        [first, second, third].map(|mut shard| shard.wait().unwrap().success()),
        [true, false, true]
    );
    assert!(!path.join("split/sweep.csv").exists());

    let written = || fs::metadata(path.join("split/runs/2.csv")).unwrap().modified().unwrap();
    let before = written();
    assert!(run_ok(&mut sweep("--out split --shard 2/3")).starts_with("36 runs are in"));
    assert_eq!(written(), before);
    run_ok(&mut sweep("--out straight"));
    assert_eq!(names_in(&path.join("split")), names_in(&path.join("straight")));
    let [split, straight] = ["split", "straight"]
        .map(|out| fs::read_to_string(path.join(out).join("sweep.csv")).unwrap());
    assert!(split == straight && split.lines().count() > 300);
}

/// Every file in a folder and its subfolders, with its content.
#[test]
fn the_example_writes_the_same_folder_as_the_command_line() {
    let folder = folder_with(PLAN);
    let path = folder.path();
    run_ok(&mut command(path, "sweep plan.toml --out command"));
    example::sweep(&path.join("plan.toml"), &path.join("library")).unwrap();
    let [expected, found] = ["command", "library"].map(|out| files_in(&path.join(out)));
    // The table, the claim, and the rows, picture and plane of each of eight runs.
    assert_eq!(expected.len(), 2 + 8 * 3);
    assert!(found == expected, "{:?}", found.keys());
    assert!(include_str!("../../engine/examples/sweep.rs").lines().count() < 30);
}

#[test]
fn a_callback_cancels_a_sweep_in_the_middle_of_a_run() {
    let folder = folder_with("scenario = 'crowded'\nsize = '64x64'\nticks = 1_000_000_000");
    let out = folder.path().join("out");
    let plan = SweepPlan::from_file(folder.path().join("plan.toml"), &[]).unwrap();
    let cancel = |event: SweepEvent| match event {
        SweepEvent::Running => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let summary = run_sweep(&plan, &out, &Backend::Cpu, &SweepOptions::default(), cancel).unwrap();
    assert_eq!((summary.table, summary.unfinished), (None, 1));
    assert_eq!(files_in(&out).into_keys().collect::<Vec<_>>(), ["runs/plan.txt"]);
}

#[test]
fn a_run_that_its_callback_cancels_resumes_to_the_hash_of_the_command_line() {
    let folder = tempfile::tempdir().unwrap();
    let run = |source: &str, out: &str, cancel_at: u64| {
        let mut overrides = Overrides::default();
        overrides.size = Some("24x16".parse().unwrap());
        let source = WorldSource::open(source, &overrides)?;
        let (out, ticks) = (folder.path().join(out), source.first_tick()..=250);
        let out = RunFolder::claim(out, source.scenario(), ticks, &OutputOptions::default())?;
        pollster::block_on(async {
            let mut run = Run::new(source.start(&Backend::Cpu).await?, Some(out))?;
            run.run_to(250, |progress| match progress.tick >= cancel_at {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            })
            .await?;
            run.finish(None).await
        })
    };
    assert_eq!(run("crowded", "first", 100).unwrap().statistics.tick, 100);
    assert!(matches!(run("crowded", "first", 100), Err(Error::FileExists { .. })));
    let snapshot = folder.path().join("first/final.gplate");
    let resumed = run(snapshot.to_str().unwrap(), "second", u64::MAX).unwrap();
    let straight = json(folder.path(), "run crowded --size 24x16 --ticks 250 --json");
    assert_eq!(straight["hash"], resumed.hash.to_string());
    assert!(resumed.report.unwrap().is_file());
}
