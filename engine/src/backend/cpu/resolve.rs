//! The resolve pass on the CPU: runs `rules::resolve` over bands of rows.

use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

use super::CpuStepper;
use super::rows::{CHUNK, Chunk, RowWindow, band_length, chunks, nonzero_indices, rows_of, store};
use crate::model::rules::Context;
use crate::model::rules::resolve::{contenders, contest};
use crate::model::rules::tally::{CONFLICTS, Tallies};

impl CpuStepper {
    pub(super) fn resolve(&mut self) -> Tallies {
        let Self { cx, simd, intents, claims, .. } = self;
        let length = band_length(&cx.world);
        let conflicts = claims.par_chunks_mut(length).enumerate().map(|(nth, claims)| {
            dispatch!(*simd, simd => resolve_band(simd, cx, intents, nth * length, claims))
        });
        let mut tallies = Tallies::default();
        tallies.count(CONFLICTS, conflicts.sum());
        tallies
    }
}

/// Returns the number of conflicts.
#[inline(always)]
fn resolve_band<S: Simd>(
    simd: S,
    cx: &Context,
    intents: &[u8],
    start: usize,
    claims: &mut [u8],
) -> u32 {
    let world = &cx.world;
    let mut window = RowWindow::new(world, 0);
    let mut conflicts = 0;
    for y in rows_of(world, start, claims.len()) {
        window.centre_on_bytes(world, y, intents);
        for columns in chunks(world) {
            let at = [columns.start as u32, y];
            let rings = window.rings(columns.start);
            let (mut chosen, mut contested) = (Chunk::of(0), Chunk::of(0));
            for nth in 0..CHUNK {
                let (contenders, claim) = contenders(rings.at(nth));
                (chosen[nth], contested[nth]) = (claim, contenders & !1);
            }
            for nth in nonzero_indices(simd, &contested).take_while(|&nth| nth < columns.len()) {
                chosen[nth] = contest(cx, rings.at(nth), world.position_at(at) + nth as u32);
                conflicts += 1;
            }
            store(&mut claims[world.index_at(at) - start..], columns.len(), &chosen);
        }
    }
    conflicts
}
