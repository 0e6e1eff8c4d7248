//! Worlds that run side by side have the histories and the files that they have alone.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use gigaplate_engine::experiment::{SweepOptions, SweepPlan, run_sweep};
use gigaplate_engine::runtime::{Gpu, GpuOptions};
use gigaplate_engine::{BUILT_IN, Backend, Ensemble, Result, Scenario, Simulation, Size};
use pollster::FutureExt as _;

use crate::plate::{LAVAPIPE, adapter};
use crate::program::{command, error_line, files_in, json, names_in, run_ok, table};
use crate::random_scenario::random_experiment;

/// Each place runs its own scenarios in turn, beside the others.
fn assert_as_alone(backend: &Backend, places: Vec<Vec<(Scenario, u64)>>) {
    let outcomes = async |worlds: Vec<(Scenario, u64)>, backend: &Backend| {
        let mut outcomes = Vec::new();
        for (scenario, ticks) in worlds {
            let mut world = Simulation::new(&scenario, backend).await?;
            world.step(ticks).await?;
            outcomes.push((world.hash().await?, world.statistics().await?, world.lineage().await?));
        }
        Result::<_>::Ok(outcomes)
    };
    let sizes = places.iter().flatten().map(|(scenario, _)| scenario.size());
    let sides = sizes.fold([1, 1], |[x, y], size| [size.width().max(x), size.height().max(y)]);
    let largest = Size::new(sides[0], sides[1]).unwrap();
    let mut ensemble = Ensemble::new(backend, largest, places.len()).block_on().unwrap();
    let together = ensemble.run(places.clone(), outcomes);
    assert_eq!(together.len(), places.len());
    for (nth, (worlds, together)) in places.into_iter().zip(together).enumerate() {
        let alone = outcomes(worlds, &Backend::Cpu).block_on().unwrap();
        assert!(together.unwrap() == alone, "place {nth}");
    }
}

fn crowded(seed: u64, changes: &[(&str, &str)]) -> Scenario {
    let builder = Scenario::built_in("crowded").unwrap().size("21x10".parse().unwrap()).seed(seed);
    let builder = builder.set("world.census_interval", "10").set("regions.middle.radius", "4");
    changes.iter().fold(builder, |builder, (key, value)| builder.set(key, value)).build().unwrap()
}

#[test]
fn worlds_that_differ_and_end_at_different_ticks_share_a_gpu() {
    let mutating = [("mutation.point", "0.5"), ("world.species_slots", "260")];
    let culled = [("events", "[{ do = 'kill', share = 0.5, at = 3, every = 7 }]")];
    assert_as_alone(
        &LAVAPIPE,
        vec![
            vec![(crowded(1, &[]), 35)],
            vec![(crowded(2, &[("light.rate", "9")]), 12), (crowded(3, &mutating), 25)],
            vec![(crowded(4, &[("maps.1.value", "[0.1, 0.6]")]), 20), (crowded(5, &culled), 20)],
        ],
    );
}

#[test]
#[ignore = "compiles many shaders"]
fn any_scenarios_share_a_gpu() {
    let built_in = |name, seed| Scenario::built_in(name)?.size("40x24".parse()?).seed(seed).build();
    let random = |seed: u64| {
        let (size, edges) =
            (["37x23", "6x1"][seed as usize % 2], ["wrapped", "walled"][seed as usize / 2 % 2]);
        (random_experiment(seed, size, edges).build().unwrap(), 60)
    };
    for backend in [adapter("llvmpipe", false), adapter("swiftshader", true)] {
        let all = |seed| {
            BUILT_IN.iter().map(|known| (built_in(known.name, seed).unwrap(), 30 + seed)).collect()
        };
        assert_as_alone(&backend, (1..4).map(all).collect());
        assert_as_alone(
            &backend,
            (0..4).map(|place| (5 * place..5 * place + 5).map(random).collect()).collect(),
        );
    }
}

fn sweep(folder: &Path, out: &str, backend: &Backend) {
    let plan = SweepPlan::from_file(folder.join("plan.toml"), &[]).unwrap();
    let go_on = |_: gigaplate_engine::experiment::SweepEvent| ControlFlow::Continue(());
    run_sweep(&plan, folder.join(out), backend, &SweepOptions::default(), go_on).unwrap();
}

