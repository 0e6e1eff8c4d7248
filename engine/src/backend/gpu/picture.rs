//! Drawing the world, and taking histograms of its traits.

use gigaplate_kernels::Planner;
use gigaplate_kernels::histogram::Bins;
use gigaplate_runtime::{BoundKernel, Buffer, Result};

use super::shaders::{Shader, THREADS, TILE_ROWS};
use super::table::over_slots;
use super::{GpuStepper, tiles};
use crate::pictures::colour::{DIET_COLOURS, FIRST_TINT};
use crate::pictures::{self, Frame, Job, Pixels};
use crate::statistics::traits::TRAIT_COUNT;

/// The pixel buffer and kernels for drawing. Made on first use, and again for a larger drawing.
pub struct Easel {
    pixels: Buffer<u32>,
    inherit_colours: BoundKernel,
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

    async fn resources_for(&mut self, len: usize) -> Result<Easel> {
        if let Some(resources) = self.easel.take().filter(|resources| resources.pixels.len() >= len)
        {
            return Ok(resources);
        }
        self.gpu().upload(&self.store.tints, 0, &DIET_COLOURS).await?;
        // With room to spare, since a zoom asks for a little more each time.
        let pixels = self.gpu().buffer("a picture", len.next_power_of_two()).await?;
        Ok(Easel {
            inherit_colours: self.store.bind(&Shader::INHERIT_TINTS).await?,
            build: self.store.bind(&Shader::BUILD_LEVEL).await?,
            paint: self.store.bind_with_pixels(&Shader::PAINT_LEVEL, &pixels).await?,
            pixels,
        })
    }

    /// Submits once and does not wait, so that the device stays busy with the ticks before it.
    pub async fn draw(&mut self, request: &Job) -> crate::common::error::Result<Pixels> {
        let resources = self.resources_for(request.len()).await?;
        let built = pictures::stored_levels(self.world.size()).filter(|_| request.builds_pyramid);
        let whole = |level: pictures::Level| {
            (level, Frame { width: level.width, height: level.height, ..Frame::default() })
        };
        let (levels, frames): (Vec<_>, Vec<_>) =
            built.map(whole).chain(request.layers.clone()).unzip();
        self.gpu().set_uniforms(&self.store.lens, &[request.lens]).await?;
        self.gpu().set_uniforms(&self.store.level, &levels).await?;
        self.gpu().set_uniforms(&self.store.frame, &frames).await?;

        let mut batch = self.gpu().batch();
        if request.lens.needs_clade_colours() {
            batch.dispatch(&resources.inherit_colours, over_slots(self.slots()));
        }
        let first_layer = frames.len() - request.layers.len();
        for (slot, frame) in frames.iter().enumerate() {
            let kernel = if slot < first_layer { &resources.build } else { &resources.paint };
            self.sweep(&mut batch, kernel, slot as u32, groups(frame.width, frame.height)).await?;
        }
        batch.submit().await?;
        let pixels = resources.pixels.slice(0..request.len())?;
        self.easel = Some(resources);
        Ok(Pixels::Device(self.gpu().clone(), pixels))
    }

    /// The histogram of each band. All bands are as wide as the world, and the first is the tallest.
    pub async fn count_traits(
        &self,
        bands: &[Frame],
        bins: &Bins,
    ) -> gigaplate_kernels::Result<Vec<Vec<u32>>> {
        let (gpu, Frame { width, height, .. }) = (self.gpu(), bands[0]);
        let values = gpu.buffer("the traits", TRAIT_COUNT * (width * height) as usize).await?;
        let counts = gpu.buffer("the histograms", bins.count()).await?;
        let write_bins = self.store.bind_with_pixels(&Shader::TRAIT_BINS, &values.cast()).await?;
        let histogram = Planner::new(gpu.clone()).histogram(bins, &values, &counts).await?;
        let mut readbacks = Vec::new();
        for band in bands {
            gpu.set_uniforms(&self.store.frame, &[Frame { height, ..*band }]).await?;
            let mut batch = gpu.batch();
            batch.dispatch(&write_bins, groups(width, height));
            batch.submit().await?;
            histogram.submit().await?;
            let mut batch = gpu.batch();
            readbacks.push(batch.read(&counts, 0..counts.len()));
            batch.submit().await?;
        }
        let mut histograms = Vec::new();
        for readback in readbacks {
            histograms.push(readback.collect().await?);
        }
        Ok(histograms)
    }

    #[cfg(test)]
    pub async fn read_pyramid(&self) -> Result<Vec<pictures::Node>> {
        self.gpu().read(&self.store.pyramid).await
    }
}
