//! `gigaplate run`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
use gigaplate_engine::{Organism, RULES_VERSION, Simulation, Stop};

use crate::failure::BadInput;
use crate::lock::Lock;
use crate::notebook::{self, NotebookFlags};
use crate::options::{BackendFlags, ScenarioFlags};
use crate::output::Folder;
use crate::progress::note;
use crate::session::{Session, note_rules};
use crate::source::Source;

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
    backend: BackendFlags,
    #[command(flatten)]
    notebook: NotebookFlags,
    /// Save checkpoint.gplate in that folder every N ticks [default: every 10 minutes]
    #[arg(long, value_name = "N", requires = "out", value_parser = crate::options::positive)]
    checkpoint: Option<u64>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<()> {
    let source = Source::open(&arguments.source, &arguments.scenario)?;
    if matches!(source, Source::Recording(_)) {
        return Err(
            BadInput(format!("{} is a recording; use gigaplate replay", arguments.source)).into()
        );
    }
    let organisms = arguments.organisms.as_ref().map(Organism::from_file).transpose()?;
    let resumed = matches!(source, Source::Snapshot(..));
    let (first, end) = (source.first_tick(), source.first_tick().saturating_add(arguments.ticks));
    let mut desk = arguments.notebook.prepare(source.scenario(), first..=end)?;
    let backend = arguments.backend.open().await?;
    if let Source::Snapshot(snapshot, _) = &source {
        note_rules(
            snapshot.recording(),
            &format!("From tick {first} it goes on under rules {RULES_VERSION}."),
        );
    }
    let mut world = source.start(&backend).await?;
    for event in &arguments.event {
        world.command(&command(event, organisms.as_deref())).await?;
    }
    if arguments.ticks > 0 {
        lift_stop(&mut world).await?;
    }

    let mut session =
        Session::new(world, &backend, desk.as_mut().map(|desk| desk.open()).transpose()?);
    session.guard(arguments.checkpoint)?;
    let finish = async {
        let last = session.run_to(end).await?;
        let result = session.result(&last).await?;
        session.close(&result, (!resumed).then(|| arguments.repeat(&session.world))).await?;
        anyhow::Ok(if arguments.json { result.to_string() } else { session.summary(&last).await? })
    };
    let said = finish.await.map_err(|error| match &session.saved {
        Some((tick, file)) => {
            anyhow!("{error:#}. To go on from tick {tick}: {}", arguments.resume(file, *tick, end))
        }
        None => anyhow!(
            "{error:#}. No checkpoint was made. To start again: {}",
            arguments.resume_at_source(first)
        ),
    })?;

    let (tick, cut_short) =
        (session.world.tick(), session.world.tick() < end && session.world.stopped().is_none());
    let saved = match &arguments.notebook.out {
        Some(folder) => Some(folder.join(notebook::SNAPSHOT)),
        None if cut_short => Some(rescue(&mut session.world).await?),
        None => None,
    };
    // Ctrl-C also ends the reader of a pipe, and the way to go on must still be told.
    let printed = writeln!(out, "{said}");
    match (saved, &arguments.notebook.out) {
        (Some(file), _) if cut_short => bail!(
            "interrupted at tick {tick}, and saved. To go on: {}",
            arguments.resume(&file, tick, end)
        ),
        (_, Some(folder)) if !arguments.json => {
            writeln!(out, "Open {} to see the results", folder.join(notebook::REPORT).display())?
        }
        _ => {}
    }
    Ok(printed?)
}

/// Whoever asks a stopped world for more ticks means it to go past its stop.
async fn lift_stop(world: &mut Simulation) -> anyhow::Result<()> {
    match world.stopped().cloned() {
        Some(Stop::Condition(name)) => {
            note(&format!("The stop \"{name}\" has fired, and is lifted from here on."));
            world
                .command(&format!("{{ do = 'lift', stop = {} }}", toml::Value::from(name)))
                .await?;
        }
        Some(_) => note("Every cell is dead, so it goes no further. An --event can inoculate it."),
        None => {}
    }
    Ok(())
}

