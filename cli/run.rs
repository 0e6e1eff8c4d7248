//! `gigaplate run`.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{anyhow, bail};
use gigaplate_engine::experiment::{Checkpoints, Run, Schedule, WorldSource, save_under_free_name};
use gigaplate_engine::{Command, Organism, RULES_VERSION, Simulation, Stop};

use crate::backend::BackendFlags;
use crate::failure::BadInput;
use crate::figures::check_film;
use crate::messages::{describe, note, note_rules, note_start};
use crate::options::{OutputFlags, ScenarioFlags};
use crate::progress::show_run;
use crate::signals;

/// Evolve a world, with no window
#[derive(clap::Args)]
pub struct Arguments {
    /// A built-in scenario, a .toml file, or a .gplate snapshot to go on from
    #[arg(default_value = "genesis")]
    source: String,
    #[command(flatten)]
    scenario: ScenarioFlags,
    /// How many more ticks to run
    #[arg(long, value_name = "N", default_value_t = 5000, value_parser = crate::options::whole)]
    ticks: u64,
    /// Do this first, in the words of a scenario's event: 'do = "kill", share = 0.5'; may be repeated
    #[arg(long, value_name = "KEYS")]
    event: Vec<String>,
    /// A file of organisms for those events to inoculate, such as another run's genomes.toml
    #[arg(long, value_name = "FILE", requires = "event")]
    organisms: Option<String>,
    #[command(flatten)]
    pub backend: BackendFlags,
    #[command(flatten)]
    output: OutputFlags,
    /// Save checkpoint.gplate in that folder at these ticks [default: every 10 minutes]
    #[arg(long, value_name = "WHEN", requires = "out")]
    checkpoint: Option<Schedule>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<()> {
    let source = WorldSource::open(&arguments.source, &arguments.scenario.overrides())?;
    if matches!(source, WorldSource::Recording(_)) {
        return Err(
            BadInput(format!("{} is a recording; use gigaplate replay", arguments.source)).into()
        );
    }
    let organisms =
        arguments.organisms.as_ref().map(Organism::from_file).transpose()?.unwrap_or_default();
    let resumed = matches!(source, WorldSource::Snapshot(..));
    let (first, end) = (source.first_tick(), source.first_tick().saturating_add(arguments.ticks));
    let checkpoints = arguments.checkpoint.clone().map_or(Checkpoints::default(), Checkpoints::At);
    let folder = arguments.output.claim_folder(source.scenario(), first..=end, checkpoints)?;
    let backend = arguments.backend.open_for(source.scenario().size()).await?;
    if let WorldSource::Snapshot(snapshot, _) = &source {
        note_rules(
            snapshot.recording(),
            &format!("From tick {first} it goes on under rules {RULES_VERSION}."),
        );
    }
    let mut run = Run::new(source.start(&backend).await?, None)?;
    run.set_row_options(arguments.output.row_options())?;
    for event in &arguments.event {
        run.world_mut().execute(&parse_event(event)?.with_organisms(&organisms)?).await?;
    }
    if arguments.ticks > 0 {
        lift_stop(run.world_mut()).await?;
    }

    // Only now, so that a refused event leaves nothing in the folder.
    folder.map(|folder| run.write_into(folder)).transpose()?;
    note_start(run.world(), &backend);
    let interrupted = signals::watch()?;
    let finish = async {
        run.run_to(end, show_run(run.world(), end, || interrupted.load(Relaxed))).await?;
        let command = (!resumed).then(|| arguments.repeat_command(run.world()));
        anyhow::Ok(run.finish(command.as_deref()).await?)
    };
    let summary = finish.await.map_err(|error| match run.last_snapshot() {
        Some((tick, file)) => {
            let command = arguments.resume_command(file, tick, end);
            with_advice(&error, &format!("To go on from tick {tick}: {command}"))
        }
        None => {
            let command = arguments.restart_command(first);
            with_advice(&error, &format!("No checkpoint was made. To start again: {command}"))
        }
    })?;

    let tick = summary.statistics.tick;
    let was_interrupted = tick < end && summary.stopped.is_none();
    let text =
        if arguments.json { summary.to_json() } else { describe(&summary, run.world().scenario()) };
    let resume_from = match run.last_snapshot() {
        _ if !was_interrupted => None,
        Some((_, file)) => Some(file.to_owned()),
        None => {
            let file = save_under_free_name(".", &mut run.into_world()).await?;
            Some(file.strip_prefix(".")?.to_owned())
        }
    };
    // An error here is returned last: Ctrl-C also ends the reader of a pipe, and the user must still
    // learn how to resume.
    let printed = writeln!(out, "{text}");
    if let Some(file) = resume_from {
        summary.film_failure.as_deref().inspect(|cause| note(cause));
        let command = arguments.resume_command(&file, tick, end);
        bail!("interrupted at tick {tick}, and saved. To go on: {command}");
    }
    if let Some(report) = summary.report.as_ref().filter(|_| !arguments.json) {
        writeln!(out, "Open {} to see the results", report.display())?;
    }
    check_film(&summary)?;
    Ok(printed?)
}

/// The advice has a line of its own if the message ends in underlined text.
fn with_advice(error: &anyhow::Error, advice: &str) -> anyhow::Error {
    let message = format!("{error:#}");
    anyhow!("{message}{}{advice}", if message.contains('\n') { "\n" } else { ". " })
}

/// Lifts the stop condition that a snapshot ended on, since more ticks were asked for.
async fn lift_stop(world: &mut Simulation) -> anyhow::Result<()> {
    match world.stopped().cloned() {
        Some(Stop::Condition(name)) => {
            note(&format!("The stop \"{name}\" has fired, and is lifted from here on."));
            world.execute(&Command::lift(Some(&name))).await?;
        }
        Some(_) => note("Every cell is dead, so it goes no further. An --event can inoculate it."),
        None => {}
    }
    Ok(())
}

/// An `--event` is an inline TOML table, whose braces may be left out.
fn parse_event(event: &str) -> gigaplate_engine::Result<Command> {
    let has_braces = event.trim_start().starts_with('{');
    let table = if has_braces { event } else { &format!("{{ {event} }}") };
    Command::parse_with(table, &gigaplate_engine::Files::in_folder(""))
}

/// A `gigaplate run` command, quoted for a POSIX shell.
fn command_line(source: &str, flags: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let source = if source.starts_with('-') { format!("./{source}") } else { source.to_owned() };
    let mut words = vec!["gigaplate".to_owned(), "run".to_owned(), source];
    for (flag, value) in flags {
        match value.chars().next() {
            None => words.push(flag.to_owned()),
            Some('-') => words.push(format!("{flag}={value}")),
            Some(_) => words.extend([flag.to_owned(), value]),
        }
    }
    // Only a NUL cannot be quoted, and no argument holds one.
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

impl Arguments {
    /// The flags that change the world before its first tick.
    fn world_flags(&self) -> impl Iterator<Item = (&'static str, String)> {
        let settings =
            self.scenario.set.iter().map(|(key, value)| ("--set", format!("{key}={value}")));
        let events = self.event.iter().map(|event| ("--event", event.clone()));
        settings.chain(events).chain(self.organisms.clone().map(|file| ("--organisms", file)))
    }

    /// The output flags for going on from `tick`. They name a new subfolder, so that no result is lost.
    fn output_flags(&self, tick: u64) -> impl Iterator<Item = (&'static str, String)> {
        let OutputFlags { out, export, film, picture, .. } = &self.output;
        let folder = out.as_ref().map(|out| out.join(format!("from-{tick}")).display().to_string());
        let planes = Some(export.join(",")).filter(|planes| !planes.is_empty());
        let checkpoint = self.checkpoint.as_ref().map(|ticks| ("--checkpoint", ticks.to_string()));
        let flags = [("--out", folder), ("--export", planes)];
        let flags = flags.into_iter().filter_map(|(flag, value)| Some((flag, value?)));
        flags
            .chain(self.output.timing_flags())
            .chain(film.given())
            .chain(picture.given())
            .chain(checkpoint)
    }

    /// The command that makes this world again from its scenario.
    fn repeat_command(&self, world: &Simulation) -> String {
        let scenario = world.scenario();
        let flags = [
            ("--size", scenario.size().to_string()),
            ("--seed", scenario.seed().to_string()),
            ("--ticks", world.tick().to_string()),
        ];
        command_line(&self.source, flags.into_iter().chain(self.world_flags()))
    }

    /// The command that runs on to `end` from a snapshot of `tick`.
    fn resume_command(&self, snapshot: &Path, tick: u64, end: u64) -> String {
        let ticks = ("--ticks", (end - tick).to_string());
        command_line(
            &snapshot.display().to_string(),
            [ticks].into_iter().chain(self.output_flags(tick)),
        )
    }

    /// The command that starts again from this run's source, whose first tick is `tick`.
    fn restart_command(&self, tick: u64) -> String {
        let size = self.scenario.size.map(|size| ("--size", size.to_string()));
        let seed = self.scenario.seed.map(|seed| ("--seed", seed.to_string()));
        let flags = size.into_iter().chain(seed).chain([("--ticks", self.ticks.to_string())]);
        command_line(&self.source, flags.chain(self.world_flags()).chain(self.output_flags(tick)))
    }
}
