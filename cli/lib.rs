//! The `gigaplate` command. It is a library so that the Python package can install it too.

mod backend;
mod bench;
mod doctor;
mod failure;
mod figures;
mod mesa;
mod messages;
#[cfg(feature = "mpi")]
mod mpi;
mod options;
mod progress;
mod render;
mod replay;
mod run;
mod scenarios;
mod signals;
mod sweep;
#[cfg(feature = "window")]
mod view;

use std::ffi::OsString;

use anyhow::Context;
use clap::Parser;
use clap::error::ErrorKind;

use crate::failure::BadInput;
pub use crate::mesa::variable_to_set;

/// An evolution simulator: 33 million microbes on one GPU, the same bit for bit everywhere.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[cfg_attr(not(feature = "window"), command(arg_required_else_help = true))]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[cfg(feature = "window")]
    #[command(flatten)]
    view: view::Arguments,
}

#[derive(clap::Subcommand)]
enum Command {
    #[cfg(feature = "window")]
    View(view::Arguments),
    Run(run::Arguments),
    Replay(replay::Arguments),
    Render(render::Arguments),
    Sweep(sweep::Arguments),
    Scenarios(scenarios::Arguments),
    Bench(bench::Arguments),
    Doctor(doctor::Arguments),
}

/// Runs a command line, whose first word is the program's name, and gives its exit status.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    match parse(words).and_then(|command| pollster::block_on(execute_in_job(command))) {
        Ok(()) => 0,
        Err(error) => failure::report(&error),
    }
}

/// Parses the arguments. For a bad one, the error is clap's message on one line, without the usage.
fn parse(words: impl IntoIterator<Item = OsString>) -> anyhow::Result<Command> {
    let line = CommandLine::try_parse_from(words).map_err(|error| {
        if !error.use_stderr()
            || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
        {
            error.exit();
        }
        let text = error.to_string();
        let cause = text
            .lines()
            .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
        let cause: Vec<_> = cause.map(str::trim).filter(|line| !line.is_empty()).collect();
        BadInput(cause.join("; ").trim_start_matches("error: ").to_owned())
    })?;
    #[cfg(feature = "window")]
    let line =
        CommandLine { command: line.command.or(Some(Command::View(line.view.clone()))), ..line };
    line.command.context("no command was given")
}

impl Command {
    /// The choice of a backend, in a command whose world several ranks can share.
    fn shared_backend(&mut self) -> Option<&mut backend::BackendFlags> {
        match self {
            Self::Run(arguments) => Some(&mut arguments.backend),
            Self::Replay(arguments) => Some(&mut arguments.backend),
            Self::Render(arguments) => Some(&mut arguments.backend),
            Self::Bench(arguments) => Some(&mut arguments.backend),
            _ => None,
        }
    }
}

/// Executes a command as one rank of a job, if a launcher has started several.
async fn execute_in_job(mut command: Command) -> anyhow::Result<()> {
    #[cfg(feature = "mpi")]
    if let Some(flags) = command.shared_backend()
        && let Some(job) = mpi::Job::join(flags).await?
    {
        let on_ranks = async |ranks| {
            if let Some(flags) = command.shared_backend() {
                flags.ranks = Some(ranks);
            }
            execute(command).await
        };
        return job.run(on_ranks).await;
    }
    if command.shared_backend().is_some() {
        messages::note_separate_tasks();
    }
    execute(command).await
}

async fn execute(command: Command) -> anyhow::Result<()> {
    let out = &mut std::io::stdout();
    match command {
        #[cfg(feature = "window")]
        Command::View(arguments) => view::run(arguments),
        Command::Run(arguments) => run::run(arguments, out).await,
        Command::Replay(arguments) => replay::run(arguments, out).await,
        Command::Render(arguments) => render::run(arguments, out).await,
        Command::Sweep(arguments) => sweep::run(arguments, out).await,
        Command::Scenarios(arguments) => scenarios::run(&arguments, out),
        Command::Bench(arguments) => bench::run(arguments, out).await,
        Command::Doctor(arguments) => doctor::run(arguments, out).await,
    }
}
