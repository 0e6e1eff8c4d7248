//! The flags that say what pictures and films show.

use gigaplate_engine::Scenario;
use gigaplate_engine::experiment::{
    ColourRange, FilmFormat, FilmOptions, PictureOptions, RunSummary,
};

#[derive(clap::Args)]
pub struct PictureFlags {
    /// What colours show: life, clade, diet, energy, nutrient, light, another view, or a name that the scenario declares [default: the scenario's]
    #[arg(long, requires = "out")]
    view: Option<String>,
    /// The values that the colours span: fit, standard, or two numbers such as 100,112 [default: fit in an annotated picture, and else standard]
    #[arg(long, requires = "out", allow_hyphen_values = true)]
    range: Option<ColourRange>,
    /// Put the tick, a scale bar and the legend beneath each picture [default: in films, and with --range fit]
    #[arg(long, requires = "out")]
    annotate: bool,
    /// Leave those out of films and PNG files
    #[arg(long, requires = "out", conflicts_with = "annotate")]
    bare: bool,
}

impl PictureFlags {
    pub fn options(&self, scenario: &Scenario) -> gigaplate_engine::Result<PictureOptions> {
        let mut options = PictureOptions::default();
        options.view = self.view.as_ref().map(|name| scenario.view_named(name)).transpose()?;
        options.range = self.range;
        options.annotated = (self.annotate || self.bare).then_some(self.annotate);
        Ok(options)
    }

    /// As they were given. A switch has no value.
    pub fn given(&self) -> impl Iterator<Item = (&'static str, String)> {
        given([
            ("--view", self.view.clone()),
            ("--range", self.range.map(|range| range.to_string())),
            ("--annotate", self.annotate.then(String::new)),
            ("--bare", self.bare.then(String::new)),
        ])
    }
}

#[derive(clap::Args)]
pub struct FilmFlags {
    /// The film of those frames: gif, or mp4, which needs ffmpeg [default: gif]
    #[arg(long, value_name = "FORMAT", requires = "frames")]
    film: Option<FilmFormat>,
    /// Pixels across the film [default: what fits in 768 for a GIF, and 2048 for an MP4]
    #[arg(long, value_name = "PIXELS", requires = "frames", value_parser = pixels)]
    film_width: Option<u32>,
    /// The film's frames a second [default: 10]
    #[arg(long, value_name = "N", requires = "frames")]
    fps: Option<f64>,
}

impl FilmFlags {
    pub fn options(&self) -> FilmOptions {
        let mut options = FilmOptions::default();
        options.format = self.film.unwrap_or_default();
        options.width = self.film_width;
        options.frames_per_second = self.fps;
        options
    }

    /// As they were given.
    pub fn given(&self) -> impl Iterator<Item = (&'static str, String)> {
        given([
            ("--film", self.film.map(|format| format.to_string())),
            ("--film-width", self.film_width.map(|width| width.to_string())),
            ("--fps", self.fps.map(|rate| rate.to_string())),
        ])
    }
}

fn given<const N: usize>(
    flags: [(&'static str, Option<String>); N],
) -> impl Iterator<Item = (&'static str, String)> {
    flags.into_iter().filter_map(|(flag, value)| Some((flag, value?)))
}

pub fn pixels(text: &str) -> Result<u32, &'static str> {
    crate::options::positive(text)?.get().try_into().map_err(|_| "give a smaller number")
}

/// Fails if the run's film did.
pub fn check_film(summary: &RunSummary) -> anyhow::Result<()> {
    let Some(cause) = &summary.film_failure else { return Ok(()) };
    anyhow::bail!("{cause}. Every other result is whole, with each frame in frames/")
}
