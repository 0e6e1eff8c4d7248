//! The intent pass on the CPU: runs `rules::intent` over bands of rows.

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::CpuStepper;
use super::adjusted::{Adjusted, load_into};
use super::environment::EnvironmentRow;
use super::lines::{Lanes, Lines, Window};
use super::rows::*;
use crate::common::wgsl::select;
use crate::model::biology::compiled::{bite_or_gift, division_chance};
use crate::model::layout::*;
use crate::model::maps::{Map, Maps};
use crate::model::planes::Planes;
use crate::model::rules::Context;
use crate::model::rules::directions::neighbour;
use crate::model::rules::intent::{aim, first_matching_rule, senses, unmet_requirements};
use crate::model::rules::neighbours::{Neighbourhood, block_diagonals, classify_neighbours};
use crate::model::rules::random::{FOR_AIM, FOR_BITE, FOR_DECISION};
use crate::model::rules_1::RulesVersion;

impl CpuStepper {
    pub(super) fn intent(&mut self) {
        self.band_length = band_length(&self.cx.world);
        let Self { cx, simd, lines, planes, table, maps, intents, amounts, .. } = self;
        let (length, rules_version, adjusted) =
            (self.band_length, self.rules_version, self.adjusted);
        let bands = intents.par_chunks_mut(length).zip(amounts.par_chunks_mut(length));
        let has_cells = bands.enumerate().with_max_len(1).map(|(nth, (intents, amounts))| {
            let cells = &planes.occupancy[nth * length..][..intents.len()];
            if !any_has_bits(bytemuck::cast_slice(cells), Occupancy(0).with_alive(1).0) {
                intents.fill(0);
                return false;
            }
            let pass = IntentPass {
                cx: *cx,
                rules_version,
                lines,
                planes,
                adjusted: Adjusted::new(adjusted, &planes.scratch),
                species: &table.species,
                physiologies: &table.physiologies,
                maps,
            };
            dispatch!(*simd, simd => pass.intent_band(simd, nth * length, intents, amounts));
            true
        });
        has_cells.collect_into_vec(&mut self.has_cells);
    }
}

/// What the pass reads.
struct IntentPass<'a> {
    cx: Context,
    rules_version: RulesVersion,
    lines: &'a Lines,
    planes: &'a Planes,
    adjusted: Adjusted<'a>,
    species: &'a [Species],
    physiologies: &'a [Physiology],
    maps: &'a Maps,
}

/// A bite or gift whose amount is yet to be worked out: the cell's position, its intent, and the
/// directions of its prey.
type Transfer = ([u32; 2], Intent, u32);

/// The fields of [`Neighbourhood`] for each cell of a chunk.
type Masks = [Chunk<u8>; 4];

#[inline(always)]
fn near_at([space, cells, kin, prey]: &Masks, nth: usize) -> Neighbourhood {
    Neighbourhood {
        space: space[nth].into(),
        cells: cells[nth].into(),
        kin: kin[nth].into(),
        prey: prey[nth].into(),
    }
}

