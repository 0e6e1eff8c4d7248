//! Hashing a world on its backend.

use super::Simulation;
use crate::backend::cpu::rules_1;
use crate::backend::local::LocalStepper;
use crate::backend::stepper::Stepper;
use crate::common::error::Result;
use crate::common::state_hash::StateHash;
use crate::model::rules::random::hash_combine;
use crate::model::rules::tally::{HASH_HIGH, HASH_LOW};

impl Simulation {
    /// Hashes the tick, every position with its cell's species, its fields and its variables, and the
    /// maps. No plane is copied.
    pub async fn hash(&mut self) -> Result<StateHash> {
        self.check_no_failure()?;
        if let Some(kernel) = self.model.clone().hash() {
            self.select_whole_world().await?;
            self.run_kernel(kernel).await?;
        }
        let under_earlier_rules = match &self.stepper {
            Stepper::Whole(LocalStepper::Cpu(cpu)) if !self.rules_version.is_current() => {
                Some(rules_1::digests(cpu, &self.maps))
            }
            _ => self.stepper.hash().await.map(|()| None)?,
        };
        let tallies = self.stepper.take_tallies().await?;
        self.totals.add(&tallies);
        let current =
            || ([HASH_LOW, HASH_HIGH].map(|half| tallies.get(half) as u32), self.maps.digest());
        let ([low, high], maps) = under_earlier_rules.unwrap_or_else(current);
        let (width, height) = (self.world.width.into(), self.world.height.into());
        let parts = [self.elapsed, width, height, u64::from(high) << 32 | u64::from(low), maps];
        Ok(StateHash(parts.into_iter().fold(0, hash_combine)))
    }
}
