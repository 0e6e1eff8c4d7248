//! The first half of the intent pass: each cell of a chunk senses, and chooses a rule.

use fearless_simd::prelude::*;

use super::intent::LineInputs;
use super::lines::Lanes;
use super::rows::*;
use super::table::Table;
use crate::model::layout::*;
use crate::model::rules::decision::nibbles;
use crate::model::rules::intent::{own_situation, sense_list, situation};
use crate::model::rules::neighbours::{Neighbourhood, block_diagonals, classify_neighbours};
use crate::model::rules::random::FOR_DECISION;

/// The cells of one species within one vector of bytes.
#[derive(Clone, Copy, Default)]
struct Group {
    slot: u32,
    /// The vector's first lane, and a bit for each lane from there on.
    start: u32,
    members: u64,
}

/// What is known of each cell of a chunk. It is all stale where no cell lives.
pub struct Chooser {
    /// Its `Choice` if it is ready to divide, and if it is not. That matters to few cells, so it is
    /// found out when they aim.
    pub choices: Chunk<u8>,
    pub fallbacks: Chunk<u8>,
    /// The fields of its [`Neighbourhood`].
    pub space: Chunk<u8>,
    pub kin: Chunk<u8>,
    pub prey: Chunk<u8>,
    cells: Chunk<u8>,
    pub headings: Chunk<u8>,
    situations: Chunk<u8>,
    /// The rules that no adjustment blocks.
    unblocked: Chunk<u8>,
    /// The sense of each fact that some species in the chunk tests.
    sensed: [Chunk<i16>; THRESHOLDS as usize],
    groups: [Group; CHUNK],
}

impl Chooser {
    #[inline(always)]
    pub fn new() -> Self {
        let zeros = Chunk::of(0);
        Self {
            choices: zeros,
            fallbacks: zeros,
            space: zeros,
            kin: zeros,
            prey: zeros,
            cells: zeros,
            headings: zeros,
            situations: zeros,
            unblocked: Chunk::of(u8::MAX),
            sensed: [Chunk::of(0); _],
            groups: [Group::default(); _],
        }
    }

    /// Works out a chunk, and returns whether it has any cell.
    #[inline(always)]
    pub fn choose<S: Simd>(
        &mut self,
        simd: S,
        inputs: &LineInputs<'_>,
        lanes: &Lanes<'_>,
        surfaces: &Chunk<u8>,
    ) -> bool {
        let (LineInputs { setting, planes, .. }, Lanes { first, count, .. }) = (inputs, *lanes);
        // Prefetches run a row ahead, since a bite reads its victim. The window is a row ahead already.
        let pitch = setting.cx.world.pitch;
        prefetch_ahead(&planes.occupancy, first, 2 * pitch);
        let mut copies = (None, None, None, None, None);
        let occupancy = chunk_ref(&planes.occupancy[first..], count, &mut copies.0);
        let groups = self.group_by_species(simd, occupancy, surfaces);
        if groups == 0 {
            return false;
        }
        let vitals = chunk_ref(&planes.vitals[first..], count, &mut copies.1);
        let traits = chunk_ref(&planes.traits[first..], count, &mut copies.2);
        let ground = chunk_ref(&planes.ground[first..], count, &mut copies.3);
        let environment = chunk_ref(lanes.of(inputs.environment), count, &mut copies.4);
        let mut tested = 0;
        for group in &self.groups[..groups] {
            tested |= setting.table.decisions[group.slot as usize].tested;
        }
        prefetch_ahead(&planes.traits, first, pitch);
        self.look_around(inputs, lanes, (vitals, traits, ground));
        prefetch_ahead(&planes.vitals, first, pitch);
        // A local copy tells the compiler that the key does not change within the loop.
        let (cx, lanes) = (&{ *setting.cx }, *lanes);
        let cells = self.cells;
        self.sense(
            tested,
            #[inline(always)]
            |nth| {
                let near = Neighbourhood { cells: cells[nth].into(), ..Neighbourhood::default() };
                let draw = lanes.draw(cx, FOR_DECISION, nth);
                sense_list(vitals[nth], ground[nth], near, environment[nth], draw)
            },
        );
        prefetch_ahead(&planes.ground, first, pitch);
        if let Some(plane) = inputs.adjusted.blocked_rules {
            let blocked = load_and_prefetch(&plane[first..], count);
            for nth in 0..CHUNK {
                self.unblocked[nth] = !blocked[nth] as u8;
            }
        }
        for nth in 0..groups {
            self.match_rules(simd, setting.table, self.groups[nth]);
        }
        true
    }

