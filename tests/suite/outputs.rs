//! The files that `run`, `replay` and `render` write.

use std::fs;
use std::io::BufReader;
use std::path::Path;

use crate::program::{command, error_line, json, names_in, run_ok, table};

fn picture(path: &Path) -> image::RgbImage {
    image::open(path).unwrap().into_rgb8()
}

#[test]
fn a_resumed_run_and_a_replay_write_what_one_straight_run_writes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    let mask = image::GrayImage::from_fn(8, 8, |x, y| [if x == y { 0 } else { 255 }].into());
    mask.save(path.join("mask.png")).unwrap();
    let masked = "[[events]]\nevery = 170\ndo = 'kill'\nwhere = { image = 'mask.png' }";
    fs::write(path.join("mine.toml"), run_ok(&mut command(path, "scenarios crowded")) + masked)
        .unwrap();
    let run = |line: &str| run_ok(&mut command(path, line));
    run("run mine.toml --size 48x40 --ticks 330 --backend cpu --out straight");
    run("run mine.toml --size 48x40 --ticks 137 --backend gpu --out first");
    // Snapshots and recordings must not need the scenario's files.
    for name in ["mine.toml", "mask.png"] {
        fs::remove_file(path.join(name)).unwrap();
    }
    run("run first/final.gplate --ticks 193 --backend cpu --out second");
    run("replay second/run.gprec --backend gpu --out replayed");

    let read = |folder: &str, name: &str| fs::read(path.join(folder).join(name)).unwrap();
    for name in names_in(&path.join("straight"))
        .iter()
        .filter(|name| !["report.html", "run.json"].contains(&name.as_str()))
    {
        assert!(read("replayed", name) == read("straight", name), "replayed {name}");
        assert!(
            name == "stats.csv" || read("second", name) == read("straight", name),
            "resumed {name}"
        );
    }
    let [straight, first, second] =
        ["straight", "first", "second"].map(|out| table(&path.join(out).join("stats.csv")));
    assert_eq!((&first[..2], &second[2..]), (&straight[..2], &straight[3..]));
    assert_eq!([&second[0]["population"], &second[0]["births"]], [&first[2]["population"], "0"]);
    assert!(straight[4]["deaths_command"] == "0" && straight[2]["deaths_command"] != "0");
}

#[test]
fn the_leading_genomes_can_be_inoculated_as_they_are_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    run_ok(&mut command(
        path,
        "run crowded --size 64x64 --ticks 900 --set mutation.scale=9 --out .",
    ));
    let (genomes, last) = (
        fs::read_to_string(path.join("genomes.toml")).unwrap(),
        table(&path.join("stats.csv")).pop().unwrap(),
    );
    let leader = &last["leader"];
    assert!(
        genomes.contains(&format!("# {} cells\n[organisms.{leader}]", last["leader_population"]))
    );
    fs::write(path.join("again.toml"), format!("{genomes}\n[[founders]]\norganism = '{leader}'"))
        .unwrap();
    run_ok(&mut command(path, "run again.toml --size 4x4 --ticks 0 --out again"));
    let of_leader =
        table(&path.join("phylogeny.csv")).into_iter().find(|row| row["species"] == *leader);
    assert_eq!(table(&path.join("again/phylogeny.csv"))[0]["genome"], of_leader.unwrap()["genome"]);
}

#[test]
fn render_draws_any_part_at_any_zoom_from_any_source() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    run_ok(&mut command(path, "run crowded --size 128x64 --ticks 20 --out ."));
    let render = |rest: &str| {
        run_ok(&mut command(path, &format!("render {rest} -o a.png --overwrite")));
        picture(&path.join("a.png"))
    };
    for source in ["final.gplate", "run.gprec --backend gpu", "crowded --size 128x64 --ticks 20"] {
        assert!(render(source) == picture(&path.join("final.png")), "{source}");
    }
    let whole = render("final.gplate --zoom 1");
    for backend in ["cpu", "gpu"] {
        let part =
            render(&format!("final.gplate --zoom 3 --region 101,7,20x11 --backend {backend}"));
        assert!(part == image::RgbImage::from_fn(60, 33, |x, y| whole[(101 + x / 3, 7 + y / 3)]));
    }
    let brightness = |image: &image::RgbImage| {
        image.iter().map(|&level| f64::from(level)).sum::<f64>() / image.len() as f64
    };
    for (zoom, size) in [(0.125, (16, 8)), (0.3, (38, 19)), (1.5, (192, 96))] {
        let scaled = render(&format!("final.gplate --zoom {zoom}"));
        assert!(
            scaled.dimensions() == size && (brightness(&scaled) - brightness(&whole)).abs() < 4.0,
            "{zoom}"
        );
    }
    assert!(render("final.gplate --zoom 1 --view species") != whole);

    for (rest, expected) in [
        ("-o a.png", "a.png exists"),
        ("-o b.jpg", "must end in .png"),
        ("-o b.png --region 120,0,9x9", "leaves the 128x64 world"),
        ("-o b.png --zoom 1000", "choose a smaller --region or --zoom"),
        ("-o b.png --view lfie", "did you mean \"life\"?"),
        ("-o b.png --size 8x8", "--size cannot change that"),
    ] {
        let cause =
            error_line(command(path, &format!("render final.gplate {rest}")).output().unwrap(), 2);
        assert!(cause.contains(expected), "{cause}");
    }
}

