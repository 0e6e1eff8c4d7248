//! What follows a survey, for each slot of the species table.
//!
//! Slots are freed only at a census, so it sees every species that was ever born.

use crate::layout::{LISTED, Newcomer, Origin, Species, UNLISTED};
use crate::twin::select;

pub fn list_newcomers(species: &[Species], origins: &[Origin]) -> Vec<Newcomer> {
    let unlisted = (0..)
        .zip(species.iter().zip(origins))
        .filter(|(_, (species, _))| species.taken == UNLISTED);
    unlisted
        .map(|(slot, (&species, &origin))| Newcomer {
            species,
            origin,
            slot,
            ..Newcomer::default()
        })
        .collect()
}

pub fn free_extinct(species: &mut [Species], heads: &[u32]) {
    for (species, &heads) in species.iter_mut().zip(heads) {
        species.taken = select(0, LISTED, heads != 0);
    }
}
