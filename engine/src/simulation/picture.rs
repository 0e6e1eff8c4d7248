//! Pictures of the world, or of a part of it.

use std::ops::Range;

use super::Simulation;
use super::drawing::{Detail, Highlight, Layer};
use crate::common::error::Result;
use crate::common::size::Size;
use crate::pictures::View;
use crate::pictures::bodies::CloseUp;

/// An image of a world.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// In pixels.
    pub size: Size,
    /// Positions along the side of one pixel.
    pub block: u32,
    /// Red, green, blue and alpha for each pixel, row by row.
    pub rgba: Vec<u8>,
}

/// Cuts `count` lines from `first` on at the edges of a side. Each stretch has the lines before it.
fn stretches(first: i64, count: usize, side: u32) -> impl Iterator<Item = (usize, Range<u32>)> {
    let from = move |done: usize| {
        let start = (first + done as i64).rem_euclid(side.into()) as u32;
        (done < count).then(|| (done, start..side.min(start + (count - done) as u32)))
    };
    std::iter::successors(from(0), move |(done, lines)| from(done + lines.len()))
}

impl Simulation {
    /// Draws the whole world, at the finest power of two that keeps both sides within `max_side`
    /// pixels. That is taken as at least 64 and at most 4,096.
    pub async fn picture(&mut self, view: View, max_side: u32) -> Result<Picture> {
        let (width, height) = (self.world.width, self.world.height);
        let block = width.max(height).div_ceil(max_side.clamp(64, 4096)).next_power_of_two();
        self.picture_of(view, 0..width, 0..height, block).await
    }

    /// Draws a rectangle, with a pixel for each `block`×`block` square of the world that it touches.
    /// `block` is a power of two up to 1,024, and the picture has at most 2^25 pixels.
    pub async fn picture_of(
        &mut self,
        view: View,
        columns: Range<u32>,
        rows: Range<u32>,
        block: u32,
    ) -> Result<Picture> {
        self.picture_between(view, None, Layer::new(columns, rows, Detail::Blocks(block))).await
    }

    /// Draws a layer with a linear scale between two levels, or else with the standard scale.
    pub(crate) async fn picture_between(
        &mut self,
        view: View,
        levels: Option<[u32; 2]>,
        layer: Layer,
    ) -> Result<Picture> {
        if view.colouring(&self.parameters).needs_clade_colours() {
            self.collect().await?;
        }
        self.submit_collection().await?;
        self.lineage_worker.wait().await;
        let colouring = self.colouring(view, &Highlight::Everything).await?;
        let colouring = levels.map_or(colouring, |levels| colouring.between(levels));
        let block = layer.block();
        let request = self.plan_drawing(colouring, &[layer], 1)?;
        let (viewport, pixels) =
            (request.layers[0].1, self.draw_request(&request).await?.read().await?);
        let rgba = pixels.into_iter().flat_map(u32::to_le_bytes).collect();
        Ok(Picture { size: Size::new(viewport.width, viewport.height)?, block, rgba })
    }

    /// The cells and poses of a rectangle, in a scenario with bodies. It goes on round the edges.
    pub(crate) async fn close_up(
        &mut self,
        view: View,
        corner: [i64; 2],
        [width, height]: [usize; 2],
    ) -> Result<CloseUp> {
        let mut positions = vec![[0; 2]; width * height];
        for (top, rows) in stretches(corner[1], height, self.world.height) {
            for (left, columns) in stretches(corner[0], width, self.world.width) {
                for (nth, detail) in [Detail::Cells, Detail::Poses].into_iter().enumerate() {
                    let layer = Layer::new(columns.clone(), rows.clone(), detail);
                    let picture = self.picture_between(view, None, layer).await?;
                    for (index, &pixel) in picture.rgba.as_chunks().0.iter().enumerate() {
                        let [x, y] = [left + index % columns.len(), top + index / columns.len()];
                        positions[y * width + x][nth] = u32::from_le_bytes(pixel);
                    }
                }
            }
        }
        Ok(CloseUp { width, positions })
    }
}