/// An `--event` as the engine takes it. A mistake is passed on as it was typed, for the engine to name.
fn command(event: &str, organisms: Option<&[Organism]>) -> String {
    let braced = event.trim_start().starts_with('{');
    let inline = if braced { event.to_owned() } else { format!("{{ {event} }}") };
    match (organisms, inline.trim().parse()) {
        (Some(organisms), Ok(toml::Value::Table(keys)))
            if keys.keys().any(|key| key.trim().eq_ignore_ascii_case("organism")) =>
        {
            organisms.iter().fold(keys.to_string(), |text, organism| text + &organism.to_string())
        }
        _ => inline,
    }
}

/// Saves a run that has no folder, under a name that is free.
async fn rescue(world: &mut Simulation) -> anyhow::Result<PathBuf> {
    let (folder, tick) = (Folder::prepare(Path::new("."))?, world.tick());
    let mut name = format!("gigaplate-{tick}.gplate");
    // A job array's tasks are all ended at once, and may share this folder and this tick.
    let mut lock = Lock::take(Path::new(&format!("{name}.lock")))?;
    for nth in 2.. {
        if lock.is_some() && !Path::new(&name).exists() {
            break;
        }
        name = format!("gigaplate-{tick}-{nth}.gplate");
        lock = Lock::take(Path::new(&format!("{name}.lock")))?;
    }
    folder.write(&name, async |sink| Ok(world.save(sink).await?)).await?;
    Ok(name.into())
}

/// A line for a POSIX shell.
fn shell(source: &str, flags: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let source = if source.starts_with('-') { format!("./{source}") } else { source.to_owned() };
    let mut words = vec!["gigaplate".to_owned(), "run".to_owned(), source];
    for (flag, value) in flags {
        match value.starts_with('-') {
            true => words.push(format!("{flag}={value}")),
            false => words.extend([flag.to_owned(), value]),
        }
    }
    // Only a NUL cannot be quoted, and no argument holds one.
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

impl Arguments {
    /// The flags that change the world before its first tick.
    fn changes(&self) -> impl Iterator<Item = (&'static str, String)> {
        let settings =
            self.scenario.set.iter().map(|(key, value)| ("--set", format!("{key}={value}")));
        let events = self.event.iter().map(|event| ("--event", event.clone()));
        settings.chain(events).chain(self.organisms.clone().map(|file| ("--organisms", file)))
    }

    /// The flags for results, in a new folder so that none are lost.
    fn results(&self, tick: u64) -> impl Iterator<Item = (&'static str, String)> {
        let NotebookFlags { out, export, frames, .. } = &self.notebook;
        let folder = out.as_ref().map(|out| out.join(format!("from-{tick}")).display().to_string());
        let planes = Some(export.join(",")).filter(|planes| !planes.is_empty());
        let [frames, checkpoint] =
            [frames, &self.checkpoint].map(|ticks| ticks.map(|ticks| ticks.to_string()));
        let flags = [
            ("--out", folder),
            ("--export", planes),
            ("--frames", frames),
            ("--checkpoint", checkpoint),
        ];
        flags.into_iter().filter_map(|(flag, value)| Some((flag, value?)))
    }

    fn repeat(&self, world: &Simulation) -> String {
        let scenario = world.scenario();
        let flags = [
            ("--size", scenario.size().to_string()),
            ("--seed", scenario.seed().to_string()),
            ("--ticks", world.tick().to_string()),
        ];
        shell(&self.source, flags.into_iter().chain(self.changes()))
    }

    fn resume(&self, snapshot: &Path, tick: u64, end: u64) -> String {
        let ticks = ("--ticks", (end - tick).to_string());
        shell(&snapshot.display().to_string(), [ticks].into_iter().chain(self.results(tick)))
    }

    fn resume_at_source(&self, tick: u64) -> String {
        let size = self.scenario.size.map(|size| ("--size", size.to_string()));
        let seed = self.scenario.seed.map(|seed| ("--seed", seed.to_string()));
        let flags = size.into_iter().chain(seed).chain([("--ticks", self.ticks.to_string())]);
        shell(&self.source, flags.chain(self.changes()).chain(self.results(tick)))
    }
}
