//! Showing how far the work has come, and how long is left.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};

/// Between lines in a log, where a bar cannot redraw itself.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
const REDRAW_INTERVAL: Duration = Duration::from_millis(250);

pub struct Progress {
    bar: ProgressBar,
    /// What is being counted.
    unit: &'static str,
    logged: Instant,
}

/// A line on standard error. Losing it is no reason to lose the run.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

impl Progress {
    pub fn new(unit: &'static str, length: u64) -> anyhow::Result<Self> {
        let style =
            ProgressStyle::with_template("{bar:24.green/dim} {wide_msg}")?.progress_chars("━╸─");
        Ok(Self { bar: ProgressBar::new(length).with_style(style), unit, logged: Instant::now() })
    }

    /// Units a second.
    pub fn rate(&self) -> f64 {
        self.bar.position() as f64 / self.bar.elapsed().as_secs_f64().max(1e-9)
    }

    /// As many units as will be done by the next redraw.
    pub fn stride(&self) -> u64 {
        ((self.rate() * REDRAW_INTERVAL.as_secs_f64()) as u64).max(1)
    }

    pub fn show(&mut self, done: u64, detail: &str) {
        self.bar.set_position(done);
        let length = self.bar.length().unwrap_or(done);
        let left =
            Duration::try_from_secs_f64((length - done) as f64 / self.rate()).unwrap_or_default();
        let (unit, left) = (self.unit, HumanDuration(left));
        let line =
            format!("{unit} {} of {}, {left} left: {detail}", HumanCount(done), HumanCount(length));
        if !io::stderr().is_terminal() && self.logged.elapsed() >= LOG_INTERVAL {
            self.logged = Instant::now();
            note(&line);
        }
        self.bar.set_message(line);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
