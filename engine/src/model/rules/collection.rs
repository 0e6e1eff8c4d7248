//! The steps of a collection, which keeps the species table short: list the new species for the
//! host, and free the slots of extinct ones.
//!
//! Slots are freed only at a collection, so the host sees every species that was ever born.

use crate::common::wgsl::select;
use crate::model::layout::{LISTED, NewSpecies, Origin, RESERVED_SLOTS, Species, UNLISTED};

pub fn list_new_species(species: &[Species], origins: &[Origin]) -> Vec<NewSpecies> {
    let unlisted = (0..)
        .zip(species.iter().zip(origins))
        .filter(|(_, (species, _))| species.taken == UNLISTED);
    unlisted
        .map(|(slot, (&species, &origin))| NewSpecies {
            species,
            origin,
            slot,
            ..NewSpecies::default()
        })
        .collect()
}

pub fn free_extinct(species: &mut [Species], cell_counts: &[u32]) {
    for (slot, (species, &cell_counts)) in (0..).zip(species.iter_mut().zip(cell_counts)) {
        let kept = select(cell_counts, species.taken, slot < RESERVED_SLOTS);
        species.taken = select(0, LISTED, kept != 0);
    }
}

/// The free slots, highest first, so that the lowest are popped first.
pub fn list_free(species: &[Species]) -> Vec<u32> {
    let open = RESERVED_SLOTS..species.len() as u32;
    open.rev().filter(|&slot| species[slot as usize].taken == 0).collect()
}
