//! The species table, which grows when it has no free slot.

use crate::backend::table::TableUse;
use crate::common::error::Result;
use crate::model::layout::{MAX_SLOTS, Origin, Physiology, RESERVED_SLOTS, Species};
use crate::model::rules::collection::list_free;
use crate::model::rules::decision::DecisionTable;

pub struct Table {
    pub species: Vec<Species>,
    pub origins: Vec<Origin>,
    /// A copy of each species' physiology, packed tightly so that it stays in the cache.
    pub physiologies: Vec<Physiology>,
    pub decisions: Vec<DecisionTable>,
    free: Vec<u32>,
    pub used: TableUse,
}

impl Table {
    pub fn new(slots: u32) -> Self {
        let (species, origins, physiologies, decisions, free) = Default::default();
        let mut table = Self {
            species,
            origins,
            physiologies,
            decisions,
            free,
            used: TableUse::new(MAX_SLOTS),
        };
        table.grow(slots as usize);
        table
    }

    fn grow(&mut self, slots: usize) {
        self.species.resize(slots, Species::default());
        self.origins.resize(slots, Origin::default());
        self.physiologies.resize(slots, Physiology(0));
        self.decisions.resize(slots, DecisionTable::default());
        self.free = list_free(&self.species);
    }

    pub fn put(&mut self, slot: u32, species: Species, origin: Origin) {
        let slot = slot as usize;
        (self.species[slot], self.origins[slot]) = (species, origin);
        self.physiologies[slot] = Physiology(species.physiology);
        self.decisions[slot] = DecisionTable::new(&species);
    }

    /// Fills an empty table.
    pub fn replace(&mut self, species: &[Species], origins: &[Origin]) {
        self.grow(self.species.len().max(species.len()));
        for (slot, (species, origin)) in (0..).zip(species.iter().zip(origins)) {
            self.put(slot, *species, *origin);
        }
        self.recount();
    }

    /// Rebuilds the free list and the counts. Call it after freeing slots.
    pub fn recount(&mut self) {
        self.free = list_free(&self.species);
        self.used.living = (self.species.len() - self.free.len()) as u32 - RESERVED_SLOTS;
        self.used.born = 0;
    }

    pub fn take_slot(&mut self) -> Result<u32> {
        loop {
            if let Some(slot) = self.free.pop() {
                self.used.born += 1;
                return Ok(slot);
            }
            self.used.check_capacity(1)?;
            self.grow(self.used.length_for(1) as usize);
        }
    }
}
