//! The bindings of pictures and films.

use std::path::PathBuf;
use std::sync::Mutex;

use gigaplate_engine::experiment::{self, ColourRange};
use gigaplate_engine::{Scenario, Size};
use pyo3::prelude::*;

use crate::error::Result;
use crate::threads;
use crate::world::World;

/// What a picture shows. `region` is its left, top, width and height.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct PictureOptions {
    view: Option<String>,
    zoom: Option<f64>,
    width: Option<u32>,
    region: Option<[u32; 4]>,
    range: Option<String>,
    annotate: Option<bool>,
}

impl PictureOptions {
    pub fn resolve(self, scenario: &Scenario) -> Result<experiment::PictureOptions> {
        let region = |[left, top, width, height]: [u32; 4]| {
            Size::new(width, height).map(|size| ([left, top], size))
        };
        let mut options = experiment::PictureOptions::default();
        options.view = self.view.map(|name| scenario.view_named(&name)).transpose()?;
        options.zoom = self.zoom;
        options.width = self.width;
        options.region = self.region.map(region).transpose()?;
        options.range = self.range.map(|range| range.parse::<ColourRange>()).transpose()?;
        options.annotated = self.annotate;
        Ok(options)
    }
}

/// It is empty once it has been finished. The lock only makes it `Sync`, as Python needs.
#[pyclass]
pub struct Film(Mutex<Option<experiment::Film>>);

#[pymethods]
impl Film {
    #[new]
    fn new(
        path: PathBuf,
        world: &mut World,
        options: PictureOptions,
        frames_per_second: Option<f64>,
        overwrite: bool,
    ) -> Result<Self> {
        let scenario = world.run()?.world().scenario();
        let mut options = options.resolve(scenario)?;
        options.overwrite = overwrite;
        let rate = frames_per_second.unwrap_or(experiment::Film::FRAMES_PER_SECOND);
        Ok(Self(Mutex::new(Some(experiment::Film::create(path, scenario, &options, rate)?))))
    }

    fn add_frame(&mut self, py: Python<'_>, world: &mut World) -> Result<()> {
        let (Ok(Some(film)), run) = (self.0.get_mut(), world.run()?) else { return Ok(()) };
        threads::run(py, async || Ok(film.add_frame(run.world_mut()).await?))
    }

    fn finish(&mut self, py: Python<'_>) -> Result<()> {
        let Ok(Some(film)) = self.0.get_mut().map(Option::take) else { return Ok(()) };
        threads::run(py, async || Ok(film.finish()?))
    }
}
