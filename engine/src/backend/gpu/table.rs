//! Keeps enough slots of the species table free for every mutant, without waiting for the device.
//!
//! At most half of all positions have a birth in a tick, which bounds the number of mutants in the
//! ticks in flight. The true counts are read back along with later batches, and replace the bound.
//! If even one tick's bound would not fit, the host waits for that tick's true count before it runs
//! speciate. Cells that found a species by a declared rule count as mutants here.

use std::collections::VecDeque;

use gigaplate_runtime as runtime;

use super::GpuStepper;
use super::buffers::Buffers;
use super::device::{Batch, Readback};
use super::ensemble::member::Member;
use super::shaders::{SLOTS_PER_ROW, Shader, THREADS};
use crate::backend::table::TableUse;
use crate::common::error::{Error, Result};
use crate::model::layout::{MAX_SLOTS, NewSpecies, Origin, RESERVED_SLOTS, Species};
use crate::model::rules::Context;
use crate::model::rules::tally::*;
use crate::model::world::World;

/// The most batches that are unfinished at once: those in flight, and the next.
const MAX_UNFINISHED_BATCHES: usize = 4;
/// The most slots that a world, or a group of them, keeps free just so that it need not wait.
const MOST_RESERVED: u32 = 1 << 21;

/// What the host knows of the free slots.
pub struct SlotBudget {
    /// As of the latest count read back.
    pub used: TableUse,
    free: u32,
    /// No slot from this one on has ever been used.
    pub unused: u32,
    /// Readbacks in flight, each with the mutants expected from the ticks since the previous one.
    counts: VecDeque<(Readback<u32>, f64)>,
    /// The mutants expected from the ticks since the last of those readbacks.
    uncounted: f64,
}

/// A bound on a count with this mean. By Bernstein's inequality, the chance of exceeding it is
/// under one in 10^21.
pub fn upper_bound(mean: f64) -> u32 {
    if mean == 0.0 { 0 } else { (mean + 10.0 * mean.sqrt() + 34.0) as u32 }
}

/// The workgroups of a dispatch with one thread for each slot.
pub fn slot_workgroups(slots: usize) -> [u32; 3] {
    [(slots as u32).min(SLOTS_PER_ROW).div_ceil(THREADS), (slots as u32).div_ceil(SLOTS_PER_ROW), 1]
}

impl SlotBudget {
    pub fn new(buffer_bytes: u64, world: &World) -> Self {
        let listed = NewSpecies::most_entries(world.extends_genomes()) * size_of::<NewSpecies>();
        let most =
            (buffer_bytes / listed.max(size_of::<Species>()) as u64).min(MAX_SLOTS.into()) as u32;
        Self {
            used: TableUse::new(most),
            free: 0,
            unused: RESERVED_SLOTS,
            counts: VecDeque::new(),
            uncounted: 0.0,
        }
    }

    /// Whether no species can have been born since the latest count.
    pub fn is_current(&self) -> bool {
        self.counts.is_empty() && self.uncounted == 0.0
    }

    fn fits(&self, more: f64) -> bool {
        let in_flight: f64 = self.counts.iter().map(|(_, mean)| mean).sum();
        upper_bound(in_flight + self.uncounted + more) <= self.free
    }

    /// Updates the budget from a readback of the counters, which starts at [`FREE_COUNTER`].
    fn take_count(&mut self, counters: &[u32]) -> Result<()> {
        let [listed, unused, taken] = [FREE_COUNTER, UNUSED_COUNTER, TAKEN_COUNTER]
            .map(|nth| counters[(nth - FREE_COUNTER) as usize]);
        let too_many = Error::TooManySpecies { most: self.used.taken() + self.free };
        self.free = self.free.checked_sub(taken - self.used.born).ok_or(too_many)?;
        (self.used.born, self.unused) = (taken, unused + taken.saturating_sub(listed));
        Ok(())
    }

    /// Like [`Self::take_count`], for a readback that follows every tick submitted so far.
    pub fn take_last_count(&mut self, counters: &[u32]) -> Result<()> {
        (self.counts, self.uncounted) = Default::default();
        self.take_count(counters)
    }

    /// Records a batch's expected mutants, and its readback if it has one.
    pub fn record_batch(&mut self, mean: f64, count: Option<Readback<u32>>) {
        self.uncounted += mean;
        self.counts.extend(count.map(|count| (count, std::mem::take(&mut self.uncounted))));
    }

    /// Whether the next batch should read the counters back. A table far from full does not need
    /// to.
    pub fn wants_count(&self, mean: f64) -> bool {
        self.uncounted + mean > f64::from(self.free) / (2 * MAX_UNFINISHED_BATCHES) as f64
    }
}

pub fn read_count<'a>(buffers: &'a Buffers, batch: &mut Batch<'a>) -> Readback<u32> {
    batch.read(&buffers.counters, FREE_COUNTER as usize..NEW_SPECIES_COUNTER as usize)
}

impl GpuStepper {
    pub fn slots(&self) -> usize {
        self.buffers.species.len()
    }

    pub fn collection_due(&self) -> bool {
        self.budget.used.collection_due(&self.world)
    }

    pub async fn set_founder(&mut self, species: &Species, origin: &Origin) -> Result<()> {
        let slot = species.founder as usize;
        self.device().upload(&self.buffers.species, slot, &[*species]).await?;
        Ok(self.device().upload(&self.buffers.origins, slot, &[*origin]).await?)
    }

