//! An organism whose genome is still text.

use gigaplate_engine::{Error, Organism};

pub struct Draft {
    /// Its genome is the one that the draft began with.
    pub base: Organism,
    pub text: String,
    /// What it began as, if that is kept elsewhere.
    source: Option<Organism>,
}

pub struct Mistake {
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

    /// Of an organism that is nowhere else.
    pub fn only_copy_of(organism: &Organism) -> Self {
        Self { source: None, ..Self::of(organism) }
    }

    /// Whether anything would be lost with it.
    pub fn is_unsaved(&self) -> bool {
        self.source.as_ref() != Some(&self.base) || self.text != self.base.genome.to_string()
    }

    pub fn name(&self) -> &str {
        &self.base.name
    }

    pub fn organism(&self) -> Result<Organism, Mistake> {
        let mut organism = self.base.clone();
        organism.genome = self.text.parse().map_err(|error: Error| {
            let place =
                if let Error::Input { place, .. } = &error { place.as_deref() } else { None };
            let line = place.and_then(|place| place.strip_prefix("line ")?.parse().ok());
            Mistake { line, cause: error.to_string() }
        })?;
        match organism.name.trim() {
            "" => Err(Mistake { line: None, cause: "it needs a name".into() }),
            _ => Ok(organism.named_apart_from(&[])),
        }
    }
}
