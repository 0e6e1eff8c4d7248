//! Runs a model's contacts. The pairs of each contact are gathered into chunks, run and scattered.
//!
//! A thread may write only its own band. So pairs across the edge of a band wait for a round whose
//! bands are shifted by half, and pairs across the edge of the world for one with a single band.

use fearless_simd::{Simd, dispatch};
use rayon::prelude::*;

use super::CpuStepper;
use super::bytecode::Bytecode;
use super::interpreter::{Findings, Inputs, LANES, Lanes, Machine, Runnable, look_up_species};
use super::rows::{
    CHUNK, Chunk, band_length, band_rows, chunks, load_and_prefetch, nonzero_indices, rows_of,
};
use crate::model::declared::kernel::{Claim, Input, Kernel, Place, Plane};
use crate::model::layout::Species;
use crate::model::maps::Maps;
use crate::model::planes::Band;
use crate::model::rules::Context;
use crate::model::rules::directions::{neighbour, opposite};
use crate::model::world::World;

/// A contact that won both of its positions.
#[derive(Clone, Copy)]
struct Pair {
    at: [u32; 2],
    /// Its own index in the planes, and its partner's.
    indices: [u32; 2],
    claim: Claim,
}

impl Pair {
    #[inline(always)]
    fn offset_in(&self, band_start: usize, place: Place) -> usize {
        (self.indices[usize::from(place == Place::Partner)] as usize).wrapping_sub(band_start)
    }
}

/// The pairs whose own position is within `length` of index `start`.
#[inline(always)]
fn find_pairs<S: Simd>(
    simd: S,
    world: &World,
    claims: &[u32],
    start: usize,
    length: usize,
) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for y in rows_of(world, start, length.min(claims.len() - start)) {
        for columns in chunks(world) {
            let first = world.index_at([columns.start as u32, y]);
            let (words, mut is_own) =
                (load_and_prefetch(&claims[first..], columns.len()), Chunk::of(0));
            for nth in 0..CHUNK {
                is_own[nth] = Claim(words[nth]).is_own() as u8;
            }
            for nth in nonzero_indices(simd, &is_own) {
                let (at, claim) = ([(columns.start + nth) as u32, y], Claim(words[nth]));
                let partner = world.index_at(neighbour(world, at, claim.direction()));
                let answer = Claim(claims[partner]);
                if answer.is_neighbours() != 0 && answer.direction() == opposite(claim.direction())
                {
                    pairs.push(Pair { at, indices: [(first + nth) as u32, partner as u32], claim });
                }
            }
        }
    }
    pairs
}

/// What all bands share.
struct ContactsRun<'a> {
    cx: &'a Context,
    contacts: Vec<Runnable<'a>>,
    species: &'a [Species],
    maps: &'a Maps,
    amounts: &'a [u8],
}

impl CpuStepper {
    pub(super) fn run_contacts(&mut self, claims: Plane, kernels: &[Kernel], codes: &[Bytecode]) {
        let Self { cx, simd, planes, table, maps, amounts, .. } = self;
        let contacts =
            kernels.iter().zip(codes).map(|(kernel, code)| Runnable::new(kernel, code, cx, *simd));
        let run = ContactsRun {
            cx,
            contacts: contacts.collect(),
            species: &table.species,
            maps,
            amounts,
        };
        let (world, claims) = (&cx.world, planes.plane(claims));
        let (area, length) = (claims.len(), band_length(world));
        let bands = (0..area.div_ceil(length)).into_par_iter();
        let mut pairs: Vec<_> = bands
            .map(|nth| dispatch!(*simd, simd => find_pairs(simd, world, claims, nth * length, length)))
            .collect();

        let (half, mut findings) = (world.index_at([0, band_rows(world) / 2]), Vec::new());
        // In each round, the length of the first band and that of the others.
        for (round, (first, length)) in
            [(length, length), (half, length), (area, area)].into_iter().enumerate()
        {
            if pairs.iter().all(Vec::is_empty) {
                break;
            }
            let mut rest = planes.whole();
            let mut bands = vec![rest.take_front(first)];
            bands.extend(rest.divided(length));
            if round > 0 {
                for pair in std::mem::replace(&mut pairs, vec![Vec::new(); bands.len()]).concat() {
                    pairs[(pair.indices[0] as usize + length - first) / length].push(pair);
                }
            }
            let work = bands.into_par_iter().zip(&mut pairs).filter(|(_, pairs)| !pairs.is_empty());
            findings.par_extend(work.map(|(band, pairs)| run.run_band(band, pairs)));
        }
        findings.into_iter().for_each(|findings| self.add_findings(findings));
    }
}

