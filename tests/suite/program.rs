//! Running the `gigaplate` program, and reading what it leaves.

use std::collections::HashMap;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

/// `tests/emulated` puts a build for another system in its place.
pub fn command(folder: &Path, line: &str) -> Command {
    let program = std::env::var_os("GIGAPLATE_EMULATED");
    let mut command = Command::new(program.unwrap_or(env!("CARGO_BIN_EXE_gigaplate").into()));
    command.current_dir(folder).args(line.split_whitespace());
    command
}

pub fn succeed(command: &mut Command) -> String {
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
    serde_json::from_str(&succeed(&mut command(folder, line))).unwrap()
}

/// Checks for a one-line cause and nothing else, and returns it, with Linux's words for a missing file.
#[track_caller]
pub fn refusal(Output { status, stdout, stderr }: Output, code: i32) -> String {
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
