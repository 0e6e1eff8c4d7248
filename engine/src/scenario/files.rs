//! Reading a scenario's text, and the files that it or a command names, within limits.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::{ImageFormat, ImageReader, Limits, Luma};

use super::array::{Array, NPY_SIGNATURE};
use super::input::{InputValue, MAX_BYTES};
use super::location::{Located, Location};
use crate::common::error::{Error, Result};
use crate::model::pattern::{Image, PATTERN_MAX, Pattern};
use crate::model::sample::{Draw, DrawnCells};

/// For all of a scenario's pictures together. It is the area of four full-size worlds.
pub const MAX_PIXELS: u64 = 1 << 27;
/// For the compressed arrays, pictures and cells of all of a world's events and commands. In Base64
/// they then fit in a recording, so the world can always be saved.
const MAX_ATTACHED_BYTES: usize = 160 << 20;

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

/// Where to find the pictures, arrays and snapshots that a command names. The default has none.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct Files {
    folder: Option<PathBuf>,
    supplied: Vec<(String, Arc<Vec<u8>>)>,
}

impl Files {
    /// Those on disk, with paths taken from this folder. An empty path is the current folder.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), supplied: Vec::new() }
    }

    /// Adds a file in memory, in place of any on disk. `name` is the file's own, with no folder.
    pub fn with(mut self, name: &str, bytes: Vec<u8>) -> Self {
        self.supplied.push((name.to_owned(), Arc::new(bytes)));
        self
    }
}

/// A file that a key names.
#[derive(Debug, Clone)]
pub(crate) struct NamedFile {
    path: PathBuf,
    /// Its bytes, unless it is on disk.
    supplied: Option<Arc<Vec<u8>>>,
    /// That of the key, followed by the path.
    pub(super) location: Location,
}

pub(crate) trait Seekable: BufRead + Seek {}

impl<T: BufRead + Seek> Seekable for T {}

impl NamedFile {
    pub fn open(&self) -> io::Result<Box<dyn Seekable + '_>> {
        Ok(match &self.supplied {
            Some(bytes) => Box::new(io::Cursor::new(&bytes[..])),
            None => Box::new(BufReader::new(File::open(&self.path)?)),
        })
    }

    fn is_array(&self) -> Result<bool> {
        let starts_so =
            |mut file: Box<dyn Seekable>| Ok(file.fill_buf()?.starts_with(NPY_SIGNATURE));
        self.open().and_then(starts_so).map_err(|error| self.location.error(error))
    }

    fn array(&self) -> Result<Array> {
        let bytes = match &self.supplied {
            Some(bytes) => bytes.clone(),
            // Any other file may be endless, so it is left unread.
            None if !self.is_array()? => Arc::default(),
            None => std::fs::read(&self.path).map_err(|error| self.location.error(error))?.into(),
        };
        Array::from_shared_npy(bytes).map_err(|error| self.location.error(error))
    }
}

/// Draws cells from a snapshot. The layer that knows that format provides it.
pub(crate) type SnapshotReader = fn(&NamedFile, Draw) -> Result<DrawnCells>;

/// A PNG file or an array, as a pattern.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct Picture {
    pub pattern: Pattern,
    /// The rows and columns of an array.
    pub array_shape: Option<Located<[u32; 2]>>,
}

/// Loads the files that one scenario or one command names.
pub struct Loader<'a> {
    files: &'a Files,
    /// None where no file may be a snapshot.
    read_snapshot: Option<SnapshotReader>,
    /// A scenario stores each picture once, and its events refer to it. A command carries its own.
    is_for_scenario: bool,
    pictures: HashMap<PathBuf, Picture>,
    pub images: Vec<Arc<Image>>,
}

impl<'a> Loader<'a> {
    pub fn for_command(files: &'a Files, read_snapshot: Option<SnapshotReader>) -> Self {
        let (pictures, images) = Default::default();
        Self { files, read_snapshot, is_for_scenario: false, pictures, images }
    }

