//! The `gigaplate` command, as a user runs it.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::program::{command, error_line, json, names_in, run_ok, table};

#[test]
fn a_run_writes_statistics_that_add_up_and_a_picture_with_content() {
    let folder = tempfile::tempdir().unwrap();
    let result =
        json(folder.path(), "run crowded --size 96x64 --ticks 250 --backend cpu --out a/b --json");
    assert_eq!((&result["tick"], &result["backend"]), (&250.into(), &"cpu".into()));
    assert!(
        result["hash"].as_str().unwrap().len() == 16
            && result["ticks_per_second"].as_f64().unwrap() > 0.0
    );

    let out = folder.path().join("a/b");
    assert_eq!(
        names_in(&out).join(" "),
        "clades.csv final.gplate final.png genomes.toml muller-parents.csv muller-populations.csv \
         phylogeny.csv phylogeny.nwk report.html run.gprec run.json stats.csv"
    );
    let rows: Vec<HashMap<_, f64>> = (table(&out.join("stats.csv")).into_iter())
        .map(|row| {
            row.into_iter().filter_map(|(name, cell)| Some((name, cell.parse().ok()?))).collect()
        })
        .collect();
    assert_eq!(rows.iter().map(|row| row["tick"]).collect::<Vec<_>>(), [0.0, 100.0, 200.0, 250.0]);
    let sum = |names: &str| {
        rows.iter().flat_map(|row| names.split(' ').map(|name| row[name])).sum::<f64>()
    };
    let last = &rows[3];
    assert_eq!(
        (last["population"], last["species"]),
        (result["population"].as_f64().unwrap(), result["species"].as_f64().unwrap())
    );
    assert_eq!(
        sum("energy_light energy_supplied energy_added")
            - sum("energy_heat energy_washed_out energy_taken_away"),
        last["stored_cells"] + last["stored_nutrient"] + last["stored_detritus"],
    );
    assert!(
        sum("births") > 0.0
            && sum("conflicts") > 0.0
            && sum("deaths_attack") > 0.0
            && last["diet_mean"] > 0.0
    );
    assert_eq!(sum("mutations_lost"), 0.0);

    let picture = image::open(out.join("final.png")).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (96 * 16, 64 * 16));
    assert!(picture.pixels().collect::<std::collections::HashSet<_>>().len() > 200);
}

#[test]
fn backends_files_and_overrides_give_the_expected_hashes() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("mine.toml"),
        run_ok(&mut command(folder.path(), "scenarios crowded")),
    )
    .unwrap();
    let hash = |rest: &str| {
        json(folder.path(), &format!("run --size 40x30 --ticks 30 --json {rest}"))["hash"].clone()
    };
    let usual = hash("crowded --backend cpu");
    assert_eq!(hash("crowded --backend gpu"), usual);
    assert_eq!(hash("mine.toml --seed 1"), usual);
    assert_ne!(hash("crowded --seed 2"), usual);
    assert_ne!(hash("crowded --set founders.1.share=0.5"), usual);
}

#[test]
fn with_no_driver_auto_runs_on_the_cpu_and_gpu_says_why_not() {
    let without_driver = |line: &str| {
        let mut command = command(Path::new("."), line);
        command.env("VK_ICD_FILENAMES", "none.json").env("VK_DRIVER_FILES", "none.json");
        command
    };
    assert!(
        run_ok(&mut without_driver("run --size 32x32 --ticks 5 --json"))
            .contains("\"backend\":\"cpu\"")
    );
    assert!(run_ok(&mut without_driver("doctor")).contains("No GPU adapter"));
    assert!(
        error_line(without_driver("run --backend gpu").output().unwrap(), 1)
            .contains("no driver offers an adapter")
    );
}

#[test]
fn bad_input_gets_one_line_before_the_run_starts() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("file"), "").unwrap();
    let cases = [
        ("run --size 0x16", "0x16 world is empty; the smallest is 1x1"),
        ("run --set world.size=0x16", "0x16 world is empty"),
        ("run --size huge", "write one like 1024x512"),
        ("run --backend quantum", "[possible values: auto, gpu, cpu]"),
        ("run --ticks many", "'many'"),
        ("run --tick 5", "'--ticks'"),
        ("run genisis", "did you mean \"genesis\"?"),
        ("run missing.toml", "missing.toml: No such file"),
        ("run ./file", "./file: the file is empty"),
        ("run --set light.rat=1", "did you mean \"rate\"?"),
        ("run --out file/results", "cannot write to file/results"),
        ("run --out file", "cannot write to file"),
        ("run --out /proc", "cannot write to /proc"),
        ("run --size 100000x100000 --backend cpu", "the largest of that shape that fits is "),
        ("run --size 131072x8192 --backend gpu --browser-conditions", "65536 a side"),
        ("run --out a --export enrgy", "did you mean \"energy\"?"),
        ("run megaplate --out a --export tip.energy", "did you mean \"top\"?"),
        ("run /dev/zero", "at most 4 MiB"),
        ("bench --size 16x0", "16x0 world is empty"),
    ];
    for (line, expected) in cases {
        let cause = error_line(command(folder.path(), line).output().unwrap(), 2);
        assert!(cause.contains(expected), "{line}: {cause}");
    }
}

