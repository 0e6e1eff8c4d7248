//! Helpers that run the `gigaplate` program and read its output.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

/// The program with the arguments in `line`. `tests/emulated` substitutes a build for another system.
pub fn command(folder: &Path, line: &str) -> Command {
    let program = std::env::var_os("GIGAPLATE_EMULATED");
    let mut command = Command::new(program.unwrap_or(env!("CARGO_BIN_EXE_gigaplate").into()));
    command.current_dir(folder).args(line.split_whitespace());
    command
}

pub fn run_ok(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn table(path: &Path) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

pub fn json(folder: &Path, line: &str) -> Value {
    serde_json::from_str(&run_ok(&mut command(folder, line))).unwrap()
}

/// Checks that the program exited with `code` and printed only a one-line error, and returns that line.
/// Windows' message for a missing file is replaced by Linux's.
#[track_caller]
pub fn error_line(Output { status, stdout, stderr }: Output, code: i32) -> String {
    let cause = String::from_utf8(stderr).unwrap();
    assert_eq!((status.code(), stdout.len(), cause.lines().count()), (Some(code), 0, 1), "{cause}");
    cause.replace("File not found", "No such file")
}

pub fn spawn(command: &mut Command) -> Child {
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn wait_for(file: &Path) {
    let start = Instant::now();
    while !file.exists() {
        assert!(start.elapsed() < Duration::from_secs(120), "{} never came", file.display());
        std::thread::sleep(Duration::from_micros(200));
    }
}

/// Every file under a folder, by its path from there.
pub fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for name in names_in(folder) {
        let path = folder.join(&name);
        if path.is_dir() {
            let inner = files_in(&path).into_iter();
            files.extend(inner.map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)));
        } else {
            files.insert(name, fs::read(path).unwrap());
        }
    }
    files
}
