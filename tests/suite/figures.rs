//! Annotated pictures, colour ranges, films and charts.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use gigaplate_engine::experiment::{Chart, ColourRange, Film, Image, PictureOptions};
use gigaplate_engine::{Backend, Scenario, Simulation, View};
use pollster::FutureExt as _;

use crate::plate::LAVAPIPE;
use crate::program::{command, error_line, names_in, run_ok, table};

/// Each quantity has one value in the left half, and a slightly higher one in the right.
const HALVES: &str = r#"
[world]
size = "16x8"
[fields.dye]
min = -1
max = 100
step = 0.1
start = "if x < 8 then -0.3 else 0.5"
[organisms.slow]
genome = "growth 103\nresistance 1"
[organisms.fast]
genome = "growth 109\nresistance 2"
[[founders]]
organism = "slow"
where = { x = [0, 8] }
[[founders]]
organism = "fast"
where = { x = [8, 16] }
[[events]]
at = 0
do = "run"
rule = "nutrient = if x < 8 then 200 else 210"
[[maps]]
map = "antibiotic"
value = 8
where = { x = [8, 16] }
"#;

const RUN: &str = "run crowded --size 24x12 --ticks 20 --frames 10 --backend cpu";

fn world(text: &str, backend: &Backend) -> Simulation {
    let scenario = Scenario::from_toml("halves", text).build().unwrap();
    Simulation::new(&scenario, backend).block_on().unwrap()
}

fn options(world: &Simulation, view: &str, range: &str) -> PictureOptions {
    let mut options = PictureOptions::default();
    options.view = Some(world.scenario().view_named(view).unwrap());
    (options.range, options.zoom) = (Some(range.parse().unwrap()), Some(1.0));
    options
}

fn draw(world: &mut Simulation, view: &str, range: &str) -> Image {
    Image::draw(world, &options(world, view, range)).block_on().unwrap()
}

/// The colours of the two halves.
fn halves(image: &Image) -> [[u8; 3]; 2] {
    [0, 15].map(|x| image.rgb.as_chunks().0[x])
}

fn gif_frames(path: &Path) -> Vec<gif::Frame<'static>> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    options.read_info(fs::File::open(path).unwrap()).unwrap().into_iter().flatten().collect()
}

#[test]
fn a_range_spreads_near_values_over_the_whole_scale_on_both_backends() {
    let [ours, theirs] = [&Backend::Cpu, &LAVAPIPE].map(|backend| {
        let mut world = world(HALVES, backend);
        let scale = world.legend(View::Growth).scale;
        let mut drawn = Vec::new();
        for (view, given, fitted) in [
            ("growth", "103,109", [103.0, 109.0]),
            ("nutrient", "200,210", [200.0, 210.0]),
            ("dye", "-0.3,0.5", [-0.3, 0.5]),
            ("antibiotic", "1,8", [4.0, 16.0]),
            ("resistance", "1,2", [1.0, 2.0]),
        ] {
            let [standard, given, fit, again] =
                ["standard", given, "fit", "standard"].map(|range| draw(&mut world, view, range));
            assert_eq!((standard.range, fit.range), (None, Some(fitted)), "{view}");
            assert!(standard == again && halves(&given) != halves(&standard), "{view}");
            if view != "resistance" {
                assert_eq!(halves(&given), [scale[0], scale[24]], "{view}");
            }
            drawn.push([given, fit]);
        }
        // Coarse pictures come from the pyramid, which must not outlast its range.
        let coarse = ["standard", "-0.3,0.5"].map(|range| {
            let mut options = options(&world, "dye", range);
            options.zoom = Some(0.25);
            Image::draw(&mut world, &options).block_on().unwrap().rgb
        });
        assert!(coarse[0][9..12] != scale[24] && coarse[1][9..12] == scale[24]);
        drawn
    });
    assert!(ours == theirs);
}

#[test]
fn a_fit_is_of_the_region_alone_and_survives_an_empty_world() {
    let mut world = world(HALVES, &Backend::Cpu);
    let mut options = options(&world, "growth", "fit");
    options.region = Some(([9, 2], "4x4".parse().unwrap()));
    let range = |world: &mut _| Image::draw(world, &options).block_on().unwrap().range;
    assert_eq!(range(&mut world), Some([107.0, 111.0]));
    world.command("{ do = 'kill' }").block_on().unwrap();
    assert_eq!(range(&mut world), None);
}

