//! What users have stored opens and goes on the same. An H100 wrote these, by `tests/fixtures/make`.

use std::fs;
use std::path::{Path, PathBuf};

use gigaplate_engine::{BUILT_IN, Backend, Organism, Recording, Simulation};
use pollster::FutureExt as _;

use crate::program::{command, json, succeed, table};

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

/// Each scenario at 160×96 after 2,000 ticks, as an H100 gives it.
const GOLDEN: [(&str, &str); 8] = [
    ("genesis", "5a24e286b4e40f80"),
    ("islands", "660e5a2371dc2531"),
    ("predator-prey", "c58070197d5c01a8"),
    ("megaplate", "bb164df383da01ae"),
    ("sectors", "6719e4793547b0e6"),
    ("rock-paper-scissors", "5369ca65b6c43963"),
    ("chemostat", "81bfdf7a2cc1bd38"),
    ("crowded", "cf1ea40f060aedf2"),
];

#[test]
fn every_built_in_scenario_keeps_its_history() {
    let hash = |name| {
        let line = format!("run {name} --size 160x96 --ticks 2000 --backend cpu --json");
        json(Path::new("."), &line)["hash"].as_str().unwrap().to_owned()
    };
    let found: Vec<_> = BUILT_IN.iter().map(|known| (known.name, hash(known.name))).collect();
    assert_eq!(found, GOLDEN.map(|(name, hash)| (name, hash.to_owned())));
}

#[test]
fn the_scenario_gives_its_hash_however_an_editor_has_saved_it() {
    let folder = tempfile::tempdir().unwrap();
    let [clean, hash] =
        ["scenario.toml", "scenario.hash"].map(|name| fs::read_to_string(fixture(name)).unwrap());
    fs::copy(fixture("mask.png"), folder.path().join("mask.png")).unwrap();
    let notepad = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"));
    let untidy = clean.replace('\n', " \t\n\n ").replace(" = ", "=").replace("when", "When ");
    let shouted = clean.to_uppercase().replace("MASK.PNG", "mask.png").replace("TRUE", "true");
    for text in [&clean, &notepad, &untidy, &shouted] {
        fs::write(folder.path().join("My Plate.TOML"), text).unwrap();
        let mut run = command(folder.path(), "run --ticks 1000 --backend cpu");
        let said = succeed(run.arg("My Plate.TOML"));
        assert!(said.contains(hash.trim()) && said.to_lowercase().contains("settled"), "{said}");
    }
}

#[test]
fn the_plan_gives_its_table() {
    let folder = tempfile::tempdir().unwrap();
    succeed(command(&fixture(""), "sweep plan.toml --backend cpu --out").arg(folder.path()));
    let [rows, kept] = [folder.path().join("sweep.csv"), fixture("sweep.csv")].map(|at| table(&at));
    assert_eq!((rows.len(), kept.len()), (12, 12));
    // Later versions may add columns.
    for (row, kept) in rows.iter().zip(&kept) {
        kept.iter().for_each(|(column, cell)| assert_eq!(row.get(column), Some(cell), "{column}"));
    }
}

#[test]
fn the_file_of_organisms_holds_the_leaders_of_the_recording() {
    let text = fs::read_to_string(fixture("genomes.toml")).unwrap();
    let kept = Organism::read("genomes.toml", &text).unwrap().unwrap();
    let recording = Recording::read("old", fs::File::open(fixture("tick-1600.gprec")).unwrap());
    let mut world = Simulation::replay(&recording.unwrap(), &Backend::Cpu).block_on().unwrap();
    world.step(1600).block_on().unwrap();
    let specimens = world.specimens(20).block_on().unwrap();
    assert!(kept.len() == 20 && specimens.iter().all(|each| kept.contains(&each.organism)));
}
