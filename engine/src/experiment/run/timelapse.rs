//! A time-lapse: each frame as a PNG, and all of them as a film.

use super::file_names::{film_file, frame_file};
use crate::experiment::error::{Error, Result};
use crate::experiment::figures::film::{Film, FilmFormat};
use crate::experiment::figures::options::PictureOptions;
use crate::experiment::figures::painter::{PICTURE_SIDE, Painter};
use crate::experiment::files::folder::OutputFolder;
use crate::experiment::files::pictures::save_png;
use crate::scenario::Scenario;
use crate::simulation::Simulation;

/// The film that a run makes of its frames.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct FilmOptions {
    /// Whether it is `timelapse.gif` or `timelapse.mp4`.
    pub format: FilmFormat,
    /// Pixels across its map, in place of the zoom or the width of the run's pictures.
    pub width: Option<u32>,
    /// By default [`Film::FRAMES_PER_SECOND`].
    pub frames_per_second: Option<f64>,
}

#[derive(Debug)]
pub struct Timelapse {
    folder: OutputFolder,
    frames: Painter,
    /// The film, or why it was given up. The run goes on without it.
    film: Result<Film>,
}

impl Timelapse {
    /// Checks the options, and ffmpeg if it is needed. It writes nothing yet.
    pub fn new(
        folder: &OutputFolder,
        scenario: &Scenario,
        picture: &PictureOptions,
        &FilmOptions { format, width, frames_per_second }: &FilmOptions,
    ) -> Result<Self> {
        let frames = Painter::series(scenario, picture, PICTURE_SIDE)?;
        let mut of_film = picture.clone();
        if width.is_some() {
            (of_film.width, of_film.zoom) = (width, None);
        }
        let rate = frames_per_second.unwrap_or(Film::FRAMES_PER_SECOND);
        let file = (folder.clone(), film_file(format));
        let film = Film::in_folder(file, format, scenario, &of_film, rate)?;
        Ok(Self { folder: folder.clone(), frames, film: Ok(film) })
    }

    pub async fn add_frame(&mut self, world: &mut Simulation) -> Result<()> {
        let image = self.frames.draw(world).await?;
        save_png(&self.folder, &frame_file(world.tick()), &image)?;
        let Ok(film) = &mut self.film else { return Ok(()) };
        match film.add_frame(world).await {
            Err(error @ Error::Write { .. }) => self.film = Err(error),
            added => added?,
        }
        Ok(())
    }

    /// Completes the film, if there was any frame. It gives the cause if that failed.
    pub fn finish(self) -> Option<String> {
        Some(match self.film.and_then(Film::finish).err()? {
            ref error @ Error::Write { ref source, .. } => format!("{error}: {source}"),
            error => error.to_string(),
        })
    }
}
