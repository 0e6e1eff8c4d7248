//! The map of any part of a world, at any zoom.

use std::ops::Range;

use image::RgbImage;
use rayon::prelude::*;

use super::options::PictureOptions;
use crate::common::size::Size;
use crate::experiment::error::{Error, Result};
use crate::pictures::View;
use crate::simulation::{Detail, Layer, Picture, Simulation};

const MAX_PIXELS: f64 = Layer::MAX_PIXELS as f64;
/// A small world is enlarged up to this far, unless a zoom is given.
const LARGEST_DEFAULT_ZOOM: u32 = 16;
/// From this zoom on, cells that make up bodies have their shapes.
const BODY_ZOOM: f32 = 3.0;

/// The positions that a map shows, and its pixels.
#[derive(Debug)]
pub struct Map {
    pub horizontal: Axis,
    pub vertical: Axis,
    /// The side of the squares that the backend averages.
    block: u32,
}

impl Map {
    /// With no zoom and no width, it fits within `side` pixels.
    pub fn new(world: Size, options: &PictureOptions, side: u32) -> Result<Self> {
        let ([x, y], size) = options.region.unwrap_or(([0, 0], world));
        let (columns, rows) =
            (x..x.saturating_add(size.width()), y..y.saturating_add(size.height()));
        if columns.end > world.width() || rows.end > world.height() {
            return Err(Error::input(format!(
                "the region {x},{y},{size} leaves the {world} world"
            )));
        }
        let given = given_zoom(size, options)?;
        let zoom = given.unwrap_or(fitting_zoom(size, side));
        if size.area() as f64 * zoom * zoom > MAX_PIXELS {
            return Err(Error::TooManyPixels { size, zoom, most: MAX_PIXELS as u64 });
        }
        // The backend averages blocks whose side is a power of two. Those no larger than a pixel
        // keep all the detail, and larger ones are taken only if there would be too many.
        let mut block = 1 << ((1.0 / zoom) as u32).max(1).ilog2();
        let count = |positions, block| blocks_touched(positions, block).len() as f64;
        while count(&columns, block) * count(&rows, block) > MAX_PIXELS {
            block *= 2;
        }
        let [horizontal, vertical] = [columns, rows].map(|positions| {
            let blocks = blocks_touched(&positions, block);
            let [first, len] = [positions.start % block, positions.len() as u32].map(f64::from);
            // The default zoom shows whole blocks, so that none is blurred over two pixels.
            let (first, len) = match given {
                Some(_) => (first, len),
                None => (0.0, blocks.len() as f64 * f64::from(block)),
            };
            let pixels = ((len * zoom).round() as u32).max(1);
            Axis { positions, pixels, first, step: len / f64::from(pixels) }
        });
        Ok(Self { horizontal, vertical, block })
    }

    /// `levels` are the ends of the view's colour scale, if it is not the standard one.
    pub async fn draw(
        &self,
        world: &mut Simulation,
        view: View,
        levels: Option<[u32; 2]>,
    ) -> Result<RgbImage> {
        // Shading would take a colour off its scale.
        let has_shapes = world.scenario().has_bodies() && world.legend(view).scale.is_empty();
        if has_shapes && (1.0 / self.horizontal.step) as f32 >= BODY_ZOOM {
            return self.draw_bodies(world, view).await;
        }
        let [columns, rows] = [&self.horizontal, &self.vertical].map(|axis| axis.positions.clone());
        let layer = Layer::new(columns, rows, Detail::Blocks(self.block));
        Ok(self.resample(&world.picture_between(view, levels, layer).await?))
    }

