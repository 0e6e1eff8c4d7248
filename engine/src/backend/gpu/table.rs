//! Keeping enough slots free for every mutant, without waiting for the device.
//!
//! At most half of all positions see a birth in a tick, which bounds the mutants of the ticks in
//! flight. Counts that come back beside later batches replace the bound with the truth. Where even
//! one tick's bound would not fit, the host waits for that tick's count before it speciates.

use std::collections::VecDeque;

use gigaplate_runtime::{self as runtime, Batch, Readback};

use super::GpuStepper;
use super::shaders::{SLOTS_A_ROW, THREADS};
use super::store::Store;
use crate::backend::table::TableUse;
use crate::common::error::{Error, Result};
use crate::model::layout::{MAX_SLOTS, Newcomer, Origin, RESERVED_SLOTS, Species};
use crate::model::rules::Context;
use crate::model::rules::tally::*;

/// The most batches that are unfinished at once: those in flight, and the next.
const BATCHES: usize = 4;

/// What the host knows of the free slots.
pub struct Budget {
    /// As of the latest count that it has seen.
    pub used: TableUse,
    free: u32,
    /// No slot from this one on has ever been used.
    pub unused: u32,
    /// Counts on their way, each with the mutants to expect from the ticks since the one before.
    counts: VecDeque<(Readback<u32>, f64)>,
    /// The same, for the ticks since the last of them.
    uncounted: f64,
}

/// A bound on the mean number of mutants in a tick.
pub fn expected(cx: &Context) -> f64 {
    f64::from(cx.world.padded_area / 2) * cx.rates.mutation_chance()
}

/// By Bernstein's inequality, a count of this mean is larger with odds under one in 10^21.
pub fn at_most(mean: f64) -> u32 {
    if mean == 0.0 { 0 } else { (mean + 10.0 * mean.sqrt() + 34.0) as u32 }
}

/// Workgroups for a thread to each slot.
pub fn over_slots(slots: usize) -> [u32; 3] {
    [(slots as u32).min(SLOTS_A_ROW).div_ceil(THREADS), (slots as u32).div_ceil(SLOTS_A_ROW), 1]
}

impl Budget {
    pub fn new(buffer_bytes: u64) -> Self {
        let most = (buffer_bytes / size_of::<Newcomer>() as u64).min(MAX_SLOTS.into()) as u32;
        Self {
            used: TableUse::new(most),
            free: 0,
            unused: RESERVED_SLOTS,
            counts: VecDeque::new(),
            uncounted: 0.0,
        }
    }

    fn fits(&self, more: f64) -> bool {
        let unseen: f64 = self.counts.iter().map(|(_, mean)| mean).sum();
        at_most(unseen + self.uncounted + more) <= self.free
    }

    /// Takes the counters from [`FREE_COUNTER`] on.
    fn take_count(&mut self, counters: &[u32]) -> Result<()> {
        let [listed, unused, taken] = [FREE_COUNTER, UNUSED_COUNTER, TAKEN_COUNTER]
            .map(|nth| counters[(nth - FREE_COUNTER) as usize]);
        let too_many = Error::TooManySpecies { most: self.used.taken() + self.free };
        self.free = self.free.checked_sub(taken - self.used.born).ok_or(too_many)?;
        (self.used.born, self.unused) = (taken, unused + taken.saturating_sub(listed));
        Ok(())
    }

    /// The same, for a count that comes after all the ticks so far.
    pub fn take_last_count(&mut self, counters: &[u32]) -> Result<()> {
        (self.counts, self.uncounted) = Default::default();
        self.take_count(counters)
    }

    /// Notes a batch of ticks, and gives its count if it has one.
    pub fn spend(&mut self, mean: f64, count: Option<Readback<u32>>) {
        self.uncounted += mean;
        self.counts.extend(count.map(|count| (count, std::mem::take(&mut self.uncounted))));
    }

    /// Most worlds are far from full, and never ask.
    pub fn wants_count(&self, mean: f64) -> bool {
        self.uncounted + mean > f64::from(self.free) / (2 * BATCHES) as f64
    }
}

pub fn read_count<'a>(store: &'a Store, batch: &mut Batch<'a>) -> Readback<u32> {
    batch.read(&store.counters, FREE_COUNTER as usize..NEWCOMER_COUNTER as usize)
}

impl GpuStepper {
    pub fn slots(&self) -> usize {
        self.store.species.len()
    }

    pub fn collection_due(&self) -> bool {
        self.budget.used.collection_due(&self.world)
    }

