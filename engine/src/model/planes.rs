//! The planes in memory: a whole world, a band of it for one thread, or a copy of a part. A plane is
//! an array with one word for each position.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut, cast_vec, zeroed_vec};
use rayon::prelude::*;

use crate::model::declared::kernel::Plane;
use crate::model::declared::plane_layout::PlaneLayout;
use crate::model::layout::{Ground, Occupancy, Traits, Vitals};
use crate::model::rules::apply::Arrival;
use crate::model::rules::edit::WordsMut;

#[derive(Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct Planes {
    #[cfg_attr(feature = "wire", serde(with = "crate::common::wire::array"))]
    pub occupancy: Vec<Occupancy>,
    #[cfg_attr(feature = "wire", serde(with = "crate::common::wire::array"))]
    pub vitals: Vec<Vitals>,
    #[cfg_attr(feature = "wire", serde(with = "crate::common::wire::array"))]
    pub traits: Vec<Traits>,
    #[cfg_attr(feature = "wire", serde(with = "crate::common::wire::array"))]
    pub ground: Vec<Ground>,
    pub variables: Vec<Vec<u32>>,
    pub fields: Vec<Vec<u32>>,
    /// A copy of a part has none.
    pub scratch: Vec<Vec<u32>>,
    /// In a copy from a world in strips, whose slots may not fit occupancy: each position's slot.
    #[cfg_attr(feature = "wire", serde(with = "crate::common::wire::array"))]
    pub slots: Vec<u32>,
}

/// The same range of each plane.
pub struct Band<'a> {
    /// The index of its first position in the planes.
    pub start: usize,
    pub occupancy: &'a mut [Occupancy],
    pub vitals: &'a mut [Vitals],
    pub traits: &'a mut [Traits],
    pub ground: &'a mut [Ground],
    pub variables: Vec<&'a mut [u32]>,
    pub fields: Vec<&'a mut [u32]>,
    pub scratch: Vec<&'a mut [u32]>,
}

/// Defines the methods that find a plane by its name.
macro_rules! planes_by_name {
    () => {
        #[inline(always)]
        pub fn plane(&self, plane: Plane) -> &[u32] {
            match plane {
                Plane::Occupancy => cast_slice(&self.occupancy[..]),
                Plane::Vitals => cast_slice(&self.vitals[..]),
                Plane::Traits => cast_slice(&self.traits[..]),
                Plane::Ground => cast_slice(&self.ground[..]),
                Plane::Variables(nth) => &self.variables[nth as usize][..],
                Plane::Fields(nth) => &self.fields[nth as usize][..],
                Plane::Scratch(nth) => &self.scratch[nth as usize][..],
            }
        }

        #[inline(always)]
        pub fn plane_mut(&mut self, plane: Plane) -> &mut [u32] {
            match plane {
                Plane::Occupancy => cast_slice_mut(&mut self.occupancy[..]),
                Plane::Vitals => cast_slice_mut(&mut self.vitals[..]),
                Plane::Traits => cast_slice_mut(&mut self.traits[..]),
                Plane::Ground => cast_slice_mut(&mut self.ground[..]),
                Plane::Variables(nth) => &mut self.variables[nth as usize][..],
                Plane::Fields(nth) => &mut self.fields[nth as usize][..],
                Plane::Scratch(nth) => &mut self.scratch[nth as usize][..],
            }
        }
    };
}

/// The planes that hold a world's state, which are all but the scratch planes.
pub fn state_planes(variables: usize, fields: usize) -> impl Iterator<Item = Plane> + Clone {
    [Plane::Occupancy, Plane::Vitals, Plane::Traits, Plane::Ground]
        .into_iter()
        .chain((0..variables as u8).map(Plane::Variables))
        .chain((0..fields as u8).map(Plane::Fields))
}

impl Planes {
    pub fn new(area: usize, layout: PlaneLayout) -> Self {
        let several = |planes: u8| (0..planes).map(|_| zeroed_vec(area)).collect();
        Self {
            occupancy: zeroed_vec(area),
            vitals: zeroed_vec(area),
            traits: zeroed_vec(area),
            ground: zeroed_vec(area),
            variables: several(layout.variables),
            fields: several(layout.fields),
            scratch: several(layout.scratch),
            slots: Vec::new(),
        }
    }

    planes_by_name!();

    /// Puts other words in a plane's place, and returns those that were there.
    pub fn replace(&mut self, plane: Plane, words: Vec<u32>) -> Vec<u32> {
        fn replace<T: Pod>(plane: &mut Vec<T>, words: Vec<u32>) -> Vec<u32> {
            cast_vec(std::mem::replace(plane, cast_vec(words)))
        }
        match plane {
            Plane::Occupancy => replace(&mut self.occupancy, words),
            Plane::Vitals => replace(&mut self.vitals, words),
            Plane::Traits => replace(&mut self.traits, words),
            Plane::Ground => replace(&mut self.ground, words),
            Plane::Variables(nth) => replace(&mut self.variables[nth as usize], words),
            Plane::Fields(nth) => replace(&mut self.fields[nth as usize], words),
            Plane::Scratch(nth) => replace(&mut self.scratch[nth as usize], words),
        }
    }

    /// One plane, at this length. It keeps its memory if that is enough, since filling new memory
    /// would take longer than a transfer.
    pub fn with_length(&mut self, plane: Plane, length: usize) -> &mut [u32] {
        let mut words = self.replace(plane, Vec::new());
        if words.capacity() < length {
            words = zeroed_vec(length)
        } else {
            words.resize(length, 0)
        }
        self.replace(plane, words);
        self.plane_mut(plane)
    }

