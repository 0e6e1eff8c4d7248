//! How full a species table is, and when to grow or collect it.
//!
//! A collection hands the new species to the host and frees the slots of extinct ones. Every census
//! does one, and there are more in between if many species are born. Collections never change a
//! history.

use crate::common::error::Error;
use crate::model::layout::RESERVED_SLOTS;
use crate::model::world::World;

/// How full a table is.
#[derive(Clone, Copy)]
pub(crate) struct TableUse {
    /// The most slots that the table can grow to.
    pub most: u32,
    /// Unreserved slots that were still in use after the last collection.
    pub living: u32,
    /// Slots taken since that collection.
    pub born: u32,
}

impl TableUse {
    pub fn new(most: u32) -> Self {
        Self { most, living: 0, born: 0 }
    }

    pub fn taken(&self) -> u32 {
        RESERVED_SLOTS + self.living + self.born
    }

    /// A collection reads the whole world and table, so it is due only once the number of new
    /// species is in proportion to their sizes, or they fill half of the space left.
    pub fn collection_due(&self, world: &World) -> bool {
        let worthwhile = (2 * self.living).max(world.padded_area / 32).max(1024);
        self.born > worthwhile.min(self.most.saturating_sub(RESERVED_SLOTS + self.living) / 2)
    }

    /// The length to grow to for `more` species: twice what is needed, if the limit allows.
    pub fn length_for(&self, more: u32) -> u32 {
        (self.taken().saturating_add(more).saturating_mul(2)).min(self.most)
    }

    pub fn check_capacity(&self, more: u32) -> Result<(), Error> {
        match self.taken().saturating_add(more) <= self.most {
            true => Ok(()),
            false => Err(Error::TooManySpecies { most: self.most }),
        }
    }
}
