//! Organisms that outlast a world: the designed ones, and those that the user keeps.

use gigaplate_engine::{ORGANISMS, Organism};

use crate::files::{Files, file_of};

/// As many as a file of organisms can hold.
const MOST: usize = 256;

pub enum Change {
    /// Each goes in under its own name, or with a number if that is another's.
    Add(Vec<Organism>),
    Remove(Organism),
}

pub struct Library {
    pub designed: Vec<Organism>,
    pub kept: Vec<Organism>,
}

fn read(name: &str, text: &str) -> Result<Vec<Organism>, String> {
    let organisms = Organism::read(name, text).map_err(|error| error.to_string())?;
    organisms.ok_or(format!("{name}: it holds more than organisms"))
}

impl Library {
    pub fn new() -> Self {
        let designed = read("organisms", ORGANISMS).expect("the designed organisms are valid");
        Self { designed, kept: Vec::new() }
    }

    pub fn first(&self) -> &Organism {
        self.designed.iter().find(|organism| organism.name == "hunter").unwrap_or(&self.designed[0])
    }

    pub fn refresh(&mut self, files: &dyn Files) -> Result<(), String> {
        self.kept = files.library().and_then(|(name, text)| read(&name, &text))?;
        Ok(())
    }

    /// Changes it as it is stored now, since another window may have changed it too. Gives those
    /// that were added, as they are kept.
    pub fn change(&mut self, change: &Change, files: &dyn Files) -> Result<Vec<Organism>, String> {
        // A file that cannot be read is never written, so that it can be mended.
        self.refresh(files).map_err(|cause| {
            format!("The library is not saved until its file is mended. {cause}")
        })?;
        let (mut kept, mut added) = (self.kept.clone(), Vec::new());
        match change {
            Change::Remove(organism) => kept.retain(|other| other != organism),
            Change::Add(organisms) => {
                for organism in organisms {
                    let organism = added.push_mut(organism.clone().named_apart_from(&kept));
                    kept.extend((!kept.contains(organism)).then(|| organism.clone()));
                }
            }
        }
        if kept.len() > MOST {
            return Err(format!(
                "The library is not saved, since it would have over {MOST} organisms."
            ));
        }
        files
            .keep_library(&file_of(&kept))
            .map_err(|cause| format!("The library is not saved: {cause}"))?;
        self.kept = kept;
        Ok(added)
    }
}