    async fn draw_bodies(&self, world: &mut Simulation, view: View) -> Result<RgbImage> {
        // Shapes reach in from one position further.
        let axes = [&self.horizontal, &self.vertical];
        let corner = axes.map(|axis| i64::from(axis.positions.start) - 1);
        let close_up = world.close_up(view, corner, axes.map(|it| it.positions.len() + 2)).await?;
        let place = |axis: &Axis, pixel: usize| (1.0 + axis.step * (pixel as f64 + 0.5)) as f32;
        let mut image = RgbImage::new(self.horizontal.pixels, self.vertical.pixels);
        image.par_chunks_mut(3 * axes[0].pixels as usize).enumerate().for_each(|(y, line)| {
            for (x, pixel) in line.as_chunks_mut().0.iter_mut().enumerate() {
                let at = [place(axes[0], x), place(axes[1], y)];
                *pixel = close_up.colour(at, self.horizontal.step as f32);
            }
        });
        Ok(image)
    }

    /// Each pixel is the mean of what it covers, so cells keep their edges and there is no aliasing.
    fn resample(&self, picture: &Picture) -> RgbImage {
        let [columns, rows] = [&self.horizontal, &self.vertical].map(|axis| {
            (0..axis.pixels).map(|pixel| axis.blocks(pixel, self.block)).collect::<Vec<_>>()
        });
        let mut image = RgbImage::new(self.horizontal.pixels, self.vertical.pixels);
        image.par_chunks_mut(3 * columns.len()).zip(&rows).for_each(|(line, rows)| {
            for (pixel, columns) in line.as_chunks_mut().0.iter_mut().zip(&columns) {
                let mut sum = [0.0; 3];
                for (row, height) in rows {
                    for (column, width) in columns {
                        let first = 4 * (row * picture.size.width() + column) as usize;
                        for (sum, &level) in sum.iter_mut().zip(&picture.rgba[first..]) {
                            *sum += width * height * f64::from(level);
                        }
                    }
                }
                *pixel = sum.map(|level| level.round() as u8);
            }
        });
        image
    }
}

fn given_zoom(size: Size, options: &PictureOptions) -> Result<Option<f64>> {
    let (least, most) = PictureOptions::ZOOMS.into_inner();
    let across = f64::from(size.width());
    let zoom = options.zoom.or(options.width.map(|width| f64::from(width) / across));
    let is_allowed = zoom.is_none_or(|zoom| PictureOptions::ZOOMS.contains(&zoom));
    Err(Error::input(match (options.zoom, options.width) {
        (Some(_), Some(_)) => "a picture takes a zoom or a width, and not both".to_owned(),
        (Some(zoom), _) if !is_allowed => {
            format!("the zoom {zoom} is not from {least:.3} to {most}")
        }
        (_, Some(width)) if !is_allowed => {
            format!(
                "the width {width} is not from {} to {}",
                (least * across).ceil(),
                most * across
            )
        }
        _ => return Ok(zoom),
    }))
}

/// The largest zoom that keeps `size` within `side` pixels: a whole number, or a power of a half.
fn fitting_zoom(size: Size, side: u32) -> f64 {
    match size.width().max(size.height()) {
        longer if longer > side => 1.0 / f64::from(longer.div_ceil(side).next_power_of_two()),
        longer => (side / longer).min(LARGEST_DEFAULT_ZOOM).into(),
    }
}

fn blocks_touched(positions: &Range<u32>, block: u32) -> Range<u32> {
    positions.start / block..positions.end.div_ceil(block)
}

/// The positions along one axis, and the pixels that show them.
#[derive(Debug)]
pub struct Axis {
    pub positions: Range<u32>,
    pub pixels: u32,
    /// Positions to a pixel.
    pub step: f64,
    /// Positions from the edge of the first block to that of the first pixel.
    first: f64,
}

impl Axis {
    /// The blocks of a picture that one pixel covers, each with how much of the pixel it fills.
    fn blocks(&self, pixel: u32, block: u32) -> Vec<(u32, f64)> {
        let step = self.step / f64::from(block);
        let start = self.first / f64::from(block) + step * f64::from(pixel);
        let (end, last) = (start + step, blocks_touched(&self.positions, block).len() as u32 - 1);
        (start as u32..=last.min(end as u32))
            .map(|nth| (nth, (end.min(f64::from(nth + 1)) - start.max(f64::from(nth))) / step))
            .filter(|&(_, share)| share > 0.0)
            .collect()
    }
}
