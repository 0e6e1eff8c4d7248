//! Pictures of the window, as PNG files. Each comes a few frames after it is asked for.

use async_channel::{Receiver, Sender};
use image::ImageResult;

use crate::storage::file::File;

pub struct Screenshots {
    /// Each pending screenshot holds a clone.
    sender: Sender<ImageResult<File>>,
    finished: Receiver<ImageResult<File>>,
}

impl Screenshots {
    pub fn new() -> Self {
        let (sender, finished) = async_channel::unbounded();
        Self { sender, finished }
    }

    pub fn request(&self, ctx: &egui::Context, area: egui::Rect, name: String) {
        let (sender, window) = (self.sender.clone(), ctx.clone());
        ctx.request_screenshot(move |whole| {
            let scale = window.pixels_per_point();
            let within = egui::vec2(whole.width() as f32, whole.height() as f32) / scale;
            let area = area.intersect(egui::Rect::from_min_size(egui::Pos2::ZERO, within));
            let encoded = png(&whole.region(&area, Some(scale)));
            let _ = sender.try_send(encoded.map(|png| File::new(name, png)));
            window.request_repaint();
        });
    }

    pub fn is_waiting(&self) -> bool {
        self.sender.sender_count() > 1
    }

    pub fn poll(&self) -> Option<ImageResult<File>> {
        self.finished.try_recv().ok()
    }
}

fn png(picture: &egui::ColorImage) -> ImageResult<Vec<u8>> {
    let ([width, height], mut file) =
        (picture.resolution().map(|side| side as u32), std::io::Cursor::default());
    let (pixels, kind) = (picture.as_raw(), image::ColorType::Rgba8);
    image::write_buffer_with_format(
        &mut file,
        pixels,
        width,
        height,
        kind,
        image::ImageFormat::Png,
    )?;
    Ok(file.into_inner())
}
