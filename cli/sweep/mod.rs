//! `gigaplate sweep`.

mod earlier;
mod shelf;

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;

use anyhow::Context;
use gigaplate_engine::{Backend, Plan, Simulation, Statistics, Stop};
use indicatif::HumanCount;

use crate::options::{BackendFlags, assignment, whole};
use crate::output::Folder;
use crate::pictures::{PICTURE_SIDE, write_plane, write_png};
use crate::progress::{Progress, note};

/// Up to this many positions, CPU threads do better with a world each than with a share of one.
const SMALL_WORLD: u64 = 1 << 19;

/// Run every combination of a plan's values and seeds, into one table
#[derive(clap::Args)]
pub struct Arguments {
    /// The plan, a .toml file
    plan: PathBuf,
    /// Override a key of the plan, such as seeds=3 or set.light.rate=12; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Write sweep.csv, and any pictures and planes, into this folder; finished runs there are skipped
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Do only the Ith of N parts, counting from 1; the last part to finish writes the table
    #[arg(long, value_name = "I/N", value_parser = shard, conflicts_with = "overwrite")]
    shard: Option<(u64, u64)>,
    /// Start afresh, and replace earlier results in that folder
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    backend: BackendFlags,
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    match text.split_once('/').map(|(part, parts)| (whole(part), whole(parts))) {
        Some((Ok(part), Ok(parts))) if (1..=parts).contains(&part) => Ok((part, parts)),
        _ => Err("write it like 2/8, with the first number from 1 to the second"),
    }
}

struct Sweep<'a> {
    plan: &'a Plan,
    folder: &'a Folder,
    backend: Backend,
    runs: Vec<u64>,
    /// The first of them that no worker has taken.
    next: AtomicUsize,
}

pub async fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<()> {
    let plan = &Plan::from_file(&arguments.plan, &arguments.set)?;
    let backend = arguments.backend.open().await?;
    backend.check_room(plan.largest())?;
    let (part, parts) = arguments.shard.unwrap_or((1, 1));
    let (folder, _lock) = &shelf::claim(&arguments.out, plan, part, arguments.overwrite).await?;
    let mut runs = shelf::unfinished(folder, plan)?;
    runs.retain(|run| run % parts + 1 == part);
    let [left, all, ticks] = [runs.len() as u64, plan.trials(), plan.ticks()].map(HumanCount);
    note(&format!("{left} of {all} runs to do, of up to {ticks} ticks, on {backend}"));
    plan.cautions().iter().for_each(|caution| note(caution));
    Sweep { plan, folder, backend, runs, next: AtomicUsize::new(0) }.run_all()?;

    match shelf::unfinished(folder, plan)?.len() as u64 {
        0 => {
            shelf::join(folder, plan).await?;
            writeln!(out, "{all} runs are in {}", folder.path(shelf::RESULTS).display())?;
        }
        others => writeln!(
            out,
            "Shard {part}/{parts} is done; the table awaits {} runs of others",
            HumanCount(others)
        )?,
    }
    Ok(())
}

/// Why a run ended early, or why it has no cells.
fn ending(world: &Simulation, last: &Statistics) -> String {
    match (world.stopped(), last.population, last.totals.inoculated) {
        (Some(stop), ..) => stop.to_string(),
        (None, 0, 0) => "empty".to_owned(),
        (None, 0, _) => Stop::Extinction.to_string(),
        (None, ..) => String::new(),
    }
}

impl Sweep<'_> {
    fn run_all(&self) -> anyhow::Result<()> {
        let threads = rayon::current_num_threads();
        let side_by_side =
            matches!(self.backend, Backend::Cpu) && self.plan.largest().area() <= SMALL_WORLD;
        let workers = self.runs.len().min(if side_by_side { threads } else { 1 });
        let (sender, finished) = mpsc::channel();
        std::thread::scope(|scope| {
            for sender in vec![sender; workers] {
                let pool =
                    rayon::ThreadPoolBuilder::new().num_threads(threads / workers).build()?;
                scope.spawn(move || pool.install(move || self.work(&sender)));
            }
            let mut progress = Progress::new("run", self.runs.len() as u64)?;
            for (done, outcome) in (1..).zip(finished) {
                outcome?;
                progress.show(done, &format!("{:.1} runs a minute", 60.0 * progress.rate()));
            }
            Ok(())
        })
    }

    /// Takes runs until there are none left, or nobody is listening.
    fn work(&self, outcomes: &mpsc::Sender<anyhow::Result<()>>) {
        while let Some(&run) = self.runs.get(self.next.fetch_add(1, Relaxed)) {
            let outcome =
                pollster::block_on(self.run_one(run)).with_context(|| format!("run {}", run + 1));
            if outcomes.send(outcome).is_err() {
                return;
            }
        }
    }

    /// Its rows are written last, since they mark it as finished.
    async fn run_one(&self, run: u64) -> anyhow::Result<()> {
        let (plan, trial) = (self.plan, self.plan.trial(run)?);
        let mut world = Simulation::new(&trial.scenario, &self.backend).await?;
        let mut rows = Vec::new();
        let mut stride = if plan.every().is_some() { 0 } else { plan.ticks() };
        loop {
            world.step(stride.min(plan.ticks() - world.tick())).await?;
            let last = world.tick() == plan.ticks() || world.stopped().is_some();
            let statistics = world.next_row().await?;
            let figures: HashMap<_, _> =
                statistics.figures(&statistics.recent).into_iter().collect();
            let mut row = vec![(run + 1).to_string()];
            row.extend(trial.values.iter().cloned());
            row.push(trial.scenario.seed().to_string());
            row.push(if last { ending(&world, &statistics) } else { String::new() });
            row.push(if last { world.hash().await?.to_string() } else { String::new() });
            row.extend(
                plan.statistics()
                    .iter()
                    .map(|name| figures.get(name).map(ToString::to_string).unwrap_or_default()),
            );
            rows.push(row);
            if last {
                break;
            }
            stride = plan.every().unwrap_or(u64::MAX);
        }
        shelf::check_claim(self.folder, plan)?;
        if plan.pictures() {
            self.folder
                .write(&shelf::picture_file(run), async |sink| {
                    write_png(sink, &mut world, PICTURE_SIDE).await
                })
                .await?;
        }
        for export in plan.exports() {
            self.folder
                .write(&shelf::plane_file(run, export), async |sink| {
                    write_plane(sink, &mut world, export).await
                })
                .await?;
        }
        shelf::write_run(self.folder, plan, run, rows).await
    }
}
