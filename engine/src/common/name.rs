//! Names that a scenario declares, in a form that can be copied like the engine's own.

use std::collections::HashSet;
use std::fmt;
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::common::text::stored_as_text;

/// Keeps one copy of a short text until the program ends. Types such as `View` and `Quantity` can
/// then hold what a scenario declares, and stay `Copy`.
pub fn intern(text: &str) -> &'static str {
    static KEPT: LazyLock<Mutex<HashSet<&str>>> = LazyLock::new(Mutex::default);
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let text = kept.get(text).copied().unwrap_or_else(|| String::leak(text.to_owned()));
    kept.insert(text);
    text
}

/// A name that a scenario declares: a lower-case letter, and then letters, digits and `_`. So it is
/// safe in a column's heading and a file's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(&'static str);

impl Name {
    const LONGEST: usize = 40;

    /// Its text.
    pub fn as_str(self) -> &'static str {
        self.0
    }
}

impl std::str::FromStr for Name {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_ascii_lowercase();
        let is_valid = name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
            && name.len() <= Self::LONGEST;
        is_valid.then(|| Self(intern(&name))).ok_or_else(|| {
            format!(
                "a name is a letter from a to z, and then up to {} more, or digits and _",
                Self::LONGEST - 1
            )
        })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

stored_as_text!(Name);