    /// Lists the groups, and returns how many there are. Relatives live side by side, so they are few.
    #[inline(always)]
    fn group_by_species<S: Simd>(
        &mut self,
        simd: S,
        occupancy: &[Occupancy; CHUNK],
        surfaces: &Chunk<u8>,
    ) -> usize {
        let (cells, mut groups): (&[u32; CHUNK], _) = (bytemuck::cast_ref(occupancy), 0);
        for start in vector_starts::<S>() {
            let is_alive = (vector_at(simd, surfaces, start) & SURFACE_ALIVE as u8).simd_ne(0);
            let mut pending = is_alive.to_bitmask();
            let mut slots = [S::u32s::splat(simd, MAX_SLOTS - 1); 4];
            for (nth, slots) in slots.iter_mut().enumerate() {
                *slots &=
                    S::u32s::from_slice(simd, &cells[start + nth * S::u32s::LEN..][..S::u32s::LEN]);
            }
            let [a, b, c, d] = slots;
            while pending != 0 {
                let slot = occupancy[(start + pending.trailing_zeros() as usize) % CHUNK].slot();
                let halves = [
                    a.simd_eq(slot).narrow(b.simd_eq(slot)),
                    c.simd_eq(slot).narrow(d.simd_eq(slot)),
                ];
                let members = halves[0].narrow(halves[1]).to_bitmask();
                self.groups[groups % CHUNK] = Group { slot, start: start as u32, members };
                (pending, groups) = (pending & !members, groups + 1);
            }
        }
        groups
    }

    /// Finds each cell's neighbourhood and situation.
    #[inline(always)]
    fn look_around(
        &mut self,
        LineInputs { setting, surfaces, .. }: &LineInputs<'_>,
        lanes: &Lanes<'_>,
        (vitals, traits, ground): (&[Vitals; CHUNK], &[Traits; CHUNK], &[Ground; CHUNK]),
    ) {
        let rates = &{ setting.cx.rates };
        let [mut keys, mut own] = [Chunk::of(0); 2];
        for nth in 0..CHUNK {
            keys[nth] = traits[nth].key() as u8;
            self.headings[nth] = vitals[nth].heading() as u8;
            own[nth] = own_situation(rates, (vitals[nth], traits[nth], ground[nth]));
        }
        let (rings, surfaces) = (surfaces.rings(lanes), surfaces.centre(lanes));
        let (reach, wall) = (rates.reach as u8, setting.rules_version.corner_wall());
        for nth in 0..CHUNK {
            let ring = block_diagonals(rings.at(nth), wall);
            let masks = classify_neighbours(ring, surfaces[nth], keys[nth], reach);
            (self.space[nth], self.cells[nth], self.kin[nth], self.prey[nth]) = masks;
            let (space, cells, kin, prey) =
                (masks.0.into(), masks.1.into(), masks.2.into(), masks.3.into());
            self.situations[nth] = situation(own[nth], Neighbourhood { space, cells, kin, prey });
        }
    }

    /// Each fact has its own loop, in which the compiler drops the other senses.
    #[inline(always)]
    fn sense(&mut self, tested: u8, senses: impl Fn(usize) -> [u32; THRESHOLDS as usize]) {
        macro_rules! sense_each {
            ($($fact:literal)*) => {$(
                if tested >> $fact & 1 != 0 {
                    for nth in 0..CHUNK {
                        self.sensed[$fact][nth] = senses(nth)[$fact] as i16;
                    }
                }
            )*};
        }
        sense_each!(0 1 2 3 4 5 6 7);
    }

    /// Runs a group's genome on all the lanes of its vector, and keeps the result for its members.
    #[inline(always)]
    fn match_rules<S: Simd>(&mut self, simd: S, table: &Table, group: Group) {
        let decisions = &table.decisions[group.slot as usize];
        let start = group.start as usize & (CHUNK - S::u8s::LEN);
        let rules = decisions.matching_rules(
            simd,
            nibbles::<S>(vector_at(simd, &self.situations, start)),
            #[inline(always)]
            |fact| {
                let (first, second) =
                    self.sensed[fact][start..][..S::u8s::LEN].split_at(S::i16s::LEN);
                [S::i16s::from_slice(simd, first), S::i16s::from_slice(simd, second)]
            },
        );
        let chosen = decisions.choose(simd, rules & vector_at(simd, &self.unblocked, start));
        let members = S::mask8s::from_bitmask(simd, group.members);
        for (chunk, chosen) in [(&mut self.choices, chosen[0]), (&mut self.fallbacks, chosen[1])] {
            let merged = members.select(chosen, vector_at(simd, chunk, start));
            merged.store_slice(&mut chunk[start..][..S::u8s::LEN]);
        }
    }
}
