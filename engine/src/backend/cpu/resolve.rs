//! The resolve pass on the CPU: runs `rules::resolve` over bands of rows.

use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

use super::CpuStepper;
use super::lines::{Line, Lines, Window};
use super::queue::{Queue, batches, entries};
use super::rows::{CHUNK, Chunk, any_set, store};
use crate::model::rules::Context;
use crate::model::rules::resolve::{contenders, contest, finalists};
use crate::model::rules::tally::CONFLICTS;

impl CpuStepper {
    pub(super) fn resolve(&mut self) {
        let Self { cx, simd, lines, band_length, has_cells, intents, claims, tallies, .. } = self;
        let (length, bands) = (*band_length, has_cells.len());
        let conflicts = claims.par_chunks_mut(length).enumerate().map(|(nth, claims)| {
            if (nth + bands - 1..=nth + bands + 1).any(|near| has_cells[near % bands]) {
                return dispatch!(*simd, simd => resolve_band(simd, (cx, lines), intents, nth * length, claims));
            }
            claims.fill(0);
            0
        });
        tallies.count(CONFLICTS, conflicts.sum());
    }
}

/// Returns the number of conflicts.
#[inline(always)]
fn resolve_band<S: Simd>(
    simd: S,
    (cx, lines): (&Context, &Lines),
    intents: &[u8],
    start: usize,
    claims: &mut [u8],
) -> u32 {
    let mut window = Window::new(lines, 0);
    let (mut contests, mut conflicts) = (Queue::new(), 0);
    for line in lines.within(start, claims.len()) {
        window.move_over(&line.rows, intents);
        let claims = &mut claims[line.first - start..][..line.length];
        for lanes in lines.chunks(&line) {
            let rings = window.rings(&lanes);
            let [mut chosen, mut aiming, mut contested] = [Chunk::of(0); 3];
            for nth in 0..CHUNK {
                (aiming[nth], chosen[nth]) = contenders(rings.at(nth));
                // All but the lowest bit.
                contested[nth] = aiming[nth] & aiming[nth].wrapping_sub(1);
            }
            store(&mut claims[lanes.start..], lanes.count, &chosen);
            if any_set(simd, &contested) {
                let mut options = Chunk::of(0);
                for nth in 0..CHUNK {
                    options[nth] = finalists(aiming[nth], rings.at(nth));
                }
                if lanes.count < CHUNK {
                    contested[lanes.count..].fill(0);
                }
                contests.push(simd, &lanes, (&contested, u8::MAX), [&options]);
            }
            if let Some(count) = contests.take_if_due(&lanes) {
                pick_winners(cx, &line, &window, (&contests, count), claims);
                conflicts +=
                    if cx.world.own_rows().contains(&line.rows.start) { count as u32 } else { 0 };
            }
        }
    }
    conflicts
}

/// Settles `count` queued contests, each with its finalists.
#[inline(always)]
fn pick_winners(
    cx: &Context,
    line: &Line,
    intents: &Window<'_>,
    (contests, count): (&Queue<1>, usize),
    claims: &mut [u8],
) {
    let mut directions = entries(0);
    for batch in batches(count) {
        for nth in batch {
            let position = line.position(&cx.world, contests.offset(nth));
            directions[nth] = contest(cx, contests.bytes[0][nth], position);
        }
    }
    for nth in 0..count {
        let offset = contests.offset(nth) as usize;
        claims[offset] = intents.neighbour(offset, directions[nth]);
    }
}
