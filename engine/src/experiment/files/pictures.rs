//! Pictures as files, and colours as text.

use std::io::Write;

use super::folder::OutputFolder;
use crate::experiment::error::Result;
use crate::experiment::figures::painter::Image;

pub fn hex_colour([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub fn save_png(folder: &OutputFolder, name: &str, image: &Image) -> Result<()> {
    folder.write(name, |file| Ok(file.write_all(&image.to_png()?)?))
}
