//! How many ticks go into one submission. Windows resets a device that spends two seconds on one.

use std::time::Duration;

use gigaplate_runtime::AdapterKind;

use super::buffers::MAX_BATCH;

/// Positions times ticks in the first batch: little enough for any device to finish quickly.
const FIRST_WORK: u32 = 1 << 22;
/// About as many operations as the standard passes spend on a position.
const STANDARD_OPERATIONS: usize = 400;
/// A batch doubles while it takes less than this. It must exceed the time that Firefox takes to
/// report finished work.
const SHORT: Duration = Duration::from_millis(150);

pub struct BatchLength {
    pub ticks: usize,
    pub most: usize,
    /// The most work at a position that `ticks` allows for, in ticks of the standard biology.
    cost: usize,
}

impl BatchLength {
    /// For a member of an ensemble, whose rounds cut batches as they need to.
    pub const LONGEST: Self = Self { ticks: MAX_BATCH, most: MAX_BATCH, cost: 1 };

    pub fn new(kind: AdapterKind, area: u32) -> Self {
        let ticks_for = |work: u32| ((work / area) as usize).clamp(1, MAX_BATCH);
        let most_work = match kind {
            AdapterKind::Discrete => 1 << 29,
            AdapterKind::Software => FIRST_WORK,
            _ => 1 << 26,
        };
        Self { ticks: ticks_for(FIRST_WORK), most: ticks_for(most_work), cost: 1 }
    }

    /// Shortens batches for a model with this many operations in a tick. They grow again if the
    /// device keeps up.
    pub fn allow_for(&mut self, operations: usize) {
        let cost = self.cost.max(1 + operations / STANDARD_OPERATIONS);
        (self.ticks, self.cost) = ((self.ticks * self.cost / cost).max(1), cost);
    }

    /// Whether to time a batch of this length. Timing makes the host wait, so it stops once batches
    /// are at their longest.
    pub fn wants_timing(&self, ticks: usize) -> bool {
        ticks == self.ticks && ticks < self.most
    }

    pub fn took(&mut self, time: Duration) {
        if time < SHORT {
            self.ticks = (2 * self.ticks).min(self.most);
        } else if time > 4 * SHORT {
            self.ticks = self.ticks.div_ceil(2);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The times of the first batches of the full world, on a card of this many positions a second.
    fn times(length: &mut BatchLength, speed: f64) -> Vec<f64> {
        let run = |_| {
            let seconds = (length.ticks << 25) as f64 / speed;
            if length.wants_timing(length.ticks) {
                length.took(Duration::from_secs_f64(seconds));
            }
            seconds
        };
        (0..8).map(run).collect()
    }

    #[test]
    fn a_weak_card_never_gets_a_long_batch_and_a_strong_one_soon_gets_the_longest() {
        for speed in [1e8, 3e8, 1e9, 3e9] {
            let times = times(&mut BatchLength::new(AdapterKind::Discrete, 1 << 25), speed);
            assert!(times.iter().all(|&seconds| seconds < 0.35), "{speed}: {times:?}");
        }
        let mut length = BatchLength::new(AdapterKind::Discrete, 1 << 25);
        times(&mut length, 3e10);
        assert_eq!((length.ticks, length.wants_timing(16)), (16, false));
    }

    #[test]
    fn a_long_model_starts_with_shorter_batches_once() {
        let mut length = BatchLength::new(AdapterKind::Discrete, 1 << 16);
        for _ in 0..2 {
            length.allow_for(6000);
            assert_eq!((length.ticks, length.wants_timing(4)), (4, true));
        }
    }

    #[test]
    fn batches_shrink_again_when_the_world_gets_slower() {
        let mut length = BatchLength::new(AdapterKind::Discrete, 1 << 25);
        times(&mut length, 1e9);
        assert!(times(&mut length, 2e8)[2..].iter().all(|&seconds| seconds < 0.6));
    }
}