    pub fn for_scenario(files: &'a Files, read_snapshot: Option<SnapshotReader>) -> Self {
        Self { is_for_scenario: true, ..Self::for_command(files, read_snapshot) }
    }

    fn find(&self, key: &InputValue, kind: &str) -> Result<NamedFile> {
        let Files { folder, supplied } = self.files;
        let path = folder.clone().unwrap_or_default().join(key.path()?);
        let name = path.file_name().unwrap_or_default();
        let supplied = supplied.iter().find(|(own, _)| name.eq_ignore_ascii_case(own));
        let mut location = key.location();
        location.place += &format!(": {}", path.display());
        if supplied.is_none() && folder.is_none() {
            let owner = if self.is_for_scenario { "scenario" } else { "command" };
            return Err(location.error(format!("this {kind} must come with the {owner}")));
        }
        Ok(NamedFile { supplied: supplied.map(|(_, bytes)| bytes.clone()), path, location })
    }

    pub fn picture(&mut self, key: &InputValue) -> Result<Picture> {
        let file = self.find(key, "picture")?;
        if let Some(known) = self.pictures.get(&file.path) {
            return Ok(known.clone());
        }
        let array = file.is_array()?.then(|| file.array()).transpose()?;
        let image = match &array {
            Some(array) => image_of(array, &self.images).map_err(Into::into),
            None => decode_grey(|| file.open(), &self.images),
        };
        let image = image.map_err(|cause| file.location.error(cause))?;
        let pattern = match self.is_for_scenario {
            true => Pattern::Image(self.images.len()),
            false => Pattern::attached(&image),
        };
        self.images.push(Arc::new(image));
        let array_shape = array.map(|array| file.location.holding(array.shape()));
        Ok(self.pictures.entry(file.path).or_insert(Picture { pattern, array_shape }).clone())
    }

    pub fn array(&self, key: &InputValue) -> Result<Located<Array>> {
        let file = self.find(key, "array")?;
        file.array().map(|array| file.location.holding(array))
    }

    /// It is read later, once the seed of the draw is known.
    pub fn snapshot(&self, key: &InputValue) -> Result<(NamedFile, SnapshotReader)> {
        let file = self.find(key, "snapshot")?;
        file.open().map_err(|error| file.location.error(error))?;
        Ok((file, self.read_snapshot.ok_or_else(|| key.error("no snapshot can be read here"))?))
    }
}

/// Refuses a world whose events and commands would carry this many bytes.
pub fn check_attached(bytes: usize) -> Result<()> {
    if bytes <= MAX_ATTACHED_BYTES {
        return Ok(());
    }
    Err(Error::input(format!(
        "a recording holds up to {} MiB of compressed arrays, pictures and cells, and with this it would hold {}",
        MAX_ATTACHED_BYTES >> 20,
        bytes.div_ceil(1 << 20)
    )))
}

fn check_pixels([rows, columns]: [u32; 2], earlier: &[Arc<Image>]) -> Result<()> {
    let pixels = earlier.iter().map(|image| image.len() as u64).sum::<u64>();
    if pixels + u64::from(rows) * u64::from(columns) <= MAX_PIXELS {
        return Ok(());
    }
    Err(Error::input(format!("a scenario's pictures may hold {MAX_PIXELS} pixels in all")))
}

/// The `earlier` images count toward the limit on pixels.
pub fn image_of(array: &Array, earlier: &[Arc<Image>]) -> Result<Image> {
    check_pixels(array.shape(), earlier).and_then(|()| array.to_image())
}

/// Decodes a PNG to grey levels, over a white background. The `earlier` images count toward the limit
/// on pixels.
pub fn decode_grey<'a>(
    open: impl Fn() -> io::Result<Box<dyn Seekable + 'a>>,
    earlier: &[Arc<Image>],
) -> Result<Image, Box<dyn std::error::Error>> {
    let open = || open().map(|bytes| ImageReader::with_format(bytes, ImageFormat::Png));
    let (width, height) = open()?.into_dimensions()?;
    check_pixels([height, width], earlier)?;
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
