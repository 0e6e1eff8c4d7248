//! The hash of a simulation's state.

use std::fmt;

use crate::common::error::{Error, Result};
use crate::common::text::stored_as_text;

/// A hash of the whole state. It prints as 16 hexadecimal digits, and reads from them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateHash(pub(crate) u64);

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl std::str::FromStr for StateHash {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        u64::from_str_radix(text, 16)
            .map(Self)
            .map_err(|_| Error::input(format!("{text:?} is not a hash")))
    }
}

stored_as_text!(StateHash);

impl StateHash {
    /// Whether it equals a recorded hash. Under fuzzing any hash matches, since a fuzzer cannot
    /// forge one and would never reach the code behind the check.
    pub(crate) fn matches(self, recorded: Self) -> bool {
        self == recorded || cfg!(fuzzing)
    }
}
