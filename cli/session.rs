//! Stepping a world to an end, with progress, rows of statistics, frames and checkpoints on the way.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use gigaplate_engine::{Backend, RULES_VERSION, Recording, Simulation, Statistics, Stop};
use indicatif::HumanCount;
use serde_json::{Value, json};

use crate::notebook::{CHECKPOINT, Notebook, SNAPSHOT};
use crate::progress::{Progress, note};
use crate::signals;

/// Between checkpoints, unless an interval of ticks is given.
const CHECKPOINT_PERIOD: Duration = Duration::from_secs(600);

pub struct Session<'a> {
    pub world: Simulation,
    pub notebook: Option<Notebook<'a>>,
    first_tick: u64,
    seconds: f64,
    checkpoints: Option<Checkpoints>,
    /// The latest whole snapshot, and its tick.
    pub saved: Option<(u64, PathBuf)>,
    interrupted: Arc<AtomicBool>,
}

struct Checkpoints {
    interval: Option<u64>,
    since: Instant,
}

impl<'a> Session<'a> {
    pub fn new(world: Simulation, backend: &Backend, notebook: Option<Notebook<'a>>) -> Self {
        let (scenario, first_tick) = (world.scenario(), world.tick());
        let from = if first_tick > 0 {
            format!(", from tick {}", HumanCount(first_tick))
        } else {
            String::new()
        };
        note(&format!(
            "{}, {}, seed {}{from}, on {backend}",
            scenario.name(),
            scenario.size(),
            scenario.seed()
        ));
        world.cautions().iter().for_each(|caution| note(caution));
        Self {
            world,
            notebook,
            first_tick,
            seconds: 0.0,
            checkpoints: None,
            saved: None,
            interrupted: Arc::default(),
        }
    }

    /// Keeps checkpoints, and lets a signal end the ticks early.
    pub fn guard(&mut self, interval: Option<u64>) -> anyhow::Result<()> {
        self.checkpoints = Some(Checkpoints { interval, since: Instant::now() });
        Ok(signals::watch(&self.interrupted)?)
    }

    /// Steps until tick `end`, a stop or a signal, and counts the world there.
    pub async fn run_to(&mut self, end: u64) -> anyhow::Result<Statistics> {
        let mut latest = self.record().await?;
        if latest.tick == 0 && latest.population == 0 {
            note("No cell is alive at the start. [[founders]] in a scenario sows some.");
        }
        let (start, mut progress) = (Instant::now(), Progress::new("tick", end - self.first_tick)?);
        while self.world.tick() < end
            && self.world.stopped().is_none()
            && !self.interrupted.load(Relaxed)
        {
            let (tick, to_census) = (self.world.tick(), self.world.ticks_to_census());
            let intervals = [
                self.checkpoints.as_ref().and_then(|checkpoints| checkpoints.interval),
                self.notebook.as_ref().and_then(Notebook::frame_interval),
            ];
            let pauses = intervals.into_iter().flatten().map(|interval| interval - tick % interval);
            let stride = pauses.fold(to_census.min(end - tick).min(progress.stride()), u64::min);
            self.world.step(stride).await?;
            if stride == to_census {
                latest = self.record().await?;
            } else if let Some(notebook) = &mut self.notebook {
                notebook.add_frame(&mut self.world).await?;
            }
            self.checkpoint().await?;
            let [cells, species] = [latest.population, latest.species].map(HumanCount);
            let detail =
                format!("{cells} cells, {species} species, {:.0} ticks/s", progress.rate());
            progress.show(self.world.tick() - self.first_tick, &detail);
        }
        if latest.tick != self.world.tick() {
            latest = self.world.next_row().await?;
            self.notebook.as_mut().map(|notebook| notebook.add_row(&latest)).transpose()?;
        }
        self.seconds = start.elapsed().as_secs_f64();
        Ok(latest)
    }

    async fn record(&mut self) -> anyhow::Result<Statistics> {
        let row = self.world.next_row().await?;
        if let Some(notebook) = &mut self.notebook {
            notebook.add_row(&row)?;
            notebook.add_frame(&mut self.world).await?;
        }
        Ok(row)
    }

    async fn checkpoint(&mut self) -> anyhow::Result<()> {
        let (Some(checkpoints), Some(notebook)) = (&mut self.checkpoints, &mut self.notebook)
        else {
            return Ok(());
        };
        let tick = self.world.tick();
        let overdue = checkpoints.since.elapsed() >= CHECKPOINT_PERIOD;
        if checkpoints.interval.map_or(overdue, |interval| tick.is_multiple_of(interval)) {
            self.saved = Some((tick, notebook.save(CHECKPOINT, &mut self.world).await?));
            checkpoints.since = Instant::now();
        }
        Ok(())
    }

    /// Writes the rest of the notebook, if there is one.
    pub async fn close(&mut self, result: &Value, repeat: Option<String>) -> anyhow::Result<()> {
        let Some(mut notebook) = self.notebook.take() else { return Ok(()) };
        self.saved = Some((self.world.tick(), notebook.save(SNAPSHOT, &mut self.world).await?));
        notebook.close(&mut self.world, result, repeat).await
    }

    /// The result, as `--json` prints it.
    pub async fn result(&mut self, last: &Statistics) -> anyhow::Result<Value> {
        let (hash, scenario) = (self.world.hash().await?, self.world.scenario());
        Ok(json!({
            "scenario": scenario.name(),
            "size": scenario.size(),
            "seed": exact_in_javascript(scenario.seed()),
            "tick": last.tick,
            "hash": hash,
            "population": last.population,
            "species": last.species,
            "stopped": self.world.stopped().map(Stop::to_string),
            "backend": self.world.backend().kind(),
            "adapter": self.world.backend().to_string(),
            "ticks_per_second": self.rate(),
        }))
    }

    fn rate(&self) -> f64 {
        (self.world.tick() - self.first_tick) as f64 / self.seconds.max(1e-9)
    }

    /// The result, for people.
    pub async fn summary(&mut self, last: &Statistics) -> anyhow::Result<String> {
        let [tick, cells, species] = [last.tick, last.population, last.species].map(HumanCount);
        let stop = match self.world.stopped() {
            None => String::new(),
            Some(Stop::Extinction) => {
                let causes = last.totals.deaths_by_cause().filter(|&(_, count)| count > 0);
                let causes: Vec<_> =
                    causes.map(|(cause, count)| format!("{cause} {}", HumanCount(count))).collect();
                format!("Extinct by tick {tick}. Deaths: {}\n", causes.join(", "))
            }
            Some(stop) => format!("Stopped at tick {tick}: {stop}\n"),
        };
        let (rate, hash) = (self.rate(), self.world.hash().await?);
        Ok(format!(
            "{stop}Tick {tick}: {cells} cells in {species} species, at {rate:.1} ticks/s. Hash {hash}{}",
            descent(last)
        ))
    }
}

/// JavaScript would round a larger number, so that goes as text.
pub fn exact_in_javascript(seed: u64) -> Value {
    if seed < 1 << f64::MANTISSA_DIGITS { json!(seed) } else { json!(seed.to_string()) }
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

/// How the organisms have fared, where they are few enough for a line.
fn descent(last: &Statistics) -> String {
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
