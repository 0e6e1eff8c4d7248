//! Files that an H100 wrote, by `tests/fixtures/make`, open and go on the same everywhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cli::{command, json, succeed};

/// As the H100 printed it, at tick 1,600.
const HASH: &str = "583167491dc43a1e";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1").join(name)
}

#[test]
fn the_recording_replays_its_commands_on_the_cpu() {
    let said = succeed(&mut command(&fixture(""), "replay tick-1600.gprec --backend cpu"));
    assert!(said.contains(HASH) && said.contains("commands: 7"), "{said}");
}

#[test]
fn the_snapshot_goes_on_to_the_same_world_and_tree() {
    for backend in ["cpu", "gpu"] {
        let folder = tempfile::tempdir().unwrap();
        fs::copy(fixture("tick-1133.gplate"), folder.path().join("old.gplate")).unwrap();
        let line = format!("run old.gplate --ticks 467 --backend {backend} --out . --json");
        assert_eq!(json(folder.path(), &line)["hash"], HASH);
        let [grown, kept] = [folder.path().join("phylogeny.nwk"), fixture("tick-1600.nwk")];
        assert_eq!(fs::read_to_string(grown).unwrap(), fs::read_to_string(kept).unwrap());
    }
}
