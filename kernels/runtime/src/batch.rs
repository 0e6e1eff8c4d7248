//! Many dispatches and reads in one submission, with a bound on submissions in flight.

use std::ops::Range;

use bytemuck::Pod;

use crate::buffer::bytes_of;
use crate::health::Pending;
use crate::lock::lock;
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
    /// The first mistake in recording, which submitting reports.
    mistake: Option<Error>,
}

enum Step<'a> {
    Dispatch { kernel: &'a BoundKernel, offsets: Vec<u32>, groups: [u32; 3] },
    Read { source: &'a wgpu::Buffer, offset: u64, staging: Staging },
    Copy { buffers: [&'a wgpu::Buffer; 2], offsets: [u64; 2], bytes: u64 },
}

impl Gpu {
    /// An empty batch.
    pub fn batch(&self) -> Batch<'_> {
        Batch { gpu: self, steps: Vec::new(), mistake: None }
    }

    /// The whole of `buffer`, after everything submitted so far.
    pub async fn read<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut batch = self.batch();
        let contents = batch.read(buffer, 0..buffer.len());
        batch.submit().await?;
        contents.collect().await
    }

    /// Resolves when everything submitted or uploaded so far has run.
    pub async fn finished(&self) -> Result<()> {
        // Not through the list of those in flight, where another thread could take it.
        self.enqueue(None, Vec::new()).await?.wait().await
    }

    /// With no commands it still sends off the uploads that are waiting.
    async fn enqueue(
        &self,
        commands: Option<wgpu::CommandBuffer>,
        reads: Vec<Staging>,
    ) -> Result<Pending> {
        let (finished, pending) = self.0.health.expect();
        let submit = |_: &_| {
            let _submission = self.0.queue.submit(commands);
            reads.into_iter().for_each(Staging::map);
            #[cfg(target_arch = "wasm32")]
            self.0.queue.on_submitted_work_done(move || finished.done());
            #[cfg(not(target_arch = "wasm32"))]
            self.0.waiter.watch(_submission, finished);
        };
        self.guarded("a batch", submit).await?;
        Ok(pending)
    }

    async fn until_there_is_room(&self) -> Result<()> {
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
            Err(mistake) => self.mistake = self.mistake.take().or(Some(mistake)),
        }
        readback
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
            Err(mistake) => self.mistake = self.mistake.take().or(Some(mistake)),
        }
    }

    /// Reports what submitting would refuse, and runs nothing.
    pub async fn validate(self) -> Result<()> {
        self.commands(None).await.map(drop)
    }

    /// Records the dispatches alone.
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
            Step::Read { .. } | Step::Copy { .. } => None,
        });
        let (stopwatch, timings) = Stopwatch::new(self.gpu, labels.collect()).await?;
        self.submit_with(Some(stopwatch)).await?;
        Ok(timings)
    }

    async fn commands(
        self,
        stopwatch: Option<Stopwatch>,
    ) -> Result<(wgpu::CommandBuffer, Vec<Staging>)> {
        let Self { gpu, steps, mistake } = self;
        mistake.map_or(Ok(()), Err)?;
        let record = |device: &wgpu::Device| {
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut reads = encode(gpu, &mut encoder, steps, stopwatch.as_ref());
            reads.extend(stopwatch.map(|stopwatch| stopwatch.resolve(gpu, &mut encoder)));
            (encoder.finish(), reads)
        };
        gpu.guarded("a batch", record).await
    }

    async fn submit_with(self, stopwatch: Option<Stopwatch>) -> Result<()> {
        let gpu = self.gpu;
        gpu.until_there_is_room().await?;
        let (commands, reads) = self.commands(stopwatch).await?;
        let pending = gpu.enqueue(Some(commands), reads).await?;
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
            Step::Dispatch { kernel, offsets, groups: [x, y, z] } => {
                if stopwatch.is_some() {
                    open_pass = None;
                }
                let pass = open_pass.get_or_insert_with(|| {
                    let timestamp_writes = stopwatch.map(|watch| watch.around(dispatches));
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
            Step::Copy { buffers: [source, target], offsets: [from, to], bytes } => {
                open_pass = None;
                encoder.copy_buffer_to_buffer(source, from, target, to, bytes);
            }
        }
    }
    reads
}