#[test]
fn annotations_lie_beneath_an_unchanged_map_in_every_view() {
    let mut world = world(HALVES, &Backend::Cpu);
    let mut bands = HashSet::new();
    for view in world.scenario().views() {
        let mut options = options(&world, view.name(), "standard");
        let bare = Image::draw(&mut world, &options).block_on().unwrap();
        options.annotated = Some(true);
        let image = Image::draw(&mut world, &options).block_on().unwrap();
        let rows: Vec<_> = image.rgb.chunks(3 * image.width as usize).collect();
        assert!(rows[..8].iter().flat_map(|row| &row[..48]).eq(&bare.rgb), "{view:?}");
        assert!(bands.insert(rows[8..].concat()), "{view:?} has another view's legend");
    }
    let image = draw(&mut world, "growth", "fit");
    let decoded = image::load_from_memory(&image.to_png().unwrap()).unwrap().into_rgb8();
    assert!(decoded.width() == image.width && *decoded == image.rgb);
}

#[test]
fn a_films_fitted_range_widens_and_never_narrows() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), world(HALVES, &Backend::Cpu));
    let (path, options) = (folder.path().join("dye.gif"), options(&world, "dye", "fit"));
    let mut film = Film::create(&path, world.scenario(), &options, 30.0).unwrap();
    for right in ["0.5", "0.1", "5", "6", "0.1"] {
        let assign = format!("{{ do = 'run', rule = 'dye = if x < 8 then -0.3 else {right}' }}");
        world.command(&assign).block_on().unwrap();
        film.add_frame(&mut world).block_on().unwrap();
    }
    assert!(!path.exists());
    film.finish().unwrap();
    let frames = gif_frames(&path);
    assert_eq!(frames.iter().map(|frame| frame.delay).collect::<Vec<_>>(), [3, 4, 3, 3, 4]);
    let band = |nth: usize| &frames[nth].buffer[4 * 8 * frames[nth].width as usize..];
    let differ = |nth| band(nth) != band(nth + 1);
    assert_eq!([0, 1, 2, 3].map(differ), [false, true, false, false]);

    let mut unfinished =
        Film::create(folder.path().join("b.gif"), world.scenario(), &options, 5.0).unwrap();
    unfinished.add_frame(&mut world).block_on().unwrap();
    drop(unfinished);
    assert_eq!(names_in(folder.path()), ["dye.gif"]);
}

#[test]
fn run_and_replay_take_a_view_and_a_films_size_and_rate() {
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path();
    let flags = "--view energy --range 20,120 --film-width 336 --fps 4";
    run_ok(&mut command(at, &format!("{RUN} {flags} -o a")));
    run_ok(&mut command(
        at,
        &format!("replay a/run.gprec --backend cpu --frames 10 {flags} --bare -o b"),
    ));
    let render = "render a/final.gplate --backend cpu --view energy --range 20,120 --width 384";
    run_ok(&mut command(at, &format!("{render} -o c.png")));
    for name in ["a/final.png", "a/frames/000000020.png", "b/final.png"] {
        assert!(fs::read(at.join(name)).unwrap() == fs::read(at.join("c.png")).unwrap(), "{name}");
    }
    let [annotated, bare] = ["a", "b"].map(|out| gif_frames(&at.join(out).join("timelapse.gif")));
    assert_eq!((bare.len(), bare[0].width, bare[0].height, bare[0].delay), (3, 336, 168, 25));
    assert!(annotated[0].width == 336 && annotated[0].height > 200);
    let report = fs::read_to_string(at.join("a/report.html")).unwrap();
    assert!(report.contains(View::Energy.meaning()));
}

#[test]
fn mistakes_in_a_picture_or_a_film_come_before_any_tick() {
    let folder = tempfile::tempdir().unwrap();
    for (flags, expected) in [
        ("--view grwth", "did you mean \"growth\"?"),
        ("--range 1,2", "the view life takes no range"),
        ("--view growth --range 110,100", "must rise"),
        ("--view growth --range -5,nan", "leaves that of growth, which is 0 to 255 %"),
        ("--view antibiotic --range 0,8", "leaves that of antibiotic"),
        ("--view growth --range fit --bare", "give its two ends"),
        ("--fps 60", "from 0.1 to 50 frames a second"),
        ("--film-width 9000", "at most 8192 pixels"),
        ("--film mp4", "needs ffmpeg, which is not on the PATH"),
    ] {
        let mut run = command(folder.path(), &format!("{RUN} -o . {flags}"));
        // An emulator needs its own PATH.
        if std::env::var_os("GIGAPLATE_EMULATED").is_none() {
            run.env("PATH", folder.path());
        } else if flags.contains("mp4") {
            continue;
        }
        let cause = error_line(run.output().unwrap(), 2);
        assert!(cause.contains(expected) && names_in(folder.path()).is_empty(), "{cause}");
    }
    assert!("fits".parse::<ColourRange>().is_err());
}

