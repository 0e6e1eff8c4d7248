//! Reading a scenario's text, and the pictures that it names, within limits.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::{ImageFormat, ImageReader, Limits, Luma};

use super::input::{InputValue, MAX_BYTES};
use super::location::Located;
use crate::common::error::{Error, Result};
use crate::model::pattern::{Image, PATTERN_MAX};

/// For all of a scenario's pictures together. It is the area of four full-size worlds.
const MAX_PIXELS: u64 = 1 << 27;

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark. Messages call it `name`.
pub fn decode_text(name: &str, bytes: &[u8]) -> Result<String> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    match text
        .lines()
        .position(|line| line.contains('\0') || (is_damaged && line.contains('\u{fffd}')))
    {
        None => Ok(text.into_owned()),
        Some(nth) => Err(Error::input("this is not UTF-8 text; save the file as UTF-8")
            .in_file(&format!("{name}:{}", nth + 1))),
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    let refuse = |cause: String| Error::input(cause).in_file(&name);
    let read =
        File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    InputValue::check_length(&name, read.map_err(|error| refuse(error.to_string()))?)?;
    match decode_text(&name, &bytes)? {
        text if text.trim().is_empty() => Err(refuse("the file is empty".to_owned())),
        text => Ok(text),
    }
}

/// Loads the pictures that a scenario names, each once.
#[derive(Default)]
pub struct ImageLoader {
    /// None for a scenario that did not come from a file.
    folder: Option<PathBuf>,
    /// Names and PNG bytes, which take precedence over the folder.
    supplied: Vec<(String, Vec<u8>)>,
    indices: HashMap<PathBuf, usize>,
    pub loaded: Vec<Arc<Image>>,
}

impl ImageLoader {
    pub fn new(folder: Option<PathBuf>, supplied: Vec<(String, Vec<u8>)>) -> Self {
        Self { folder, supplied, indices: HashMap::new(), loaded: Vec::new() }
    }

    /// The index of the image at this path.
    pub fn load(&mut self, file: &Located<String>) -> Result<usize> {
        let path = self.folder.clone().unwrap_or_default().join(&file.value);
        if let Some(&index) = self.indices.get(&path) {
            return Ok(index);
        }
        let name = path.file_name().unwrap_or_default();
        let image = match self.supplied.iter().find(|(own, _)| name.eq_ignore_ascii_case(own)) {
            Some((_, png)) => decode_grey(|| Ok(io::Cursor::new(png)), &self.loaded),
            None if self.folder.is_none() => Err("this picture must come with the scenario".into()),
            None => decode_grey(|| File::open(&path).map(BufReader::new), &self.loaded),
        };
        let image =
            image.map_err(|cause| file.location.error(format!("{}: {cause}", path.display())))?;
        self.loaded.push(Arc::new(image));
        Ok(*self.indices.entry(path).or_insert(self.loaded.len() - 1))
    }
}

/// Decodes a PNG to grey levels, over a white background. The `earlier` images count toward the limit
/// on pixels.
pub fn decode_grey<R: BufRead + Seek>(
    open: impl Fn() -> io::Result<R>,
    earlier: &[Arc<Image>],
) -> Result<Image, Box<dyn std::error::Error>> {
    let open = || open().map(|bytes| ImageReader::with_format(bytes, ImageFormat::Png));
    let (width, height) = open()?.into_dimensions()?;
    let pixels = earlier.iter().map(|image| image.len() as u64).sum::<u64>();
    if pixels + u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(format!("a scenario's pictures may hold {MAX_PIXELS} pixels in all").into());
    }
    let mut reader = open()?;
    let mut limits = Limits::default();
    // Eight bytes a pixel for 16-bit RGBA, and one to spare.
    limits.max_alloc = Some(9 * MAX_PIXELS);
    reader.limits(limits);
    let picture = reader.decode()?.into_luma_alpha16();
    Ok(Image::from_fn(width, height, |x, y| {
        let [grey, opacity] = picture[(x, y)].0.map(u32::from);
        Luma([(PATTERN_MAX - (PATTERN_MAX - grey) * opacity / PATTERN_MAX) as u16])
    }))
}
