//! An organism in the lab's editor, whose genome is still text.

use gigaplate_engine::{Error, Organism};

pub struct Draft {
    /// The name and traits being edited, with the genome that the draft began with.
    pub base: Organism,
    pub text: String,
    /// The organism that it began as, if that is saved elsewhere.
    source: Option<Organism>,
}

pub struct DraftError {
    /// Counted from 1.
    pub line: Option<usize>,
    pub cause: String,
}

impl Draft {
    pub fn of(organism: &Organism) -> Self {
        Self {
            base: organism.clone(),
            text: organism.genome.to_string(),
            source: Some(organism.clone()),
        }
    }

    /// A draft of an organism that is not saved anywhere else.
    pub fn only_copy_of(organism: &Organism) -> Self {
        Self { source: None, ..Self::of(organism) }
    }

    /// Whether discarding the draft would lose anything.
    pub fn is_unsaved(&self) -> bool {
        self.source.as_ref() != Some(&self.base) || self.text != self.base.genome.to_string()
    }

    pub fn name(&self) -> &str {
        &self.base.name
    }

    pub fn organism(&self) -> Result<Organism, DraftError> {
        let mut organism = self.base.clone();
        organism.genome = self.text.parse().map_err(|error: Error| {
            let place =
                if let Error::Input { place, .. } = &error { place.as_deref() } else { None };
            let line = place.and_then(|place| place.strip_prefix("line ")?.parse().ok());
            DraftError { line, cause: error.to_string() }
        })?;
        match organism.name.trim() {
            "" => Err(DraftError { line: None, cause: "it needs a name".into() }),
            _ => Ok(organism.named_apart_from(&[])),
        }
    }
}
