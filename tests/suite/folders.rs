//! Only one run or sweep at a time may use an output folder, which holds the results of one run or one plan.

use std::fs;
use std::path::Path;

use crate::program::{command, error_line, names_in, run_ok, spawn, wait_for};

const RUN: &str = "run crowded --size 32x32 --backend cpu --out out";
const PLAN: &str =
    "scenario = 'sectors'\nsize = '32x32'\nticks = 20\nseeds = 8\npictures = true\nexport = 'age'";

fn run_refused(path: &Path, line: &str) -> String {
    error_line(command(path, line).output().unwrap(), 2).replace('\\', "/")
}

#[test]
fn a_folder_in_use_refuses_a_second_run_until_the_first_is_gone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    let mut first = spawn(&mut command(path, &format!("{RUN} --ticks 1e9 --frames 1e6")));
    wait_for(&path.join("out/frames/000000000.png"));
    for flags in ["", "--overwrite"] {
        assert!(run_refused(path, &format!("{RUN} {flags}")).contains("out is in use"));
    }
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(run_refused(path, RUN).contains("000000000.png exists"));
    run_ok(&mut command(path, &format!("{RUN} --ticks 5 --overwrite")));
    assert!(!path.join("out/frames").exists() && !path.join("out/run.lock").exists());
}

#[test]
fn overwriting_removes_the_earlier_run_and_nothing_of_the_users() {
    for has_list in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        let (path, out) = (folder.path(), folder.path().join("out"));
        run_ok(&mut command(
            path,
            &format!("{RUN} --ticks 20 --checkpoint 8 --frames 10 --export energy"),
        ));
        let own = ["notes.txt", "mine.npy", "frames/cover.png", "kept.gplate"];
        let own = own.into_iter().chain(has_list.then_some("diet.npy"));
        own.clone().for_each(|name| fs::write(out.join(name), name).unwrap());
        if !has_list {
            fs::write(out.join("run.json"), r#"{ "rules": 1 }"#).unwrap();
        }
        run_ok(&mut command(path, &format!("{RUN} --ticks 6 --frames 4 --overwrite")));
        assert_eq!(names_in(&out.join("frames")), ["000000000.png", "000000004.png", "cover.png"]);
        assert!(!out.join("checkpoint.gplate").exists() && !out.join("energy.npy").exists());
        own.for_each(|name| assert_eq!(fs::read_to_string(out.join(name)).unwrap(), name));
    }
}

#[test]
fn of_two_plans_that_start_together_one_gets_the_folder() {
    for _ in 0..10 {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("plan.toml"), PLAN).unwrap();
        let start = |rest| {
            spawn(&mut command(
                folder.path(),
                &format!("sweep plan.toml --backend cpu --out out {rest}"),
            ))
        };
        let mut codes = ["--shard 1/2", "--shard 2/2 --set ticks=30"]
            .map(start)
            .map(|mut shard| shard.wait().unwrap().code());
        codes.sort();
        assert_eq!(codes, [Some(0), Some(2)]);
    }
}

#[test]
fn a_sweep_refuses_a_foreign_run_and_a_busy_shard_and_overwrites_only_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    fs::write(path.join("plan.toml"), PLAN).unwrap();
    let sweep = |rest: &str| format!("sweep plan.toml --backend cpu {rest}");
    run_ok(&mut command(path, &sweep("--out a --shard 1/2")));
    run_ok(&mut command(path, &sweep("--out b --set ticks=30")));
    fs::copy(path.join("b/runs/2.csv"), path.join("a/runs/2.csv")).unwrap();
    assert!(run_refused(path, &sweep("--out a")).contains("a/runs/2.csv is a run of another plan"));

    let own = ["run-1.annotated.png", "run-notes.png", "runs/README"];
    own.iter().for_each(|name| fs::write(path.join("b").join(name), name).unwrap());
    run_ok(&mut command(path, &sweep("--out b --set seeds=1 --set export=[] --overwrite")));
    assert_eq!(
        names_in(&path.join("b")),
        ["run-1.annotated.png", "run-1.png", "run-notes.png", "runs", "sweep.csv"]
    );
    assert_eq!(names_in(&path.join("b/runs")), ["1.csv", "README", "plan.txt"]);

    let long = "--out c --set ticks=1e9 --set scenario=crowded";
    let mut busy = spawn(&mut command(path, &sweep(&format!("{long} --shard 2/2"))));
    wait_for(&path.join("c/runs/plan.txt"));
    for rest in [format!("{long} --shard 2/2"), "--out c --overwrite".to_owned()] {
        assert!(run_refused(path, &sweep(&rest)).contains("c is in use"));
    }
    busy.kill().unwrap();
    busy.wait().unwrap();
}
