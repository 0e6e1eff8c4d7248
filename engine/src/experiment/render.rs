//! A picture of any part of a world, at any zoom, as a PNG file.

use std::path::Path;

use super::error::{Error, Result};
use super::figures::map::Map;
use super::figures::options::PictureOptions;
use super::figures::painter::{Image, PICTURE_SIDE};
use super::files::folder::OutputFolder;
use super::files::pictures::save_png;
use crate::common::size::Size;
use crate::simulation::Simulation;

/// A PNG file that is yet to be drawn. Its size and its path are checked first, so that a mistake
/// is found before any ticks are run for it. [`PictureOptions::check`] checks its range too.
#[derive(Debug)]
pub struct PictureFile {
    folder: OutputFolder,
    name: String,
    options: PictureOptions,
}

impl PictureFile {
    /// Checks `options` against a world of this size, and creates the folder that `path` is in.
    pub fn prepare(path: impl AsRef<Path>, world: Size, options: &PictureOptions) -> Result<Self> {
        Map::new(world, options, PICTURE_SIDE)?;
        let path = path.as_ref();
        if !path.to_string_lossy().to_lowercase().ends_with(".png") {
            let path = path.display();
            return Err(Error::input(format!("{path}: the picture's name must end in .png")));
        }
        let (folder, name) = OutputFolder::for_file(path, options.overwrite)?;
        Ok(Self { folder, name, options: options.clone() })
    }

    /// Draws the world as it stands, writes the file, and gives its width and height in pixels.
    pub async fn write(self, world: &mut Simulation) -> Result<[u32; 2]> {
        let image = Image::draw(world, &self.options).await?;
        save_png(&self.folder, &self.name, &image)?;
        Ok([image.width, image.height])
    }
}
