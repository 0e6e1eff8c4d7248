//! Drawing the world, and taking histograms of its traits.

use std::ops::Range;

use gigaplate_kernels::Planner;
use gigaplate_kernels::histogram::Bins;
use gigaplate_runtime::{Buffer, Result};

use super::device::BoundKernel;
use super::shaders::{Shader, THREADS, TILE_ROWS};
use super::table::slot_workgroups;
use super::{GpuStepper, tiles};
use crate::pictures::colour::{DIET_COLOURS, FIRST_CLADE_COLOUR};
use crate::pictures::{self, DrawRequest, Pixels, Viewport};
use crate::statistics::traits::TRAIT_COUNT;

/// The pixel buffer and kernels for drawing. Made on first use, and again for a larger drawing.
pub struct Painter {
    pixels: Buffer<u32>,
    inherit_colours: BoundKernel,
    build: BoundKernel,
    paint: BoundKernel,
}

fn groups(width: u32, height: u32) -> [u32; 3] {
    tiles(width, height, THREADS / TILE_ROWS)
}

impl GpuStepper {
    pub async fn set_clade_colours(&mut self, clade_colours: &[u32]) -> Result<()> {
        self.device()
            .upload(&self.buffers.clade_colours, FIRST_CLADE_COLOUR as usize, clade_colours)
            .await
    }

    async fn resources_for(&mut self, len: usize) -> Result<Painter> {
        if let Some(resources) =
            self.painter.take().filter(|resources| resources.pixels.len() >= len)
        {
            return Ok(resources);
        }
        self.device().upload(&self.buffers.clade_colours, 0, &DIET_COLOURS).await?;
        // With room to spare, since a zoom asks for a little more each time.
        let pixels = self.gpu().buffer("a picture", len.next_power_of_two()).await?;
        Ok(Painter {
            inherit_colours: self.buffers.bind(&Shader::INHERIT_CLADE_COLOURS).await?,
            build: self.buffers.bind(&Shader::BUILD_LEVEL).await?,
            paint: self.buffers.bind_with_pixels(&Shader::PAINT_LEVEL, &pixels).await?,
            pixels,
        })
    }

    /// Submits once and does not wait, so that the device stays busy with the ticks before it.
    pub async fn draw(&mut self, request: &DrawRequest) -> crate::common::error::Result<Pixels> {
        let resources = self.resources_for(request.len()).await?;
        let built = pictures::stored_levels(&self.world).filter(|_| request.builds_pyramid);
        let whole = |level: pictures::Level| {
            (level, Viewport { width: level.width, height: level.height, ..Viewport::default() })
        };
        let (levels, viewports): (Vec<_>, Vec<_>) =
            built.map(whole).chain(request.layers.clone()).unzip();
        self.device().set_uniforms(&self.buffers.colouring, &[request.colouring]).await?;
        self.device().set_uniforms(&self.buffers.level, &levels).await?;
        self.device().set_uniforms(&self.buffers.viewport, &viewports).await?;

        let mut batch = self.device().batch();
        if request.colouring.needs_clade_colours() {
            batch.dispatch(&resources.inherit_colours, slot_workgroups(self.slots()));
        }
        let first_layer = viewports.len() - request.layers.len();
        for (slot, viewport) in viewports.iter().enumerate() {
            let kernel = if slot < first_layer { &resources.build } else { &resources.paint };
            self.dispatch_sliced(
                &mut batch,
                kernel,
                slot as u32,
                groups(viewport.width, viewport.height),
            )
            .await?;
        }
        batch.submit().await?;
        let pixels = resources.pixels.slice(0..request.len())?;
        self.painter = Some(resources);
        Ok(Pixels::Device(self.gpu().clone(), pixels))
    }

    /// The histogram of each band. All bands are as wide as the world, and the first is the tallest.
    pub async fn count_traits(
        &self,
        bands: &[Viewport],
        bins: &Bins,
    ) -> gigaplate_kernels::Result<Vec<Vec<u32>>> {
        let (gpu, Viewport { width, height, .. }) = (self.gpu(), bands[0]);
        let values = gpu.buffer("the traits", TRAIT_COUNT * (width * height) as usize).await?;
        let counts = gpu.buffer("the histograms", bins.count()).await?;
        let write_bins = self.buffers.bind_with_pixels(&Shader::TRAIT_BINS, &values.cast()).await?;
        let histogram = Planner::new(gpu.clone()).histogram(bins, &values, &counts).await?;
        let mut readbacks = Vec::new();
        for band in bands {
            self.device()
                .set_uniforms(&self.buffers.viewport, &[Viewport { height, ..*band }])
                .await?;
            let mut batch = self.device().batch();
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

    pub async fn read_nodes(&self, indices: Range<usize>) -> Result<Vec<pictures::Node>> {
        self.gpu().read(&self.buffers.pyramid.slice(indices)?).await
    }
}
