//! Where a value came from, kept for errors that are found after it has been read.

use crate::common::error::Error;

/// The start of an error message, such as `a.toml:12: events.1.share`.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct Location(pub String);

/// A value with its location.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct Located<T> {
    pub value: T,
    pub location: Location,
}

impl Location {
    /// A function's argument, by the name of the TOML key that it stands for.
    pub fn argument(key: &str) -> Self {
        Self(key.to_owned())
    }

    pub fn holding<T>(self, value: T) -> Located<T> {
        Located { value, location: self }
    }

    pub fn error(&self, cause: impl ToString) -> Error {
        Error::Input { place: Some(self.0.clone()), cause: cause.to_string() }
    }
}
