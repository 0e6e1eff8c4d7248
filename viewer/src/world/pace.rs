//! How many ticks to run now, so that frames and orders get their turn.

use std::collections::VecDeque;
use std::time::Duration;

use gigaplate_engine::Size;
use web_time::Instant;

/// The work between two looks at the orders, in seconds, on a device that answers at once.
const STRIDE: f64 = 0.004;
/// A tick of more strides is cut up. Each of its three passes then holds a GPU for a third of this at a time.
const STRIDES_A_SLICE: f64 = 4.5;
const MOST_TICKS: f64 = 200.0;
const TIMING_PERIOD: Duration = Duration::from_millis(500);
/// Seconds a position until the first tick is timed: those of lavapipe on two cores.
const FIRST_GUESS: f64 = 2e-7;
/// Nor is it taken for longer than this, since a fast GPU would spend that in needless slices.
const LONGEST_GUESS: f64 = 1.0;

pub struct Pace {
    speed: f64,
    /// Ticks that the speed allows and that have not been run.
    owed: f64,
    reckoned: Instant,
    /// The last two timings of a tick, since either may have held a census.
    tick_seconds: [f64; 2],
    /// A slice may wait behind a frame, so more slices make a tick seem longer. To keep that from
    /// feeding on itself, they follow the shortest time that a tick has had.
    shortest: f64,
    /// What a wait for the device takes beyond the work.
    latency: Duration,
    timed: Option<Instant>,
    /// Recent moments, each with the ticks run until then.
    marks: VecDeque<(Instant, u64)>,
}

impl Pace {
    pub fn new() -> Self {
        let (reckoned, marks) = (Instant::now(), VecDeque::new());
        Self {
            speed: 0.0,
            owed: 0.0,
            reckoned,
            tick_seconds: [0.0; 2],
            shortest: 0.0,
            latency: Duration::ZERO,
            timed: None,
            marks,
        }
    }

    pub fn start_world(&mut self, size: Size, latency: Duration) {
        let guess = (FIRST_GUESS * size.area() as f64).min(LONGEST_GUESS);
        (self.tick_seconds, self.timed) = ([guess; 2], None);
        (self.shortest, self.latency) = (f64::INFINITY, latency);
        self.marks.clear();
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    pub fn set_speed(&mut self, speed: f64) {
        if self.speed == 0.0 {
            (self.owed, self.reckoned) = (1.0, Instant::now());
        }
        self.speed = speed;
        self.marks.clear();
    }

    fn tick_seconds(&self) -> f64 {
        self.tick_seconds[0].min(self.tick_seconds[1])
    }

    /// Work that takes less than a wait does would leave the device idle, and could not be timed.
    fn stride_seconds(&self) -> f64 {
        STRIDE.max(2.0 * self.latency.as_secs_f64())
    }

    /// Ticks in one go at full speed.
    pub fn stride(&self) -> u64 {
        (self.stride_seconds() / self.tick_seconds()).round().clamp(1.0, MOST_TICKS) as u64
    }

    /// Whether a GPU should finish each stride before it is given more. Otherwise a frame would
    /// wait behind several.
    pub fn is_slow(&self) -> bool {
        self.tick_seconds() > self.stride_seconds()
    }

    pub fn slices(&self) -> u32 {
        let slice = STRIDES_A_SLICE * self.stride_seconds();
        (self.tick_seconds().min(self.shortest) / slice).ceil() as u32
    }

    /// The ticks to run now.
    pub fn due(&mut self) -> u64 {
        let passed = std::mem::replace(&mut self.reckoned, Instant::now()).elapsed();
        let earned =
            if self.speed.is_finite() { self.speed * passed.as_secs_f64() } else { MOST_TICKS };
        // Time that was lost is made up only a little.
        self.owed = (self.owed + earned).min(1.5 + self.speed / 10.0).min(2.0 * MOST_TICKS);
        if self.speed == 0.0 { 0 } else { (self.owed as u64).min(self.stride()) }
    }

    /// Until a tick is due, if one ever is.
    pub fn wait(&self) -> Option<Duration> {
        (self.speed > 0.0).then(|| Duration::from_secs_f64((1.0 - self.owed).max(0.0) / self.speed))
    }

    pub fn wants_timing(&self) -> bool {
        self.is_slow() || self.timed.is_none_or(|timed| timed.elapsed() > TIMING_PERIOD)
    }

    /// How much of a timing that it [has had](Self::ran) went in waiting for others on the device, as far as can be told.
    pub fn waited(&self, ticks: u64, timing: Duration) -> Duration {
        timing.saturating_sub(Duration::from_secs_f64(2.5 * self.shortest * ticks as f64))
    }

    /// `timing` is that of finished work.
    pub fn ran(&mut self, ticks: u64, timing: Option<Duration>) {
        let now = Instant::now();
        self.owed = (self.owed - ticks as f64).max(0.0);
        if let Some(timing) = timing {
            self.latency = self.latency.min(timing);
            let seconds = timing.as_secs_f64() / ticks as f64;
            let before =
                if self.timed.replace(now).is_some() { self.tick_seconds[1] } else { seconds };
            (self.tick_seconds, self.shortest) = ([before, seconds], self.shortest.min(seconds));
        }
        self.marks.push_back((now, ticks + self.marks.back().map_or(0, |mark| mark.1)));
        while self.marks.get(1).is_some_and(|mark| now - mark.0 > 2 * TIMING_PERIOD) {
            self.marks.pop_front();
        }
    }

    /// Over the last second or so.
    pub fn ticks_per_second(&self) -> f64 {
        match (self.marks.front(), self.marks.back()) {
            (Some(first), Some(last)) if last.0 > first.0 => {
                (last.1 - first.1) as f64 / (last.0 - first.0).as_secs_f64()
            }
            _ => 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_follow_the_shortest_tick_even_on_a_device_slower_than_the_guess() {
        let mut pace = Pace::new();
        pace.start_world(Size::new(256, 128).unwrap(), Duration::ZERO);
        assert_eq!(pace.slices(), 1);
        for (milliseconds, slices) in [(350, 20), (900, 20), (900, 20), (170, 10)] {
            pace.ran(1, Some(Duration::from_millis(milliseconds)));
            assert_eq!(pace.slices(), slices);
        }
    }

    #[test]
    fn a_device_that_answers_on_a_timer_is_kept_busy_and_gets_whole_ticks() {
        for (size, tick) in [("256x128", 0.02_f64), ("2048x1024", 1.0), ("8192x4096", 9.0)] {
            let mut pace = Pace::new();
            pace.start_world(size.parse().unwrap(), Duration::from_millis(98));
            for _ in 0..30 {
                let (ticks, slices) = (pace.stride(), u64::from(pace.slices()));
                let waits = if slices > 1 { 3 * slices * ticks } else { 0 };
                let rounds = waits + (ticks as f64 * tick / 100.0).ceil() as u64;
                pace.ran(ticks, Some(Duration::from_millis(101 * rounds)));
            }
            let busy = pace.stride() as f64 * tick;
            assert!(pace.slices() == 1 && !pace.is_slow(), "{size}");
            assert!(pace.stride() == MOST_TICKS as u64 || (95.0..=200.0).contains(&busy), "{busy}");
        }
    }
}
