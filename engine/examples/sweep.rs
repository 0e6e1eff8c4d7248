//! Runs a sweep, and writes the same folder as `gigaplate sweep PLAN --out FOLDER`.
//!
//! `cargo run --release -p gigaplate-engine --example sweep examples/mutation-rate.toml out`

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use gigaplate_engine::Backend;
use gigaplate_engine::experiment::{Result, SweepEvent, SweepOptions, SweepPlan, run_sweep};

pub(crate) fn sweep(plan: &Path, folder: &Path) -> Result<()> {
    let plan = SweepPlan::from_file(plan, &[])?;
    let backend = pollster::block_on(Backend::auto());
    run_sweep(&plan, folder, &backend, &SweepOptions::default(), |event| {
        if let SweepEvent::RunFinished { done, .. } = event {
            println!("runs finished: {done}");
        }
        ControlFlow::Continue(()) // `Break` cancels, and a later call resumes.
    })?;
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [plan, folder] = &arguments[..] else { return Err("give a plan and a folder".into()) };
    Ok(sweep(plan, folder)?)
}
