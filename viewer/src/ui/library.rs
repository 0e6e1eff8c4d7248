//! Organisms that any world can use: the built-in ones, and those that the user has saved.

use gigaplate_engine::{ORGANISMS, Organism};

use crate::storage::file::organisms_to_toml;
use crate::storage::requests::Storage;

/// As many as a file of organisms can hold.
const MAX_ORGANISMS: usize = 256;

pub enum LibraryChange {
    /// An organism whose name is taken gets a number after it.
    Add(Vec<Organism>),
    Remove(Organism),
}

pub struct Library {
    pub built_in: Vec<Organism>,
    pub saved: Vec<Organism>,
}

fn read(name: &str, text: &str) -> Result<Vec<Organism>, String> {
    let organisms = Organism::read(name, text).map_err(|error| error.to_string())?;
    organisms.ok_or(format!("{name}: it holds more than organisms"))
}

impl Library {
    pub fn new() -> Self {
        let built_in = read("organisms", ORGANISMS).expect("the designed organisms are valid");
        Self { built_in, saved: Vec::new() }
    }

    pub fn default_organism(&self) -> &Organism {
        self.built_in.iter().find(|organism| organism.name == "hunter").unwrap_or(&self.built_in[0])
    }

    pub fn refresh(&mut self, storage: &dyn Storage) -> Result<(), String> {
        self.saved = storage.library().and_then(|(name, text)| read(&name, &text))?;
        Ok(())
    }

    /// Applies a change to the stored library, which is read again first since another window may
    /// have changed it. Returns the added organisms, under their final names.
    pub fn change(
        &mut self,
        change: &LibraryChange,
        storage: &dyn Storage,
    ) -> Result<Vec<Organism>, String> {
        // A file that cannot be read is never overwritten, so that the user can repair it.
        self.refresh(storage).map_err(|cause| {
            format!("The library is not saved until its file is mended. {cause}")
        })?;
        let (mut saved, mut added) = (self.saved.clone(), Vec::new());
        match change {
            LibraryChange::Remove(organism) => saved.retain(|other| other != organism),
            LibraryChange::Add(organisms) => {
                for organism in organisms {
                    let organism = added.push_mut(organism.clone().named_apart_from(&saved));
                    saved.extend((!saved.contains(organism)).then(|| organism.clone()));
                }
            }
        }
        if saved.len() > MAX_ORGANISMS {
            return Err(format!(
                "The library is not saved, since it would have over {MAX_ORGANISMS} organisms."
            ));
        }
        storage
            .save_library(&organisms_to_toml(&saved))
            .map_err(|cause| format!("The library is not saved: {cause}"))?;
        self.saved = saved;
        Ok(added)
    }
}