    pub async fn set_founder(&mut self, species: &Species, origin: &Origin) -> Result<()> {
        let slot = species.founder as usize;
        self.gpu().upload(&self.store.species, slot, &[*species]).await?;
        Ok(self.gpu().upload(&self.store.origins, slot, &[*origin]).await?)
    }

    pub async fn set_table(&mut self, species: &[Species], origins: &[Origin]) -> Result<()> {
        self.fit(species.len() as u32 - RESERVED_SLOTS).await?;
        self.gpu().upload(&self.store.species, 0, species).await?;
        self.gpu().upload(&self.store.origins, 0, origins).await?;
        self.list_free(species.iter().map(|species| species.taken)).await
    }

    /// Grows the table for this many more species, as far as limits and memory allow.
    async fn grow_for(&mut self, more: u32) -> Result<()> {
        loop {
            let (slots, wanted) = (self.slots() as u32, self.budget.used.length_for(more));
            if wanted <= slots {
                return Ok(());
            }
            match self.store.grow_table(wanted as usize).await {
                Err(runtime::Error::OutOfMemory { .. }) => {
                    self.budget.used.most = slots.midpoint(wanted)
                }
                grown => {
                    grown?;
                    self.budget.free += wanted - slots;
                    return self.rebind().await;
                }
            }
        }
    }

    /// Makes room for this many more species, or fails.
    async fn fit(&mut self, more: u32) -> Result<()> {
        if more > self.budget.free {
            self.grow_for(more).await?;
        }
        self.budget.used.check_room(more)
    }

    /// Follows a collection. `taken` is zero for each slot that it left free, up to the unused ones.
    pub(super) async fn list_free(
        &mut self,
        taken: impl ExactSizeIterator<Item = u32>,
    ) -> Result<()> {
        let unused = taken.len() as u32;
        let living = taken.skip(RESERVED_SLOTS as usize).map(|word| u32::from(word != 0)).sum();
        self.budget.used = TableUse { living, born: 0, ..self.budget.used };
        (self.budget.free, self.budget.unused) =
            (self.slots() as u32 - self.budget.used.taken(), unused);
        self.gpu().upload(&self.store.counters, FREE_COUNTER as usize, &[0, unused, 0]).await?;
        let mut batch = self.gpu().batch();
        batch.dispatch(&self.kernels.list_free, over_slots(unused as usize));
        Ok(batch.submit().await?)
    }

    /// Waits for all work, and gives the mutants that have yet to speciate.
    async fn count_now(&mut self) -> Result<u32> {
        let mut batch = self.gpu().batch();
        let count = read_count(&self.store, &mut batch);
        batch.submit().await?;
        let counters = count.collect().await?;
        self.budget.take_last_count(&counters)?;
        Ok(counters[(MUTANT_COUNTER - FREE_COUNTER) as usize])
    }

    /// Makes room for the list of one tick's mutants.
    pub(super) async fn fit_list(&mut self, cx: &Context) -> Result<()> {
        let longest = at_most(expected(cx)).min(self.world.padded_area) as usize;
        if SLOT_COUNTERS as usize + longest > self.store.counters.len() {
            self.store.grow_counters(longest).await?;
            self.rebind().await?;
        }
        Ok(())
    }

    /// Makes room for exactly the mutants that a tick has listed.
    pub(super) async fn fit_listed(&mut self) -> Result<()> {
        let mutants = self.count_now().await?;
        self.fit(mutants).await?;
        self.budget.spend(mutants.into(), None);
        Ok(())
    }

    /// How many of `wanted` ticks like this one can be run unseen. It may be none.
    pub(super) async fn make_room(&mut self, cx: &Context, wanted: usize) -> Result<usize> {
        let per_tick = expected(cx);
        // Enough for full batches where that is cheap, and otherwise for a few ticks.
        let affordable = at_most(4.0 * per_tick).clamp(1 << 18, 1 << 21);
        let reserve = at_most((BATCHES * self.batch_length.most) as f64 * per_tick).min(affordable);
        if self.budget.free < reserve {
            self.grow_for(reserve).await?;
        }
        // With two batches in flight, the device has one to run while the host waits for the other.
        let share = 0.45 * f64::from(self.budget.free) / per_tick;
        let ticks = wanted.min(share.max(1.0) as usize);
        while self.budget.counts.len() >= BATCHES || !self.budget.fits(ticks as f64 * per_tick) {
            match self.budget.counts.pop_front() {
                Some((count, _)) => self.budget.take_count(&count.collect().await?)?,
                None if self.budget.uncounted > 0.0 => drop(self.count_now().await?),
                None => return Ok(0),
            }
        }
        Ok(ticks)
    }
}
