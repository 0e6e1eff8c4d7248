//! Stepping a world in pieces short enough to report progress, and to cancel, between them.

use std::time::{Duration, Instant};

use crate::common::size::Size;

/// Positions times ticks that any backend does within an interval.
const QUICK_WORK: u64 = 1 << 16;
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

    /// How many ticks that world does within one [`PROGRESS_INTERVAL`]. It is a power of two, so that
    /// the worlds of an ensemble, whose speeds differ a little, take the same steps.
    pub fn ticks_per_interval(&self, tick: u64, size: Size) -> u64 {
        let by_speed = (self.ticks_per_second(tick) * PROGRESS_INTERVAL.as_secs_f64()) as u64;
        1 << by_speed.max(QUICK_WORK / size.area()).max(1).ilog2()
    }
}
