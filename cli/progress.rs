//! Showing how far a run has come, and how long is left.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use gigaplate_engine::Statistics;
use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};

/// Between lines in a log, where a bar cannot redraw itself.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
const REDRAW_INTERVAL: Duration = Duration::from_millis(250);

pub struct Progress {
    bar: ProgressBar,
    logged: Instant,
}

/// A line on standard error. Losing it is no reason to lose the run.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

impl Progress {
    pub fn new(ticks: u64) -> anyhow::Result<Self> {
        let style =
            ProgressStyle::with_template("{bar:24.green/dim} {wide_msg}")?.progress_chars("━╸─");
        Ok(Self { bar: ProgressBar::new(ticks).with_style(style), logged: Instant::now() })
    }

    fn rate(&self) -> f64 {
        self.bar.position() as f64 / self.bar.elapsed().as_secs_f64().max(1e-9)
    }

    /// As many ticks as will be done by the next redraw.
    pub fn stride(&self) -> u64 {
        ((self.rate() * REDRAW_INTERVAL.as_secs_f64()) as u64).max(1)
    }

    pub fn show(&mut self, done: u64, latest: &Statistics) {
        self.bar.set_position(done);
        let ticks = self.bar.length().unwrap_or(done);
        let left =
            Duration::try_from_secs_f64((ticks - done) as f64 / self.rate()).unwrap_or_default();
        let line = format!(
            "tick {} of {}, {} left: {} cells, {} species, {:.0} ticks/s",
            HumanCount(done),
            HumanCount(ticks),
            HumanDuration(left),
            HumanCount(latest.population),
            HumanCount(latest.species),
            self.rate(),
        );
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