impl IntentPass<'_> {
    #[inline(always)]
    fn intent_band<S: Simd>(&self, simd: S, start: usize, intents: &mut [u8], amounts: &mut [u8]) {
        let world = &self.cx.world;
        let mut window = Window::new(self.lines, SURFACE_WALL as u8);
        let mut environment =
            EnvironmentRow::new(&self.cx, self.maps, &[Map::Light, Map::Antibiotic]);
        let [mut transfers, mut earlier] = [Vec::new(), Vec::new()];
        for rows in self.lines.within(start, intents.len()) {
            window.move_to(
                &rows,
                #[inline(always)]
                |first, surfaces| {
                    for (surface, cell) in surfaces.iter_mut().zip(&self.planes.occupancy[first..])
                    {
                        *surface = (cell.0 >> SURFACE_SHIFT) as u8;
                    }
                },
            );
            let environment = environment.line(&rows, world.pitch);
            for lanes @ Lanes { first, count, .. } in self.lines.chunks(&rows) {
                let (offset, surfaces) = (first - start, load(window.centre(&lanes), count));
                if surfaces.iter().fold(0, |all, surface| all | surface) & SURFACE_ALIVE as u8 == 0
                {
                    store(&mut intents[offset..], count, &Chunk::of(0));
                    continue;
                }
                let mut copies = (None, None, None);
                let traits = chunk_ref(&self.planes.traits[first..], count, &mut copies.0);
                let occupancy = chunk_ref(&self.planes.occupancy[first..], count, &mut copies.1);
                let vitals = chunk_ref(&self.planes.vitals[first..], count, &mut copies.2);
                prefetch(traits);
                let masks = self.classify_chunk(&lanes, &window, traits);
                let rules = self.choose_rules(
                    simd,
                    &lanes,
                    (occupancy, traits),
                    &masks,
                    self.adjusted.environment(first, lanes.of(environment)),
                );
                if self.adjusted.blocked_rules.is_some() {
                    for (amount, &rule) in amounts[offset..][..count].iter_mut().zip(&rules.0) {
                        *amount = Rule(rule).required() as u8;
                    }
                }
                // The window reads whole rows, so prefetch the next row that it will read.
                prefetch(
                    self.planes
                        .occupancy
                        .get(first + 2 * world.pitch as usize..)
                        .unwrap_or_default(),
                );
                let chosen_intents = self.aim(&lanes, (occupancy, vitals), &masks, &rules);
                store(&mut intents[offset..], count, &chosen_intents);

                let mut transferring = Chunk::of(0);
                for nth in 0..CHUNK {
                    transferring[nth] =
                        u8::from(Intent(chosen_intents[nth].into()).action() >= SHARE);
                }
                for nth in nonzero_indices(simd, &transferring) {
                    transfers.push((
                        lanes.coordinates(world, nth),
                        Intent(chosen_intents[nth].into()),
                        near_at(&masks, nth).prey,
                    ));
                }
            }
            // Amounts are worked out a line late, when the rows that they read are in the cache.
            self.write_amounts(&mut earlier, start, amounts);
            std::mem::swap(&mut transfers, &mut earlier);
        }
        self.write_amounts(&mut earlier, start, amounts);
    }

    #[inline(always)]
    fn write_amounts(&self, transfers: &mut Vec<Transfer>, start: usize, amounts: &mut [u8]) {
        for (at, intent, prey) in transfers.drain(..) {
            amounts[self.cx.world.index_at(at) - start] = self.amount(at, intent, prey) as u8;
        }
    }

    #[inline(always)]
    fn classify_chunk(
        &self,
        lanes: &Lanes<'_>,
        window: &Window<'_>,
        traits: &[Traits; CHUNK],
    ) -> Masks {
        let (rings, surfaces) = (window.rings(lanes), window.centre(lanes));
        let mut keys = Chunk::of(0);
        for (key, traits) in keys.iter_mut().zip(traits) {
            *key = traits.key() as u8;
        }
        let (reach, wall) = (self.cx.rates.reach as u8, self.rules_version.corner_wall());
        let mut masks = [Chunk::of(0); 4];
        let [space, cells, kin, prey] = &mut masks;
        for nth in 0..CHUNK {
            (space[nth], cells[nth], kin[nth], prey[nth]) = classify_neighbours(
                block_diagonals(rings.at(nth), wall),
                surfaces[nth],
                keys[nth],
                reach,
            );
        }
        masks
    }

    #[inline(always)]
    fn choose_rules<S: Simd>(
        &self,
        simd: S,
        lanes: &Lanes<'_>,
        (occupancy, traits): (&[Occupancy; CHUNK], &[Traits; CHUNK]),
        masks: &Masks,
        environment: &[Environment],
    ) -> Chunk<u32> {
        // A local copy tells the compiler that the rates do not change within the loop.
        let cx = &{ self.cx };
        let lanes @ Lanes { first, count, .. } = *lanes;
        let mut copies = (None, None, None);
        let vitals = chunk_ref(&self.planes.vitals[first..], count, &mut copies.0);
        let ground = chunk_ref(&self.planes.ground[first..], count, &mut copies.1);
        let environment = chunk_ref(environment, count, &mut copies.2);
        let mut physiology = Chunk::of(Physiology(0));
        match self.adjusted.physiology {
            Some(plane) => load_into(&mut physiology, plane, first, count),
            None => look_up_physiologies(&mut physiology, self.physiologies, occupancy),
        }
        prefetch(vitals);
        let mut chances = Chunk::of(0);
        if let Some(plane) = self.adjusted.division {
            load_into(&mut chances, plane, first, count);
        } else {
            for nth in 0..CHUNK {
                chances[nth] = division_chance(&cx.rates, physiology[nth], environment[nth].dose());
            }
        }
        let (mut sensed, mut unmet) = ([Chunk::of(0); 4], Chunk::of(0));
        let [a, b, c, d] = &mut sensed;
        for nth in 0..CHUNK {
            let (near, decision_draw) =
                (near_at(masks, nth), cx.draw(FOR_DECISION, lanes.position(nth)));
            let words = (vitals[nth], traits[nth], ground[nth]);
            [a[nth], b[nth], c[nth], d[nth]] =
                senses(vitals[nth], ground[nth], near, environment[nth], decision_draw);
            unmet[nth] = unmet_requirements(&cx.rates, words, near, chances[nth], decision_draw).0;
        }
        prefetch(ground);
        match self.adjusted.blocked_rules {
            None => self.match_rules(simd, occupancy, &sensed, &unmet, None),
            Some(plane) => {
                let blocked = load_and_prefetch(&plane[first..], count);
                self.match_rules(simd, occupancy, &sensed, &unmet, Some(&blocked))
            }
        }
    }

    /// Finds each cell's first matching rule. Each species in a vector is run on all of its lanes,
    /// and the result is kept for its own cells.
    #[inline(always)]
    fn match_rules<S: Simd>(
        &self,
        simd: S,
        occupancy: &[Occupancy; CHUNK],
        sensed: &[Chunk<u32>; 4],
        unmet: &Chunk<u32>,
        blocked: Option<&[u32; CHUNK]>,
    ) -> Chunk<u32> {
        let mut rules = Chunk::of(0);
        for SpeciesLanes { slot, lanes, kin } in species_lanes(simd, occupancy) {
            let vector = |words: &[u32; CHUNK]| S::u32s::from_slice(simd, &words[lanes.clone()]);
            let sensed =
                [vector(&sensed[0]), vector(&sensed[1]), vector(&sensed[2]), vector(&sensed[3])];
            let (genome, blocked) = (&self.species[slot], blocked.map(vector));
            let chosen = first_matching_rule(simd, genome, sensed, vector(unmet), blocked);
            kin.select(chosen, vector(&rules)).store_slice(&mut rules[lanes]);
        }
        rules
    }

    #[inline(always)]
    fn aim(
        &self,
        lanes: &Lanes<'_>,
        (occupancy, vitals): (&[Occupancy; CHUNK], &[Vitals; CHUNK]),
        masks: &Masks,
        rules: &Chunk<u32>,
    ) -> Chunk<u8> {
        let (cx, lanes) = (&{ self.cx }, *lanes);
        let mut chosen_intents = Chunk::of(0);
        for nth in 0..CHUNK {
            let draw = cx.draw(FOR_AIM, lanes.position(nth));
            let intent =
                aim(&cx.rates, Rule(rules[nth]), vitals[nth].heading(), near_at(masks, nth), draw);
            chosen_intents[nth] = select(0, intent.0, occupancy[nth].alive() != 0) as u8;
        }
        chosen_intents
    }

    /// The size of a bite or a gift.
    #[inline(always)]
    fn amount(&self, at: [u32; 2], intent: Intent, prey: u32) -> u32 {
        let (Context { world, rates, .. }, attacks) = (&self.cx, intent.action() == ATTACK);
        let here = world.index_at(at);
        let donor = select(here, world.index_at(neighbour(world, at, intent.direction())), attacks);
        // A bite is computed for a giver too, and discarded. With no prey it would overflow.
        let prey = select(1, prey.count_ones(), attacks);
        let (traits, draw) = (&self.planes.traits, self.cx.draw(FOR_BITE, world.position_at(at)));
        let bite = self.rules_version.bite(rates, traits[here], traits[donor], prey, draw);
        bite_or_gift(rates, intent.action(), bite, self.planes.vitals[donor].energy())
    }
}
