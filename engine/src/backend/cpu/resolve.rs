//! The resolve pass on the CPU: runs `rules::resolve` over bands of rows.

use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

use super::CpuStepper;
use super::lines::{Lines, Window};
use super::rows::{CHUNK, Chunk, nonzero_indices, store};
use crate::model::rules::Context;
use crate::model::rules::resolve::{contenders, contest};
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
    let mut conflicts = 0;
    for rows in lines.within(start, claims.len()) {
        window.move_over(&rows, intents);
        for lanes in lines.chunks(&rows) {
            let rings = window.rings(&lanes);
            let (mut chosen, mut contested) = (Chunk::of(0), Chunk::of(0));
            for nth in 0..CHUNK {
                let (contenders, claim) = contenders(rings.at(nth));
                (chosen[nth], contested[nth]) = (claim, contenders & !1);
            }
            for nth in nonzero_indices(simd, &contested).take_while(|&nth| nth < lanes.count) {
                chosen[nth] = contest(cx, rings.at(nth), lanes.position(nth));
                conflicts += 1;
            }
            store(&mut claims[lanes.first - start..], lanes.count, &chosen);
        }
    }
    conflicts
}