#[test]
#[ignore = "compiles many shaders"]
fn a_sweep_writes_the_same_files_with_little_memory_and_with_every_place_refilled() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    let options = GpuOptions::default().allow_software(true).named("llvmpipe");
    let tight = Gpu::request(&options.memory_budget(40 << 20)).block_on().unwrap();
    let attached =
        "pictures = true\ntrees = true\nsnapshots = true\nexport = ['energy']\nevery = 8";
    for (nth, (plan, backend)) in [
        (format!("seeds = 3\nvary.world.size = ['9x9', '30x8']\n{attached}"), LAVAPIPE.clone()),
        ("size = '8x8'\nseeds = 300".to_owned(), adapter("llvmpipe", false)),
        ("size = '8x8'\nseeds = 200".to_owned(), Backend::Gpu(tight)),
    ]
    .into_iter()
    .enumerate()
    {
        fs::write(path.join("plan.toml"), format!("scenario = 'crowded'\nticks = 20\n{plan}"))
            .unwrap();
        let [ours, theirs] = [&backend, &Backend::Cpu].map(|backend| {
            let out = format!("{nth}-{}", backend.kind());
            sweep(path, &out, backend);
            let mut files = files_in(&path.join(out));
            files.retain(|name, _| !name.starts_with("runs/"));
            files
        });
        assert!(ours == theirs && ours.contains_key("sweep.csv"), "{plan}");
    }
}

#[test]
fn the_runs_of_a_large_plan_share_files_and_still_resume_and_are_checked() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    let plan = "scenario = 'crowded'\nsize = '6x4'\nticks = 3\nseeds = 130\nvary.maps.1.value = [[0.2, 1], [0.9, 1]]";
    fs::write(path.join("plan.toml"), plan).unwrap();
    let sweep = |flags: &str| command(path, &format!("sweep plan.toml --backend cpu {flags}"));
    run_ok(&mut sweep("--out whole"));
    let (whole, rows) = (path.join("whole/sweep.csv"), table(&path.join("whole/sweep.csv")));
    assert!(names_in(&path.join("whole/runs")).len() < 100);
    assert!(rows.iter().map(|row| row["run"].parse::<u32>().unwrap()).eq(1..=260));
    for (run, light) in [(129, "[0.2,1]"), (259, "[0.9,1]")] {
        let line = format!(
            "run crowded --size 6x4 --ticks 3 --seed 130 --set maps.1.value={light} --json"
        );
        assert_eq!(json(path, &line)["hash"], rows[run]["hash"]);
    }

    run_ok(&mut sweep("--out parts --shard 2/3"));
    let shared =
        names_in(&path.join("parts/runs")).into_iter().find(|name| name.contains('+')).unwrap();
    // Folders that are merged by hand can hold a run twice.
    fs::copy(path.join("parts/runs").join(&shared), path.join("whole/runs").join(&shared)).unwrap();
    for out in ["parts", "whole"] {
        let expected = fs::read(&whole).unwrap();
        run_ok(&mut sweep(&format!("--out {out}")));
        assert_eq!(fs::read(path.join(out).join("sweep.csv")).unwrap(), expected);
    }

    run_ok(&mut sweep("--out other --shard 1/200 --set ticks=2"));
    fs::copy(path.join("parts/runs").join(&shared), path.join("other/runs").join(&shared)).unwrap();
    let refusal = error_line(sweep("--out other --set ticks=2").output().unwrap(), 2);
    assert!(refusal.contains(&format!("{shared} has runs of another plan")), "{refusal}");
    run_ok(&mut sweep("--out other --set seeds=1 --overwrite"));
    assert_eq!(names_in(&path.join("other/runs")), ["1.csv", "2.csv", "plan.txt"]);
}

#[test]
fn the_benchmark_times_the_first_ticks_when_it_has_no_warm_up() {
    let [on_cpu, on_gpu] = ["cpu", "gpu"].map(|backend| {
        let flags = format!("--size 32x32 --warm-up 0 --ticks 20 --backend {backend} --json");
        json(Path::new("."), &format!("bench {flags}"))
    });
    // The tick that compiles a GPU's shaders must leave no trace in the world that is timed.
    assert!(on_cpu["rates"]["births"].as_f64().unwrap() > 0.0);
    assert_eq!(on_gpu["rates"], on_cpu["rates"]);
}

#[test]
fn the_benchmark_sums_an_ensemble() {
    let bench = |flags: &str| {
        json(Path::new("."), &format!("bench --size 32x32 --ticks 20 --backend cpu --json {flags}"))
    };
    let [first, second, both] = ["--seed 7", "--seed 8", "--seed 7 --ensemble 2"].map(bench);
    let figure = |report: &serde_json::Value| report["rates"]["births"].as_f64().unwrap();
    assert_eq!((&both["ensemble"], &first["ensemble"]), (&2.into(), &1.into()));
    assert!((figure(&first) - figure(&both)) * (figure(&second) - figure(&both)) < 0.0);
}
