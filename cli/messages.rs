//! What the subcommands say about a run, at its start and at its end.

use std::io::{self, Write};

use gigaplate_engine::experiment::RunSummary;
use gigaplate_engine::{
    Backend, Figure, RULES_VERSION, Recording, Scenario, Simulation, Statistics, Stop,
};
use indicatif::HumanCount;

const LINE_WIDTH: usize = 96;

/// Prints a line on standard error. Unlike `eprintln!`, it does not end the run if that is closed.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Says what is about to run and where, and gives the scenario's cautions.
pub fn note_start(world: &Simulation, backend: &Backend) {
    let scenario = world.scenario();
    let from = match world.tick() {
        0 => String::new(),
        tick => format!(", from tick {}", HumanCount(tick)),
    };
    note(&format!(
        "{}, {}, seed {}{from}, on {backend}",
        scenario.name(),
        scenario.size(),
        scenario.seed()
    ));
    world.cautions().iter().for_each(|caution| note(caution));
}

/// Says so if a launcher has started several processes that will not share a world.
pub fn note_separate_tasks() {
    let is_several = |name: &&str| std::env::var(name).is_ok_and(|count| count != "1");
    if ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"].iter().any(is_several) {
        let remedy = match cfg!(feature = "mpi") {
            true => "start them with srun --mpi=pmix",
            false => "build gigaplate with --features mpi",
        };
        note(&format!("Each task runs a world of its own. To share one, {remedy}."));
    }
}

/// Says which rules a stored run was made under, unless they are the current ones throughout.
pub fn note_rules(recording: &Recording, what_follows: &str) {
    match recording.rules()[..] {
        [(_, RULES_VERSION)] => {}
        [(_, only)] => note(&format!("This was made under rules {only}. {what_follows}")),
        [(_, first), .., (tick, last)] => note(&format!(
            "This run is under rules {first} up to tick {tick}, and then rules {last}."
        )),
        [] => {}
    }
}

/// The result of a run, as it is printed without `--json`.
pub fn describe(summary: &RunSummary, scenario: &Scenario) -> String {
    let RunSummary { statistics: last, hash, ticks_per_second: rate, .. } = summary;
    let [tick, cells, species] = [last.tick, last.population, last.species].map(HumanCount);
    let counts = match scenario {
        _ if !scenario.expects_cells() => String::new(),
        _ if !scenario.has_standard_biology() && last.species <= 1 => format!(": {cells} cells"),
        _ => format!(": {cells} cells in {species} species"),
    };
    let stop = match &summary.stopped {
        None => String::new(),
        Some(Stop::Extinction) => {
            let causes = last.totals.deaths_by_cause().filter(|&(_, count)| count > 0);
            let causes: Vec<_> =
                causes.map(|(cause, count)| format!("{cause} {}", HumanCount(count))).collect();
            format!("Extinct by tick {tick}. Deaths: {}\n", causes.join(", "))
        }
        Some(stop) => format!("Stopped at tick {tick}: {stop}\n"),
    };
    format!(
        "{stop}Tick {tick}{counts}, at {rate:.1} ticks/s. Hash {hash}{}{}",
        descendants_line(last),
        declared_lines(last)
    )
}

/// A count with commas, or a measure to about five digits.
fn figure_text(figure: Figure) -> String {
    match figure {
        Figure::Count(count) => HumanCount(count).to_string(),
        Figure::Measure(value) => {
            let decimals = (4.0 - value.abs().log10().floor()).clamp(0.0, 12.0) as usize;
            let text = format!("{value:.decimals$}");
            text.parse().map_or(text, |rounded: f64| rounded.to_string())
        }
        _ => "none".to_owned(),
    }
}

/// The columns that the scenario declares, and how often each of its rules has fired.
fn declared_lines(last: &Statistics) -> String {
    let columns = last.declared.iter().map(|(name, figure)| (&name[..], *figure));
    let firings = last.firings(&last.totals).into_iter();
    let firings = firings.map(|(rule, count)| (rule, Figure::Count(count)));
    figure_list("Statistics:", columns) + &figure_list("Firings:", firings)
}

/// Starts on a new line, and wraps to fit a terminal. With no figures it is empty.
fn figure_list<'a>(heading: &str, figures: impl Iterator<Item = (&'a str, Figure)>) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for (name, figure) in figures {
        let entry = format!("{name} {}", figure_text(figure));
        let lead = match column {
            0 => format!("\n{heading} "),
            _ if column + entry.len() > LINE_WIDTH => ",\n  ".to_owned(),
            _ => ", ".to_owned(),
        };
        text += &(lead + &entry);
        column = text.len() - text.rfind('\n').unwrap_or(0);
    }
    text
}

/// How many cells descend from each organism, if there are few enough organisms for one line.
fn descendants_line(last: &Statistics) -> String {
    let shares: Vec<_> = last
        .founders
        .iter()
        .map(|(name, cells)| format!("{name} {}", HumanCount(*cells)))
        .collect();
    match shares.len() {
        2..=8 if last.population > 0 => format!("\nDescendants of {}", shares.join(", ")),
        _ => String::new(),
    }
}
