//! The apply pass on the CPU: runs `rules::apply` and `rules::life` over bands of rows.
//!
//! Every cell goes through `exchange.rs` and `live.rs`. The few that move or divide go on to
//! `arrive.rs`.

use fearless_simd::{dispatch, prelude::*, u8x64};
use rayon::prelude::*;

use super::CpuStepper;
use super::adjusted::Adjusted;
use super::arrive::{Arriving, Traveller, arrive, queue_arrivals};
use super::environment::EnvironmentRow;
use super::exchange::Exchanges;
use super::lines::Window;
use super::live::{ChunkInputs, Living};
use super::rows::*;
use super::setting::{Setting, setting};
use crate::model::layout::*;
use crate::model::maps::Map;
use crate::model::planes::Band;
use crate::model::rules::tally::*;

impl CpuStepper {
    pub(super) fn apply(&mut self) {
        if !self.has_cells.contains(&true) {
            return;
        }
        let (intents, amounts, claims) = (&self.intents, &self.amounts, &self.claims);
        let pass = ApplyPass { setting: setting!(self), intents, amounts, claims };
        let bands = self.planes.bands(self.band_length).zip(&self.has_cells).with_max_len(1);
        let run = |(band, &has_cells)| match has_cells {
            true => dispatch!(pass.setting.simd, simd => pass.apply_band(simd, band)),
            false => BandResult::default(),
        };
        let results: Vec<_> = bands.map(run).collect();

        let (mut whole, width, owned) =
            (self.planes.whole(), self.cx.world.width, self.cx.world.owned());
        for result in results {
            for traveller in &result.into_other_bands {
                traveller.settle(&mut whole);
            }
            let is_own = |&&position: &&u32| owned.contains(&(position / width));
            self.tallies.count(MUTANTS, result.mutants.iter().filter(is_own).count() as u32);
            self.mutants.extend(result.mutants);
            self.tallies.add(&result.tallies);
        }
    }
}

/// What the pass reads, beside its own band.
struct ApplyPass<'a> {
    setting: Setting<'a>,
    intents: &'a [u8],
    amounts: &'a [u8],
    claims: &'a [u8],
}

#[derive(Default)]
pub struct BandResult {
    pub tallies: Tallies,
    /// Movers and children bound for another thread's band. They are written once all bands are done.
    pub into_other_bands: Vec<Traveller>,
    pub mutants: Vec<u32>,
}

impl ApplyPass<'_> {
    #[inline(always)]
    fn apply_band<S: Simd>(&self, simd: S, mut band: Band<'_>) -> BandResult {
        let setting @ Setting { cx, lines, maps, .. } = &self.setting;
        let mut levels =
            EnvironmentRow::new(cx, maps, &[Map::Light, Map::Temperature, Map::Antibiotic]);
        let (mut claims, mut amounts) = (Window::new(lines, 0), Window::new(lines, 0));
        let (mut result, scratch) = (BandResult::default(), std::mem::take(&mut band.scratch));
        let adjusted = &Adjusted::new(setting.adjusted, &scratch);
        let (mut living, mut arriving) = (Living::new(), Arriving::new());
        for line in lines.within(band.start, band.occupancy.len()) {
            let before_halo =
                (!cx.world.own_rows().contains(&line.rows.start)).then(|| Box::new(result.tallies));
            claims.move_over(&line.rows, self.claims);
            amounts.move_over(&line.rows, self.amounts);
            let levels = levels.line(&line.rows, cx.world.pitch);
            for lanes in lines.chunks(&line) {
                let intents = &load_and_prefetch(&self.intents[lanes.first..], lanes.count);
                if any_set(simd, intents) {
                    let mut exchanges =
                        Exchanges::settle(simd, intents, (&claims, &amounts), &lanes);
                    count_actions(simd, intents, &exchanges, &mut result.tallies);
                    let offset = lanes.first - band.start;
                    let environment = adjusted.environment(offset, lanes.of(levels));
                    let feeding = lanes_with(simd, intents, FEED);
                    let inputs = ChunkInputs {
                        setting,
                        lanes,
                        offset,
                        adjusted,
                        environment,
                        intents,
                        feeding,
                    };
                    living.live(simd, &inputs, &mut exchanges, &mut band, &mut result.tallies);
                    queue_arrivals(simd, &lanes, &exchanges.won, &mut arriving);
                }
                if let Some(count) = arriving.take_if_due(&lanes) {
                    arrive(cx, &line, (&arriving, count), &mut band, &mut result);
                }
            }
            if let Some(tallies) = before_halo {
                result.tallies = *tallies;
            }
        }
        result
    }
}

#[inline(always)]
fn count_actions<S: Simd>(
    simd: S,
    intents: &Chunk<u8>,
    exchanges: &Exchanges,
    tallies: &mut Tallies,
) {
    for action in REST..ATTACK + 1 {
        tallies.count(ACTIONS + action - REST, lanes_with(simd, intents, action).count_ones());
    }
    tallies.count(BITES, lanes_with(simd, &exchanges.won, ATTACK).count_ones());
    let mut given = 0;
    for nth in 0..CHUNK {
        given += u16::from(exchanges.given[nth]);
    }
    tallies.count(SHARED, given.into());
}

/// A bit for each lane whose intent has this action.
#[inline(always)]
fn lanes_with<S: Simd>(simd: S, intents: &Chunk<u8>, action: u32) -> u128 {
    let byte = |action| Intent(0).with_action(action).0 as u8;
    let mut lanes = 0;
    for (nth, half) in intents.as_chunks::<64>().0.iter().enumerate() {
        let has_it = (u8x64::from_slice(simd, half) & byte(ATTACK)).simd_eq(byte(action));
        lanes |= u128::from(has_it.to_bitmask()) << (64 * nth);
    }
    lanes
}
