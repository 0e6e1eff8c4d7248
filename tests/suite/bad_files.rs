//! Files that are truncated, damaged, of another kind, too new, or altered with valid checksums.

use std::fs;
use std::path::Path;
use std::process::Command;

use gigaplate_engine::{Backend, Error, Scenario, Simulation};
use gigaplate_fuzz::Parts;
use pollster::FutureExt as _;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use crate::program::{command, error_line, run_ok};
use crate::snapshots::{loaded, saved};

fn small_snapshot() -> Vec<u8> {
    let scenario = Scenario::built_in("crowded").unwrap().size("12x9".parse().unwrap());
    let scenario =
        scenario.set("world.species_slots", "300").set("mutation.scale", "20").build().unwrap();
    let mut world = Simulation::new(&scenario, &Backend::Cpu).block_on().unwrap();
    world.step(130).block_on().unwrap();
    saved(&mut world)
}

fn refused_within_500_mb(folder: &Path, line: &str) -> String {
    let line = format!("ulimit -v 500000 -t 5; exec \"$0\" {line} --backend cpu");
    let mut shell = Command::new("bash");
    shell.args(["-c", &line, env!("CARGO_BIN_EXE_gigaplate")]).env("RAYON_NUM_THREADS", "2");
    error_line(shell.current_dir(folder).output().unwrap(), 2)
}

#[test]
fn a_bad_file_is_refused_with_its_cause_under_a_memory_cap() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    run_ok(&mut command(path, "run crowded --size 64x64 --ticks 9 --backend cpu --out ."));
    let [snapshot, recording, picture] =
        ["final.gplate", "run.gprec", "final.png"].map(|name| fs::read(path.join(name)).unwrap());
    for (line, good, other, mistaken, too_large) in [
        (
            "run bad.gplate",
            &snapshot,
            &recording,
            "a recording, not a snapshot",
            "more than it holds",
        ),
        ("replay bad.gprec", &recording, &snapshot, "a snapshot, not a recording", "is too large"),
    ] {
        let (parts, mut flipped, mut endless) =
            (Parts::parse(good), good.clone(), Parts::parse(good));
        flipped[good.len() / 2] ^= 16;
        endless.blocks[0][16..20].fill(255);
        let mut mislabelled = parts.clone();
        mislabelled.blocks[0][0] = b'x';
        let cases = [
            (Vec::new(), "cut short, at byte 0"),
            (good[..good.len() / 2].to_vec(), "cut short, at byte"),
            (flipped, "damaged near byte"),
            ([&good[..], b"\n"].concat(), "something follows its end"),
            (picture.clone(), "this is not a Gigaplate"),
            (other.clone(), mistaken),
            (parts.with_byte(10, 3), "format version 3, and this Gigaplate reads up to 2"),
            (parts.with_byte(14, 99), "rules version 99"),
            (parts.with("/scenario/size", "32768x32768"), too_large),
            (parts.with("/scenario/census_interval", 0), "not valid in the census interval"),
            (parts.with("/rules", 3), "not valid in the version of its rules"),
            (mislabelled.file(), "the heading of its section \"recording\""),
            (endless.file(), "not valid in the length"),
        ];
        let name = line.split_once(' ').unwrap().1;
        for (file, expected) in cases {
            fs::write(path.join(name), file).unwrap();
            let cause = refused_within_500_mb(path, line);
            assert!(cause.contains(expected), "{line}, {expected}: {cause}");
            assert!(cause.contains(name) || cause.contains("32768x32768"), "{cause}");
        }
    }
}

#[test]
fn every_truncation_and_every_damaged_byte_is_detected() {
    let good = small_snapshot();
    assert!(loaded(&good, &Backend::Cpu).is_ok());
    for at in 0..good.len() {
        let mut flipped = good.clone();
        flipped[at] ^= 1 << (at % 8);
        for bad in [&flipped[..], &good[..at]] {
            assert!(matches!(loaded(bad, &Backend::Cpu), Err(Error::Input { .. })), "at byte {at}");
        }
    }
}

#[test]
fn damage_under_good_checksums_is_refused_or_gives_a_world_that_runs() {
    let earlier = fs::read(crate::fixtures::fixture("mended-333.gplate")).unwrap();
    let (mut rng, mut refused) = (Pcg32::new(1, 0), 0);
    let [current, earlier] = [small_snapshot(), earlier].map(|file| Parts::parse(&file));
    for good in [&current; 500].into_iter().chain([&earlier; 100]) {
        let (mut forged, mut below) =
            (good.clone(), |limit: usize| rng.next_u32() as usize % limit);
        let block = &mut forged.blocks[below(good.blocks.len())];
        // In JSON, only digits are replaced, and by digits, so that it still parses.
        let text = block[0] == b'{';
        let places: Vec<_> =
            (0..block.len()).filter(|&at| !text || block[at].is_ascii_digit()).collect();
        block[places[below(places.len())]] =
            if text { b'0' + below(10) as u8 } else { below(256) as u8 };
        match loaded(&forged.file(), &Backend::Cpu) {
            Ok(mut world) => {
                world.step(80).block_on().unwrap();
                world.lineage().block_on().unwrap();
            }
            Err(error) => {
                assert!(matches!(error, Error::Input { .. }), "{error}");
                refused += 1;
            }
        }
    }
    assert!((200..590).contains(&refused), "{refused}");
}

#[test]
fn a_replay_names_the_first_checked_tick_that_differs() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    run_ok(&mut command(path, "run crowded --size 16x16 --ticks 620 --out a"));
    run_ok(&mut command(path, "run a/final.gplate --seed 5 --ticks 900 --out b"));
    let recording = Parts::parse(&fs::read(path.join("b/run.gprec")).unwrap());
    fs::write(path.join("other.gprec"), recording.with("/journal/2/1/command/reseed", 6)).unwrap();
    for backend in ["cpu", "gpu"] {
        let output =
            command(path, &format!("replay other.gprec --backend {backend}")).output().unwrap();
        let printed = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1)
                && printed.contains("differs from the recording at tick 1000:"),
            "{printed}"
        );
    }
}
