//! The species table in a snapshot.

use std::io::Read;

use super::container::{Blocks, Reader, Section};
use super::migration::has_headings;
use crate::common::error::{Result, ensure_valid};
use crate::model::layout::{
    LISTED, MAX_WORLD_SLOTS, NO_EXTENSIONS, NO_PARENT, Origin, RESERVED_SLOTS, Species, UNLISTED,
};
use crate::scenario::Scenario;

impl Blocks {
    /// Free slots become zero, so that equal worlds give equal files.
    pub fn table(&mut self, table: &[(Species, Origin)], has_extensions: bool) {
        let kept =
            || table.iter().map(|&slot| if slot.0.taken == 0 { Default::default() } else { slot });
        self.records(Section::Species, kept().map(|(species, _)| species.core()));
        if has_extensions {
            self.records(Section::Extensions, kept().map(|(species, _)| species.extensions));
        }
        self.records(Section::Origins, kept().map(|(_, origin)| origin));
    }
}

impl<R: Read> Reader<R> {
    /// Checks parents too, since the next collection trusts them when it adds species to the tree.
    pub fn table(&mut self, scenario: &Scenario, tick: u64) -> Result<(Vec<Species>, Vec<Origin>)> {
        let slots = self
            .heading(Section::Species, scenario.species_slots.for_size(scenario.size) as usize)?;
        ensure_valid(
            (RESERVED_SLOTS as usize..=MAX_WORLD_SLOTS).contains(&slots),
            "the species table",
        )?;
        let mut species = Vec::new();
        self.each_record(slots, |core| {
            species.push(Species::from_parts(core, NO_EXTENSIONS));
            Ok(())
        })?;
        if scenario.declarations.extends_genomes() {
            self.expect(Section::Extensions, slots)?;
            for (entry, extensions) in species.iter_mut().zip(self.records(slots)?) {
                entry.extensions = extensions;
            }
        }
        self.expect(Section::Origins, slots)?;
        let origins = match has_headings(self.format) {
            true => self.records::<Origin>(slots)?,
            false => self.origins_from_1(slots)?,
        };
        let valid = |(slot, (entry, origin)): (u32, (&Species, &Origin))| {
            let parent =
                species.get(origin.parent as usize).zip(origins.get(origin.parent as usize));
            let has_valid_origin = match entry.taken {
                0 => return *entry == Species::default(),
                LISTED | UNLISTED if slot < RESERVED_SLOTS => {
                    origin.parent == NO_PARENT
                        && origin.id().site == u64::from(slot)
                        && entry.founder == slot
                }
                LISTED => true,
                UNLISTED => {
                    origin.id().site >= RESERVED_SLOTS.into()
                        && parent.is_some_and(|(parent, parent_origin)| {
                            parent.taken != 0 && parent_origin.id() < origin.id()
                        })
                }
                _ => false,
            };
            has_valid_origin
                && origin.born() <= tick
                && (entry.founder as usize) < scenario.organisms.len()
                && entry.hue < 256
                && entry.has_valid_genome(&scenario.declarations)
        };
        ensure_valid((0..).zip(species.iter().zip(&origins)).all(valid), "the species table")?;
        Ok((species, origins))
    }
}