#[test]
fn a_world_too_large_for_memory_names_one_that_runs() {
    let limited = |size: &str| {
        let line = format!(
            "ulimit -v 700000; exec \"$0\" run --backend cpu --ticks 1 --out \"$1\" --size {size}"
        );
        let folder = tempfile::tempdir().unwrap();
        Command::new("sh")
            .args(["-c", &line, env!("CARGO_BIN_EXE_gigaplate")])
            .arg(folder.path())
            .env("RAYON_NUM_THREADS", "2")
            .output()
            .unwrap()
    };
    let cause = error_line(limited("8192x4096"), 2);
    assert!(cause.contains("MiB of memory"), "{cause}");
    let second_try = limited(cause.split_whitespace().last().unwrap());
    assert!(second_try.status.success(), "{cause}{}", String::from_utf8_lossy(&second_try.stderr));
}

#[test]
fn earlier_results_are_kept_unless_asked() {
    let folder = tempfile::tempdir().unwrap();
    let table = || std::fs::read(folder.path().join("out/stats.csv")).unwrap();
    let line = "run crowded --backend cpu --size 16x16 --out out --ticks";
    run_ok(&mut command(folder.path(), &format!("{line} 5")));
    let first = table();
    assert!(
        error_line(command(folder.path(), &format!("{line} 9")).output().unwrap(), 2)
            .contains("--overwrite")
    );
    assert_eq!(table(), first);
    run_ok(&mut command(folder.path(), &format!("{line} 9 --overwrite")));
    assert_ne!(table(), first);
}

#[test]
fn extinction_ends_a_run_with_its_tick_and_causes() {
    let printed = run_ok(&mut command(
        Path::new("."),
        "run crowded --backend cpu --size 16x16 --set cost.upkeep=900",
    ));
    assert!(printed.starts_with("Extinct by tick 100. Deaths: starvation "), "{printed}");
}

#[test]
fn the_benchmark_reports_a_busy_world_on_either_backend() {
    for backend in ["cpu", "gpu"] {
        let report = json(
            Path::new("."),
            &format!("bench --size 128x128 --ticks 100 --backend {backend} --json"),
        );
        let figure = |path: &str| {
            report
                .pointer(path)
                .and_then(Value::as_f64)
                .unwrap_or_else(|| panic!("{path} in {report}"))
        };
        assert!(
            figure("/occupancy") > 0.9 && figure("/species") > 4.0 && report["adapter"].is_string()
        );
        for path in [
            "/ticks_per_second",
            "/floor_ticks_per_second",
            "/pass_milliseconds/intent",
            "/pass_milliseconds/apply",
        ] {
            assert!(figure(path) > 0.0, "{path}");
        }
        for event in ["births", "deaths", "bites"] {
            assert!(figure(&format!("/rates/{event}")) > 0.005, "{event}");
        }
        for action in ["rests", "feeds", "secretions", "moves", "divisions", "shares", "attacks"] {
            assert!(figure(&format!("/rates/{action}")) > 0.0, "{action}");
        }
    }
}

#[test]
fn the_doctor_tests_each_adapter() {
    let printed = run_ok(&mut command(Path::new("."), "doctor --size 33x20 --ticks 20"));
    assert!(
        printed.contains("llvmpipe")
            && printed.contains("SwiftShader")
            && printed.contains("largest world"),
        "{printed}"
    );
    assert!(printed.matches("same as the CPU").count() >= 4, "{printed}");
}

#[test]
fn the_report_explains_the_view_that_its_picture_is_in() {
    let folder = tempfile::tempdir().unwrap();
    json(
        folder.path(),
        "run --size 16x16 --ticks 1 --set view=energy --backend cpu --out a --json",
    );
    let report = std::fs::read_to_string(folder.path().join("a/report.html")).unwrap();
    assert!(report.contains(gigaplate_engine::View::Energy.meaning()));
}
