//! Many dispatches and reads in one submission, with a bound on submissions in flight.

use std::ops::Range;

use bytemuck::Pod;

use crate::bound_kernel::BoundKernel;
use crate::buffer::{Buffer, bytes_of};
use crate::device::Gpu;
use crate::error::{Error, Result};
use crate::health::Pending;
use crate::lock::lock;
use crate::readback::{Readback, Staging};
use crate::timing::{TimestampQueries, Timings};

/// Enough to keep the device busy while the host records the next batch.
const MAX_IN_FLIGHT: usize = 3;

/// Work that runs in the order it was recorded, once it is submitted.
#[must_use = "a batch does nothing until it is submitted"]
pub struct Batch<'a> {
    gpu: &'a Gpu,
    steps: Vec<Step<'a>>,
    /// The first error met while recording. Submitting reports it.
    error: Option<Error>,
}

enum Step<'a> {
    Dispatch {
        kernel: &'a BoundKernel,
        offsets: Vec<u32>,
        groups: [u32; 3],
    },
    Read {
        source: &'a wgpu::Buffer,
        offset: u64,
        staging: Staging,
    },
    #[cfg(not(target_arch = "wasm32"))]
    Write {
        staging: Staging,
        target: &'a Buffer<u32>,
    },
    Copy {
        buffers: [&'a wgpu::Buffer; 2],
        offsets: [u64; 2],
        bytes: u64,
    },
}

