//! Keeping a world's model compiled, and running its kernels between ticks.

use super::Simulation;
use crate::common::error::Result;
use crate::common::name::Name;
use crate::model::declared::kernel::{DECLARED_SUMS, FIRINGS, Kernel};
use crate::model::rules::random::{self, Stream};
use crate::model::rules::{Context, Tick};

/// No tick has this many events, so the fields' start has a random stream of its own.
const START_STREAM: Stream = Stream::Event(1 << 31);

impl Simulation {
    /// What one of the scenario's [values](crate::Scenario::values) is now.
    pub fn value(&self, name: &str) -> Option<f64> {
        let nth = self.scenario.values().position(|(known, _)| known == name)?;
        Some(self.model.conditions.values[nth])
    }

    pub(super) fn set_value(&mut self, name: Name, value: f64) -> Result<()> {
        let values = self.scenario.with_value(&self.model.conditions.values, (name, value));
        self.specialise(values, self.model.conditions.has_walls)
    }

    /// Makes the model's kernels look for walls from now on.
    pub(crate) fn expect_walls(&mut self) -> Result<()> {
        self.specialise(self.model.conditions.values.clone(), true)
    }

    pub(super) fn specialise(&mut self, values: Vec<f64>, has_walls: bool) -> Result<()> {
        let (conditions, has_walls) =
            (&self.model.conditions, has_walls || self.stepper.has_hidden_walls());
        if values != conditions.values || has_walls != conditions.has_walls {
            self.model = self.set_up.model(&self.scenario, values, has_walls)?;
            self.stepper.set_model(&self.model);
        }
        Ok(())
    }

    pub(super) async fn start_fields(&mut self) -> Result<()> {
        let Some(kernel) = self.model.start()? else { return Ok(()) };
        let mut cx = self.context_between_ticks();
        cx.tick.key = random::key(self.seed, 0, START_STREAM);
        self.select_whole_world().await?;
        self.stepper.run_kernel(&kernel, &cx, None).await
    }

    /// That of the next tick, but with the number of the one that is done.
    pub(super) fn context_between_ticks(&self) -> Context {
        let cx = self.tick_context(self.elapsed);
        let (number_low, number_high) = (self.elapsed as u32, (self.elapsed >> 32) as u32);
        Context { tick: Tick { number_low, number_high, ..cx.tick }, ..cx }
    }

    /// Runs a kernel under the stepper's stencil.
    pub(super) async fn run_kernel(&mut self, kernel: &Kernel) -> Result<()> {
        self.stepper.run_kernel(kernel, &self.context_between_ticks(), None).await
    }

    /// Adds the firings so far to the totals, and gives the tallies from `DECLARED_SUMS` on.
    pub(super) async fn take_declared_sums(&mut self) -> Result<Vec<u64>> {
        let mut tallies = self.stepper.take_declared_tallies().await?;
        let sums = tallies.split_off((DECLARED_SUMS - FIRINGS) as usize);
        self.totals.firings.add(&tallies);
        Ok(sums)
    }

    /// The count of each bin under the stepper's stencil, from kernels that count bins.
    pub(super) async fn count_bins(&mut self, kernels: &[Kernel]) -> Result<Vec<u64>> {
        let mut counts = Vec::new();
        for kernel in kernels {
            self.run_kernel(kernel).await?;
            counts.extend(&self.take_declared_sums().await?[..kernel.effects.len()]);
        }
        Ok(counts)
    }
}
