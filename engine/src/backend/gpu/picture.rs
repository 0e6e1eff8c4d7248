//! Drawing the world, and gauging its traits.

use gigaplate_kernels::Planner;
use gigaplate_kernels::histogram::Bins;
use gigaplate_runtime::{BoundKernel, Buffer, Result};

use super::shaders::{Shader, THREADS, TILE_ROWS};
use super::table::over_slots;
use super::{GpuStepper, tiles};
use crate::model::rules::tally::SURVEYED_TRAITS;
use crate::pictures::colour::{BY_DIET, FIRST_TINT};
use crate::pictures::{self, Frame, Job, Pixels};

/// Made at the first drawing, and again when one is too large for it.
pub struct Easel {
    pixels: Buffer<u32>,
    tint: BoundKernel,
    build: BoundKernel,
    paint: BoundKernel,
}

fn groups(width: u32, height: u32) -> [u32; 3] {
    tiles(width, height, THREADS / TILE_ROWS)
}

impl GpuStepper {
    pub async fn set_tints(&mut self, tints: &[u32]) -> Result<()> {
        self.gpu().upload(&self.store.tints, FIRST_TINT as usize, tints).await
    }

    async fn easel_for(&mut self, len: usize) -> Result<Easel> {
        if let Some(easel) = self.easel.take().filter(|easel| easel.pixels.len() >= len) {
            return Ok(easel);
        }
        self.gpu().upload(&self.store.tints, 0, &BY_DIET).await?;
        // With room to spare, since a zoom asks for a little more each time.
        let pixels = self.gpu().buffer("a picture", len.next_power_of_two()).await?;
        Ok(Easel {
            tint: self.store.bind(&Shader::INHERIT_TINTS).await?,
            build: self.store.bind(&Shader::BUILD_LEVEL).await?,
            paint: self.store.bind_with_pixels(&Shader::PAINT_LEVEL, &pixels).await?,
            pixels,
        })
    }

    /// One submission, so that the ticks before it keep the device busy.
    pub async fn draw(&mut self, job: &Job) -> crate::common::error::Result<Pixels> {
        let easel = self.easel_for(job.len()).await?;
        let built = pictures::stored_levels(self.world.size()).filter(|_| job.builds_pyramid);
        let whole = |level: pictures::Level| {
            (level, Frame { width: level.width, height: level.height, ..Frame::default() })
        };
        let (levels, frames): (Vec<_>, Vec<_>) = built.map(whole).chain(job.layers.clone()).unzip();
        self.gpu().set_uniforms(&self.store.lens, &[job.lens]).await?;
        self.gpu().set_uniforms(&self.store.level, &levels).await?;
        self.gpu().set_uniforms(&self.store.frame, &frames).await?;

        let mut batch = self.gpu().batch();
        if job.lens.needs_tints() {
            batch.dispatch(&easel.tint, over_slots(self.slots()));
        }
        let first_layer = frames.len() - job.layers.len();
        for (slot, frame) in frames.iter().enumerate() {
            let kernel = if slot < first_layer { &easel.build } else { &easel.paint };
            self.sweep(&mut batch, kernel, slot as u32, groups(frame.width, frame.height)).await?;
        }
        batch.submit().await?;
        let pixels = easel.pixels.slice(0..job.len())?;
        self.easel = Some(easel);
        Ok(Pixels::Device(self.gpu().clone(), pixels))
    }

    /// The counts of each band. All are as wide as the world, and the first is the tallest.
    pub async fn count_traits(
        &self,
        bands: &[Frame],
        bins: &Bins,
    ) -> gigaplate_kernels::Result<Vec<Vec<u32>>> {
        let (gpu, Frame { width, height, .. }) = (self.gpu(), bands[0]);
        let values = gpu.buffer("the traits", (SURVEYED_TRAITS * width * height) as usize).await?;
        let counts = gpu.buffer("the histograms", bins.count()).await?;
        let gauge = self.store.bind_with_pixels(&Shader::GAUGE, &values.cast()).await?;
        let histogram = Planner::new(gpu.clone()).histogram(bins, &values, &counts).await?;
        let mut tickets = Vec::new();
        for band in bands {
            gpu.set_uniforms(&self.store.frame, &[Frame { height, ..*band }]).await?;
            let mut batch = gpu.batch();
            batch.dispatch(&gauge, groups(width, height));
            batch.submit().await?;
            histogram.submit().await?;
            let mut batch = gpu.batch();
            tickets.push(batch.read(&counts, 0..counts.len()));
            batch.submit().await?;
        }
        let mut all = Vec::new();
        for ticket in tickets {
            all.push(ticket.collect().await?);
        }
        Ok(all)
    }

    #[cfg(test)]
    pub async fn read_pyramid(&self) -> Result<Vec<pictures::Node>> {
        self.gpu().read(&self.store.pyramid).await
    }
}
