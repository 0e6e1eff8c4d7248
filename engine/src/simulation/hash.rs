//! Hashing a world where it lives.

use super::Simulation;
use crate::rules::random::fold;
use crate::rules::tally::{HASH_HIGH, HASH_LOW};
use crate::{Result, StateHash};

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
