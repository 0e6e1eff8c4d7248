//! Switching a world from the rules of an earlier release to the current ones.

use super::Simulation;
use super::journal::Entry;
use super::state::position_chunks;
use crate::backend::stepper::Stepper;
use crate::common::error::Result;
use crate::model::rules_1::RulesVersion;

impl Simulation {
    /// Copies the world from the CPU to the backend that was asked for, and records the switch.
    /// Under the current rules it does nothing.
    pub(super) async fn upgrade(&mut self) -> Result<()> {
        if self.rules_version.is_current() {
            return Ok(());
        }
        self.submit_collection().await?;
        let last_hash = self.hash().await?;
        let Self { scenario, backend, set_up, .. } = &*self;
        let plan = Stepper::plan(scenario, backend, RulesVersion::CURRENT)?;
        let mut next = Stepper::new(self.world, &plan, backend, RulesVersion::CURRENT).await?;
        next.set_regions(&set_up.regions(scenario)).await?;
        next.set_model(&self.model);
        let (species, origins) = self.stepper.read_table().await?;
        next.set_table(&species, &origins).await?;
        for indices in position_chunks(self.world) {
            let chunk = self.stepper.read_positions(indices.clone()).await?;
            next.write_positions(indices.start, &chunk).await?;
        }
        (self.stepper, self.rules_version) = (next, RulesVersion::CURRENT);
        (self.cached_clade_colours, self.cached_pyramid) = (None, None);
        let entries = [Entry::Hash(last_hash), Entry::Rules(RulesVersion::CURRENT.0)];
        self.journal.0.extend(entries.map(|entry| (self.elapsed, entry)));
        self.send_maps().await
    }
}