impl ContactsRun<'_> {
    /// Runs the pairs that lie within the band, and leaves the others.
    fn run_band(&self, mut band: Band<'_>, pairs: &mut Vec<Pair>) -> Findings {
        let mut by_contact = vec![Vec::new(); self.contacts.len()];
        pairs.retain(|pair| {
            let is_inside = pair.offset_in(band.start, Place::Partner) < band.occupancy.len();
            if let (true, Some(pairs)) =
                (is_inside, by_contact.get_mut(pair.claim.contact() as usize))
            {
                pairs.push(*pair);
            }
            !is_inside
        });
        let mut findings = Findings::default();
        for (runnable, pairs) in
            self.contacts.iter().zip(by_contact).filter(|(_, pairs)| !pairs.is_empty())
        {
            let mut memory = runnable.memory();
            let mut machine = Machine::new(&mut memory);
            let mut sums = vec![0; runnable.kernel.effects.len()];
            let is_own = |pair: &Pair| self.cx.world.own_rows().contains(&pair.at[1]);
            let alike = pairs.chunk_by(|a, b| is_own(a) == is_own(b));
            for pairs in alike.flat_map(|pairs| pairs.chunks(LANES)) {
                let counted = if is_own(&pairs[0]) { &mut sums[..] } else { &mut [] };
                machine.run(
                    runnable,
                    &Gathered { run: self, band: &band, pairs },
                    pairs.len(),
                    counted,
                );
                for (output, plane, place) in runnable.kernel.stores() {
                    let (start, words) = (band.start, band.plane_mut(plane));
                    for (pair, &word) in pairs.iter().zip(machine.output(runnable, output)) {
                        words[pair.offset_in(start, place)] = word;
                    }
                }
                let lanes = machine.listed(runnable, pairs.len());
                findings.listed.extend(lanes.map(|lane| self.cx.world.position_at(pairs[lane].at)));
            }
            findings.count(runnable.kernel, &sums);
        }
        findings
    }
}

/// Up to [`LANES`] pairs of one contact.
struct Gathered<'a> {
    run: &'a ContactsRun<'a>,
    band: &'a Band<'a>,
    pairs: &'a [Pair],
}

impl Gathered<'_> {
    fn gather(&self, lanes: &mut Lanes, word: impl Fn(&Pair) -> u32) {
        lanes.iter_mut().zip(self.pairs).for_each(|(lane, pair)| *lane = word(pair));
    }
}

impl Inputs for Gathered<'_> {
    fn read<'a>(&'a self, input: Input, copy: &'a mut Lanes) -> &'a Lanes {
        let ContactsRun { cx, species, maps, amounts, .. } = self.run;
        match input {
            Input::Word(plane, place) => {
                let words = self.band.plane(plane);
                self.gather(copy, |pair| words[pair.offset_in(self.band.start, place)]);
            }
            Input::Species(nth, place) => {
                self.read(Input::Word(Plane::Occupancy, place), copy);
                look_up_species(species, nth, &mut copy[..self.pairs.len()]);
            }
            Input::X => self.gather(copy, |pair| pair.at[0]),
            Input::Y => self.gather(copy, |pair| cx.world.whole_row(pair.at[1])),
            Input::Map(_) => {
                self.gather(copy, |pair| {
                    maps.environment(pair.at, cx.tick.winter, cx.tick.map_dither).0
                });
            }
            Input::Amount => self.gather(copy, |pair| amounts[pair.indices[0] as usize].into()),
            Input::Direction => self.gather(copy, |pair| pair.claim.direction()),
            Input::Selected => copy.fill(1),
            // These are scalars.
            Input::Tick(_) | Input::Rate(_) => {}
        }
        copy
    }
}
