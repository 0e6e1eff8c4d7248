//! Reporting a failure: one line, and exit code 2 for bad input or 1 for anything else. A mistake in
//! the model language is followed by its text, underlined.

use std::io::{self, Write};

use gigaplate_engine::RULES_VERSION;
use gigaplate_engine::experiment::Error;

/// A mistake in what the user gave, and not a failure of the machine.
#[derive(Debug)]
pub struct BadInput(pub String);

impl std::fmt::Display for BadInput {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadInput {}

pub fn report(error: &anyhow::Error) -> u8 {
    // A closed pipe is no failure: a reader such as `head` has all that it wants.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return 0;
    }
    let message = error.downcast_ref().and_then(message_with_flags);
    let _ = writeln!(io::stderr(), "error: {}", message.unwrap_or_else(|| format!("{error:#}")));
    if is_bad_input(error) { 2 } else { 1 }
}

fn is_bad_input(error: &anyhow::Error) -> bool {
    let engine_error = error.downcast_ref().cloned().map(Error::Engine);
    error.is::<BadInput>()
        || engine_error.as_ref().or(error.downcast_ref()).is_some_and(Error::is_bad_input)
}

/// The message for an error that a flag causes or can mend, since the library knows no flags.
fn message_with_flags(error: &Error) -> Option<String> {
    Some(match error {
        Error::FileExists { .. } => format!("{error}; choose another place, or add --overwrite"),
        Error::OtherPlan { .. } => format!("{error}; choose another folder, or add --overwrite"),
        Error::OldRules { .. } => format!(
            "{error}; to repeat it under rules {RULES_VERSION}, choose another folder, or add --overwrite"
        ),
        Error::TooManyFrames { .. } => format!("{error}; give --frames more ticks"),
        Error::TooManyPixels { .. } => format!("{error}; choose a smaller --region or --zoom"),
        Error::RecordingOverridden { file, .. } => {
            format!("{file}: --size, --seed and --set cannot change a recording")
        }
        Error::SnapshotResized { file, size, .. } => {
            format!("{file}: its world is {size}, and --size cannot change that")
        }
        Error::SnapshotOverridden { source, .. } => {
            format!("on a snapshot, --set changes only parameters and values: {source}")
        }
        Error::SweepRun { source, .. } => format!("{error}: {}", message_with_flags(source)?),
        _ => return None,
    })
}