    /// The positions of a copy, in which planes that were not asked for are empty.
    pub fn positions(&self) -> usize {
        self.state_planes().map(|plane| self.plane(plane).len()).fold(0, usize::max)
    }

    /// The slot of the cell at an offset.
    #[inline]
    pub fn slot(&self, offset: usize) -> usize {
        self.slots.get(offset).copied().unwrap_or_else(|| self.occupancy[offset].slot()) as usize
    }

    pub fn set_slot(&mut self, offset: usize, slot: u32) {
        match self.slots.get_mut(offset) {
            Some(own) => *own = slot,
            None => self.occupancy[offset] = self.occupancy[offset].with_slot(slot),
        }
    }

    /// Every plane, with the scratch planes.
    pub fn all_planes(&self) -> impl Iterator<Item = Plane> + use<> {
        self.state_planes().chain((0..self.scratch.len() as u8).map(Plane::Scratch))
    }

    /// Joins a copy of the same planes to the end of this one.
    pub fn append(&mut self, mut other: Self) {
        for plane in other.all_planes() {
            let (mut words, more) =
                (self.replace(plane, Vec::new()), other.replace(plane, Vec::new()));
            if words.is_empty() {
                words = more
            } else {
                words.extend(more)
            }
            self.replace(plane, words);
        }
        self.slots.append(&mut other.slots);
    }

    pub fn state_planes(&self) -> impl Iterator<Item = Plane> + Clone + use<> {
        state_planes(self.variables.len(), self.fields.len())
    }

    #[inline(always)]
    pub fn words(&self, index: usize) -> (Occupancy, Vitals, Traits, Ground) {
        (self.occupancy[index], self.vitals[index], self.traits[index], self.ground[index])
    }

    /// A copy of these ranges, joined end to end. An empty plane stays empty.
    pub fn copy_ranges(&self, ranges: &[Range<usize>]) -> Self {
        fn join<T: Copy>(plane: &[T], ranges: &[Range<usize>]) -> Vec<T> {
            let ranges = if plane.is_empty() { &[] } else { ranges };
            ranges.iter().map(|indices| &plane[indices.clone()]).collect::<Vec<_>>().concat()
        }
        Self {
            occupancy: join(&self.occupancy, ranges),
            vitals: join(&self.vitals, ranges),
            traits: join(&self.traits, ranges),
            ground: join(&self.ground, ranges),
            variables: self.variables.iter().map(|plane| join(plane, ranges)).collect(),
            fields: self.fields.iter().map(|plane| join(plane, ranges)).collect(),
            scratch: Vec::new(),
            slots: join(&self.slots, ranges),
        }
    }

    /// Undoes [`Self::copy_ranges`].
    pub fn overwrite(&mut self, start: usize, excerpt: &Self) {
        for plane in excerpt.state_planes() {
            let words = excerpt.plane(plane);
            self.plane_mut(plane)[start..][..words.len()].copy_from_slice(words);
        }
    }

    pub fn whole(&mut self) -> Band<'_> {
        fn slices(planes: &mut [Vec<u32>]) -> Vec<&mut [u32]> {
            planes.iter_mut().map(Vec::as_mut_slice).collect()
        }
        let Self { occupancy, vitals, traits, ground, variables, fields, scratch, .. } = self;
        let [variables, fields, scratch] = [slices(variables), slices(fields), slices(scratch)];
        Band { start: 0, occupancy, vitals, traits, ground, variables, fields, scratch }
    }

    pub fn bands(&mut self, length: usize) -> impl IndexedParallelIterator<Item = Band<'_>> {
        self.whole().divided(length).into_par_iter()
    }
}

impl<'a> Band<'a> {
    planes_by_name!();

    #[inline(always)]
    pub fn words(&mut self, offset: usize) -> WordsMut<'_> {
        let Self { occupancy, vitals, traits, ground, .. } = self;
        (&mut occupancy[offset], &mut vitals[offset], &mut traits[offset], &mut ground[offset])
    }

    /// Splits off its first `length` positions, or all if it has fewer.
    pub fn take_front(&mut self, length: usize) -> Self {
        fn front<'a, T>(plane: &mut &'a mut [T], length: usize) -> &'a mut [T] {
            plane.split_off_mut(..length).unwrap_or_default()
        }
        let length = length.min(self.occupancy.len());
        let fronts = |planes: &mut [&'a mut [u32]]| {
            planes.iter_mut().map(|plane| front(plane, length)).collect()
        };
        self.start += length;
        Self {
            start: self.start - length,
            occupancy: front(&mut self.occupancy, length),
            vitals: front(&mut self.vitals, length),
            traits: front(&mut self.traits, length),
            ground: front(&mut self.ground, length),
            variables: fronts(&mut self.variables),
            fields: fronts(&mut self.fields),
            scratch: fronts(&mut self.scratch),
        }
    }

    /// Cuts it into bands of this length, of which the last may be shorter.
    pub fn divided(mut self, length: usize) -> Vec<Self> {
        (0..self.occupancy.len().div_ceil(length)).map(|_| self.take_front(length)).collect()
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
#[derive(Default)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Scratch {
    pub intents: Vec<u8>,
    pub amounts: Vec<u8>,
    pub claims: Vec<u8>,
}