impl Gpu {
    /// An empty batch.
    pub fn batch(&self) -> Batch<'_> {
        Batch { gpu: self, steps: Vec::new(), error: None }
    }

    /// Resolves when everything submitted or uploaded so far has run.
    pub async fn finished(&self) -> Result<()> {
        // This submission stays out of `in_flight`, from which another thread could take it.
        self.enqueue(None, Vec::new()).await?.wait().await
    }

    /// Submits `commands` and maps `reads`. With no commands it still flushes the pending uploads.
    async fn enqueue(
        &self,
        commands: Option<wgpu::CommandBuffer>,
        reads: Vec<Staging>,
    ) -> Result<Pending> {
        let (finished, pending) = self.0.health.channel();
        let submit = |_: &_| {
            let _submission = self.0.queue.submit(commands);
            reads.into_iter().for_each(Staging::map);
            #[cfg(target_arch = "wasm32")]
            self.0.queue.on_submitted_work_done(move || finished.done());
            #[cfg(not(target_arch = "wasm32"))]
            self.0.waiter.watch(_submission, finished);
        };
        self.catch_errors("a batch", submit).await?;
        Ok(pending)
    }

    /// Waits until fewer than [`MAX_IN_FLIGHT`] submissions are unfinished.
    async fn limit_in_flight(&self) -> Result<()> {
        loop {
            let oldest = {
                let mut in_flight = lock(&self.0.in_flight);
                if in_flight.len() >= MAX_IN_FLIGHT { in_flight.pop_front() } else { None }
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

    /// Runs `kernel` with those [`Uniforms`](crate::Uniforms) that have a dynamic offset at `slot`.
    pub fn dispatch_slot(&mut self, kernel: &'a BoundKernel, slot: u32, groups: [u32; 3]) {
        let offsets = kernel.slot_strides.iter().map(|stride| stride.saturating_mul(slot));
        self.dispatch_at(kernel, offsets.collect(), groups);
    }

    /// Runs `kernel` with an offset, in bytes, for each binding that has a dynamic one.
    pub fn dispatch_at(&mut self, kernel: &'a BoundKernel, offsets: Vec<u32>, groups: [u32; 3]) {
        self.steps.push(Step::Dispatch { kernel, offsets, groups });
    }

    /// Asks for `range` of `buffer` as it stands at this point of the batch.
    pub fn read<T: Pod>(&mut self, buffer: &'a Buffer<T>, range: Range<usize>) -> Readback<T> {
        let slice = buffer.slice(range);
        let (staging, readback) = Staging::new(self.gpu, slice.as_ref().map_or(0, Buffer::len));
        match slice {
            Ok(Buffer { offset, .. }) => {
                self.steps.push(Step::Read { source: &buffer.raw, offset, staging });
            }
            Err(error) => self.fail(error),
        }
        readback
    }

    /// Fills `target` from the start of an upload's staging buffer.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn write(&mut self, staging: Staging, target: &'a Buffer<u32>) {
        self.steps.push(Step::Write { staging, target });
    }

    /// Copies all of `source` to the start of `target`, which is another buffer.
    pub fn copy<T: Pod>(&mut self, source: &'a Buffer<T>, target: &'a Buffer<T>) {
        let (buffers, bytes) = ([&source.raw, &target.raw], bytes_of::<T>(source.len()));
        match target.slice(0..source.len()) {
            Ok(_) => self.steps.push(Step::Copy {
                buffers,
                offsets: [source.offset, target.offset],
                bytes,
            }),
            Err(error) => self.fail(error),
        }
    }

    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    /// Reports what submitting would refuse, and runs nothing.
    pub async fn validate(self) -> Result<()> {
        self.commands(None).await.map(drop)
    }

    /// Records the dispatches into `encoder`, and drops the reads and copies.
    pub(crate) fn record(mut self, encoder: &mut wgpu::CommandEncoder) {
        self.steps.retain(|step| matches!(step, Step::Dispatch { .. }));
        encode(self.gpu, encoder, self.steps, None);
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
            _ => None,
        });
        let (queries, timings) = TimestampQueries::new(self.gpu, labels.collect()).await?;
        self.submit_with(Some(queries)).await?;
        Ok(timings)
    }

    async fn commands(
        self,
        queries: Option<TimestampQueries>,
    ) -> Result<(wgpu::CommandBuffer, Vec<Staging>)> {
        let Self { gpu, steps, error } = self;
        error.map_or(Ok(()), Err)?;
        let record = |device: &wgpu::Device| {
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut reads = encode(gpu, &mut encoder, steps, queries.as_ref());
            reads.extend(queries.map(|queries| queries.resolve(gpu, &mut encoder)));
            (encoder.finish(), reads)
        };
        gpu.catch_errors("a batch", record).await
    }

    async fn submit_with(self, queries: Option<TimestampQueries>) -> Result<()> {
        let gpu = self.gpu;
        gpu.limit_in_flight().await?;
        let (commands, reads) = self.commands(queries).await?;
        let pending = gpu.enqueue(Some(commands), reads).await?;
        lock(&gpu.0.in_flight).push_back(pending);
        Ok(())
    }
}

/// Consecutive dispatches share a compute pass, unless each needs its own timestamps.
fn encode(
    gpu: &Gpu,
    encoder: &mut wgpu::CommandEncoder,
    steps: Vec<Step<'_>>,
    queries: Option<&TimestampQueries>,
) -> Vec<Staging> {
    let mut reads = Vec::new();
    let mut open_pass = None;
    let mut dispatches = 0;
    for step in steps {
        match step {
            Step::Dispatch { kernel, offsets, groups: [x, y, z] } => {
                if queries.is_some() {
                    open_pass = None;
                }
                let pass = open_pass.get_or_insert_with(|| {
                    let timestamp_writes = queries.map(|queries| queries.writes_for(dispatches));
                    let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
                    encoder.begin_compute_pass(&descriptor).forget_lifetime()
                });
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
            #[cfg(not(target_arch = "wasm32"))]
            Step::Write { staging, target } => {
                open_pass = None;
                staging.copy_to(encoder, target);
                reads.push(staging);
            }
            Step::Copy { buffers: [source, target], offsets: [from, to], bytes } => {
                open_pass = None;
                encoder.copy_buffer_to_buffer(source, from, target, to, bytes);
            }
        }
    }
    reads
}
