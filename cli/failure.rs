//! How a failure is told: one line, and an exit code that says whose it is.

use std::io::{self, Write};
use std::process::ExitCode;

use gigaplate_engine::Error;

/// A mistake in what the user gave, as against a failure of the machine.
#[derive(Debug)]
pub struct BadInput(pub String);

impl std::fmt::Display for BadInput {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadInput {}

pub fn report(error: &anyhow::Error) -> ExitCode {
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
