//! When a species table is collected. How it is laid out is each backend's own affair.
//!
//! A collection hands the new species to the host and frees the slots of the extinct. Every census
//! is one, and there are more in between if many species are born. None of it reaches the world.

use crate::common::error::Error;
use crate::model::layout::RESERVED_SLOTS;
use crate::model::world::World;

/// How full a table is.
#[derive(Clone, Copy)]
pub(crate) struct TableUse {
    /// The most slots that the table can grow to.
    pub most: u32,
    /// The open slots that the last collection left taken.
    pub living: u32,
    /// Those that have been taken since.
    pub born: u32,
}

impl TableUse {
    pub fn new(most: u32) -> Self {
        Self { most, living: 0, born: 0 }
    }

    pub fn taken(&self) -> u32 {
        RESERVED_SLOTS + self.living + self.born
    }

    /// A collection reads the whole world and table, so it waits for births in proportion.
    pub fn collection_due(&self, world: &World) -> bool {
        let worth_it = (2 * self.living).max(world.padded_area / 32).max(1024);
        self.born > worth_it.min(self.most.saturating_sub(RESERVED_SLOTS + self.living) / 2)
    }

    /// The length to grow to for `more` species, with room to spare if there is any.
    pub fn length_for(&self, more: u32) -> u32 {
        (self.taken().saturating_add(more).saturating_mul(2)).min(self.most)
    }

    pub fn check_room(&self, more: u32) -> Result<(), Error> {
        match self.taken().saturating_add(more) <= self.most {
            true => Ok(()),
            false => Err(Error::TooManySpecies { most: self.most }),
        }
    }
}
