//! Organisms that outlast a world: the designed ones, and those that the user keeps.

use gigaplate_engine::{ORGANISMS, Organism};

use super::notices::Notices;
use crate::files::file_of;

/// As many as a file of organisms can hold.
const MOST: usize = 256;

pub struct Library {
    pub designed: Vec<Organism>,
    pub kept: Vec<Organism>,
    /// Why its file could not be read. It is then never written, so that it can be mended.
    fault: Option<String>,
}

impl Library {
    pub fn read(file: Result<(String, String), String>, notices: &mut Notices) -> Self {
        let read = |name: &str, text: &str| match Organism::read(name, text) {
            Ok(organisms) => organisms.ok_or(format!("{name}: it holds more than organisms")),
            Err(error) => Err(error.to_string()),
        };
        let designed = read("organisms", ORGANISMS).expect("the designed organisms are valid");
        let kept = file.and_then(|(name, text)| read(&name, &text));
        let fault = kept.clone().err().inspect(|cause| notices.warn(cause.clone()));
        Self { designed, kept: kept.unwrap_or_default(), fault }
    }

    pub fn first(&self) -> &Organism {
        self.designed.iter().find(|organism| organism.name == "hunter").unwrap_or(&self.designed[0])
    }

    /// Gives it as it is kept: under its own name, or with a number if that is another's.
    pub fn add(&mut self, organism: Organism) -> Organism {
        let organism = organism.named_apart_from(&self.kept);
        if !self.kept.contains(&organism) {
            self.kept.push(organism.clone());
        }
        organism
    }

    pub fn text(&self) -> Result<String, String> {
        match &self.fault {
            Some(cause) => {
                Err(format!("The library is not saved until its file is mended. {cause}"))
            }
            None if self.kept.len() > MOST => {
                Err(format!("The library is not saved while it has over {MOST} organisms."))
            }
            None => Ok(file_of(&self.kept)),
        }
    }
}
