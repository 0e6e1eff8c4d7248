//! Timing dispatches with the device's timestamp queries.

use std::time::Duration;

use crate::readback::Staging;
use crate::{Gpu, Readback, Result};

/// How long one dispatch ran.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct DispatchTime {
    /// The kernel's label.
    pub label: &'static str,
    /// From its start to its end, on the device's clock.
    pub duration: Duration,
}

/// A ticket for the times of a batch's dispatches.
#[must_use = "collect the timings to get them"]
pub struct Timings {
    labels: Vec<&'static str>,
    stamps: Readback<[u64; 2]>,
    nanoseconds_a_count: f32,
}

impl Timings {
    /// One time a dispatch, in order, once the batch has run.
    pub async fn collect(self) -> Result<Vec<DispatchTime>> {
        let time = |(label, [start, end]): (&'static str, [u64; 2])| {
            let seconds = end.saturating_sub(start) as f64 * f64::from(self.nanoseconds_a_count);
            DispatchTime { label, duration: Duration::from_secs_f64(seconds / 1e9) }
        };
        Ok(self.labels.into_iter().zip(self.stamps.collect().await?).map(time).collect())
    }
}

/// The batch's end of [`Timings`].
pub(crate) struct Stopwatch {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    count: u32,
    staging: Staging,
}

impl Stopwatch {
    pub async fn new(gpu: &Gpu, labels: Vec<&'static str>) -> Result<(Self, Timings)> {
        let count = 2 * labels.len() as u32;
        let create = |device: &wgpu::Device| {
            let queries = device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: count.max(1),
            });
            let resolved = device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: u64::from(count) * u64::from(wgpu::QUERY_SIZE),
                usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            });
            (queries, resolved)
        };
        let (queries, resolved) = gpu.guarded("timestamps", create).await?;
        let (staging, stamps) = Staging::new(gpu, labels.len());
        let nanoseconds_a_count = gpu.0.queue.get_timestamp_period();
        Ok((
            Self { queries, resolved, count, staging },
            Timings { labels, stamps, nanoseconds_a_count },
        ))
    }

    pub fn around(&self, dispatch: u32) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(2 * dispatch),
            end_of_pass_write_index: Some(2 * dispatch + 1),
        }
    }

    pub fn resolve(self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) -> Staging {
        if self.count > 0 {
            encoder.resolve_query_set(&self.queries, 0..self.count, &self.resolved, 0);
        }
        self.staging.copy_from(gpu, encoder, &self.resolved, 0);
        self.staging
    }
}
