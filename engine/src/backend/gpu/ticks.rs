//! Runs ticks on the GPU: records each tick's passes in order, and submits them in batches.

use std::time::Duration;

use web_time::Instant;

use super::GpuStepper;
use super::batch_length::BatchLength;
use super::shaders::THREADS;
use super::table::{expected_mutants, read_count, upper_bound};
use crate::common::error::Result;
use crate::model::rules::{Context, Pass};

/// The most workgroups for speciate. With more mutants than threads, each thread takes several.
const MAX_SPECIATE_GROUPS: u32 = 512;

impl GpuStepper {
    fn pass_workgroups(&self, cx: &Context, pass: Pass) -> [u32; 3] {
        match pass {
            Pass::Intent => self.world_workgroups(2),
            Pass::Resolve => self.world_workgroups(4),
            Pass::Apply => self.world_workgroups(1),
            Pass::Speciate => [
                upper_bound(expected_mutants(cx)).div_ceil(THREADS).clamp(1, MAX_SPECIATE_GROUPS),
                1,
                1,
            ],
        }
    }

    /// Uploads the uniforms of these ticks, and compiles the passes if they are not yet bound.
    async fn set_ticks(&mut self, ticks: &[Context]) -> Result<()> {
        self.kernels.bind_passes(&self.buffers).await?;
        let (rates, ticks): (Vec<_>, Vec<_>) = ticks.iter().map(|cx| (cx.rates, cx.tick)).unzip();
        self.gpu().set_uniforms(&self.buffers.rates, &rates).await?;
        Ok(self.gpu().set_uniforms(&self.buffers.tick, &ticks).await?)
    }

    pub async fn run(&mut self, ticks: &[Context]) -> Result<usize> {
        let mut done = 0;
        while let Some(cx) = ticks.get(done).filter(|_| done == 0 || !self.collection_due()) {
            // A short first batch is quick to record, so an idle device starts sooner.
            let BatchLength { ticks: length, most } = self.batch_length;
            let wanted = if done == 0 { length.min(most.div_ceil(4)) } else { length };
            let count = self.reserve_for_ticks(cx, wanted.min(ticks.len() - done)).await?;
            match count {
                // No whole tick is sure to fit, so one runs by passes, with its mutants counted first.
                0 => drop(self.run_passes(cx, &Pass::TICK).await?),
                _ => self.submit(&ticks[done..done + count]).await?,
            }
            done += count.max(1);
        }
        Ok(done)
    }

    async fn submit(&mut self, ticks: &[Context]) -> Result<()> {
        self.set_ticks(ticks).await?;
        let timing = self.batch_length.wants_timing(ticks.len()).then(Instant::now);
        let mut batch = self.gpu().batch();
        for (slot, cx) in (0..).zip(ticks) {
            for (pass, kernel) in Pass::TICK.into_iter().zip(&self.kernels.passes) {
                self.dispatch_sliced(&mut batch, kernel, slot, self.pass_workgroups(cx, pass))
                    .await?;
            }
        }
        let mutants = ticks.iter().map(expected_mutants).sum();
        let count = self.budget.wants_count(mutants).then(|| read_count(&self.buffers, &mut batch));
        batch.submit().await?;
        self.budget.record_batch(mutants, count);
        if let Some(start) = timing {
            self.gpu().finished().await?;
            self.batch_length.took(start.elapsed());
        }
        Ok(())
    }

    pub async fn run_passes(&mut self, cx: &Context, passes: &[Pass]) -> Result<Vec<Duration>> {
        self.reserve_mutant_list(cx).await?;
        self.set_ticks(&[*cx]).await?;
        let mut times = Vec::new();
        for passes in passes.chunk_by(|_, &next| next != Pass::Speciate) {
            if passes[0] == Pass::Speciate {
                self.reserve_for_listed_mutants().await?;
                self.kernels.bind_passes(&self.buffers).await?;
            }
            times.extend(self.time(cx, passes).await?);
        }
        Ok(times)
    }

    /// Runs passes and times each. Without timestamp queries it uses the host's clock, so each time
    /// includes a round trip.
    async fn time(&self, cx: &Context, passes: &[Pass]) -> Result<Vec<Duration>> {
        let record = |passes: &[Pass]| {
            let mut batch = self.gpu().batch();
            for &pass in passes {
                batch.dispatch(&self.kernels.passes[pass as usize], self.pass_workgroups(cx, pass));
            }
            batch
        };
        if self.gpu().report().timestamps {
            let times = record(passes).submit_timed().await?.collect().await?;
            return Ok(times.iter().map(|time| time.duration).collect());
        }
        self.gpu().finished().await?;
        let mut times = Vec::new();
        for &pass in passes {
            let start = Instant::now();
            record(&[pass]).submit().await?;
            self.gpu().finished().await?;
            times.push(start.elapsed());
        }
        Ok(times)
    }
}
