//! Decides how many ticks to run at a time, so that frames and requests get their turn.
//!
//! A batch is the ticks run between two checks for requests. A tick that is far longer than a batch
//! should be is cut into slices, between which a frame can use the GPU.

use std::collections::VecDeque;
use std::time::Duration;

use gigaplate_engine::Size;
use web_time::Instant;

pub const FRAME_PERIOD: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// How long a batch should take, on a device with no latency.
const BATCH_SECONDS: f64 = 0.004;
/// A tick that takes over this many times a batch's target time is sliced. Each of its three passes
/// then holds the GPU for a third of that time at once.
const BATCHES_PER_SLICE: f64 = 4.5;
const MAX_BATCH_TICKS: f64 = 200.0;
const TIMING_PERIOD: Duration = Duration::from_millis(500);
/// The cost of a tick until the first is timed. It is that of lavapipe on two cores.
const GUESSED_SECONDS_PER_POSITION: f64 = 2e-7;
/// The guess is capped, since on a fast GPU a high one would cause needless slices.
const MAX_GUESSED_SECONDS: f64 = 1.0;

pub struct Pacer {
    speed: f64,
    /// Ticks that the speed allows and that have not been run.
    ticks_due: f64,
    last_update: Instant,
    /// The last two timings of a tick, since either may have included a census.
    tick_seconds: [f64; 2],
    /// The shortest time of any tick, which sets the number of slices. Recent timings would feed
    /// back: a slice may wait behind a frame, so more slices make a tick seem longer.
    shortest: f64,
    /// How much longer a wait for the device takes than the work itself.
    latency: Duration,
    last_timed: Option<Instant>,
    /// Recent times, each with the total of ticks run by then.
    tick_log: VecDeque<(Instant, u64)>,
}

impl Pacer {
    pub fn new() -> Self {
        let (last_update, tick_log) = (Instant::now(), VecDeque::new());
        Self {
            speed: 0.0,
            ticks_due: 0.0,
            last_update,
            tick_seconds: [0.0; 2],
            shortest: 0.0,
            latency: Duration::ZERO,
            last_timed: None,
            tick_log,
        }
    }

