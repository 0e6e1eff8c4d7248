//! `gigaplate replay`.

use std::io::Write;

use gigaplate_engine::Simulation;

use crate::failure::BadInput;
use crate::notebook::NotebookFlags;
use crate::options::BackendFlags;
use crate::session::{Session, note_rules};
use crate::source::read_recording;

/// Run a recording again, and check its hashes
#[derive(clap::Args)]
pub struct Arguments {
    /// The recording, a .gprec file
    file: String,
    /// Stop at this tick [default: the recording's last]
    #[arg(long, value_name = "N", value_parser = crate::options::whole)]
    ticks: Option<u64>,
    #[command(flatten)]
    backend: BackendFlags,
    #[command(flatten)]
    notebook: NotebookFlags,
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
    let mut desk = arguments.notebook.prepare(recording.scenario(), 0..=end)?;
    let backend = arguments.backend.open().await?;
    note_rules(&recording, "It replays under them, on the CPU.");
    let world = Simulation::replay(&recording, &backend).await?;
    let mut session =
        Session::new(world, &backend, desk.as_mut().map(|desk| desk.open()).transpose()?);
    let last = session.run_to(end).await?;
    let result = session.result(&last).await?;
    session.close(&result, None).await?;
    if arguments.json {
        return Ok(writeln!(out, "{result}")?);
    }
    writeln!(out, "{}", session.summary(&last).await?)?;
    Ok(match end == recording.tick() {
        true => writeln!(
            out,
            "Every recorded hash agrees (hashes: {}, commands: {})",
            recording.checks(),
            recording.commands()
        ),
        false => writeln!(out, "The recorded hashes up to there agree"),
    }?)
}
