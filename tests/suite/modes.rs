//! The measures of open-ended evolution, and their neutral control.

use std::fs;

use gigaplate_engine::{Backend, Measures, Modes, Scenario, ScenarioBuilder, Simulation};
use pollster::FutureExt as _;

use crate::plate::LAVAPIPE;
use crate::program::{command, error_line, run_ok, table};

/// A well-mixed Moran process. A mutant has another of four alleles, and allele 0 may be the best.
const MORAN: &str = r#"
world = { biology = "blank", size = "32x32" }
values = { harm = 0 }
variables.allele = { max = 3 }
founders = [{}]
events = [{ every = 1, do = "stir" }]
birth.do = "if chance(3%) then allele = random(0, 3); speciate end"
contacts = [{ name = "birth", when = "chance(if allele then 0.1 - harm else 0.1)", do = "replace" }]
"#;

fn tracked(scenario: ScenarioBuilder, backend: &Backend, ticks: u64) -> Simulation {
    let mut world = Simulation::new(&scenario.build().unwrap(), backend).block_on().unwrap();
    world.track_modes(100).unwrap();
    world.step(ticks).block_on().unwrap();
    world
}

/// Of the run and of its control, once the founder has died out.
fn means(modes: &[Modes], filter: u64, of: fn(&Measures) -> u64) -> [f64; 2] {
    let rows: Vec<_> = modes.iter().filter(|row| row.filter == filter && row.tick > 1500).collect();
    let sums = rows.iter().fold([0, 0], |[a, b], row| [a + of(&row.run), b + of(&row.control)]);
    sums.map(|sum| sum as f64 / rows.len() as f64)
}

#[test]
fn a_neutral_run_keeps_as_many_genotypes_as_its_control_and_selection_fewer() {
    let moran = || Scenario::from_toml("moran", MORAN);
    let neutral = tracked(moran(), &Backend::Cpu, 8000).modes();
    for filter in [100, 400] {
        let [run, control] = means(&neutral, filter, |it| it.genotypes);
        assert!(run > 3.0 && (run / control - 1.0).abs() < 0.05, "{filter}: {run} {control}");
        // Each count has a shadow of its own, so the control's survivors differ more between counts.
        let [run, control] = means(&neutral, filter, |it| it.novelty);
        assert!(run > 3.0 && (1.0..2.0).contains(&(control / run)), "{filter}: {run} {control}");
    }
    let genes = moran().set("genes", "[{ text = '{allele}' }]").set("values.harm", "0.05");
    let selected = tracked(genes, &Backend::Cpu, 4000).modes();
    let [run, control] = means(&selected, 400, |it| it.genotypes);
    assert!(run < 1.1 && control > 1.5, "{run} {control}");
    // Alleles come back, so nothing is new for long.
    assert_eq!(means(&selected, 100, |it| it.novelty), [0.0; 2]);
}

#[test]
fn in_a_small_population_one_line_always_lasts_in_the_control_too() {
    let tiny = Scenario::from_toml("moran", MORAN).size("6x6".parse().unwrap());
    let modes = tracked(tiny, &Backend::Cpu, 12_000).modes();
    assert!(modes.iter().all(|row| row.run.genotypes > 0 && row.control.genotypes > 0));
    let [run, control] = means(&modes, 1600, |it| it.genotypes);
    assert!(run < 1.2 && (run / control - 1.0).abs() < 0.2, "{run} {control}");
}

#[test]
fn they_change_nothing_and_need_neither_the_tree_nor_one_backend() {
    let crowded = Scenario::built_in("crowded").unwrap().size("48x32".parse().unwrap());
    let crowded = crowded.set("mutation.scale", "20");
    let mut world = tracked(crowded.clone(), &Backend::Cpu, 500);
    let modes = world.modes();
    assert_eq!(modes.len(), 5);
    assert!(modes[3].run.novelty > 0 && modes[3].run.complexity > 3, "{modes:?}");
    assert_eq!(
        tracked(crowded.clone().set("lineage.budget", "100"), &LAVAPIPE, 500).modes(),
        modes
    );
    let mut plain = Simulation::new(&crowded.build().unwrap(), &Backend::Cpu).block_on().unwrap();
    plain.step(500).block_on().unwrap();
    assert_eq!(plain.hash().block_on(), world.hash().block_on());
    assert!(plain.lineage().block_on() == world.lineage().block_on());
}

#[test]
fn a_replay_measures_a_run_that_is_over() {
    let folder = tempfile::tempdir().unwrap();
    let (here, run) = (folder.path(), "run crowded --size 16x16 --ticks 600 --backend cpu");
    run_ok(&mut command(here, &format!("{run} --out first")));
    run_ok(&mut command(here, "replay first/run.gprec --backend cpu --modes 100 --out again"));
    let rows = table(&here.join("again/modes.csv"));
    assert_eq!((rows.len(), &rows[6]["filter"][..], rows[0].len()), (7, "400", 12));
    let report = |name| fs::read_to_string(here.join(name).join("report.html")).unwrap();
    assert!(
        report("again").contains("id=chart-complexity") && report("again").contains("id=modes")
    );
    assert!(!report("first").contains("Open-ended") && !here.join("first/modes.csv").exists());
    let refused = command(here, &format!("{run} --modes 150 --out third")).output().unwrap();
    assert!(error_line(refused, 2).contains("a multiple of 100") && !here.join("third").exists());
}