    pub fn start_world(&mut self, size: Size, latency: Duration) {
        let guess = (GUESSED_SECONDS_PER_POSITION * size.area() as f64).min(MAX_GUESSED_SECONDS);
        (self.tick_seconds, self.last_timed) = ([guess; 2], None);
        (self.shortest, self.latency) = (f64::INFINITY, latency);
        self.tick_log.clear();
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    pub fn set_speed(&mut self, speed: f64) {
        if self.speed == 0.0 {
            (self.ticks_due, self.last_update) = (1.0, Instant::now());
        }
        self.speed = speed;
        self.tick_log.clear();
    }

    fn tick_seconds(&self) -> f64 {
        self.tick_seconds[0].min(self.tick_seconds[1])
    }

    /// A batch shorter than the latency would leave the device idle, and could not be timed.
    fn batch_seconds(&self) -> f64 {
        BATCH_SECONDS.max(2.0 * self.latency.as_secs_f64())
    }

    /// The ticks in a batch at full speed.
    pub fn batch_ticks(&self) -> u64 {
        (self.batch_seconds() / self.tick_seconds()).round().clamp(1.0, MAX_BATCH_TICKS) as u64
    }

    /// Whether one tick takes longer than a batch should. The GPU must then finish each batch
    /// before it gets another, or a frame would wait behind several.
    pub fn is_slow(&self) -> bool {
        self.tick_seconds() > self.batch_seconds()
    }

    pub fn slices(&self) -> u32 {
        let slice = BATCHES_PER_SLICE * self.batch_seconds();
        (self.tick_seconds().min(self.shortest) / slice).ceil() as u32
    }

    /// The ticks to run now.
    pub fn due(&mut self) -> u64 {
        let elapsed = std::mem::replace(&mut self.last_update, Instant::now()).elapsed();
        let accrued = if self.speed.is_finite() {
            self.speed * elapsed.as_secs_f64()
        } else {
            MAX_BATCH_TICKS
        };
        // It catches up by at most a tenth of a second of ticks, plus 1.5 ticks.
        self.ticks_due =
            (self.ticks_due + accrued).min(1.5 + self.speed / 10.0).min(2.0 * MAX_BATCH_TICKS);
        if self.speed == 0.0 { 0 } else { (self.ticks_due as u64).min(self.batch_ticks()) }
    }

    /// The time until a tick is due. None while paused.
    pub fn wait(&self) -> Option<Duration> {
        (self.speed > 0.0)
            .then(|| Duration::from_secs_f64((1.0 - self.ticks_due).max(0.0) / self.speed))
    }

    pub fn wants_timing(&self) -> bool {
        self.is_slow()
            || self.last_timed.is_none_or(|last_timed| last_timed.elapsed() > TIMING_PERIOD)
    }

    /// An estimate of how much of a [recorded](Self::record_ticks) timing was spent waiting behind
    /// other work on the device.
    pub fn time_blocked(&self, ticks: u64, timing: Duration) -> Duration {
        timing.saturating_sub(Duration::from_secs_f64(2.5 * self.shortest * ticks as f64))
    }

    /// `timing`, if there is one, lasts until the device had finished the ticks.
    pub fn record_ticks(&mut self, ticks: u64, timing: Option<Duration>) {
        let now = Instant::now();
        self.ticks_due = (self.ticks_due - ticks as f64).max(0.0);
        if let Some(timing) = timing {
            self.latency = self.latency.min(timing);
            let seconds = timing.as_secs_f64() / ticks as f64;
            let before =
                if self.last_timed.replace(now).is_some() { self.tick_seconds[1] } else { seconds };
            (self.tick_seconds, self.shortest) = ([before, seconds], self.shortest.min(seconds));
        }
        self.tick_log.push_back((now, ticks + self.tick_log.back().map_or(0, |entry| entry.1)));
        while self.tick_log.get(1).is_some_and(|entry| now - entry.0 > 2 * TIMING_PERIOD) {
            self.tick_log.pop_front();
        }
    }

    /// Over the last second or so.
    pub fn ticks_per_second(&self) -> f64 {
        match (self.tick_log.front(), self.tick_log.back()) {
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
        let mut pacer = Pacer::new();
        pacer.start_world(Size::new(256, 128).unwrap(), Duration::ZERO);
        assert_eq!(pacer.slices(), 1);
        for (milliseconds, slices) in [(350, 20), (900, 20), (900, 20), (170, 10)] {
            pacer.record_ticks(1, Some(Duration::from_millis(milliseconds)));
            assert_eq!(pacer.slices(), slices);
        }
    }

    #[test]
    fn a_device_that_answers_on_a_timer_is_kept_busy_and_gets_whole_ticks() {
        for (size, tick) in [("256x128", 0.02_f64), ("2048x1024", 1.0), ("8192x4096", 9.0)] {
            let mut pacer = Pacer::new();
            pacer.start_world(size.parse().unwrap(), Duration::from_millis(98));
            for _ in 0..30 {
                let (ticks, slices) = (pacer.batch_ticks(), u64::from(pacer.slices()));
                let waits = if slices > 1 { 3 * slices * ticks } else { 0 };
                let rounds = waits + (ticks as f64 * tick / 100.0).ceil() as u64;
                pacer.record_ticks(ticks, Some(Duration::from_millis(101 * rounds)));
            }
            let busy = pacer.batch_ticks() as f64 * tick;
            assert!(pacer.slices() == 1 && !pacer.is_slow(), "{size}");
            assert!(
                pacer.batch_ticks() == MAX_BATCH_TICKS as u64 || (95.0..=200.0).contains(&busy),
                "{busy}"
            );
        }
    }
}
