//! The far side of a [`Helper`], which runs the jobs of the lineage and of packing.

use super::packing;
use crate::lineage::helper::{Call, Helper};
use crate::lineage::{LineageTracker, jobs};
use crate::scenario::Scenario;
use crate::simulation::Simulation;

/// What a [`Helper`] keeps of its world.
#[derive(Default)]
pub struct HelperState {
    tracker: LineageTracker,
    scenario: Option<Scenario>,
}

impl HelperState {
    /// Does a job.
    pub fn answer(&mut self, Call { job, bytes, scenario }: Call) -> Vec<u8> {
        self.scenario = scenario.or(self.scenario.take());
        let scenario = self.scenario.as_ref().expect("the first call has a scenario");
        let mut handlers = jobs::HANDLERS.iter().chain(packing::HANDLERS);
        let handler = handlers.find(|handler| handler.job == job).expect("every job has a handler");
        (handler.run)(&bytes, &mut self.tracker, scenario)
    }
}

impl Simulation {
    /// From now on `helper` keeps the lineage and packs snapshots. Any world that it served before
    /// must not be used again.
    #[doc(hidden)]
    pub async fn use_helper(&mut self, helper: Helper) {
        self.lineage_worker.move_to(helper, &self.scenario).await;
    }
}
