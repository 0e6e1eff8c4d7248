//! A picture of any part of a world, at any zoom, as a PNG file.

use std::ops::{Range, RangeInclusive};
use std::path::Path;

use image::{ImageFormat, Rgb, RgbImage};

use super::error::{Error, Result};
use super::files::folder::OutputFolder;
use super::files::pictures::{PICTURE_SIDE, fitting_zoom};
use crate::common::size::Size;
use crate::pictures::View;
use crate::simulation::{Layer, Picture, Simulation};

const MAX_PIXELS: f64 = Layer::MAX_PIXELS as f64;

/// What a picture shows. The default is the whole world, in its scenario's view.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct PictureOptions {
    /// What the colours show.
    pub view: Option<View>,
    /// Pixels to a position, within [`ZOOMS`](Self::ZOOMS). By default the region fits 2048 pixels.
    pub zoom: Option<f64>,
    /// The part to draw, by its top left corner and its size.
    pub region: Option<([u32; 2], Size)>,
    /// Whether to replace the file if it exists.
    pub overwrite: bool,
}

impl PictureOptions {
    /// The zooms that a picture can have.
    pub const ZOOMS: RangeInclusive<f64> = 1.0 / Layer::LARGEST_BLOCK as f64..=1024.0;
}

/// A PNG file that is yet to be drawn. Its options and its path are checked first, so that a mistake
/// is found before any ticks are run for it.
#[derive(Debug)]
pub struct PictureFile {
    folder: OutputFolder,
    name: String,
    view: Option<View>,
    zoom: f64,
    horizontal: Axis,
    vertical: Axis,
}

impl PictureFile {
    /// Checks `options` against a world of this size, and creates the folder that `path` is in.
    pub fn prepare(path: impl AsRef<Path>, world: Size, options: &PictureOptions) -> Result<Self> {
        let ([x, y], size) = options.region.unwrap_or(([0, 0], world));
        let (columns, rows) =
            (x..x.saturating_add(size.width()), y..y.saturating_add(size.height()));
        if columns.end > world.width() || rows.end > world.height() {
            return Err(Error::input(format!(
                "the region {x},{y},{size} leaves the {world} world"
            )));
        }
        if let Some(zoom) = options.zoom.filter(|zoom| !PictureOptions::ZOOMS.contains(zoom)) {
            let (least, most) = PictureOptions::ZOOMS.into_inner();
            return Err(Error::input(format!("the zoom {zoom} is not from {least:.3} to {most}")));
        }
        let zoom = options.zoom.unwrap_or(fitting_zoom(size, PICTURE_SIDE));
        if size.area() as f64 * zoom * zoom > MAX_PIXELS {
            return Err(Error::TooManyPixels { size, zoom, most: MAX_PIXELS as u64 });
        }
        let [horizontal, vertical] = [columns, rows].map(|positions| Axis {
            pixels: ((positions.len() as f64 * zoom).round() as u32).max(1),
            positions,
        });

        let path = path.as_ref();
        let name = path.file_name().and_then(|name| name.to_str());
        let name = name.filter(|name| name.to_lowercase().ends_with(".png")).ok_or_else(|| {
            Error::input(format!("{}: the picture's name must end in .png", path.display()))
        })?;
        let folder = OutputFolder::create(path.parent().unwrap_or(Path::new("")))?
            .with_writer_id(std::process::id().into());
        folder.check_writable([name], options.overwrite)?;
        Ok(Self { folder, name: name.to_owned(), view: options.view, zoom, horizontal, vertical })
    }

    /// Draws the world as it stands, writes the file, and gives its width and height in pixels.
    pub async fn write(self, world: &mut Simulation) -> Result<[u32; 2]> {
        let Self { horizontal, vertical, .. } = &self;
        // The engine averages square blocks whose side is a power of two. Those no larger than a
        // pixel keep all the detail, and larger ones are taken only if there would be too many.
        let mut block = 1 << ((1.0 / self.zoom) as u32).max(1).ilog2();
        while horizontal.block_count(block) * vertical.block_count(block) > MAX_PIXELS {
            block *= 2;
        }
        let view = self.view.unwrap_or(world.scenario().view());
        let (columns, rows) = (horizontal.positions.clone(), vertical.positions.clone());
        let picture = world.picture_of(view, columns, rows, block).await?;
        let image = resample(&picture, horizontal, vertical);
        self.folder.write(&self.name, |file| Ok(image.write_to(file, ImageFormat::Png)?))?;
        Ok(image.dimensions().into())
    }
}

/// The positions along one axis, and the pixels that show them.
#[derive(Debug)]
struct Axis {
    positions: Range<u32>,
    pixels: u32,
}

impl Axis {
    /// How many blocks of this side its positions touch.
    fn block_count(&self, block: u32) -> f64 {
        f64::from(self.positions.end.div_ceil(block) - self.positions.start / block)
    }

    /// The blocks of a picture that one pixel covers, each with how much of the pixel it fills.
    fn blocks(&self, pixel: u32, block: u32) -> impl Iterator<Item = (u32, f64)> + Clone {
        let step = self.positions.len() as f64 / f64::from(self.pixels) / f64::from(block);
        let start =
            f64::from(self.positions.start % block) / f64::from(block) + step * f64::from(pixel);
        let end = start + step;
        let last = (self.positions.end - 1) / block - self.positions.start / block;
        (start as u32..=last.min(end as u32))
            .map(move |nth| (nth, (end.min(f64::from(nth + 1)) - start.max(f64::from(nth))) / step))
    }
}

/// Each pixel is the mean of what it covers, so cells keep their edges and there is no aliasing.
fn resample(picture: &Picture, horizontal: &Axis, vertical: &Axis) -> RgbImage {
    RgbImage::from_fn(horizontal.pixels, vertical.pixels, |x, y| {
        let mut sum = [0.0; 3];
        for (row, height) in vertical.blocks(y, picture.block) {
            for (column, width) in horizontal.blocks(x, picture.block) {
                let colour = &picture.rgba[4 * (row * picture.size.width() + column) as usize..];
                sum.iter_mut()
                    .zip(colour)
                    .for_each(|(sum, &level)| *sum += width * height * f64::from(level));
            }
        }
        Rgb(sum.map(|level| level.round() as u8))
    })
}
