//! Running a tick pass by pass: to time it, to compare backends, or to share a GPU with a window.

use std::time::Duration;

use super::Simulation;
use crate::backend::stepper::Stepper;
use crate::common::error::Result;
use crate::model::rules::Pass;

impl Simulation {
    /// Advances by one tick unless it has stopped, and gives the time that each pass took.
    pub async fn step_timed(&mut self) -> Result<Vec<(Pass, Duration)>> {
        if self.stop.is_some() {
            return Ok(Vec::new());
        }
        self.prepare_to_run().await?;
        let times = self.run_passes(&Pass::TICK).await?;
        self.finish_tick(self.elapsed + 1).await?;
        Ok(Pass::TICK.into_iter().zip(times).collect())
    }

    /// Runs some passes of the next tick. Call [`Self::finish_tick`] after the last.
    pub(super) async fn run_passes(&mut self, passes: &[Pass]) -> Result<Vec<Duration>> {
        let tick = self.tick_context(self.elapsed);
        let times = self.stepper.run_passes(&tick, passes).await;
        self.remember_failure(times)
    }

    /// Splits each pass on a GPU into this many slices and waits after each, so that a window on
    /// the same device can draw in between. Results do not change.
    #[doc(hidden)]
    pub fn slice_work(&mut self, slices: u32) {
        if let Stepper::Gpu(gpu) = &mut self.stepper {
            gpu.slices = slices.max(1);
        }
    }
}
