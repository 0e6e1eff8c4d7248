//! Timing dispatches with the device's timestamp queries.

use std::time::Duration;

use crate::device::Gpu;
use crate::error::Result;
use crate::readback::{Readback, Staging};

/// How long one dispatch ran.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct DispatchTime {
    /// The kernel's label.
    pub label: &'static str,
    /// From its start to its end, on the device's clock.
    pub duration: Duration,
}

/// The pending times of a batch's dispatches.
#[must_use = "collect the timings to get them"]
pub struct Timings {
    labels: Vec<&'static str>,
    timestamps: Readback<[u64; 2]>,
    nanoseconds_per_tick: f32,
}

impl Timings {
    /// One time a dispatch, in order, once the batch has run.
    pub async fn collect(self) -> Result<Vec<DispatchTime>> {
        let time = |(label, [start, end]): (&'static str, [u64; 2])| {
            let nanoseconds =
                end.saturating_sub(start) as f64 * f64::from(self.nanoseconds_per_tick);
            DispatchTime { label, duration: Duration::from_secs_f64(nanoseconds / 1e9) }
        };
        Ok(self.labels.into_iter().zip(self.timestamps.collect().await?).map(time).collect())
    }
}

/// The batch's side of [`Timings`]: a query before and after each dispatch.
pub(crate) struct TimestampQueries {
    query_set: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    count: u32,
    staging: Staging,
}

impl TimestampQueries {
    pub async fn new(gpu: &Gpu, labels: Vec<&'static str>) -> Result<(Self, Timings)> {
        let count = 2 * labels.len() as u32;
        let create = |device: &wgpu::Device| {
            let query_set = device.create_query_set(&wgpu::QuerySetDescriptor {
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
            (query_set, resolved)
        };
        let (query_set, resolved) = gpu.catch_errors("timestamps", create).await?;
        let (staging, timestamps) = Staging::new(gpu, labels.len());
        let nanoseconds_per_tick = gpu.0.queue.get_timestamp_period();
        Ok((
            Self { query_set, resolved, count, staging },
            Timings { labels, timestamps, nanoseconds_per_tick },
        ))
    }

    pub fn writes_for(&self, dispatch: u32) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.query_set,
            beginning_of_pass_write_index: Some(2 * dispatch),
            end_of_pass_write_index: Some(2 * dispatch + 1),
        }
    }

    pub fn resolve(self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) -> Staging {
        if self.count > 0 {
            encoder.resolve_query_set(&self.query_set, 0..self.count, &self.resolved, 0);
        }
        self.staging.copy_from(gpu, encoder, &self.resolved, 0);
        self.staging
    }
}
