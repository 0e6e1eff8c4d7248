//! Showing how far the work has come, and how long is left.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use gigaplate_engine::Simulation;
use gigaplate_engine::experiment::RunProgress;
use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};

use crate::messages::note;

/// The time between lines of progress when standard error is a log, where no bar can be drawn.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// A progress bar on standard error, which is cleared when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    /// What is being counted.
    unit: &'static str,
    logged: Instant,
}

/// The callback for a run up to tick `end`. It shows a bar, and cancels once `is_interrupted`.
pub fn show_run<F: Fn() -> bool>(
    world: &Simulation,
    end: u64,
    is_interrupted: F,
) -> impl FnMut(RunProgress) -> ControlFlow<()> + use<F> {
    let (mut started, expects_cells) = (None, world.scenario().expects_cells());
    move |RunProgress { tick, statistics, ticks_per_second, .. }| {
        match &mut started {
            None => {
                if tick == 0 && statistics.population == 0 && expects_cells {
                    note("No cell is alive at the start. [[founders]] in a scenario sows some.");
                }
                started = Some((tick, Progress::new("tick", end - tick)));
            }
            Some((first_tick, progress)) => {
                let [cells, species] = [statistics.population, statistics.species].map(HumanCount);
                let speed = format!("{ticks_per_second:.0} ticks/s");
                let detail = match expects_cells {
                    true => format!("{cells} cells, {species} species, {speed}"),
                    false => speed,
                };
                progress.show(tick - *first_tick, &detail);
            }
        }
        if is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Progress {
    pub fn new(unit: &'static str, length: u64) -> Self {
        let style = ProgressStyle::with_template("{bar:24.green/dim} {wide_msg}")
            .expect("the template is valid")
            .progress_chars("━╸─");
        Self { bar: ProgressBar::new(length).with_style(style), unit, logged: Instant::now() }
    }

    /// Units a second, if this many are done.
    pub fn rate(&self, done: u64) -> f64 {
        done as f64 / self.bar.elapsed().as_secs_f64().max(1e-9)
    }

    pub fn show(&mut self, done: u64, detail: &str) {
        self.bar.set_position(done);
        let length = self.bar.length().unwrap_or(done);
        let left = Duration::try_from_secs_f64((length - done) as f64 / self.rate(done))
            .unwrap_or_default();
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
