//! Files stored by earlier releases open with nothing lost. Each folder of `tests/fixtures` was made
//! by its own release, with `tests/fixtures/make`.

use std::fs;
use std::path::{Path, PathBuf};

use gigaplate_engine::{BUILT_IN, Backend, Organism, RULES_VERSION, Recording, Simulation};
use pollster::FutureExt as _;

use crate::plate::{LAVAPIPE, assert_balanced};
use crate::program::{command, error_line, json, names_in, run_ok, table};
use crate::snapshots::{loaded, saved};

fn folder(format: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/format-{format}"))
}

pub fn fixture(name: &str) -> PathBuf {
    folder(1).join(name)
}

fn recording(path: &Path) -> Recording {
    Recording::read("kept", fs::File::open(path).unwrap()).unwrap()
}

/// Every snapshot and recording, with its format and the hash that its release printed.
const STORED: [(u32, &str, &str); 7] = [
    (1, "extinct-800.gplate", "fccf1f411111c255"),
    (1, "mended-333.gplate", "a517672894c46178"),
    (1, "mended-733.gprec", "408d3226b483f134"),
    (1, "tick-1133.gplate", "d8f0eb87b9890f26"),
    (1, "tick-1600.gprec", "583167491dc43a1e"),
    (2, "tick-1133.gplate", "65978a4e5b07a552"),
    (2, "tick-1600.gprec", "d3e976fcc61c0559"),
];

#[test]
fn every_format_has_its_files_and_each_gives_its_hash() {
    let formats = names_in(folder(1).parent().unwrap());
    let formats =
        formats.iter().filter_map(|name| name.strip_prefix("format-")?.parse::<u32>().ok());
    let is_stored = |name: &String| name.ends_with(".gplate") || name.ends_with(".gprec");
    let in_folder = |format| {
        names_in(&folder(format)).into_iter().filter(is_stored).map(move |name| (format, name))
    };
    let found: Vec<_> = formats.flat_map(in_folder).collect();
    assert_eq!(found, STORED.map(|(format, name, _)| (format, name.to_owned())));
    let newest = saved(
        &mut loaded(&fs::read(fixture("extinct-800.gplate")).unwrap(), &Backend::Cpu).unwrap(),
    )[10];
    assert_eq!(STORED[STORED.len() - 1].0, u32::from(newest), "the newest format has no fixtures");

    for (format, name, hash) in STORED {
        let line = if name.ends_with(".gprec") { "replay" } else { "run --ticks 0" };
        assert_eq!(
            json(&folder(format), &format!("{line} {name} --backend cpu --json"))["hash"],
            hash
        );
    }
}

#[test]
fn a_snapshot_follows_its_recording_to_the_same_world_tree_and_leaders() {
    for format in [1, 2] {
        let read = |name: &str| fs::read(folder(format).join(name)).unwrap();
        let mut world = loaded(&read("tick-1133.gplate"), &LAVAPIPE).unwrap();
        world.follow(&recording(&folder(format).join("tick-1600.gprec"))).block_on().unwrap();
        world.step(200).block_on().unwrap();
        // Saves and loads in mid-replay, as the viewer does with its keyframes.
        let mut world = loaded(&saved(&mut world), &LAVAPIPE).unwrap();
        world.follow(&recording(&folder(format).join("tick-1600.gprec"))).block_on().unwrap();
        world.step(267).block_on().unwrap();
        let kept = Organism::read("kept", &String::from_utf8(read("genomes.toml")).unwrap())
            .unwrap()
            .unwrap();
        let specimens = world.specimens(40).block_on().unwrap();
        assert!(
            kept.len() == 20
                && kept.iter().all(|own| specimens.iter().any(|each| each.organism == *own))
        );

        let out = tempfile::tempdir().unwrap();
        fs::write(out.path().join("end.gplate"), saved(&mut world)).unwrap();
        run_ok(&mut command(out.path(), "run end.gplate --ticks 0 --backend cpu --out ."));
        assert_eq!(
            fs::read_to_string(out.path().join("phylogeny.nwk")).unwrap().as_bytes(),
            read("tick-1600.nwk")
        );
    }
}

