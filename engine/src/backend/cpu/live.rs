//! The second step of the apply pass: each cell of a chunk earns and spends, and a few die.
//!
//! There are several loops, since the registers cannot hold every rate at once.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::adjusted::{Adjusted, load_into};
use super::exchange::Exchanges;
use super::lines::Lanes;
use super::queue::BATCH;
use super::rows::*;
use super::setting::Setting;
use crate::common::wgsl::select;
use crate::model::biology::compiled::{fate, mouthful, photosynthesis, struck, upkeep};
use crate::model::layout::*;
use crate::model::planes::Band;
use crate::model::rates::Rates;
use crate::model::rules::life::{Budget, live};
use crate::model::rules::random::FOR_LIFE;
use crate::model::rules::tally::*;

// The bits of a risk, which say why a cell may die.
const STRUCK: u32 = 1;
const CANNOT_PAY: u32 = 2;
const DEVOURED: u32 = 4;

/// What a chunk reads, beside its band.
pub struct ChunkInputs<'a> {
    pub setting: &'a Setting<'a>,
    pub lanes: Lanes<'a>,
    /// Where it starts in the band.
    pub offset: usize,
    pub adjusted: &'a Adjusted<'a>,
    pub environment: &'a [Environment],
    pub intents: &'a Chunk<u8>,
    /// A bit for each cell that chose to feed.
    pub feeding: u128,
}

/// What is known of each cell of a chunk.
pub struct Living {
    physiologies: Chunk<Physiology>,
    draws: Chunk<u32>,
    /// Its words before the tick.
    vitals: Chunk<Vitals>,
    ground: Chunk<Ground>,
    /// The fields of its [`Budget`]. A mouthful is stale unless the cell feeds.
    upkeeps: Chunk<u32>,
    lights: Chunk<u32>,
    mouthfuls: Chunk<u32>,
    risks: Chunk<u32>,
    /// What it digests, and what spills if it survives.
    digested: Chunk<u32>,
    spilled: Chunk<u32>,
}

impl Living {
    #[inline(always)]
    pub fn new() -> Self {
        let zeros = Chunk::of(0);
        Self {
            physiologies: Chunk::of(Physiology(0)),
            draws: zeros,
            vitals: Chunk::of(Vitals(0)),
            ground: Chunk::of(Ground(0)),
            upkeeps: zeros,
            lights: zeros,
            mouthfuls: zeros,
            risks: zeros,
            digested: zeros,
            spilled: zeros,
        }
    }

    /// Runs a tick for the cells of a chunk. One that dies loses what it won.
    #[inline(always)]
    pub fn live<S: Simd>(
        &mut self,
        simd: S,
        inputs: &ChunkInputs<'_>,
        exchanges: &mut Exchanges,
        band: &mut Band<'_>,
        tallies: &mut Tallies,
    ) {
        let ChunkInputs { setting, lanes: Lanes { count, .. }, offset, adjusted, .. } = *inputs;
        // A local copy tells the compiler that the rates do not change within the loops.
        let (rates, pitch) = (&{ setting.cx.rates }, setting.cx.world.pitch);
        let mut copies = (None, None, None, None, None);

        // The next row is prefetched, since movers and children arrive there.
        prefetch_ahead(band.occupancy, offset, pitch);
        match adjusted.physiology {
            Some(plane) => load_into(&mut self.physiologies, plane, offset, count),
            None => {
                let cells = chunk_ref(&band.occupancy[offset..], count, &mut copies.0);
                look_up_physiologies(&mut self.physiologies, &setting.table.physiologies, cells);
            }
        }
        prefetch_ahead(band.traits, offset, pitch);
        prefetch_ahead(band.ground, offset, pitch);
        let traits = chunk_ref(&band.traits[offset..], count, &mut copies.1);
        let environment = chunk_ref(inputs.environment, count, &mut copies.2);
        prefetch_ahead(band.vitals, offset, pitch);
        let vitals = chunk_mut(&mut band.vitals[offset..], count, &mut copies.3);
        let ground = chunk_mut(&mut band.ground[offset..], count, &mut copies.4);
        self.roll(rates, inputs, (vitals, ground), environment);
        self.budget(rates, inputs, traits, environment);
        self.survive(rates, inputs, exchanges, (vitals, ground), tallies);

        for nth in nonzero_words(simd, &self.risks) {
            let fate = fate(
                rates,
                self.vitals[nth],
                self.ground[nth],
                self.physiologies[nth],
                environment[nth],
                self.risks[nth] & CANNOT_PAY != 0,
                self.risks[nth] & DEVOURED != 0,
                exchanges.at(nth).eaten,
                self.digested[nth],
                vitals[nth].energy(),
                self.draws[nth],
            );
            ground[nth] = ground[nth].with_detritus(fate.next_detritus);
            tallies.count(HEAT, fate.spilled - self.spilled[nth]);
            if fate.dies {
                (band.occupancy[offset + nth], exchanges.won[nth]) = (Occupancy(0), 0);
                tallies.count(fate.cause_of_death, 1);
            }
        }
        write_back(&mut band.vitals[offset..], count, &copies.3);
        write_back(&mut band.ground[offset..], count, &copies.4);
    }

