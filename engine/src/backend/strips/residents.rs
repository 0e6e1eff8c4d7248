//! Which species of the world is in each slot of a strip's table.
//!
//! A species has one **home**: the strip in whose own rows it was born, or to which it was loaded. Its
//! slot there gives its slot in the world. In any other strip it is a **guest**, and its home has **lent**
//! it. A home keeps the slot of a lent species, even if it has no cell of it.

use std::collections::{HashMap, HashSet};

use crate::model::layout::{NO_PARENT, NewSpecies, Origin, RESERVED_SLOTS, Species};

/// The home of a species that was born in a halo, until the strip that owns its birthplace confirms
/// it. One from the rows that have gone wrong is never confirmed, and no own row ever has a cell of it.
pub const UNCONFIRMED: u32 = u32::MAX;
/// Marks a parent that is already a slot of the world. Only a loaded table has those.
pub const IN_WORLD: u32 = 1 << 31;

/// The slots of the world are those of its strips, interleaved. The reserved ones are in every strip.
#[derive(Clone, Copy)]
pub struct Numbering {
    pub strips: usize,
}

impl Numbering {
    pub fn in_world(self, strip: usize, slot: usize) -> usize {
        let reserved = RESERVED_SLOTS as usize;
        slot.checked_sub(reserved).map_or(slot, |open| reserved + open * self.strips + strip)
    }

    /// Undoes [`Self::in_world`]. The reserved slots are at home in the first strip.
    pub fn home(self, slot: usize) -> (usize, usize) {
        let reserved = RESERVED_SLOTS as usize;
        let in_strip = |open| (open % self.strips, reserved + open / self.strips);
        slot.checked_sub(reserved).map_or((0, slot), in_strip)
    }
}

/// A species on its way to another strip.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub struct Migrant {
    /// In the sender's table.
    pub slot: u32,
    /// Its slot in the world, or [`UNCONFIRMED`].
    pub home: u32,
    pub species: Species,
    pub origin: Origin,
}

/// Gives the slot in the world for each slot of one strip.
#[derive(Clone)]
pub struct Homes {
    numbering: Numbering,
    strip: usize,
    /// By slot. It is zero, or beyond the end, for one that is no guest's.
    of_guests: Vec<u32>,
}

impl Homes {
    pub fn is_guest(&self, slot: u32) -> bool {
        self.of_guests.get(slot as usize).is_some_and(|&home| home != 0)
    }

    pub fn of(&self, slot: u32) -> u32 {
        match self.is_guest(slot) {
            true => self.of_guests[slot as usize],
            false => self.numbering.in_world(self.strip, slot as usize) as u32,
        }
    }

    /// The origin, with a slot of the world for its parent.
    pub fn with_parent(&self, origin: Origin) -> Origin {
        let parent = match origin.parent {
            NO_PARENT => NO_PARENT,
            parent @ IN_WORLD.. => parent - IN_WORLD,
            parent => self.of(parent),
        };
        Origin { parent, ..origin }
    }

    /// Keeps the new species whose home this is, and gives them slots of the world.
    pub fn own_new_species(&self, mut list: Vec<NewSpecies>) -> Vec<NewSpecies> {
        let (mut read, mut kept) = (0, 0);
        while let Some(&entry) = list.get(read) {
            let length = 1 + entry.is_extended as usize;
            if !self.is_guest(entry.slot) && (entry.slot >= RESERVED_SLOTS || self.strip == 0) {
                list.copy_within(read..read + length, kept);
                (list[kept].slot, list[kept].origin) =
                    (self.of(entry.slot), self.with_parent(entry.origin));
                kept += length;
            }
            read += length;
        }
        list.truncate(kept);
        list
    }
}

pub struct Residents {
    pub homes: Homes,
    guests: Vec<u32>,
    /// The slot of each confirmed guest, by its slot in the world.
    by_home: HashMap<u32, u32>,
    pub lent: HashSet<u32>,
    /// By slot, a bit for each side whose neighbour has been sent that species since the last collection.
    sent: Vec<u8>,
}

impl Residents {
    pub fn new((numbering, strip): (Numbering, usize)) -> Self {
        let homes = Homes { numbering, strip, of_guests: Vec::new() };
        let (guests, by_home, lent, sent) = Default::default();
        Self { homes, guests, by_home, lent, sent }
    }

    /// The slot that a species of the world has here, if it has one.
    pub fn slot_of(&self, home: u32) -> Option<u32> {
        match self.homes.numbering.home(home as usize) {
            (strip, slot) if strip == self.homes.strip => Some(slot as u32),
            _ => self.by_home.get(&home).copied(),
        }
    }

    pub fn admit(&mut self, slot: u32, home: u32) {
        let of_guests = &mut self.homes.of_guests;
        of_guests.resize(of_guests.len().max(slot as usize + 1), 0);
        if std::mem::replace(&mut of_guests[slot as usize], home) == 0 {
            self.guests.push(slot);
        }
        if home != UNCONFIRMED {
            self.by_home.insert(home, slot);
        }
    }

    /// Notes that the neighbour on a side is sent a species, and says whether that is news to it.
    pub fn is_first_sending(&mut self, slot: u32, side: usize) -> bool {
        self.sent.resize(self.sent.len().max(slot as usize + 1), 0);
        let sides = &mut self.sent[slot as usize];
        std::mem::replace(sides, *sides | 1 << side) & 1 << side == 0
    }

    /// Packs the species in a slot for another strip.
    pub fn lend(&mut self, slot: u32, (species, origin): (Species, Origin)) -> Migrant {
        if !self.homes.is_guest(slot) {
            self.lent.insert(slot);
        }
        Migrant { slot, home: self.homes.of(slot), species, origin }
    }

    /// Takes the guests out of a count by slot. Gives the home and the cells of each that has any.
    /// After a collection the others have lost their slots.
    pub fn take_guests(&mut self, cells: &mut [u32], is_collection: bool) -> Vec<(u32, u32)> {
        let mut living = Vec::new();
        if is_collection {
            self.sent.clear();
        }
        self.guests.retain(|&slot| {
            let home = &mut self.homes.of_guests[slot as usize];
            match std::mem::take(&mut cells[slot as usize]) {
                0 if is_collection => drop(self.by_home.remove(&std::mem::take(home))),
                0 => {}
                cells => living.push((*home, cells)),
            }
            *home != 0
        });
        living
    }
}
