//! The apply pass on the CPU: runs `rules::apply` and `rules::life` over bands of rows.

use fearless_simd::{dispatch, prelude::*, u8x64};
use rayon::prelude::*;

use super::CpuStepper;
use super::adjusted::{Adjusted, load_into};
use super::environment::EnvironmentRow;
use super::lines::{Lanes, Lines, Window};
use super::rows::*;
use crate::common::wgsl::select;
use crate::model::biology::compiled::upkeep;
use crate::model::declared::plane_layout::AdjustedPlanes;
use crate::model::layout::*;
use crate::model::maps::{Map, Maps};
use crate::model::planes::Band;
use crate::model::rules::Context;
use crate::model::rules::apply::{ApplyInputs, Arrival, move_or_divide};
use crate::model::rules::directions::opposite;
use crate::model::rules::heredity::mutates;
use crate::model::rules::life::{CellState, live};
use crate::model::rules::random::FOR_LIFE;
use crate::model::rules::tally::*;
use crate::model::rules_1::RulesVersion;

impl CpuStepper {
    pub(super) fn apply(&mut self) {
        if !self.has_cells.contains(&true) {
            return;
        }
        let Self {
            cx,
            rules_version,
            simd,
            planes,
            adjusted,
            table,
            maps,
            intents,
            amounts,
            claims,
            mutants,
            lines,
            has_cells,
            tallies,
            ..
        } = self;
        let results: Vec<_> = (planes.bands(self.band_length).zip(&*has_cells).with_max_len(1))
            .map(|(band, &has_cells)| {
                if !has_cells {
                    return BandResult::default();
                }
                let physiologies = &table.physiologies[..];
                let pass = ApplyPass {
                    cx: *cx,
                    rules_version: *rules_version,
                    adjusted: *adjusted,
                    lines,
                    intents,
                    amounts,
                    claims,
                    physiologies,
                };
                dispatch!(*simd, simd => pass.apply_band(simd, band, maps))
            })
            .collect();

        let mut whole = planes.whole();
        for result in results {
            for (from, arrival) in &result.into_other_bands {
                settle(&mut whole, *from, cx.world.index_at(arrival.at), arrival);
            }
            mutants.extend(result.mutants);
            tallies.add(&result.tallies);
        }
    }
}

/// Writes a mover or child at index `to` if that is in the band, and returns whether it is. It takes
/// the variables at `from`, which nothing changes in this pass.
#[inline(always)]
fn settle(band: &mut Band<'_>, from: usize, to: usize, arrival: &Arrival) -> bool {
    let inside = band.place(to, arrival);
    if inside {
        for plane in &mut band.variables {
            plane[to - band.start] = plane[from - band.start];
        }
    }
    inside
}

/// What the pass reads, beside its own band.
struct ApplyPass<'a> {
    cx: Context,
    rules_version: RulesVersion,
    adjusted: AdjustedPlanes,
    lines: &'a Lines,
    intents: &'a [u8],
    amounts: &'a [u8],
    claims: &'a [u8],
    physiologies: &'a [Physiology],
}

#[derive(Default)]
struct BandResult {
    tallies: Tallies,
    /// Movers and children bound for another thread's band, each with the index that it comes from.
    /// They are written once all bands are done.
    into_other_bands: Vec<(usize, Arrival)>,
    mutants: Vec<u32>,
}

/// The fields of [`ApplyInputs`] for each cell of a chunk.
struct ChunkInputs {
    intents: Chunk<u8>,
    amounts: Chunk<u8>,
    claims: Chunk<u8>,
    on_target: Chunk<u8>,
    on_winner: Chunk<u8>,
    of_winner: Chunk<u8>,
}

impl ChunkInputs {
    /// Selects among all eight neighbours, since that vectorises and indexing by direction would
    /// not.
    #[inline(always)]
    fn gather(
        intents: Chunk<u8>,
        claims: &Window<'_>,
        amounts: &Window<'_>,
        lanes: &Lanes<'_>,
    ) -> Self {
        let (claims_around, amounts_around, claims) =
            (claims.rings(lanes), amounts.rings(lanes), Chunk(*claims.centre(lanes)));
        let [mut on_target, mut on_winner, mut of_winner] = [Chunk::of(0); 3];
        for direction in 0..8 {
            let points_there =
                |intent: u8| intent & Intent(0).with_direction(7).0 as u8 == direction as u8;
            let (ahead, behind) = (direction as usize, opposite(direction) as usize);
            for nth in 0..CHUNK {
                on_target[nth] |=
                    select(0, claims_around.at(nth)(ahead), points_there(intents[nth]));
                on_winner[nth] |=
                    select(0, claims_around.at(nth)(behind), points_there(claims[nth]));
                of_winner[nth] |=
                    select(0, amounts_around.at(nth)(behind), points_there(claims[nth]));
            }
        }
        Self {
            intents,
            amounts: Chunk(*amounts.centre(lanes)),
            claims,
            on_target,
            on_winner,
            of_winner,
        }
    }