    /// Takes each cell's draw, and finds whether a hazard strikes it.
    #[inline(always)]
    fn roll(
        &mut self,
        rates: &Rates,
        inputs: &ChunkInputs<'_>,
        (vitals, ground): (&[Vitals; CHUNK], &[Ground; CHUNK]),
        environment: &[Environment; CHUNK],
    ) {
        let (cx, lanes) = (&{ *inputs.setting.cx }, inputs.lanes);
        for nth in 0..CHUNK {
            let (vitals, ground, draw) = (vitals[nth], ground[nth], lanes.draw(cx, FOR_LIFE, nth));
            let struck =
                struck(rates, vitals, ground, self.physiologies[nth], environment[nth], draw);
            (self.vitals[nth], self.ground[nth]) = (vitals, ground);
            (self.draws[nth], self.risks[nth]) = (draw, select(0, STRUCK, struck));
        }
    }

    #[inline(always)]
    fn budget(
        &mut self,
        rates: &Rates,
        inputs: &ChunkInputs<'_>,
        traits: &[Traits; CHUNK],
        environment: &[Environment; CHUNK],
    ) {
        for nth in 0..CHUNK {
            let (traits, physiology, environment) =
                (traits[nth], self.physiologies[nth], environment[nth]);
            self.upkeeps[nth] = upkeep(rates, traits, physiology, environment);
            self.lights[nth] =
                photosynthesis(rates, traits, physiology, environment, self.draws[nth]);
        }
        if let Some(plane) = inputs.adjusted.upkeep {
            load_into(&mut self.upkeeps, plane, inputs.offset, inputs.lanes.count);
        }
        // Cells that feed live together, so many batches have none.
        for batch in batches_with_any(inputs.feeding) {
            for nth in batch {
                let (ground, physiology) = (self.ground[nth], self.physiologies[nth]);
                self.mouthfuls[nth] =
                    mouthful(rates, traits[nth], ground, physiology, self.draws[nth]);
            }
        }
    }

    /// Runs the tick at every position as if a cell survives there, and keeps the result where one
    /// lives.
    #[inline(always)]
    fn survive(
        &mut self,
        rates: &Rates,
        inputs: &ChunkInputs<'_>,
        exchanges: &Exchanges,
        (vitals, ground): (&mut [Vitals; CHUNK], &mut [Ground; CHUNK]),
        tallies: &mut Tallies,
    ) {
        let [mut light, mut uptake, mut heat, mut digested] = [0; 4];
        let rounding = inputs.setting.rules_version.digestion_rounding();
        for nth in 0..CHUNK {
            let (intent, draw) = (Intent(inputs.intents[nth].into()), self.draws[nth]);
            let budget = Budget {
                upkeep: self.upkeeps[nth],
                photosynthesis: self.lights[nth],
                mouthful: self.mouthfuls[nth],
            };
            let (words, transfers) = ((self.vitals[nth], self.ground[nth]), exchanges.at(nth));
            let outcome = live(rates, words, (intent, transfers), budget, [draw, draw & rounding]);
            let is_alive = intent.0 != 0;
            vitals[nth].0 = select(words.0.0, outcome.vitals.0, is_alive);
            ground[nth].0 = select(words.1.0, outcome.ground.0, is_alive);
            let risk =
                select(0, CANNOT_PAY, outcome.cannot_pay) | select(0, DEVOURED, outcome.devoured);
            self.risks[nth] = select(0, self.risks[nth] | risk, is_alive);
            (self.digested[nth], self.spilled[nth]) = (outcome.digested, outcome.spilled);
            light += outcome.light;
            uptake += outcome.uptake;
            heat += select(0, outcome.spent, is_alive) + outcome.spilled;
            digested += outcome.digested;
        }
        tallies.count(LIGHT_INTAKE, light);
        tallies.count(GROUND_INTAKE, uptake);
        tallies.count(HEAT, heat);
        tallies.count(PREY_INTAKE, digested);
    }
}

/// The indices of the words that are not zero.
#[inline(always)]
fn nonzero_words<S: Simd>(simd: S, words: &Chunk<u32>) -> impl Iterator<Item = usize> + use<S> {
    let mut bits = 0;
    for (nth, vector) in words.chunks_exact(S::u32s::LEN).enumerate() {
        let is_set = S::u32s::from_slice(simd, vector).simd_ne(0);
        bits |= u128::from(is_set.to_bitmask()) << (nth * S::u32s::LEN);
    }
    set_bits(bits)
}

/// The batches in which any of these lanes lies.
#[inline(always)]
fn batches_with_any(lanes: u128) -> impl Iterator<Item = Range<usize>> {
    let mut batches = 0;
    for nth in 0..CHUNK / BATCH {
        batches |= u32::from((lanes >> (nth * BATCH)) as u16 != 0) << nth;
    }
    set_bits(batches.into()).map(|nth| nth * BATCH % CHUNK).map(|start| start..start + BATCH)
}
