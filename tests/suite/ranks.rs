//! One world over the ranks of a real MPI job.

use std::path::Path;
use std::process::Command;

use gigaplate_engine::BUILT_IN;

use crate::plate::is_full_run;
use crate::program::{command, files_in, json, run_ok, spawn, wait_for};

/// A rank for each letter: `c` on the CPU, and `g` on a GPU.
fn mpirun(folder: &Path, ranks: &str, line: &str) -> Command {
    let mut mpirun = Command::new("mpirun");
    mpirun.current_dir(folder).args(["--oversubscribe", "--allow-run-as-root"]);
    // The ranks are all here, so they need no network.
    mpirun.args("--mca pml ob1 --mca btl self,vader --mca mpi_yield_when_idle 1".split(' '));
    for (nth, letter) in ranks.chars().enumerate() {
        let backend = if letter == 'c' { ["--backend", "cpu"] } else { ["--adapter", "llvmpipe"] };
        mpirun.args((nth > 0).then_some(":")).args(["-n", "1", env!("CARGO_BIN_EXE_gigaplate")]);
        mpirun.args(line.split_whitespace()).args(backend);
    }
    mpirun
}

#[track_caller]
fn assert_same_results(folder: &Path, [ours, theirs]: [&str; 2]) {
    let [mut a, mut b] = [ours, theirs].map(|name| files_in(&folder.join(name)));
    assert!(a.keys().eq(b.keys()) && a.contains_key("stats.csv") && a.contains_key("report.html"));
    // These name the backend, and give the speed.
    for files in [&mut a, &mut b] {
        files.retain(|name, _| !["report.html", "run.json"].contains(&name.as_str()));
    }
    a.iter().for_each(|(name, bytes)| assert!(*bytes == b[name], "{name} of {ours}"));
}

#[test]
fn built_in_scenarios_write_the_same_files_on_any_ranks() {
    let quick = [("crowded", "gcgcc"), ("plasmid", "ccc"), ("megaplate", "cg")];
    let all = BUILT_IN.iter().flat_map(|own| ["c", "gc", "cgc", "gccgc"].map(|it| (own.name, it)));
    let cases = if is_full_run() { all.collect() } else { quick.to_vec() };
    let folder = tempfile::tempdir().unwrap();
    for (name, ranks) in cases {
        let line = format!("run {name} --size 101x403 --ticks 210 --out {name}");
        if !folder.path().join(name).exists() {
            run_ok(&mut command(folder.path(), &format!("{line} --backend cpu")));
        }
        let output = mpirun(folder.path(), ranks, &format!("{line}-{ranks}")).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        let is_shared = said.contains(&format!("on {} ranks", ranks.len()));
        assert!(output.status.success() && is_shared == (ranks.len() > 1), "{said}");
        assert_same_results(folder.path(), [&format!("{name}-{ranks}"), name]);
    }
}

#[test]
fn bad_input_ends_every_rank_with_one_message() {
    let folder = tempfile::tempdir().unwrap();
    for (line, cause) in [("run nothing", "nothing"), ("run --size 70000x9", "65536 a side")] {
        let output = mpirun(folder.path(), "cc", line).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        let errors: Vec<_> = said.lines().filter(|line| line.starts_with("error: ")).collect();
        assert!(output.status.code() == Some(2) && errors.len() == 1, "{said}");
        assert!(errors[0].contains(cause), "{said}");
    }
}

#[test]
fn a_dead_rank_ends_the_job_and_its_checkpoint_goes_on_elsewhere() {
    let temporary = tempfile::tempdir().unwrap();
    let (folder, world) = (temporary.path(), "run crowded --size 64x99");
    let line = format!("{world} --ticks 1e9 --checkpoint 50 --out cut");
    let job = spawn(&mut mpirun(folder, "ccc", &line));
    wait_for(&folder.join("cut/checkpoint.gplate"));
    let children =
        std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", job.id())).unwrap();
    run_ok(Command::new("kill").args(["-KILL", children.split_whitespace().last().unwrap()]));
    let output = job.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && said.contains("signal 9"), "{said}");

    let resumed = run_ok(&mut mpirun(folder, "cc", "run cut/checkpoint.gplate --ticks 70 --json"));
    let resumed: serde_json::Value = serde_json::from_str(&resumed).unwrap();
    let straight =
        json(folder, &format!("{world} --ticks {} --backend cpu --json", resumed["tick"]));
    assert!(resumed["hash"].is_string() && resumed["hash"] == straight["hash"]);
}

#[test]
fn a_signal_to_the_launcher_saves_the_world() {
    let temporary = tempfile::tempdir().unwrap();
    let (folder, line) =
        (temporary.path(), "run crowded --size 64x99 --ticks 1e9 --checkpoint 50 --out cut");
    let job = spawn(&mut mpirun(folder, "cc", line));
    wait_for(&folder.join("cut/checkpoint.gplate"));
    run_ok(Command::new("kill").args(["-USR1", &job.id().to_string()]));
    let said = String::from_utf8(job.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("and saved. To go on: gigaplate run cut/final.gplate"), "{said}");
}
