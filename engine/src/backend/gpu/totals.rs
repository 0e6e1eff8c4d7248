//! Reading tallies from the device, whose counters hold totals since the world was made.

use super::GpuStepper;
use super::device::{Batch, Readback};
use crate::common::error::Result;
use crate::model::rules::tally::*;

pub struct DeviceTotals {
    /// When they were last read.
    standard: Tallies,
    declared: Vec<u64>,
    /// What `declared` was when it was last taken.
    declared_taken: Vec<u64>,
    /// Whether a kernel may have added to a declared tally since the last reading.
    pub has_unread_declared: bool,
}

/// Each tally's total over its stripes.
fn sum_stripes(stripes: &[u32], totals: &mut [u64]) {
    totals.fill(0);
    for stripe in stripes.chunks(2 * totals.len()) {
        for (total, &[low, high]) in totals.iter_mut().zip(stripe.as_chunks().0) {
            *total = total.wrapping_add(u64::from(high) << 32 | u64::from(low));
        }
    }
}

impl DeviceTotals {
    pub fn new() -> Self {
        let zeros = vec![0; DECLARED_TALLIES as usize];
        Self {
            standard: Tallies::default(),
            declared: zeros.clone(),
            declared_taken: zeros,
            has_unread_declared: false,
        }
    }
}

/// Counters on their way from the device.
pub struct Reading {
    declared: Option<Readback<u32>>,
    /// The standard tallies, and what follows them.
    standard: Readback<u32>,
}

impl GpuStepper {
    fn standard_words(&self) -> usize {
        (2 * TALLIES * self.world.stripes) as usize
    }

    /// Asks for the tallies, and for the counters from [`FREE_COUNTER`] to `end`.
    pub(super) fn request_reading<'a>(&'a self, batch: &mut Batch<'a>, end: u32) -> Reading {
        let standard = FREE_COUNTER as usize - self.standard_words()..end as usize;
        Reading {
            declared: self.request_declared(batch),
            standard: batch.read(&self.buffers.counters, standard),
        }
    }

    fn request_declared<'a>(&'a self, batch: &mut Batch<'a>) -> Option<Readback<u32>> {
        let words = 2 * DECLARED_TALLIES * DECLARED_STRIPES.min(self.world.stripes);
        self.totals
            .has_unread_declared
            .then(|| batch.read(&self.buffers.counters, 0..words as usize))
    }

    /// What has been tallied since the last reading, and the other counters.
    pub(super) async fn take_reading(&mut self, reading: Reading) -> Result<(Tallies, Vec<u32>)> {
        self.take_declared(reading.declared).await?;
        let (mut stripes, before) = (reading.standard.collect().await?, self.totals.standard);
        let others = stripes.split_off(self.standard_words());
        sum_stripes(&stripes, &mut self.totals.standard.0);
        Ok((self.totals.standard.minus(before), others))
    }

    async fn take_declared(&mut self, stripes: Option<Readback<u32>>) -> Result<()> {
        if let Some(stripes) = stripes {
            sum_stripes(&stripes.collect().await?, &mut self.totals.declared);
            self.totals.has_unread_declared = false;
        }
        Ok(())
    }

    pub async fn take_tallies(&mut self) -> Result<Tallies> {
        let mut batch = self.device().batch();
        let reading = self.request_reading(&mut batch, FREE_COUNTER);
        batch.submit().await?;
        Ok(self.take_reading(reading).await?.0)
    }

    pub async fn take_declared_tallies(&mut self) -> Result<Vec<u64>> {
        if self.totals.has_unread_declared {
            let mut batch = self.device().batch();
            let stripes = self.request_declared(&mut batch);
            batch.submit().await?;
            self.take_declared(stripes).await?;
        }
        let DeviceTotals { declared, declared_taken, .. } = &mut self.totals;
        let since = |(&total, taken)| u64::wrapping_sub(total, std::mem::replace(taken, total));
        Ok(declared.iter().zip(declared_taken).map(since).collect())
    }

    /// Sets the low word of each tally near its maximum, to test the carry.
    #[cfg(test)]
    pub async fn fill_low_words(&mut self) -> Result<()> {
        let stripes = [u32::MAX - 3, 0].repeat(FREE_COUNTER as usize / 2);
        self.device().upload(&self.buffers.counters, 0, &stripes).await?;
        self.totals.has_unread_declared = true;
        self.take_tallies().await?;
        self.take_declared_tallies().await.map(drop)
    }
}
