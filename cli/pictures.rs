//! Pictures of the whole world, and planes, as files.

use std::io::{Seek, Write};

use anyhow::Context;
use gigaplate_engine::{Export, Simulation, Size};
use image::{DynamicImage, ImageFormat, RgbaImage};
use npyz::WriterBuilder;

use crate::output::Sink;

/// The longer side of a picture, in pixels. Small worlds are enlarged toward it.
pub const PICTURE_SIDE: u32 = 2048;
const LARGEST_ZOOM: u32 = 16;

pub fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The largest whole number, or else power of a half, that keeps `size` within `side` pixels.
pub fn fitting_zoom(size: Size, side: u32) -> f64 {
    match size.width().max(size.height()) {
        longer if longer > side => 1.0 / f64::from(longer.div_ceil(side).next_power_of_two()),
        longer => (side / longer).min(LARGEST_ZOOM).into(),
    }
}

pub async fn draw(world: &mut Simulation, side: u32) -> anyhow::Result<RgbaImage> {
    let picture = world.picture(world.scenario().view(), side).await?;
    let (width, height, zoom) =
        (picture.size.width(), picture.size.height(), fitting_zoom(picture.size, side) as u32);
    let image =
        RgbaImage::from_raw(width, height, picture.rgba).context("the picture is cut short")?;
    Ok(RgbaImage::from_fn(width * zoom, height * zoom, |x, y| image[(x / zoom, y / zoom)]))
}

pub async fn write_png(
    sink: &mut (impl Write + Seek),
    world: &mut Simulation,
    side: u32,
) -> anyhow::Result<()> {
    Ok(DynamicImage::from(draw(world, side).await?).into_rgb8().write_to(sink, ImageFormat::Png)?)
}

pub async fn write_plane(
    sink: &mut Sink,
    world: &mut Simulation,
    export: &Export,
) -> anyhow::Result<()> {
    let mut rows = world.export(export).await?;
    let options = npyz::WriteOptions::<f32>::new().default_dtype();
    let mut array = options.shape(&rows.shape().map(u64::from)).writer(sink).begin_nd()?;
    while let Some(band) = rows.next_band().await? {
        array.extend(band)?;
    }
    Ok(array.finish()?)
}
