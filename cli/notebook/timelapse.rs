//! A frame at every multiple of an interval: each as a PNG, and all as one small GIF.

use std::io::Write;

use anyhow::Context;
use gigaplate_engine::Simulation;

use crate::output::{Folder, Sink};
use crate::pictures::{PICTURE_SIDE, draw, write_png};

pub const ANIMATION: &str = "timelapse.gif";
const ANIMATION_SIDE: u32 = 768;

pub struct Timelapse {
    pub interval: u64,
    /// It starts with the first frame.
    animation: Option<gif::Encoder<Sink>>,
}

pub fn frame_file(tick: u64) -> String {
    format!("frames/{tick:09}.png")
}

pub fn is_frame(name: &str) -> bool {
    let tick =
        name.strip_prefix("frames/").and_then(|name| name.strip_suffix(".png")?.parse().ok());
    tick.is_some_and(|tick| frame_file(tick) == name)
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
