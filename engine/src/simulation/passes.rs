//! Running a tick pass by pass: to time it, to compare backends, or to share a GPU with a window.

use std::ops::Range;
use std::time::Duration;

use super::Simulation;
use crate::backend::local::LocalStepper;
use crate::common::error::Result;
use crate::model::rules::Pass;

impl Simulation {
    /// Advances by one tick unless it has stopped, and gives the time that each pass took.
    pub async fn step_timed(&mut self) -> Result<Vec<(Pass, Duration)>> {
        if self.stop.is_some() {
            return Ok(Vec::new());
        }
        self.prepare_to_run().await?;
        let times = self.run_steps(0..self.stepper.steps().len()).await?;
        let mut by_pass = Pass::TICK.map(|pass| (pass, Duration::ZERO));
        for (step, time) in self.stepper.steps().iter().zip(times) {
            by_pass[step.pass() as usize].1 += time;
        }
        self.finish_tick(self.elapsed + 1).await?;
        Ok(by_pass.into())
    }

    /// Runs some steps of the next tick. Call [`Self::finish_tick`] after the last.
    pub(super) async fn run_steps(&mut self, steps: Range<usize>) -> Result<Vec<Duration>> {
        let tick = self.tick_context(self.elapsed);
        let times = self.stepper.run_steps(&tick, steps).await;
        self.remember_failure(times)
    }

    /// Advances a blank lattice by one tick, and panics unless the oracle leaves the same planes and
    /// species. Returns what the oracle counted, by tally.
    #[cfg(test)]
    pub(crate) async fn step_beside_oracle(&mut self) -> Result<Vec<u64>> {
        use crate::backend::oracle::Oracle;

        self.prepare_to_run().await?;
        let cx = self.tick_context(self.elapsed);
        let mut oracle = Oracle::copy_of(&mut self.stepper, cx.world, &self.maps).await?;
        oracle.run_tick(self.stepper.steps(), &cx);
        self.run_ticks_until(self.elapsed + 1).await?;
        oracle.assert_matches(&mut self.stepper, &format!("tick {}", self.elapsed + 1)).await?;
        self.finish_tick(self.elapsed + 1).await?;
        Ok(oracle.tallies)
    }

    /// Splits each pass on a GPU into this many slices and waits after each, so that a window on
    /// the same device can draw in between. Results do not change.
    #[doc(hidden)]
    pub fn slice_work(&mut self, slices: u32) {
        for part in self.stepper.local_parts() {
            if let LocalStepper::Gpu(gpu) = part {
                gpu.slices = slices.max(1);
            }
        }
    }
}