    #[inline(always)]
    fn at(&self, nth: usize) -> ApplyInputs {
        let intent = Intent(self.intents[nth].into());
        ApplyInputs {
            intent,
            amount: self.amounts[nth].into(),
            // The cell that won an empty position deals with that claim.
            claim: Intent(select(0, self.claims[nth].into(), intent.0 != 0)),
            claim_on_target: Intent(self.on_target[nth].into()),
            claim_on_winner: Intent(self.on_winner[nth].into()),
            amount_of_winner: self.of_winner[nth].into(),
        }
    }
}

/// Marks a cell that has yet to move or divide. Any other follow-up is a cause of death to count,
/// or zero for none.
const MOVES_OR_DIVIDES: u8 = u8::MAX;

#[inline(always)]
fn count_actions<S: Simd>(simd: S, intents: &Chunk<u8>, tallies: &mut Tallies) {
    let byte = |action| Intent(0).with_action(action).0 as u8;
    for half in intents.as_chunks::<64>().0 {
        let actions = u8x64::from_slice(simd, half) & byte(ATTACK);
        for action in REST..ATTACK + 1 {
            tallies.count(
                ACTIONS + action - REST,
                actions.simd_eq(byte(action)).to_bitmask().count_ones(),
            );
        }
    }
}

impl ApplyPass<'_> {
    #[inline(always)]
    fn apply_band<S: Simd>(&self, simd: S, mut band: Band<'_>, maps: &Maps) -> BandResult {
        let world = &self.cx.world;
        let mut environment =
            EnvironmentRow::new(&self.cx, maps, &[Map::Light, Map::Temperature, Map::Antibiotic]);
        let (mut claims, mut amounts) = (Window::new(self.lines, 0), Window::new(self.lines, 0));
        let (mut result, scratch) = (BandResult::default(), std::mem::take(&mut band.scratch));
        let adjusted = Adjusted::new(self.adjusted, &scratch);
        for rows in self.lines.within(band.start, band.occupancy.len()) {
            claims.move_over(&rows, self.claims);
            amounts.move_over(&rows, self.amounts);
            let environment = environment.line(&rows, world.pitch);
            for lanes in self.lines.chunks(&rows) {
                let intents = load_and_prefetch(&self.intents[lanes.first..], lanes.count);
                if intents == Chunk::of(0) {
                    continue;
                }
                count_actions(simd, &intents, &mut result.tallies);
                let chunk_inputs = ChunkInputs::gather(intents, &claims, &amounts, &lanes);
                let offset = lanes.first - band.start;
                let follow_ups = self.live_chunk(
                    lanes,
                    &chunk_inputs,
                    &mut band,
                    &adjusted,
                    adjusted.environment(offset, lanes.of(environment)),
                    &mut result.tallies,
                );
                for nth in nonzero_indices(simd, &follow_ups) {
                    match follow_ups[nth] {
                        MOVES_OR_DIVIDES => self.move_or_divide(
                            lanes.coordinates(world, nth),
                            Intent(intents[nth].into()),
                            &mut band,
                            &mut result,
                        ),
                        death => result.tallies.count(death.into(), 1),
                    }
                }
            }
        }
        result
    }

    /// Runs a tick for every position without branching, and keeps the result where a cell lives.
    /// Returns each cell's follow-up: see [`MOVES_OR_DIVIDES`].
    #[inline(always)]
    fn live_chunk(
        &self,
        lanes: Lanes<'_>,
        chunk_inputs: &ChunkInputs,
        band: &mut Band<'_>,
        adjusted: &Adjusted<'_>,
        environment: &[Environment],
        tallies: &mut Tallies,
    ) -> Chunk<u8> {
        // A local copy tells the compiler that the rates do not change within the loop.
        let cx = &{ self.cx };
        let (offset, count) = (lanes.first - band.start, lanes.count);
        let mut copies = (None, None, None, None, None);
        prefetch(&band.occupancy[offset..]);
        prefetch(&band.traits[offset..]);
        let occupancy = chunk_mut(&mut band.occupancy[offset..], count, &mut copies.0);
        let vitals = chunk_mut(&mut band.vitals[offset..], count, &mut copies.1);
        let ground = chunk_mut(&mut band.ground[offset..], count, &mut copies.2);
        let traits = chunk_ref(&band.traits[offset..], count, &mut copies.3);
        let environment = chunk_ref(environment, count, &mut copies.4);
        let mut physiology = Chunk::of(Physiology(0));
        match adjusted.physiology {
            Some(plane) => load_into(&mut physiology, plane, offset, count),
            None => look_up_physiologies(&mut physiology, self.physiologies, occupancy),
        }
        prefetch(vitals);
        // Upkeep has its own loop, since the registers cannot hold every rate at once.
        let mut upkeeps = Chunk::of(0);
        if let Some(plane) = adjusted.upkeep {
            load_into(&mut upkeeps, plane, offset, count);
        } else {
            for nth in 0..CHUNK {
                upkeeps[nth] = upkeep(&cx.rates, traits[nth], physiology[nth], environment[nth]);
            }
        }
        prefetch(ground);
        let [mut light, mut uptake, mut heat, mut given, mut digested, mut bites] = [0; 6];
        let (mut follow_ups, rounding) = (Chunk::of(0), self.rules_version.digestion_rounding());
        for nth in 0..CHUNK {
            let inputs = chunk_inputs.at(nth);
            let (living, action) = (inputs.intent.0 != 0, inputs.intent.action());
            let cell = CellState {
                occupancy: occupancy[nth],
                vitals: vitals[nth],
                traits: traits[nth],
                ground: ground[nth],
                physiology: physiology[nth],
                environment: environment[nth],
                upkeep: upkeeps[nth],
            };
            let life_draw = cx.draw(FOR_LIFE, lanes.position(nth));
            let outcome = live(&cx.rates, cell, inputs, life_draw, life_draw & rounding);
            occupancy[nth].0 = select(cell.occupancy.0, outcome.occupancy.0, living);
            vitals[nth].0 = select(cell.vitals.0, outcome.vitals.0, living);
            ground[nth].0 = select(cell.ground.0, outcome.ground.0, living);
            let moves_or_divides = outcome.won & (action < SHARE) & (outcome.death == SURVIVED);
            follow_ups[nth] = select(
                select(SURVIVED, outcome.death, living),
                MOVES_OR_DIVIDES.into(),
                moves_or_divides,
            ) as u8;
            light += outcome.light;
            uptake += outcome.uptake;
            heat += select(0, outcome.heat, living);
            given += outcome.given;
            digested += outcome.digested;
            bites += u32::from(outcome.won & (action == ATTACK));
        }
        write_back(&mut band.occupancy[offset..], count, &copies.0);
        write_back(&mut band.vitals[offset..], count, &copies.1);
        write_back(&mut band.ground[offset..], count, &copies.2);

        tallies.count(LIGHT_INTAKE, light);
        tallies.count(GROUND_INTAKE, uptake);
        tallies.count(HEAT, heat);
        tallies.count(SHARED, given);
        tallies.count(PREY_INTAKE, digested);
        tallies.count(BITES, bites);
        follow_ups
    }

    #[inline(always)]
    fn move_or_divide(
        &self,
        at: [u32; 2],
        intent: Intent,
        band: &mut Band<'_>,
        result: &mut BandResult,
    ) {
        let cx = &self.cx;
        let from = cx.world.index_at(at);
        let (occupancy, vitals, &mut traits, _) = band.words(from - band.start);
        let arrival = move_or_divide(cx, at, intent, (occupancy, vitals, traits));
        if !settle(band, from, cx.world.index_at(arrival.at), &arrival) {
            result.into_other_bands.push((from, arrival));
        }
        let position = cx.world.position_at(arrival.at);
        result.tallies.count(BIRTHS, arrival.newborn.into());
        if arrival.newborn && mutates(cx, position) {
            result.tallies.count(MUTANTS, 1);
            result.mutants.push(position);
        }
    }
}
