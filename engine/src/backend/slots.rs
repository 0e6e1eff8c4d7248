//! Listing and replacing the slots of many cells on the host. Relatives live side by side, so each
//! thread remembers the last few, and seldom has to look one up.

use rayon::prelude::*;

use crate::model::layout::{Occupancy, RESERVED_SLOTS};

const TASK_POSITIONS: usize = 1 << 15;
const CACHED_SLOTS: usize = 1 << 10;

/// The unreserved slots among those of so many positions, in order.
pub fn distinct(positions: usize, slot_at: impl Fn(usize) -> u32 + Sync) -> Vec<u32> {
    let starts = (0..positions).into_par_iter().step_by(TASK_POSITIONS);
    let tasks = starts.flat_map_iter(|first| {
        let mut seen = [0; CACHED_SLOTS];
        (first..positions.min(first + TASK_POSITIONS)).map(&slot_at).filter(move |&slot| {
            slot >= RESERVED_SLOTS
                && std::mem::replace(&mut seen[slot as usize % CACHED_SLOTS], slot) != slot
        })
    });
    let mut slots: Vec<_> = tasks.collect();
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// Gives the nth of `new` to each cell whose slot is the nth of `old`, which is in order. `slot_at`
/// takes a cell and its offset.
pub fn renumber(
    cells: &mut [Occupancy],
    [old, new]: [&[u32]; 2],
    slot_at: impl Fn(Occupancy, usize) -> u32 + Sync,
) {
    cells.par_chunks_mut(TASK_POSITIONS).enumerate().for_each(|(nth, cells)| {
        let mut known = [(0, 0); CACHED_SLOTS];
        for (offset, cell) in (nth * TASK_POSITIONS..).zip(cells) {
            let slot = slot_at(*cell, offset);
            let entry = &mut known[slot as usize % CACHED_SLOTS];
            if entry.0 != slot {
                *entry = (slot, old.binary_search(&slot).map_or(slot, |nth| new[nth]));
            }
            *cell = cell.with_slot(entry.1);
        }
    });
}
