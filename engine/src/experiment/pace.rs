//! Stepping a world in pieces short enough to report progress, and to cancel, between them.

use std::time::{Duration, Instant};

/// The time to aim for between two calls of a progress callback.
pub const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// Measures a world's speed from one tick on.
pub struct Pace {
    start: Instant,
    first_tick: u64,
}

pub fn per_second(ticks: u64, time: Duration) -> f64 {
    ticks as f64 / time.as_secs_f64().max(1e-9)
}

impl Pace {
    pub fn start(first_tick: u64) -> Self {
        Self { start: Instant::now(), first_tick }
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    /// The mean speed of a world that has reached `tick`.
    pub fn ticks_per_second(&self, tick: u64) -> f64 {
        per_second(tick - self.first_tick, self.elapsed())
    }

    /// How many ticks that world does in one [`PROGRESS_INTERVAL`], and at least one.
    pub fn ticks_per_interval(&self, tick: u64) -> u64 {
        ((self.ticks_per_second(tick) * PROGRESS_INTERVAL.as_secs_f64()) as u64).max(1)
    }
}