    pub async fn set_table(&mut self, species: &[Species], origins: &[Origin]) -> Result<()> {
        self.reserve_slots(species.len() as u32 - RESERVED_SLOTS).await?;
        self.device().upload(&self.buffers.species, 0, species).await?;
        self.device().upload(&self.buffers.origins, 0, origins).await?;
        self.list_free(species.iter().map(|species| species.taken)).await
    }

    /// For a member of an ensemble, a power of two. Only members with equal tables share their
    /// dispatches, and in a model with spare planes their batches must be equal too.
    fn round_down(&self, number: u32) -> u32 {
        self.device().member().map_or(number, |_| 1 << number.ilog2())
    }

    /// Grows the table for this many more species, as far as limits and memory allow.
    async fn grow_for(&mut self, more: u32) -> Result<()> {
        loop {
            let (slots, mut wanted) = (self.slots() as u32, self.budget.used.length_for(more));
            if wanted < self.budget.used.most {
                wanted = self.round_down(wanted);
            }
            if wanted <= slots {
                return Ok(());
            }
            match self.buffers.grow_table(wanted as usize).await {
                Err(runtime::Error::OutOfMemory { .. }) => {
                    self.budget.used.most = slots.midpoint(wanted)
                }
                grown => {
                    grown?;
                    self.budget.free += wanted - slots;
                    self.unbind();
                    return Ok(());
                }
            }
        }
    }

    /// Makes room for this many more species, or fails.
    pub(super) async fn reserve_slots(&mut self, more: u32) -> Result<()> {
        if more > self.budget.free {
            self.grow_for(more).await?;
        }
        self.budget.used.check_capacity(more)
    }

    /// Rebuilds the free list after a collection. `taken` has a word for each slot that has ever
    /// been used, which is zero if the slot is free.
    pub(super) async fn list_free(
        &mut self,
        taken: impl ExactSizeIterator<Item = u32>,
    ) -> Result<()> {
        self.bind(&[Shader::LIST_FREE]).await?;
        let unused = taken.len() as u32;
        let living = taken.skip(RESERVED_SLOTS as usize).map(|word| u32::from(word != 0)).sum();
        self.budget.used = TableUse { living, born: 0, ..self.budget.used };
        (self.budget.free, self.budget.unused) =
            (self.slots() as u32 - self.budget.used.taken(), unused);
        self.device()
            .upload(&self.buffers.counters, FREE_COUNTER as usize, &[0, unused, 0])
            .await?;
        let mut batch = self.device().batch();
        batch.dispatch(self.kernels.get(&Shader::LIST_FREE), slot_workgroups(self.slots()));
        Ok(batch.submit().await?)
    }

    /// Waits for all work, and returns the number of mutants that have yet to speciate.
    pub(super) async fn count_now(&mut self) -> Result<u32> {
        let mut batch = self.device().batch();
        let count = read_count(&self.buffers, &mut batch);
        batch.submit().await?;
        let counters = count.collect().await?;
        self.budget.take_last_count(&counters)?;
        Ok(counters[(MUTANT_COUNTER - FREE_COUNTER) as usize])
    }

    /// Makes room for the list of one tick's mutants.
    pub(super) async fn reserve_mutant_list(&mut self, cx: &Context) -> Result<()> {
        let longest =
            upper_bound(self.schedule.expected_species(cx)).min(self.world.padded_area) as usize;
        if SLOT_COUNTERS as usize + longest > self.buffers.counters.len() {
            self.buffers.grow_counters(longest.next_power_of_two()).await?;
            self.unbind();
        }
        Ok(())
    }

    /// Makes room for exactly the mutants that a tick has listed.
    pub(super) async fn reserve_for_listed_mutants(&mut self) -> Result<()> {
        let mutants = self.count_now().await?;
        self.reserve_slots(mutants).await?;
        self.budget.record_batch(mutants.into(), None);
        Ok(())
    }

    /// Reserves slots for up to `wanted` ticks like this one, and returns how many can run without
    /// waiting for a count. It may be none.
    pub(super) async fn reserve_for_ticks(&mut self, cx: &Context, wanted: usize) -> Result<usize> {
        let per_tick = self.schedule.expected_species(cx);
        // Enough for full batches where that is cheap, and otherwise for a few ticks.
        let cheap =
            (MOST_RESERVED / self.device().member().map_or(1, Member::group_size)).min(1 << 18);
        let affordable = upper_bound(4.0 * per_tick).clamp(cheap, MOST_RESERVED);
        let reserve =
            upper_bound((MAX_UNFINISHED_BATCHES * self.batch_length.most) as f64 * per_tick)
                .min(affordable);
        // Growing would be in vain if even one tick's bound stayed out of reach.
        if self.budget.free < reserve && per_tick < 2.0 * f64::from(affordable) {
            self.grow_for(reserve).await?;
        }
        // With two batches in flight, the device has one to run while the host waits for the other.
        let share = 0.45 * f64::from(self.budget.free) / per_tick;
        let ticks = wanted.min(self.round_down(share.max(1.0) as u32) as usize);
        while self.budget.counts.len() >= MAX_UNFINISHED_BATCHES
            || !self.budget.fits(ticks as f64 * per_tick)
        {
            match self.budget.counts.pop_front() {
                Some((count, _)) => self.budget.take_count(&count.collect().await?)?,
                None if self.budget.uncounted > 0.0 => drop(self.count_now().await?),
                None => return Ok(0),
            }
        }
        Ok(ticks)
    }
}
