//! Kills, signals, full disks and lost devices lose nothing that was saved.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::time::Duration;

use serde_json::{Value, json};

use crate::program::{command, json, names_in, run_ok, spawn, wait_for};

fn hash_after(ticks: &Value) -> Value {
    json(Path::new("."), &format!("{RUN} --backend cpu --ticks {ticks} --json"))["hash"].clone()
}

const RUN: &str = "run crowded --size 96x64";

/// Checks that a run failed for `cause`, and gives the arguments that it says will resume it.
fn resume_args(output: Output, cause: &str) -> Vec<String> {
    let printed = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && printed.contains(cause) && !printed.contains("panicked"),
        "{printed}"
    );
    shlex::split(printed.lines().last().unwrap().rsplit_once(": gigaplate ").unwrap().1).unwrap()
}

fn resume(folder: &Path, resume_args: &[String]) -> Value {
    serde_json::from_str(&run_ok(command(folder, "").args(resume_args).arg("--json"))).unwrap()
}

#[test]
fn a_kill_at_any_moment_of_a_save_leaves_a_whole_checkpoint() {
    let mut in_mid_save = 0;
    for attempt in 0..24 {
        let folder = tempfile::tempdir().unwrap();
        let [whole, partial] =
            ["checkpoint.gplate", "checkpoint.gplate.partial"].map(|name| folder.path().join(name));
        let mut run = spawn(&mut command(
            folder.path(),
            &format!("{RUN} --backend cpu --checkpoint 1 --out ."),
        ));
        wait_for(&whole);
        std::thread::sleep(Duration::from_micros(700 * attempt));
        run.kill().unwrap();
        run.wait().unwrap();
        in_mid_save += u32::from(partial.exists());
        let resumed = json(folder.path(), "run checkpoint.gplate --backend cpu --ticks 3 --json");
        assert_eq!(resumed["hash"], hash_after(&resumed["tick"]));
    }
    assert!(in_mid_save >= 3, "only {in_mid_save} kills fell within a save");
}

#[test]
fn a_full_disk_leaves_the_last_checkpoint_and_says_how_to_go_on() {
    for (blocked, saved_at) in [("checkpoint.gplate", 10), ("final.gplate", 50), ("stats.csv", 10)]
    {
        let folder = tempfile::tempdir().unwrap();
        let (path, line) = (folder.path(), format!("{RUN} --backend cpu --out out --overwrite"));
        run_ok(&mut command(path, &format!("{line} --ticks 10 --checkpoint 10")));
        let (names, earlier) =
            (names_in(&path.join("out")), fs::read(path.join("out").join(blocked)).unwrap());
        std::os::unix::fs::symlink("/dev/full", path.join(format!("out/{blocked}.partial")))
            .unwrap();

        let output = command(path, &format!("{line} --ticks 60 --checkpoint 25")).output().unwrap();
        let resume_args =
            resume_args(output, &format!("cannot write out/{blocked}: No space left on device"));
        // The earlier run's files are removed only once this run has saved a snapshot.
        let left = fs::read(path.join("out").join(blocked)).ok();
        assert_eq!(left, (saved_at == 10).then_some(earlier));
        assert_eq!(names.iter().all(|name| path.join("out").join(name).is_file()), saved_at == 10);
        assert_eq!(json(path, "run out/checkpoint.gplate --ticks 0 --json")["tick"], saved_at);
        assert_eq!(resume(path, &resume_args)["hash"], hash_after(&60.into()));
    }
}

#[test]
fn a_disk_that_fills_after_the_final_snapshot_says_to_resume_from_it() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("out")).unwrap();
    std::os::unix::fs::symlink("/dev/full", folder.path().join("out/final.png.partial")).unwrap();
    let output =
        command(folder.path(), &format!("{RUN} --backend cpu --ticks 60 --out out")).output();
    let resume_args = resume_args(output.unwrap(), "No space left on device");
    assert_eq!(resume_args[..4], ["run", "out/final.gplate", "--ticks", "0"]);
    assert_eq!(resume(folder.path(), &resume_args)["hash"], hash_after(&60.into()));
}