#[cfg(unix)]
#[test]
fn a_failure_of_ffmpeg_loses_only_the_film() {
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path();
    // It passes the trial, and then fails as a full disk would. A shell writes it, since a file
    // that this process has open for writing cannot be run.
    let script = "#!/bin/sh\ncase \"$*\" in *16x16*) exec cat >/dev/null;; esac\n\
        for last; do :; done; : >\"${last#file:}\"; echo 'No space left' >&2; exit 1";
    let install = ["-c", "printf %s \"$0\" >ffmpeg && chmod +x ffmpeg", script];
    run_ok(std::process::Command::new("sh").args(install).current_dir(at));
    let path = format!("{}:{}", at.display(), std::env::var("PATH").unwrap());
    let line = format!("{RUN} --film mp4 --json -o a");
    let output = command(at, &line).env("PATH", path).output().unwrap();
    let [printed, cause] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert_eq!(output.status.code(), Some(1), "{cause}");
    assert!(
        printed.contains("\"hash\"") && cause.contains("ffmpeg failed: No space left"),
        "{cause}"
    );
    let names = names_in(&at.join("a")).join(" ");
    assert!(names.contains("report.html") && !names.contains("timelapse"), "{names}");
    assert_eq!(names_in(&at.join("a/frames")).len(), 3);
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_has_its_frames_rate_and_colours_whatever_its_folder_is_called() {
    let folder = tempfile::tempdir().unwrap();
    let (at, out) = (folder.path(), "-i tcp:a'b %d $(x)");
    let line = format!("{RUN} --view light --film mp4 --film-width 333 --fps 24");
    run_ok(command(at, &line).arg(format!("--out={out}")));
    let film = at.join(out).join("timelapse.mp4");
    let read = |program, flags: &str| {
        let mut command = std::process::Command::new(program);
        command.arg("-i").arg(&film).args(flags.split(' ')).output().unwrap().stdout
    };
    let about = read("ffprobe", "-show_entries stream=width,r_frame_rate,nb_frames -of csv");
    assert_eq!(String::from_utf8(about).unwrap().trim(), "stream,334,24/1,3");
    let first = image::open(at.join(out).join("frames/000000000.png")).unwrap().into_rgb8();
    let played = read("ffmpeg", "-frames:v 1 -f rawvideo -pix_fmt rgb24 -");
    let pixel = &played[3 * (334 * 4 + 4)..][..3];
    assert!(pixel.iter().zip(first[(4, 4)].0).all(|(a, b)| a.abs_diff(b) < 8), "{pixel:?}");
}

#[test]
fn charts_plot_each_changing_trait_from_before_a_snapshot_too() {
    let folder = tempfile::tempdir().unwrap();
    let at = folder.path();
    let flags = "--size 32x32 --set world.census_interval=10 --backend cpu --ticks 30";
    run_ok(&mut command(at, &format!("run crowded {flags} -o a")));
    let source = gigaplate_engine::experiment::WorldSource::open(
        at.join("a/final.gplate").to_str().unwrap(),
        &Default::default(),
    );
    let mut resumed = source.unwrap().start(&Backend::Cpu).block_on().unwrap();
    let charts = Chart::all(&mut resumed).block_on().unwrap();
    let diet = charts.iter().find(|chart| chart.name == "diet").unwrap();
    fs::write(at.join("diet.csv"), &diet.csv).unwrap();
    let [plotted, counted] = ["diet.csv", "a/stats.csv"].map(|name| table(&at.join(name)));
    assert_eq!((plotted.len(), counted.len()), (4, 4));
    for (plotted, counted) in plotted.iter().zip(&counted) {
        for (own, column) in [("tick", "tick"), ("mean", "diet_mean"), ("sd", "diet_sd")] {
            let [a, b] = [&plotted[own], &counted[column]].map(|cell| cell.parse::<f64>().unwrap());
            assert!((a - b).abs() < 1e-5, "{column}");
        }
    }

    let mut still = world(&format!("{HALVES}[statistics]\ncells = 'alive'"), &Backend::Cpu);
    let charts = Chart::all(&mut still).block_on().unwrap();
    let names: Vec<_> = charts.iter().map(|chart| &chart.name[..]).collect();
    assert_eq!(
        names.join(" "),
        "cells dye cells-2 species muller tree resistance-histogram growth-histogram patch-size"
    );
}
