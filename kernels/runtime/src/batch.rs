//! Many dispatches and reads in one submission, with a bound on submissions in flight.

use std::ops::Range;

use bytemuck::Pod;

use crate::buffer::bytes_of;
use crate::device::lock;
use crate::readback::{Readback, Staging};
use crate::timing::Stopwatch;
use crate::{BoundKernel, Buffer, Error, Gpu, Result, Timings};

/// Enough to keep the device busy while the host records the next batch.
const MAX_IN_FLIGHT: usize = 3;

/// Work that runs in the order it was recorded, once it is submitted.
#[must_use = "a batch does nothing until it is submitted"]
pub struct Batch<'a> {
    gpu: &'a Gpu,
    steps: Vec<Step<'a>>,
}

enum Step<'a> {
    Dispatch { kernel: &'a BoundKernel, slot: u32, groups: [u32; 3] },
    Read { source: &'a wgpu::Buffer, offset: u64, staging: Staging },
}

impl Gpu {
    /// An empty batch.
    pub fn batch(&self) -> Batch<'_> {
        Batch { gpu: self, steps: Vec::new() }
    }

    /// Resolves when everything submitted or uploaded so far has run.
    pub async fn finished(&self) -> Result<()> {
        self.batch().submit().await?;
        self.until_in_flight(0).await
    }

    async fn until_in_flight(&self, most: usize) -> Result<()> {
        loop {
            let oldest = {
                let mut in_flight = lock(&self.0.in_flight);
                if in_flight.len() > most { in_flight.pop_front() } else { None }
            };
            match oldest {
                Some(submission) => submission.wait().await?,
                None => return Ok(()),
            }
        }
    }
}

impl<'a> Batch<'a> {
    /// Runs `kernel` over a grid of workgroups.
    pub fn dispatch(&mut self, kernel: &'a BoundKernel, groups: [u32; 3]) {
        self.dispatch_slot(kernel, 0, groups);
    }

    /// Runs `kernel` with its [`Slotted`](crate::Binding::Slotted) uniforms at `slot`.
    pub fn dispatch_slot(&mut self, kernel: &'a BoundKernel, slot: u32, groups: [u32; 3]) {
        self.steps.push(Step::Dispatch { kernel, slot, groups });
    }

    /// Asks for `range` of `buffer` as it stands at this point of the batch.
    pub fn read<T: Pod>(&mut self, buffer: &'a Buffer<T>, range: Range<usize>) -> Readback<T> {
        let (staging, readback) = Staging::new(self.gpu, range.len());
        let offset = bytes_of::<T>(range.start);
        self.steps.push(Step::Read { source: &buffer.raw, offset, staging });
        readback
    }

    /// Hands the work to the device. Resolves once it is queued, which waits only while three
    /// earlier batches are unfinished.
    pub async fn submit(self) -> Result<()> {
        self.submit_with(None).await
    }

    /// Like [`Batch::submit`], and times each dispatch on the device's clock.
    pub async fn submit_timed(self) -> Result<Timings> {
        if !self.gpu.report().timestamps {
            return Err(Error::NoTimestamps);
        }
        let labels = self.steps.iter().filter_map(|step| match step {
            Step::Dispatch { kernel, .. } => Some(kernel.label),
            Step::Read { .. } => None,
        });
        let (stopwatch, timings) = Stopwatch::new(self.gpu, labels.collect()).await?;
        self.submit_with(Some(stopwatch)).await?;
        Ok(timings)
    }

    async fn submit_with(self, stopwatch: Option<Stopwatch>) -> Result<()> {
        let Self { gpu, steps } = self;
        gpu.until_in_flight(MAX_IN_FLIGHT - 1).await?;
        let record = |device: &wgpu::Device| {
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut reads = encode(gpu, &mut encoder, steps, stopwatch.as_ref());
            reads.extend(stopwatch.map(|stopwatch| stopwatch.resolve(gpu, &mut encoder)));
            (encoder.finish(), reads)
        };
        let (commands, reads) = gpu.guarded("a batch", record).await?;
        let (finished, pending) = gpu.0.health.expect();
        let submit = |_: &_| {
            let _submission = gpu.0.queue.submit([commands]);
            reads.into_iter().for_each(Staging::map);
            gpu.0.queue.on_submitted_work_done(move || finished.done());
            #[cfg(not(target_arch = "wasm32"))]
            gpu.0.waiter.watch(_submission);
        };
        gpu.guarded("a batch", submit).await?;
        lock(&gpu.0.in_flight).push_back(pending);
        Ok(())
    }
}

/// Runs of dispatches share a compute pass, unless each needs its own timestamps.
fn encode(
    gpu: &Gpu,
    encoder: &mut wgpu::CommandEncoder,
    steps: Vec<Step<'_>>,
    stopwatch: Option<&Stopwatch>,
) -> Vec<Staging> {
    let mut reads = Vec::new();
    let mut open_pass = None;
    let mut dispatches = 0;
    for step in steps {
        match step {
            Step::Dispatch { kernel, slot, groups: [x, y, z] } => {
                if stopwatch.is_some() {
                    open_pass = None;
                }
                let pass = open_pass.get_or_insert_with(|| {
                    let timestamp_writes = stopwatch.map(|watch| watch.around(dispatches));
                    let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
                    encoder.begin_compute_pass(&descriptor).forget_lifetime()
                });
                let offsets: Vec<_> =
                    kernel.slot_strides.iter().map(|stride| stride.saturating_mul(slot)).collect();
                pass.set_pipeline(&kernel.pipeline);
                pass.set_bind_group(0, &kernel.group, &offsets);
                pass.dispatch_workgroups(x, y, z);
                dispatches += 1;
            }
            Step::Read { source, offset, staging } => {
                open_pass = None;
                staging.copy_from(gpu, encoder, source, offset);
                reads.push(staging);
            }
        }
    }
    reads
}