#[test]
fn under_nohup_a_hangup_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut nohup = Command::new("nohup");
    nohup.arg(env!("CARGO_BIN_EXE_gigaplate")).current_dir(&folder).args(RUN.split(' '));
    let run = spawn(nohup.args(["--ticks=3000", "--checkpoint=10", "--backend=cpu", "--out=."]));
    wait_for(&folder.path().join("checkpoint.gplate"));
    run_ok(Command::new("sh").args(["-c", &format!("kill -HUP {}", run.id())]));
    assert!(run.wait_with_output().unwrap().status.success());
}

#[test]
fn a_signal_saves_and_says_how_to_go_on_even_twice_at_once_and_into_a_closed_pipe() {
    for signal in ["-INT", "-TERM", "-HUP"] {
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path().join("it's $HOME");
        let mut run = spawn(
            command(folder.path(), &format!("{RUN} --ticks 1000000000 --checkpoint 50 --out"))
                .arg(&out),
        );
        wait_for(&out.join("checkpoint.gplate"));
        drop(run.stdout.take());
        let kill = format!("kill {signal} {}", run.id());
        run_ok(Command::new("sh").args(["-c", &format!("{kill}; sleep 0.01; {kill}")]));
        let mut resume_args = resume_args(run.wait_with_output().unwrap(), "interrupted at tick");
        let left: u64 = std::mem::replace(&mut resume_args[3], "7".into()).parse().unwrap();
        assert!(out.join("report.html").exists() && out.join("stats.csv").exists());
        assert_eq!(
            resume(folder.path(), &resume_args)["hash"],
            hash_after(&(1_000_000_007 - left).into())
        );
    }
}

#[test]
fn a_lost_device_ends_the_run_with_the_command_that_resumes_it() {
    ["submit", "wait", "query"].into_iter().for_each(lose_the_device_in);
}

/// A command whose only Vulkan driver is `tests/failing_driver.rs`.
fn with_driver(path: &Path, line: &str, lost_in: &str) -> Command {
    let manifest = path.join("driver.json");
    let driver =
        Path::new(env!("CARGO_BIN_EXE_gigaplate")).with_file_name("examples/libfailing_driver.so");
    let description = json!({ "file_format_version": "1.0.0", "ICD": { "library_path": driver, "api_version": "1.3.0" } });
    fs::write(&manifest, description.to_string()).unwrap();
    let mut run = command(path, line);
    run.envs([("VK_ICD_FILENAMES", &manifest), ("VK_DRIVER_FILES", &manifest)])
        .envs([("LOSE_DEVICE_AT", "out/checkpoint.gplate"), ("LOSE_DEVICE_IN", lost_in)]);
    run
}

#[test]
fn auto_checks_a_card_once_and_takes_the_cpu_if_it_fails() {
    let folder = tempfile::tempdir().unwrap();
    let (path, checked) = (folder.path(), folder.path().join("gigaplate/checked"));
    let run = |faults: &[(&str, &str)]| {
        let mut run = with_driver(path, &format!("{RUN} --ticks 3 --json"), "");
        let output = run
            .env("POSE_AS_CARD", "1")
            .env("XDG_CACHE_HOME", path)
            .envs(faults.iter().copied())
            .output()
            .unwrap();
        let printed = String::from_utf8(output.stderr).unwrap();
        let result: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{printed}"));
        assert_eq!(result["hash"], hash_after(&3.into()));
        (result["backend"].as_str().unwrap().to_owned(), printed.contains("failed its self-test"))
    };
    assert_eq!(run(&[("REJECT_SHADERS", "1")]), ("cpu".into(), true));
    assert!(!checked.exists());
    assert_eq!(run(&[]), ("gpu".into(), false));
    assert_eq!(names_in(&checked).len(), 1);
}

#[test]
fn the_wgpu_backend_variable_chooses_the_graphics_api() {
    let printed = run_ok(command(Path::new("."), "doctor").env("WGPU_BACKEND", "metal"));
    assert!(printed.contains("No GPU adapter was found"), "{printed}");
}

fn lose_the_device_in(call: &str) {
    let folder = tempfile::tempdir().unwrap();
    let (path, line) =
        (folder.path(), format!("{RUN} --backend gpu --ticks 150 --checkpoint 40 --out out"));
    let output = with_driver(path, &line, call).output();
    let resume_args = resume_args(output.unwrap(), "the GPU was lost");
    assert_eq!(resume_args[..4], ["run", "out/checkpoint.gplate", "--ticks", "110"]);
    assert_eq!(resume(path, &resume_args)["hash"], hash_after(&150.into()));
}
