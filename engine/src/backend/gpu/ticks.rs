//! Runs ticks on the GPU: records each tick's steps in order, and submits them in batches.

use std::ops::Range;
use std::time::Duration;

use web_time::Instant;

use super::GpuStepper;
use super::batch_length::BatchLength;
use super::buffers::Buffers;
use super::device::Batch;
use super::ensemble::member::{Operation, Turn};
use super::jobs::{Dispatch, Job};
use super::table::read_count;
use crate::backend::schedule::Schedule;
use crate::common::error::Result;
use crate::model::declared::kernel::Step;
use crate::model::rules::{Context, Pass, Ticks};

pub fn creates_species(step: &Step) -> bool {
    matches!(step, Step::Standard(Pass::Speciate) | Step::FoundSpecies)
}

impl GpuStepper {
    pub fn set_schedule(&mut self, schedule: Schedule) {
        if schedule.steps() != self.schedule.steps() {
            self.kernels.jobs.retain(|job, _| !matches!(job, Job::Step { .. }));
        }
        let operations = schedule.kernels().map(|kernel| kernel.program.ops.len()).sum();
        match self.buffers.device.member() {
            Some(member) => member.allow_for(operations),
            None => self.batch_length.allow_for(operations),
        }
        self.activity.forget();
        self.schedule = schedule;
    }

    /// For a context that may be no tick's own, such as a command's.
    pub(super) async fn set_context(&self, cx: &Context) -> Result<()> {
        let (device, Buffers { heredity, rates, tick, .. }) = (self.device(), &self.buffers);
        device.set_uniforms(heredity, &[cx.heredity]).await?;
        device.set_uniforms(rates, &[cx.rates]).await?;
        Ok(device.set_uniforms(tick, &[cx.tick.for_shaders(&self.world)]).await?)
    }

    /// Gives each tick a slot of the uniforms.
    async fn set_ticks(&self, ticks: Ticks) -> Result<()> {
        let (device, Buffers { heredity, rates, tick, .. }) = (self.device(), &self.buffers);
        let (count, same) = (ticks.count, ticks.clone());
        device.set_uniforms(heredity, &[ticks.rates.heredity]).await?;
        device.compute_uniforms(rates, count, move |nth| same.rates(nth)).await?;
        let own = move |nth| ticks.tick(nth).for_shaders(&ticks.world);
        Ok(device.compute_uniforms(tick, count, own).await?)
    }

    pub async fn run(&mut self, ticks: &Ticks) -> Result<usize> {
        self.list_active_tiles(ticks.count).await?;
        let mut done = 0;
        while done < ticks.count && (done == 0 || !self.collection_due()) {
            let cx = &ticks.context(done);
            // A short first batch is quick to record, so an idle device starts sooner. An ensemble's
            // device has another group to work for.
            let BatchLength { ticks: length, most, .. } = self.batch_length;
            let is_idle = done == 0 && self.device().member().is_none();
            let wanted = if is_idle { length.min(most.div_ceil(4)) } else { length };
            let count = self.reserve_for_ticks(cx, wanted.min(ticks.count - done)).await?;
            let turn = if done == 0 { Turn::FirstTicks } else { Turn::LaterTicks };
            match count {
                // No whole tick is sure to fit.
                0 => self.run_counting(cx, 0..self.schedule.steps().len(), None).await?,
                _ => self.submit(ticks.part(done..done + count), turn).await?,
            }
            done += count.max(1);
        }
        Ok(done)
    }

    async fn submit(&mut self, ticks: Ticks, turn: Turn) -> Result<()> {
        let (length, cx) = (ticks.count, &ticks.context(0));
        self.activity.begin_ticks(length);
        // In a small world, recording a tick would take longer than the device's share of running it.
        let repeats = self.device().member().is_some() && self.schedule.spared().is_empty();
        let planned = if repeats { 1 } else { length };
        let dispatches = self.plan(cx, planned, 0..self.schedule.steps().len()).await?;
        self.set_ticks(ticks).await?;
        let timing = self.batch_length.wants_timing(length).then(Instant::now);
        let mut batch = self.record(&dispatches).await?;
        if let (Batch::Shared(_, operations), true) = (&mut batch, repeats) {
            operations.push(Operation::Repeat(length as u32));
        }
        let species = length as f64 * self.schedule.expected_species(cx);
        let count = self.budget.wants_count(species).then(|| read_count(&self.buffers, &mut batch));
        batch.submit_in(turn).await?;
        self.budget.record_batch(species, count);
        if let Some(start) = timing {
            self.device().finished().await?;
            self.batch_length.took(start.elapsed());
        }
        Ok(())
    }

    pub async fn run_steps(&mut self, cx: &Context, steps: Range<usize>) -> Result<Vec<Duration>> {
        let mut times = vec![Duration::ZERO; steps.end];
        self.run_counting(cx, steps.clone(), Some(&mut times)).await?;
        Ok(times.split_off(steps.start))
    }

    /// Runs steps of one tick. Before each that creates species, it waits for their number and makes
    /// room. `times` is by the index of the step.
    async fn run_counting(
        &mut self,
        cx: &Context,
        steps: Range<usize>,
        mut times: Option<&mut [Duration]>,
    ) -> Result<()> {
        self.activity.begin_ticks(1);
        self.reserve_mutant_list(cx).await?;
        self.set_context(cx).await?;
        let (schedule, mut start) = (self.schedule.clone(), steps.start);
        for stretch in schedule.steps()[steps].chunk_by(|_, next| !creates_species(next)) {
            if creates_species(&stretch[0]) {
                self.reserve_for_listed_mutants().await?;
            }
            let dispatches = self.plan(cx, 1, start..start + stretch.len()).await?;
            start += stretch.len();
            let Some(times) = &mut times else {
                self.record(&dispatches).await?.submit().await?;
                continue;
            };
            for (dispatch, time) in dispatches.iter().zip(self.time(&dispatches).await?) {
                times[dispatch.step] += time;
            }
        }
        Ok(())
    }

    /// Runs dispatches and times each. Without timestamp queries it uses the host's clock, so each
    /// time includes a round trip.
    async fn time(&self, dispatches: &[Dispatch]) -> Result<Vec<Duration>> {
        let record = |dispatches: &[Dispatch]| {
            let mut batch = self.device().batch();
            for Dispatch { job, groups, .. } in dispatches {
                batch.dispatch(self.bound(job), *groups);
            }
            batch
        };
        if let (Batch::Own(batch), true) = (record(dispatches), self.gpu().report().timestamps)
            && !dispatches.is_empty()
        {
            let times = batch.submit_timed().await?.collect().await?;
            return Ok(times.iter().map(|time| time.duration).collect());
        }
        self.device().finished().await?;
        let mut times = Vec::new();
        for dispatch in dispatches.chunks(1) {
            let start = Instant::now();
            record(dispatch).submit().await?;
            self.device().finished().await?;
            times.push(start.elapsed());
        }
        Ok(times)
    }
}
