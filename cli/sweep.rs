//! `gigaplate sweep`.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;

use gigaplate_engine::experiment::{Shard, SweepEvent, SweepOptions, SweepPlan, run_sweep};
use gigaplate_engine::{Backend, RULES_VERSION};
use indicatif::HumanCount;

use crate::backend::BackendFlags;
use crate::messages::note;
use crate::options::{assignment, whole};
use crate::progress::Progress;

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
    shard: Option<Shard>,
    /// Start afresh, and replace earlier results in that folder
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    backend: BackendFlags,
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let shard = text
        .split_once('/')
        .and_then(|(number, count)| Shard::new(whole(number).ok()?, whole(count).ok()?));
    shard.ok_or("write it like 2/8, with the first number from 1 to the second")
}

pub async fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<()> {
    let plan = &SweepPlan::from_file(&arguments.plan, &arguments.set)?;
    let cpu_is_faster = Backend::cpu_is_faster(plan.largest_size(), plan.run_count(), plan.ticks());
    arguments.backend.check_one_adapter("a sweep takes one; give each GPU a --shard")?;
    let backend = &arguments.backend.open(cpu_is_faster).await?;
    let mut options = SweepOptions::default();
    options.shard = arguments.shard.unwrap_or_default();
    options.overwrite = arguments.overwrite;

    let mut progress = None;
    let summary = run_sweep(plan, &arguments.out, backend, &options, move |event| {
        match (event, &mut progress) {
            (SweepEvent::OldRunsMoved { runs, rules, folder, .. }, _) => note(&format!(
                "The {runs} finished runs are of rules {rules}. They are kept in {}, and done again under rules {RULES_VERSION}.",
                folder.display()
            )),
            (SweepEvent::Started { runs, .. }, _) => {
                let [left, all, ticks] = [runs, plan.run_count(), plan.ticks()].map(HumanCount);
                note(&format!("{left} of {all} runs to do, of up to {ticks} ticks, on {backend}"));
                plan.cautions().iter().for_each(|caution| note(caution));
                progress = Some(Progress::new("run", runs));
            }
            (SweepEvent::RunFinished { done, .. }, Some(progress)) => {
                progress.show(done, &format!("{:.1} runs a minute", 60.0 * progress.rate(done)));
            }
            _ => {}
        }
        ControlFlow::Continue(())
    })?;

    let [all, others] = [plan.run_count(), summary.unfinished].map(HumanCount);
    Ok(match summary.table {
        Some(table) => writeln!(out, "{all} runs are in {}", table.display()),
        None => {
            let shard = options.shard;
            writeln!(out, "Shard {shard} is done; the table awaits {others} runs of others")
        }
    }?)
}
