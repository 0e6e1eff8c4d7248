//! The species table in a snapshot.

use std::io::{Read, Write};

use super::{Reader, Writer};
use crate::error::sound;
use crate::layout::{LISTED, NO_PARENT, Origin, RESERVED_SLOTS, Species, UNLISTED};
use crate::{Genome, Result, Scenario};

impl<W: Write> Writer<W> {
    /// Free slots become zero, so that equal worlds give equal files.
    pub fn table(&mut self, species: &[Species], origins: &[Origin]) -> Result<()> {
        fn kept<T: Default>(species: &Species, value: T) -> T {
            if species.taken == 0 { T::default() } else { value }
        }
        self.records(species.iter().map(|species| kept(species, *species)))?;
        self.records(species.iter().zip(origins).map(|(species, origin)| kept(species, *origin)))
    }
}

impl<R: Read> Reader<R> {
    /// It must agree with the tree, to which the next census adds the unlisted species.
    /// `holder_born` gives the birth tick of the species that the tree has in a slot.
    pub fn table(
        &mut self,
        scenario: &Scenario,
        tick: u64,
        holder_born: impl Fn(usize) -> Option<u64>,
    ) -> Result<(Vec<Species>, Vec<Origin>)> {
        let slots = scenario.species_slots.for_size(scenario.size) as usize;
        let (species, origins) = (self.records::<Species>(slots)?, self.records::<Origin>(slots)?);
        let valid = |slot: usize| {
            let (own, origin) = (&species[slot], &origins[slot]);
            let parent = species.iter().zip(&origins).nth(origin.parent as usize);
            let descends = match parent {
                Some((parent, earlier)) => parent.taken != 0 && earlier.born() < origin.born(),
                None => origin.parent == NO_PARENT && slot < RESERVED_SLOTS as usize,
            };
            let placed = match (own.taken, holder_born(slot)) {
                (0, None) => return *own == Species::default(),
                (LISTED, Some(born)) => born == origin.born(),
                (UNLISTED, None) => descends && origin.born() <= tick,
                _ => false,
            };
            placed
                && (own.founder as usize) < scenario.organisms.len()
                && own.hue < 256
                && Genome::of(own).is_sound()
        };
        sound((0..slots).all(valid), "the species table")?;
        Ok((species, origins))
    }
}
