//! `gigaplate sweep`.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc;

use anyhow::Context;
use gigaplate_engine::{Backend, Export, Plan, Simulation, Totals};
use indicatif::HumanCount;

use crate::options::{BackendFlags, assignment};
use crate::output::Folder;
use crate::progress::{Progress, note};
use crate::table::Table;

const RESULTS: &str = "sweep.csv";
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
    /// Write sweep.csv, and any pictures and planes, into this folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace earlier results in that folder
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    backend: BackendFlags,
}

type Rows = Vec<Vec<String>>;

struct Sweep {
    plan: Plan,
    folder: Folder,
    backend: Backend,
    /// The first run that no worker has taken.
    next: AtomicU64,
}

/// Runs are numbered from 1 in the table and in the names of files.
fn picture_file(run: u64) -> String {
    format!("run-{}.png", run + 1)
}

fn plane_file(run: u64, export: &Export) -> String {
    format!("run-{}.{}.npy", run + 1, export.name())
}

fn files(plan: &Plan) -> impl Iterator<Item = String> {
    let pictures = (0..if plan.pictures() { plan.trials() } else { 0 }).map(picture_file);
    let planes = plan
        .exports()
        .iter()
        .flat_map(|export| (0..plan.trials()).map(|run| plane_file(run, export)));
    [RESULTS.to_owned()].into_iter().chain(pictures).chain(planes)
}

pub async fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<()> {
    let plan = Plan::from_file(&arguments.plan, &arguments.set)?;
    let folder = Folder::prepare(&arguments.out, files(&plan), arguments.overwrite)?;
    let backend = arguments.backend.open().await?;
    backend.check_room(plan.largest())?;
    let (runs, ticks) = (HumanCount(plan.trials()), HumanCount(plan.ticks()));
    note(&format!("{runs} runs of up to {ticks} ticks, on {backend}"));

    let sweep = Sweep { plan, folder, backend, next: AtomicU64::new(0) };
    let mut table = Table::start(&sweep.folder, RESULTS)?;
    let settings =
        ["run"].into_iter().chain(sweep.plan.varied_keys()).chain(["seed", "stopped", "hash"]);
    table.add(settings.map(str::to_owned).chain(sweep.plan.statistics().iter().cloned()))?;
    sweep.run_all(&mut table)?;
    table.finish()?;
    Ok(writeln!(out, "{runs} runs are in {}", arguments.out.join(RESULTS).display())?)
}

impl Sweep {
    fn run_all(&self, table: &mut Table<'_>) -> anyhow::Result<()> {
        let threads = rayon::current_num_threads();
        let side_by_side =
            matches!(self.backend, Backend::Cpu) && self.plan.largest().area() <= SMALL_WORLD;
        let workers =
            if side_by_side { self.plan.trials().min(threads as u64) as usize } else { 1 };
        let (sender, finished) = mpsc::channel();
        std::thread::scope(|scope| {
            for sender in vec![sender; workers] {
                let pool =
                    rayon::ThreadPoolBuilder::new().num_threads(threads / workers).build()?;
                scope.spawn(move || pool.install(move || self.work(&sender)));
            }
            self.record(finished, table)
        })
    }

    /// Takes runs until there are none left, or nobody is listening.
    fn work(&self, results: &mpsc::Sender<(u64, anyhow::Result<Rows>)>) {
        loop {
            let run = self.next.fetch_add(1, Relaxed);
            if run >= self.plan.trials()
                || results.send((run, pollster::block_on(self.run_one(run)))).is_err()
            {
                return;
            }
        }
    }

    /// Writes the runs in the plan's order, whatever order they finish in.
    fn record(
        &self,
        finished: mpsc::Receiver<(u64, anyhow::Result<Rows>)>,
        table: &mut Table<'_>,
    ) -> anyhow::Result<()> {
        let mut progress = Progress::new("run", self.plan.trials())?;
        let (mut waiting, mut written) = (BTreeMap::new(), 0);
        for (done, (run, rows)) in (1..).zip(finished) {
            waiting.insert(run, rows.with_context(|| format!("run {}", run + 1))?);
            while let Some(rows) = waiting.remove(&written) {
                rows.into_iter().try_for_each(|row| table.add(row))?;
                written += 1;
            }
            progress.show(done, &format!("{:.1} runs a minute", 60.0 * progress.rate()));
        }
        Ok(())
    }

    async fn run_one(&self, run: u64) -> anyhow::Result<Rows> {
        let (plan, trial) = (&self.plan, self.plan.trial(run)?);
        let mut world = Simulation::new(&trial.scenario, &self.backend).await?;
        let (mut rows, mut earlier) = (Vec::new(), Totals::default());
        let mut stride = if plan.every().is_some() { 0 } else { plan.ticks() };
        loop {
            world.step(stride.min(plan.ticks() - world.tick())).await?;
            let last = world.tick() == plan.ticks() || world.stopped().is_some();
            let statistics = world.statistics().await?;
            let figures: HashMap<_, _> = statistics.figures(&earlier).into_iter().collect();
            let mut row = vec![(run + 1).to_string()];
            row.extend(trial.values.iter().cloned());
            row.push(trial.scenario.seed().to_string());
            row.push(world.stopped().map(ToString::to_string).unwrap_or_default());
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
            (earlier, stride) = (statistics.totals, plan.every().unwrap_or(u64::MAX));
        }
        if plan.pictures() {
            self.folder.save_picture(&picture_file(run), &mut world).await?;
        }
        for export in plan.exports() {
            self.folder.save_plane(&plane_file(run, export), &mut world, export).await?;
        }
        Ok(rows)
    }
}
