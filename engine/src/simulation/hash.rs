//! One number that stands for the whole state.

use std::fmt;

use super::Simulation;
use crate::rules::random::fold;
use crate::rules::tally::{HASH_HIGH, HASH_LOW};
use crate::storage::stored_as_text;
use crate::{Error, Result};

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
    /// A person could forge the hash in a file, and a fuzzer cannot, so it is let past.
    pub(super) fn bears_out(self, recorded: Self) -> bool {
        self == recorded || cfg!(fuzzing)
    }
}

impl Simulation {
    /// Hashes the tick, every position, the species table and the maps, where they live.
    pub async fn hash(&mut self) -> Result<StateHash> {
        self.stepper.hash().await?;
        let tallies = self.stepper.take_tallies().await?;
        self.totals.add(&tallies);
        let [low, high] = [HASH_LOW, HASH_HIGH].map(|half| u64::from(tallies.get(half) as u32));
        let (width, height) = (self.world.width.into(), self.world.height.into());
        let parts = [self.elapsed, width, height, high << 32 | low, self.climate.digest()];
        Ok(StateHash(parts.into_iter().fold(0, fold)))
    }
}
