//! A film of a world, as a GIF or an MP4.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::gif::{self, GifWriter};
use super::mp4::Mp4Writer;
use super::options::PictureOptions;
use super::painter::{Image, PICTURE_SIDE, Painter};
use crate::experiment::error::{Error, Result, WriteError};
use crate::experiment::files::folder::OutputFolder;
use crate::scenario::Scenario;
use crate::simulation::Simulation;

/// The most pixels along the longer side of a GIF's map, by default.
const GIF_SIDE: u32 = 768;
/// Players and H.264 itself have limits not far above this.
const MAX_SIDE: u32 = 8192;
const MIN_FRAMES_PER_SECOND: f64 = 0.1;
const MAX_FRAMES_PER_SECOND: f64 = 240.0;

/// The kind of a film's file. It parses from the file's ending, and prints as that.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FilmFormat {
    /// An animated GIF, which repeats.
    #[default]
    Gif,
    /// H.264, which needs the program `ffmpeg`.
    Mp4,
}

impl FromStr for FilmFormat {
    type Err = Error;

    fn from_str(ending: &str) -> Result<Self> {
        let is_named = |format: &Self| ending.trim().eq_ignore_ascii_case(&format.to_string());
        let found = [Self::Gif, Self::Mp4].into_iter().find(is_named);
        found.ok_or_else(|| Error::input("a film is a gif or an mp4"))
    }
}

impl fmt::Display for FilmFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Gif => "gif",
            Self::Mp4 => "mp4",
        })
    }
}

enum State {
    /// The first frame gives a film its size.
    Empty,
    Gif(GifWriter),
    Mp4(Mp4Writer),
    /// It was finished, or has failed.
    Closed,
}

/// A film that is being written. Its file appears when it is [finished](Self::finish).
pub struct Film {
    format: FilmFormat,
    frames_per_second: f64,
    painter: Painter,
    folder: OutputFolder,
    name: String,
    state: State,
}

impl Film {
    /// The usual rate.
    pub const FRAMES_PER_SECOND: f64 = 10.0;

    /// A film of worlds of this scenario, in the format that the path ends in. It checks the options,
    /// the path and ffmpeg at once, and creates the folder that `path` is in.
    pub fn create(
        path: impl AsRef<Path>,
        scenario: &Scenario,
        options: &PictureOptions,
        frames_per_second: f64,
    ) -> Result<Self> {
        let path = path.as_ref();
        let format = path.extension().and_then(|ending| ending.to_str()?.parse().ok());
        let format = format.ok_or_else(|| {
            Error::input(format!("{}: the film's name must end in .gif or .mp4", path.display()))
        })?;
        let file = OutputFolder::for_file(path, options.overwrite)?;
        Self::in_folder(file, format, scenario, options, frames_per_second)
    }

    pub(crate) fn in_folder(
        (folder, name): (OutputFolder, String),
        format: FilmFormat,
        scenario: &Scenario,
        options: &PictureOptions,
        frames_per_second: f64,
    ) -> Result<Self> {
        let (side, fastest) = match format {
            FilmFormat::Gif => (GIF_SIDE, gif::MAX_FRAMES_PER_SECOND),
            FilmFormat::Mp4 => (PICTURE_SIDE, MAX_FRAMES_PER_SECOND),
        };
        if !(MIN_FRAMES_PER_SECOND..=fastest).contains(&frames_per_second) {
            return Err(Error::input(format!(
                "this film can have from {MIN_FRAMES_PER_SECOND} to {fastest} frames a second, and not {frames_per_second}"
            )));
        }
        let options =
            PictureOptions { annotated: options.annotated.or(Some(true)), ..options.clone() };
        let too_large =
            || Error::input(format!("a film's map is at most {MAX_SIDE} pixels a side"));
        if options.width.is_some_and(|width| width > MAX_SIDE) {
            return Err(too_large());
        }
        let painter = Painter::series(scenario, &options, side)?;
        if painter.map.horizontal.pixels.max(painter.map.vertical.pixels) > MAX_SIDE {
            return Err(too_large());
        }
        if format == FilmFormat::Mp4 {
            Mp4Writer::check()?;
        }
        Ok(Self { format, frames_per_second, painter, folder, name, state: State::Empty })
    }

    /// Adds the world as it stands. After an [`Error::Write`], the film takes no more.
    pub async fn add_frame(&mut self, world: &mut Simulation) -> Result<()> {
        let image = self.painter.draw(world).await?;
        let appended = self.append(&image);
        appended.map_err(|error| {
            self.discard();
            self.folder.write_error(&self.name, error)
        })
    }

    fn append(&mut self, image: &Image) -> Result<(), WriteError> {
        let (folder, rate) = (&self.folder, self.frames_per_second);
        if let State::Empty = self.state {
            self.state = match self.format {
                FilmFormat::Gif => {
                    State::Gif(GifWriter::start(folder.begin(&self.name)?, image, rate)?)
                }
                FilmFormat::Mp4 => {
                    let path = folder.partial_path(&self.name);
                    State::Mp4(Mp4Writer::start(&path, [image.width, image.height], rate)?)
                }
            };
        }
        match &mut self.state {
            State::Gif(writer) => writer.add(image),
            State::Mp4(writer) => writer.add(&image.rgb),
            State::Empty | State::Closed => Err(FAILED.into()),
        }
    }

    /// Completes the file. With no frame it writes none.
    pub fn finish(mut self) -> Result<()> {
        let finished = match std::mem::replace(&mut self.state, State::Closed) {
            State::Empty => return Ok(()),
            State::Gif(writer) => writer.finish(),
            State::Mp4(writer) => writer.finish(),
            State::Closed => Err(FAILED.into()),
        };
        finished.map_err(|error| self.folder.write_error(&self.name, error))?;
        self.folder.commit(&self.name)
    }

    fn discard(&mut self) {
        self.state = State::Closed;
        self.folder.discard(&self.name);
    }
}

const FAILED: &str = "an earlier frame failed";

impl Drop for Film {
    fn drop(&mut self) {
        // Until it has a frame, a partial file of its name is not its own.
        if !matches!(self.state, State::Empty) {
            self.discard();
        }
    }
}

impl fmt::Debug for Film {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Film").field("path", &self.folder.path(&self.name)).finish_non_exhaustive()
    }
}
