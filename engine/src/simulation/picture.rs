//! Pictures of the world, or of a part of it.

use std::ops::Range;

use super::Simulation;
use crate::lod::{self, Frame, TOP_BLOCK};
use crate::{Error, Result, Size, View};

/// As many as the full world has positions, which fills one buffer of a browser's GPU.
const MOST_PIXELS: u64 = 1 << 25;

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
        self.check_rectangle(&columns, &rows)?;
        let level =
            lod::levels(self.world.size()).find(|level| level.block == block).ok_or_else(|| {
                Error::input(format!(
                    "a pixel's side is a power of two up to {TOP_BLOCK}, not {block}"
                ))
            })?;
        let [across, down] =
            [columns, rows].map(|lines| lines.start / block..lines.end.div_ceil(block));
        let size = Size::new(across.len() as u32, down.len() as u32)?;
        if size.area() > MOST_PIXELS {
            return Err(Error::input(format!(
                "a picture may have {MOST_PIXELS} pixels, and {size} is more"
            )));
        }
        let frame = Frame {
            left: across.start,
            top: down.start,
            width: size.width(),
            height: size.height(),
            view: view as u32,
            ..Frame::default()
        };
        let pixels = self.stepper.picture(level, frame).await?;
        Ok(Picture { size, block, rgba: pixels.into_iter().flat_map(u32::to_le_bytes).collect() })
    }
}