#[test]
fn a_timelapse_has_a_frame_at_each_interval() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    run_ok(&mut command(path, "run crowded --size 24x12 --ticks 150 --frames 50 --out ."));
    assert_eq!(
        names_in(&path.join("frames")),
        ["000000000.png", "000000050.png", "000000100.png", "000000150.png"]
    );
    assert!(picture(&path.join("frames/000000150.png")) == picture(&path.join("final.png")));
    let animation =
        gif::Decoder::new(BufReader::new(fs::File::open(path.join("timelapse.gif")).unwrap()));
    let frames: Vec<_> =
        animation.unwrap().into_iter().map(|frame| frame.unwrap().buffer).collect();
    assert!(frames.len() == 4 && frames.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn flags_on_a_snapshot_become_commands_and_mistakes_in_them_write_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    run_ok(&mut command(path, "run crowded --size 20x20 --ticks 20 --out a"));
    let changes = "--set light.rate=3 --seed 8 --event do='kill',share=0.5";
    let changed = json(path, &format!("run a/final.gplate --ticks 20 {changes} --out b --json"));
    assert_ne!(changed["hash"], json(path, "run a/final.gplate --ticks 20 --json")["hash"]);
    assert_eq!(changed["hash"], json(path, "replay b/run.gprec --json")["hash"]);
    assert!(run_ok(&mut command(path, "replay b/run.gprec")).contains("commands: 3"));

    for (rest, expected) in [
        ("a/final.gplate --set light.rat=3", "did you mean \"light.rate\"?"),
        ("a/final.gplate --set light.rate=lots", "expected a number"),
        ("a/final.gplate --event do='kil'", "did you mean \"kill\"?"),
        ("b/run.gprec", "use gigaplate replay"),
        ("gone.gplate", "gone.gplate: No such file"),
        ("crowded --frames 1 --ticks 99999", "at most 10000 frames"),
    ] {
        let cause = error_line(command(path, &format!("run {rest} --out c")).output().unwrap(), 2);
        assert!(cause.contains(expected), "{rest}: {cause}");
        let out = path.join("c");
        assert!(!out.exists() || names_in(&out).is_empty(), "{rest}");
    }
}

#[test]
fn an_organism_from_a_file_invades_a_snapshot_and_the_recording_needs_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    let mine = "[Organisms.Mine]\r\ngenome = 'when energy>110: divide'";
    fs::write(path.join("mine.toml"), mine).unwrap();
    fs::write(path.join("plate.toml"), "[world]\nseed = 2").unwrap();
    run_ok(&mut command(path, "run genesis --size 30x20 --ticks 20 --out a"));
    let run = "run a/final.gplate --ticks 90 --event do='inoculate',where={x=3},organism=";
    let printed = run_ok(&mut command(path, &format!("{run}'mine' --organisms mine.toml -o b")));
    let cells = &table(&path.join("b/stats.csv")).pop().unwrap()["founder_mine"];
    assert!(
        cells.parse::<u32>().unwrap() > 20 && printed.contains(&format!("mine {cells}")),
        "{printed}"
    );

    for (rest, expected) in [
        ("'mien' --organisms mine.toml", "did you mean \"mine\"?"),
        ("'mine' --organisms plate.toml", "plate.toml: a file of organisms holds nothing but"),
        ("'mine' --organisms gone.toml", "gone.toml: No such file"),
    ] {
        let cause = error_line(command(path, &format!("{run}{rest}")).output().unwrap(), 2);
        assert!(cause.contains(expected), "{rest}: {cause}");
    }
    fs::remove_file(path.join("mine.toml")).unwrap();
    assert!(run_ok(&mut command(path, "replay b/run.gprec")).contains(&format!("mine {cells}")));
}

#[test]
fn a_file_is_known_by_its_first_bytes_whatever_its_name() {
    use gigaplate_engine::{FileKind, file_kind};

    let folder = tempfile::tempdir().unwrap();
    let first = json(
        folder.path(),
        "run --size 32x32 --ticks 10 --backend cpu --out a --export energy --frames 5 --json",
    );
    let kinds = [
        ("final.gplate", Some(FileKind::Snapshot)),
        ("run.gprec", Some(FileKind::Recording)),
        ("final.png", Some(FileKind::Png)),
        ("timelapse.gif", Some(FileKind::Gif)),
        ("energy.npy", Some(FileKind::Npy)),
        ("genomes.toml", None),
    ];
    for (name, kind) in kinds {
        let bytes = std::fs::read(folder.path().join("a").join(name)).unwrap();
        assert_eq!((file_kind(&bytes[..16]), file_kind(&bytes[..2])), (kind, None), "{name}");
    }
    assert_eq!(file_kind(b"BMI = 'a key in TOML'"), None);

    std::fs::copy(folder.path().join("a/final.gplate"), folder.path().join("download")).unwrap();
    let again = json(folder.path(), "run download --ticks 0 --backend cpu --json");
    assert_eq!(again["hash"], first["hash"]);
    let cause = error_line(command(folder.path(), "run a/final.png").output().unwrap(), 2);
    assert!(cause.contains("a/final.png: this is a PNG image"), "{cause}");
}
