//! The four planes in memory: a whole world, a band of it for one thread, or a copy of a part. A
//! plane is an array with one word for each position.

use std::ops::Range;

use bytemuck::zeroed_vec;
use rayon::prelude::*;

use crate::model::layout::{Ground, Occupancy, Traits, Vitals};
use crate::model::rules::apply::Arrival;
use crate::model::rules::edit::WordsMut;

pub struct Planes {
    pub occupancy: Vec<Occupancy>,
    pub vitals: Vec<Vitals>,
    pub traits: Vec<Traits>,
    pub ground: Vec<Ground>,
}

/// The same range of each plane.
pub struct Band<'a> {
    /// The index of its first position in the planes.
    pub start: usize,
    pub occupancy: &'a mut [Occupancy],
    pub vitals: &'a mut [Vitals],
    pub traits: &'a mut [Traits],
    pub ground: &'a mut [Ground],
}

impl Planes {
    pub fn new(area: usize) -> Self {
        Self {
            occupancy: zeroed_vec(area),
            vitals: zeroed_vec(area),
            traits: zeroed_vec(area),
            ground: zeroed_vec(area),
        }
    }

    #[inline(always)]
    pub fn words(&self, index: usize) -> (Occupancy, Vitals, Traits, Ground) {
        (self.occupancy[index], self.vitals[index], self.traits[index], self.ground[index])
    }

    /// A copy of these ranges, joined end to end.
    pub fn copy_ranges(&self, ranges: &[Range<usize>]) -> Self {
        fn join<T: Copy>(plane: &[T], ranges: &[Range<usize>]) -> Vec<T> {
            ranges.iter().map(|indices| &plane[indices.clone()]).collect::<Vec<_>>().concat()
        }
        Self {
            occupancy: join(&self.occupancy, ranges),
            vitals: join(&self.vitals, ranges),
            traits: join(&self.traits, ranges),
            ground: join(&self.ground, ranges),
        }
    }

    /// Undoes [`Self::copy_ranges`].
    pub fn overwrite(&mut self, start: usize, excerpt: &Self) {
        let indices = start..start + excerpt.occupancy.len();
        self.occupancy[indices.clone()].copy_from_slice(&excerpt.occupancy);
        self.vitals[indices.clone()].copy_from_slice(&excerpt.vitals);
        self.traits[indices.clone()].copy_from_slice(&excerpt.traits);
        self.ground[indices].copy_from_slice(&excerpt.ground);
    }

    pub fn whole(&mut self) -> Band<'_> {
        let Self { occupancy, vitals, traits, ground } = self;
        Band { start: 0, occupancy, vitals, traits, ground }
    }

    pub fn bands(&mut self, length: usize) -> impl IndexedParallelIterator<Item = Band<'_>> {
        let planes = (
            self.occupancy.par_chunks_mut(length),
            self.vitals.par_chunks_mut(length),
            self.traits.par_chunks_mut(length),
            self.ground.par_chunks_mut(length),
        );
        planes.into_par_iter().enumerate().map(move |(nth, (occupancy, vitals, traits, ground))| {
            Band { start: nth * length, occupancy, vitals, traits, ground }
        })
    }
}

impl Band<'_> {
    #[inline(always)]
    pub fn words(&mut self, offset: usize) -> WordsMut<'_> {
        let Self { occupancy, vitals, traits, ground, .. } = self;
        (&mut occupancy[offset], &mut vitals[offset], &mut traits[offset], &mut ground[offset])
    }

    pub fn split_at(&mut self, offset: usize) -> (Band<'_>, Band<'_>) {
        let (occupancy, vitals) =
            (self.occupancy.split_at_mut(offset), self.vitals.split_at_mut(offset));
        let (traits, ground) = (self.traits.split_at_mut(offset), self.ground.split_at_mut(offset));
        let band = |start, occupancy, vitals, traits, ground| Band {
            start,
            occupancy,
            vitals,
            traits,
            ground,
        };
        (
            band(self.start, occupancy.0, vitals.0, traits.0, ground.0),
            band(self.start + offset, occupancy.1, vitals.1, traits.1, ground.1),
        )
    }

    /// Writes a mover or child at `index` of the planes, if that is in this band. Returns whether
    /// it is.
    #[inline(always)]
    pub fn place(&mut self, index: usize, arrival: &Arrival) -> bool {
        let offset = index.wrapping_sub(self.start);
        let inside = offset < self.occupancy.len();
        if inside {
            let (occupancy, vitals, traits, _) = self.words(offset);
            (*occupancy, *vitals, *traits) = (arrival.occupancy, arrival.vitals, arrival.traits);
        }
        inside
    }
}

/// The last tick's intermediate results for some positions, a byte each.
pub(crate) struct Scratch {
    pub intents: Vec<u8>,
    pub amounts: Vec<u8>,
    pub claims: Vec<u8>,
}