#[test]
fn an_earlier_snapshot_keeps_its_species_and_its_count_of_lost_mutations() {
    let out = tempfile::tempdir().unwrap();
    run_ok(
        command(&folder(1), "run mended-333.gplate --ticks 0 --backend cpu --out").arg(out.path()),
    );
    let [found, kept] =
        [out.path().join("phylogeny.csv"), fixture("mended-333.csv")].map(|at| table(&at));
    assert!(kept.len() > 20);
    for row in &kept {
        let own = found.iter().find(|own| own["species"] == row["species"]).unwrap();
        let columns = row.keys().filter(|key| !["id", "ancestor_list"].contains(&key.as_str()));
        columns.for_each(|column| assert_eq!(own[column], row[column], "{column}"));
    }
    let mut world =
        loaded(&fs::read(fixture("mended-333.gplate")).unwrap(), &Backend::Cpu).unwrap();
    let totals = world.statistics().block_on().unwrap().totals;
    assert_eq!([totals.mutations, totals.new_species, totals.mutations_lost], [537, 81, 456]);
}

#[test]
fn an_earlier_snapshot_goes_on_under_the_current_rules_and_its_recording_says_from_when() {
    let resume = |backend: &Backend| {
        let mut world = loaded(&fs::read(fixture("mended-333.gplate")).unwrap(), backend).unwrap();
        world.step(60).block_on().unwrap();
        world.command("{ do = 'inoculate', organism = 'brief', count = 9 }").block_on().unwrap();
        world.step(140).block_on().unwrap();
        assert_eq!(world.backend().kind(), backend.kind());
        let statistics = world.statistics().block_on().unwrap();
        assert_balanced(&statistics);
        let totals = statistics.totals;
        assert!(totals.mutations_lost == 456 && totals.new_species > 81 + 44, "{totals:?}");
        (world.recording().block_on().unwrap(), saved(&mut world))
    };
    let (recording, snapshot) = resume(&Backend::Cpu);
    assert!(resume(&LAVAPIPE).1 == snapshot);
    assert_eq!(recording.rules(), [(0, 1), (333, RULES_VERSION)]);

    let out = tempfile::tempdir().unwrap();
    recording.write(fs::File::create(out.path().join("both.gprec")).unwrap()).unwrap();
    let output = command(out.path(), "replay both.gprec --backend gpu --out .").output().unwrap();
    let printed = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && printed.contains("rules 1 up to tick 333"), "{printed}");
    let run = fs::read_to_string(out.path().join("run.json")).unwrap();
    assert!(run.contains(r#""rules_from_tick": 333"#) && run.contains(r#""backend": "gpu""#));
}

#[test]
fn a_command_during_an_old_replay_switches_to_the_current_rules() {
    let mut world = Simulation::replay(&recording(&fixture("mended-733.gprec")), &Backend::Cpu)
        .block_on()
        .unwrap();
    world.step(140).block_on().unwrap();
    world.command("{ do = 'kill', count = 5 }").block_on().unwrap();
    world.step(50).block_on().unwrap();
    let branch = world.recording().block_on().unwrap();
    assert_eq!(branch.rules(), [(0, 1), (140, RULES_VERSION)]);
    let mut again = Simulation::replay(&branch, &Backend::Cpu).block_on().unwrap();
    again.step(190).block_on().unwrap();
    assert!(saved(&mut again) == saved(&mut world));
}

/// The hash of each scenario at 160×96 after 2,000 ticks.
const GOLDEN: [(&str, &str); 17] = [
    ("genesis", "0550ec9d6530b19a"),
    ("islands", "500668ac13acbc98"),
    ("predator-prey", "98d728e5f0f86854"),
    ("megaplate", "747664ea0477dc4e"),
    ("sectors", "f007e38fc59291de"),
    ("rock-paper-scissors", "5599719b9ac457ea"),
    ("chemostat", "463423ddd54f4717"),
    ("life", "5b961e7b9f1aa922"),
    ("cooperation", "c18378b43f640f76"),
    ("plasmid", "02914b9aa34a6271"),
    ("phage", "43268e6aab25037d"),
    ("cross-feeding", "84e89f7422930d9d"),
    ("two-drugs", "c2f0c7bc2d206749"),
    ("sex", "eebe4491a7063611"),
    ("chemotaxis", "6372fd401ae1c8ca"),
    ("forest", "46c8209e27892c27"),
    ("crowded", "f6ad383279e7c873"),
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
    let out = tempfile::tempdir().unwrap();
    let [clean, hash] = [fixture("scenario.toml"), folder(2).join("scenario.hash")]
        .map(|at| fs::read_to_string(at).unwrap());
    assert_eq!(hash.trim().len(), 16);
    fs::copy(fixture("mask.png"), out.path().join("mask.png")).unwrap();
    let notepad = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"));
    let messy = clean.replace('\n', " \t\n\n ").replace(" = ", "=").replace("when", "When ");
    let upper_case = clean.to_uppercase().replace("MASK.PNG", "mask.png").replace("TRUE", "true");
    for text in [&clean, &notepad, &messy, &upper_case] {
        fs::write(out.path().join("My Plate.TOML"), text).unwrap();
        let mut run = command(out.path(), "run --ticks 1000 --backend cpu");
        let printed = run_ok(run.arg("My Plate.TOML"));
        assert!(
            printed.contains(hash.trim()) && printed.to_lowercase().contains("settled"),
            "{printed}"
        );
    }
    run_ok(&mut command(&folder(1), "run mended.toml --ticks 100 --backend cpu"));
}

#[test]
fn a_half_finished_sweep_is_done_again_under_one_set_of_rules_and_loses_nothing() {
    let out = tempfile::tempdir().unwrap();
    let (old, path) = (fixture("half-sweep"), out.path());
    let mut files = names_in(&old);
    files.retain(|name| name != "runs");
    files.extend(names_in(&old.join("runs")).iter().map(|name| format!("runs/{name}")));
    assert_eq!(files.len(), 7);
    fs::create_dir(path.join("runs")).unwrap();
    for name in &files {
        fs::copy(old.join(name), path.join(name)).unwrap();
    }
    let sweep = |flags: &str| {
        command(&folder(1), &format!("sweep plan.toml --backend cpu {flags} --out"))
            .arg(path)
            .output()
            .unwrap()
    };
    assert!(error_line(sweep("--set seeds=2"), 2).contains("another plan"));
    fs::copy(fixture("sweep.csv"), path.join("sweep.csv")).unwrap();
    assert!(error_line(sweep(""), 2).contains("a finished sweep of rules 1"));
    fs::remove_file(path.join("sweep.csv")).unwrap();

    assert!(sweep("--shard 2/2").status.success() && sweep("--shard 1/2").status.success());
    for name in &files {
        assert!(
            fs::read(path.join("rules-1").join(name)).unwrap() == fs::read(old.join(name)).unwrap()
        );
    }
    let [rows, kept, earlier] =
        [path, &folder(2), &folder(1)].map(|at| table(&at.join("sweep.csv")));
    assert_eq!([rows.len(), kept.len(), earlier.len()], [12; 3]);
    // Later versions may add columns.
    for ((row, kept), earlier) in rows.iter().zip(&kept).zip(&earlier) {
        kept.iter().for_each(|(column, cell)| assert_eq!(row.get(column), Some(cell), "{column}"));
        assert!(earlier.keys().all(|column| row.contains_key(column)));
    }
}
