//! The `gigaplate` command.

mod bench;
mod doctor;
mod floor;
mod notebook;
mod options;
mod output;
mod progress;
mod render;
mod replay;
mod run;
mod scenarios;
mod session;
mod source;
mod sweep;
mod table;
#[cfg(feature = "window")]
mod view;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use clap::error::ErrorKind;
use gigaplate_engine::Error;

/// An evolution simulator: 33 million microbes on one GPU, the same bit for bit everywhere.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[cfg_attr(not(feature = "window"), command(arg_required_else_help = true))]
struct Line {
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

/// A mistake in what the user gave, as against a failure of the machine.
#[derive(Debug)]
struct BadInput(String);

impl std::fmt::Display for BadInput {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadInput {}

/// With no desktop session, Mesa's layer for choosing a display's GPU prints errors that mean nothing.
fn quieten_mesa() {
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: this runs first, while the process has one thread.
        #[expect(unsafe_code)]
        unsafe {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
}

/// wgpu panics when it meets a lost device. The runtime and the window catch that, and say it better.
fn quieten_wgpu() {
    const SIGNS: [&str; 3] =
        ["Error in Device::poll", "device is lost", "SwapchainAcquireSemaphore"];
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let is_loss = |text: &str| SIGNS.iter().any(|sign| text.contains(sign));
        if !panic.payload_as_str().is_some_and(is_loss) {
            usual(panic);
        }
    }));
}

fn main() -> ExitCode {
    quieten_mesa();
    quieten_wgpu();
    let Err(error) = parse().and_then(|command| pollster::block_on(execute(command))) else {
        return ExitCode::SUCCESS;
    };
    // A reader such as `head` has seen all that it wants.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(io::stderr(), "error: {error:#}");
    let bad_input = error.is::<BadInput>()
        || matches!(error.downcast_ref(), Some(Error::Input { .. } | Error::TooLarge { .. }));
    ExitCode::from(if bad_input { 2 } else { 1 })
}

/// Clap's message for a bad argument, on one line and without the usage.
fn parse() -> anyhow::Result<Command> {
    let line = Line::try_parse().map_err(|error| {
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
    let line = Line { command: line.command.or(Some(Command::View(line.view.clone()))), ..line };
    line.command.context("no command was given")
}

async fn execute(command: Command) -> anyhow::Result<()> {
    let out = &mut io::stdout();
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
