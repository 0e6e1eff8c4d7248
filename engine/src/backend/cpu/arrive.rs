//! The last step of the apply pass: survivors that won an empty position move or divide into it.

use fearless_simd::prelude::*;

use super::apply::BandResult;
use super::lines::{Lanes, Line};
use super::queue::{Queue, batches, entries};
use super::rows::{CHUNK, Chunk};
use crate::common::wgsl::select;
use crate::model::layout::{Intent, MOVE, SHARE};
use crate::model::planes::Band;
use crate::model::rules::Context;
use crate::model::rules::apply::{Arrival, move_or_divide};
use crate::model::rules::directions::neighbour;
use crate::model::rules::heredity::{inherit, may_differ, mutates};
use crate::model::rules::tally::BIRTHS;

/// A mover or a child, with the indices that it goes from and to.
pub struct Traveller {
    from: usize,
    to: usize,
    arrival: Arrival,
}

impl Traveller {
    /// Writes it if it goes to this band, and returns whether it does. It takes the variables that
    /// it comes from, which nothing changes in this pass.
    #[inline(always)]
    pub fn settle(&self, band: &mut Band<'_>) -> bool {
        let inside = band.place(self.to, &self.arrival);
        if inside {
            for plane in &mut band.variables {
                plane[self.to - band.start] = plane[self.from - band.start];
            }
        }
        inside
    }
}

/// Cells that are yet to move or divide, each with its intent.
pub type Arriving = Queue<1>;

/// Queues the moves and divisions among a chunk's winning intents.
#[inline(always)]
pub fn queue_arrivals<S: Simd>(simd: S, lanes: &Lanes<'_>, won: &Chunk<u8>, queue: &mut Arriving) {
    let mut entering = Chunk::of(0);
    for nth in 0..CHUNK {
        entering[nth] = select(0, won[nth], Intent(won[nth].into()).action() < SHARE);
    }
    queue.push(simd, lanes, (&entering, u8::MAX), [won]);
}

/// Moves or divides `count` queued cells.
#[inline(always)]
pub fn arrive(
    cx: &Context,
    line: &Line,
    (queue, count): (&Arriving, usize),
    band: &mut Band<'_>,
    result: &mut BandResult,
) {
    let intent = |nth: usize| Intent(queue.bytes[0][nth].into());
    let (mut targets, mut positions, mut varies) = (entries(0), entries(0), entries(false));
    for batch in batches(count) {
        for nth in batch {
            let at = line.coordinates(&cx.world, queue.offset(nth));
            let there = neighbour(&cx.world, at, intent(nth).direction());
            targets[nth] = cx.world.index_at(there) as u32;
            positions[nth] = cx.world.position_at(there);
            varies[nth] = (intent(nth).action() != MOVE) & may_differ(cx, positions[nth]);
        }
    }
    let mut births = 0;
    for nth in 0..count {
        let (from, moves) = (line.first + queue.offset(nth) as usize, intent(nth).action() == MOVE);
        let (occupancy, vitals, &mut traits, _) = band.words(from - band.start);
        let mut arrival = move_or_divide(moves, (occupancy, vitals, traits));
        if varies[nth] {
            arrival = vary(cx, positions[nth], arrival, result);
        }
        births += u32::from(!moves);
        let traveller = Traveller { from, to: targets[nth] as usize, arrival };
        if !traveller.settle(band) {
            result.into_other_bands.push(traveller);
        }
    }
    result.tallies.count(BIRTHS, births);
}

/// Lets a child's traits drift, and lists it if its genome mutates.
#[inline(always)]
fn vary(cx: &Context, position: u32, child: Arrival, result: &mut BandResult) -> Arrival {
    if mutates(cx, position) {
        result.mutants.push(position);
    }
    let (occupancy, traits) = inherit(cx, child.occupancy, child.traits, position);
    Arrival { occupancy, traits, ..child }
}
