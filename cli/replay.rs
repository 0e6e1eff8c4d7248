//! `gigaplate replay`.

use std::io::Write;

use gigaplate_engine::Simulation;
use gigaplate_engine::experiment::{Checkpoints, Run, read_recording};

use crate::backend::BackendFlags;
use crate::failure::BadInput;
use crate::figures::check_film;
use crate::messages::{describe, note_rules, note_start};
use crate::options::OutputFlags;
use crate::progress::show_run;

/// Run a recording again, and check its hashes
#[derive(clap::Args)]
pub struct Arguments {
    /// The recording, a .gprec file
    file: String,
    /// Stop at this tick [default: the recording's last]
    #[arg(long, value_name = "N", value_parser = crate::options::whole)]
    ticks: Option<u64>,
    #[command(flatten)]
    pub backend: BackendFlags,
    #[command(flatten)]
    output: OutputFlags,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments, out: &mut impl Write) -> anyhow::Result<()> {
    let recording = read_recording(&arguments.file)?;
    let end = arguments.ticks.unwrap_or(recording.tick());
    if end > recording.tick() {
        return Err(
            BadInput(format!("{} ends at tick {}", arguments.file, recording.tick())).into()
        );
    }
    let folder =
        arguments.output.claim_folder(recording.scenario(), 0..=end, Checkpoints::Never)?;
    let backend = arguments.backend.open_for(recording.scenario().size()).await?;
    note_rules(&recording, "It replays under them, on the CPU.");
    let world = Simulation::replay(&recording, &backend).await?;
    let mut run = Run::new(world, folder)?;
    run.set_row_options(arguments.output.row_options())?;
    note_start(run.world(), &backend);
    run.run_to(end, show_run(run.world(), end, || false)).await?;
    let summary = run.finish(None).await?;
    if arguments.json {
        writeln!(out, "{}", summary.to_json())?;
        return check_film(&summary);
    }
    writeln!(out, "{}", describe(&summary, run.world().scenario()))?;
    match end == recording.tick() {
        true => writeln!(
            out,
            "Every recorded hash agrees (hashes: {}, commands: {})",
            recording.checks(),
            recording.commands()
        ),
        false => writeln!(out, "The recorded hashes up to there agree"),
    }?;
    check_film(&summary)
}
