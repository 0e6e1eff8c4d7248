//! Pictures of the whole world, and planes, as files.

use std::io::{Seek, Write};

use anyhow::Context;
use gigaplate_engine::{Export, Simulation, Size};
use image::{DynamicImage, ImageFormat, RgbaImage};
use npyz::WriterBuilder;

use crate::output::{Folder, Sink};

/// The longer side of a picture, in pixels. Small worlds are enlarged toward it.
pub const PICTURE_SIDE: u32 = 2048;
const ANIMATION_SIDE: u32 = 768;
const LARGEST_ZOOM: u32 = 16;

pub const ANIMATION: &str = "timelapse.gif";

/// The largest whole number, or else power of a half, that keeps `size` within `side` pixels.
pub fn fitting_zoom(size: Size, side: u32) -> f64 {
    match size.width().max(size.height()) {
        longer if longer > side => 1.0 / f64::from(longer.div_ceil(side).next_power_of_two()),
        longer => (side / longer).min(LARGEST_ZOOM).into(),
    }
}

async fn draw(world: &mut Simulation, side: u32) -> anyhow::Result<RgbaImage> {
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

/// A frame at every multiple of an interval: each as a PNG, and all as one small GIF.
pub struct Timelapse {
    pub interval: u64,
    /// It starts with the first frame.
    animation: Option<gif::Encoder<Sink>>,
}

pub fn frame_file(tick: u64) -> String {
    format!("frames/{tick:09}.png")
}

impl Timelapse {
    pub fn new(interval: u64) -> Self {
        Self { interval, animation: None }
    }

    pub async fn add(&mut self, folder: &Folder, world: &mut Simulation) -> anyhow::Result<()> {
        folder
            .write(&frame_file(world.tick()), async |sink| {
                write_png(sink, world, PICTURE_SIDE).await
            })
            .await?;
        let mut image = draw(world, ANIMATION_SIDE).await?;
        let (width, height) = (image.width() as u16, image.height() as u16);
        // Choosing 256 colours from every twentieth pixel looks as good as from all.
        let frame =
            gif::Frame { delay: 10, ..gif::Frame::from_rgba_speed(width, height, &mut image, 20) };
        let mut append = || {
            let animation = match &mut self.animation {
                Some(animation) => animation,
                none => {
                    let animation = none.insert(gif::Encoder::new(
                        folder.start(ANIMATION)?,
                        width,
                        height,
                        &[],
                    )?);
                    animation.set_repeat(gif::Repeat::Infinite)?;
                    animation
                }
            };
            anyhow::Ok(animation.write_frame(&frame)?)
        };
        append().with_context(|| folder.cannot_write(ANIMATION))
    }

    pub fn finish(self, folder: &Folder) -> anyhow::Result<()> {
        let Some(animation) = self.animation else { return Ok(()) };
        let close = || anyhow::Ok(animation.into_inner()?.flush()?);
        close().with_context(|| folder.cannot_write(ANIMATION))?;
        folder.complete(ANIMATION)
    }
}
