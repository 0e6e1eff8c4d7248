//! What the subcommands say about a run, at its start and at its end.

use std::io::{self, Write};

use gigaplate_engine::experiment::RunSummary;
use gigaplate_engine::{Backend, RULES_VERSION, Recording, Simulation, Statistics, Stop};
use indicatif::HumanCount;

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
pub fn describe(summary: &RunSummary) -> String {
    let RunSummary { statistics: last, hash, ticks_per_second: rate, .. } = summary;
    let [tick, cells, species] = [last.tick, last.population, last.species].map(HumanCount);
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
        "{stop}Tick {tick}: {cells} cells in {species} species, at {rate:.1} ticks/s. Hash {hash}{}",
        descendants_line(last)
    )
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
