//! The bindings of a run that lives in memory.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Mutex;

use gigaplate_engine::experiment::{
    self, Chart, Image, KeptRows, OutputOptions, Overrides, RowOptions, Run, WorldSource,
};
use gigaplate_engine::{Backend, Command, Files, Simulation, Snapshot, Stop};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::Result;
use crate::pictures::PictureOptions;
use crate::source::{NamedFiles, Source};
use crate::sweep::schedule;
use crate::threads::{self, ProcessBound};
use crate::{backend, bodies, plane, source, table};

/// What a world keeps from start to end.
#[derive(IntoPyObject)]
struct Description {
    scenario: String,
    size: (u32, u32),
    seed: u64,
    backend: String,
    planes: Vec<&'static str>,
    views: Vec<&'static str>,
    /// For a world that follows a recording, its last tick.
    recorded_ticks: Option<u64>,
}

#[pyclass]
pub struct World {
    /// The lock only makes it `Sync`, as Python needs. Each method borrows the whole world.
    run: Mutex<ProcessBound<Run>>,
    recorded_ticks: Option<u64>,
}

impl World {
    fn start(world: Simulation, rows: KeptRows) -> Result<Self> {
        let mut run = Run::new(world, None)?;
        run.keep_rows(rows)?;
        Ok(Self { run: Mutex::new(ProcessBound::new(run)), recorded_ticks: None })
    }

    async fn load(snapshot: &[u8], rows: KeptRows, backend: &Backend) -> Result<Self> {
        let snapshot = Snapshot::open("the pickled world", Cursor::new(snapshot))?;
        Self::start(Simulation::load(snapshot, backend).await?, rows)
    }

    pub fn run(&mut self) -> Result<&mut Run> {
        let cause = "a forked process cannot use its parent's world; pass it as an argument";
        let run = self.run.get_mut().ok().and_then(ProcessBound::get);
        Ok(run.ok_or_else(|| PyRuntimeError::new_err(cause))?)
    }

    fn with_world<T: Send>(
        &mut self,
        py: Python<'_>,
        task: impl AsyncFnOnce(&mut Simulation) -> Result<T> + Send,
    ) -> Result<T> {
        let run = self.run()?;
        threads::run(py, async || task(run.world_mut()).await)
    }
}

async fn snapshot_of(world: &mut Simulation) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    world.save(&mut bytes).await?;
    Ok(bytes)
}

fn command(json: &str, files: NamedFiles) -> Result<Command> {
    let files = (files.into_iter())
        .fold(Files::in_folder(""), |files, (name, bytes)| files.with(&name, bytes.to_vec()));
    Ok(Command::from_json(&serde_json::from_str(json)?, &files)?)
}

#[pymethods]
impl World {
    #[new]
    fn new(
        py: Python<'_>,
        source: &Source,
        changes: (Option<String>, Option<u64>, Vec<(String, String)>),
        rows: (Option<String>, bool),
        backend: &str,
    ) -> Result<Self> {
        let ((size, seed, set), (rows, before_events)) = (changes, rows);
        let mut overrides = Overrides::default();
        overrides.size = size.map(|size| size.parse()).transpose()?;
        overrides.seed = seed;
        overrides.set = source::overrides(set)?;
        let mut options = RowOptions::default();
        options.ticks = schedule(rows)?;
        (options.before_events, options.before_commands) = (before_events, before_events);

        let source = threads::run(py, async || source.for_world(&overrides))?;
        let cpu_is_faster = Backend::cpu_is_faster(source.scenario().size(), 1, u64::MAX);
        let backend = backend::open(py, backend, cpu_is_faster)?;
        threads::run(py, async || {
            let recorded_ticks = match &source {
                WorldSource::Recording(recording) => Some(recording.tick()),
                _ => None,
            };
            let mut world = Self::start(source.start(&backend).await?, KeptRows::default())?;
            world.run()?.set_row_options(options)?;
            Ok(Self { recorded_ticks, ..world })
        })
    }

    /// Undoes `pickle`.
    #[staticmethod]
    fn unpickle(py: Python<'_>, snapshot: &[u8], rows: &[u8], backend: &str) -> Result<Self> {
        let size =
            Snapshot::open("the pickle", Cursor::new(snapshot))?.recording().scenario().size();
        let backend = backend::open(py, backend, Backend::cpu_is_faster(size, 1, u64::MAX))?;
        let rows = KeptRows::from_bytes(rows)?;
        threads::run(py, async || Self::load(snapshot, rows, &backend).await)
    }

    /// A snapshot, and the rows so far.
    fn pickle(&mut self, py: Python<'_>) -> Result<(Vec<u8>, Vec<u8>)> {
        let rows = self.run()?.kept_rows().to_bytes();
        Ok((self.with_world(py, snapshot_of)?, rows))
    }

    fn describe(&mut self, py: Python<'_>) -> Result<Description> {
        let recorded_ticks = self.recorded_ticks;
        self.with_world(py, async |world| {
            let scenario = world.scenario();
            Ok(Description {
                scenario: scenario.name().to_owned(),
                size: (scenario.size().width(), scenario.size().height()),
                seed: scenario.seed(),
                backend: world.backend().to_string(),
                planes: scenario.quantities().map(|quantity| quantity.key).collect(),
                views: scenario.views().into_iter().map(|view| view.name()).collect(),
                recorded_ticks,
            })
        })
    }

    fn tick(&mut self) -> Result<u64> {
        Ok(self.run()?.world().tick())
    }

    fn hash(&mut self, py: Python<'_>) -> Result<String> {
        self.with_world(py, async |world| Ok(world.hash().await?.to_string()))
    }

    fn cautions(&mut self) -> Result<Vec<String>> {
        Ok(self.run()?.world().cautions())
    }

    /// Why it has stopped, and whether that is one of the scenario's conditions.
    fn stopped(&mut self) -> Result<Option<(String, bool)>> {
        let stop = self.run()?.world().stopped();
        Ok(stop.map(|stop| (stop.to_string(), matches!(stop, Stop::Condition(_)))))
    }

    /// `on_progress` gets the number of ticks that this call has run.
    fn run_to(&mut self, end: u64, on_progress: &Bound<'_, PyAny>) -> Result<()> {
        let run = self.run()?;
        let first = run.world().tick();
        threads::run_with_progress(on_progress, async |progress| {
            Ok(run.run_to(end, |now| progress.report(now.tick - first)).await?)
        })
    }

    fn execute(&mut self, py: Python<'_>, json: &str, files: NamedFiles) -> Result<()> {
        self.with_world(py, async |world| Ok(world.execute(&command(json, files)?).await?))
    }

    /// Executes an inoculation, with cells from another world.
    fn transfer(
        &mut self,
        py: Python<'_>,
        source: &mut Self,
        json: &str,
        files: NamedFiles,
    ) -> Result<()> {
        let source = source.run()?.world_mut();
        self.with_world(py, async |world| {
            Ok(world.transfer(source, &command(json, files)?).await?)
        })
    }

    fn plane<'py>(
        &mut self,
        py: Python<'py>,
        name: &str,
    ) -> Result<(Bound<'py, PyAny>, Option<plane::Missing<'py>>)> {
        plane::read(py, self.run()?.world_mut(), name)
    }

    fn statistics<'py>(&mut self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let run = self.run()?;
        table::columns(py, &threads::run(py, async || Ok(run.table().await?))?)
    }

    fn species<'py>(&mut self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let table =
            async |world: &mut Simulation| Ok(experiment::species_table(&world.lineage().await?));
        table::columns(py, &self.with_world(py, table)?)
    }

    fn phylogeny<'py>(&mut self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let table =
            async |world: &mut Simulation| Ok(experiment::phylogeny_table(&world.lineage().await?));
        table::columns(py, &self.with_world(py, table)?)
    }

    fn clades<'py>(&mut self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let table =
            async |world: &mut Simulation| Ok(experiment::clades_table(&world.lineage().await?));
        table::columns(py, &self.with_world(py, table)?)
    }

    fn newick(&mut self, py: Python<'_>) -> Result<String> {
        self.with_world(py, async |world| Ok(experiment::newick(&world.lineage().await?)))
    }

    /// The typical cells of the most numerous species, as a scenario's text.
    fn organisms(&mut self, py: Python<'_>, count: usize) -> Result<String> {
        let specimens = self.with_world(py, async |world| Ok(world.specimens(count).await?))?;
        Ok(specimens.iter().map(|specimen| specimen.organism.to_string()).collect())
    }

    fn body(&mut self, py: Python<'_>, x: u32, y: u32) -> Result<Option<bodies::Body>> {
        self.with_world(py, async |world| {
            Ok(world.body([x, y]).await?.zip(world.portrait([x, y]).await?).map(Into::into))
        })
    }

    fn forms(&mut self, py: Python<'_>, count: usize) -> Result<Vec<bodies::Form>> {
        let forms = self.with_world(py, async |world| Ok(world.forms(count).await?))?;
        Ok(forms.into_iter().map(Into::into).collect())
    }

    fn track_modes(&mut self, interval: u64) -> Result<()> {
        Ok(self.run()?.world_mut().track_modes(interval)?)
    }

    /// None unless they are tracked.
    fn modes<'py>(&mut self, py: Python<'py>) -> Result<Option<Bound<'py, PyDict>>> {
        let world = self.run()?.world();
        let table = world.modes_interval().map(|_| experiment::modes_table(&world.modes()));
        table.map(|table| table::columns(py, &table)).transpose()
    }

    /// The width and height, and three bytes for each pixel.
    fn image(&mut self, py: Python<'_>, options: PictureOptions) -> Result<((u32, u32), Vec<u8>)> {
        let image = self.with_world(py, async |world| {
            let options = options.resolve(world.scenario())?;
            Ok(Image::draw(world, &options).await?)
        })?;
        Ok(((image.width, image.height), image.rgb))
    }

    /// The name, title, SVG and CSV of each.
    fn charts(&mut self, py: Python<'_>) -> Result<Vec<[String; 4]>> {
        let charts = self.with_world(py, async |world| Ok(Chart::all(world).await?))?;
        Ok(charts
            .into_iter()
            .map(|chart| [chart.name, chart.title, chart.svg, chart.csv])
            .collect())
    }

    fn save(&mut self, py: Python<'_>, path: PathBuf, overwrite: bool) -> Result<()> {
        self.with_world(py, async |world| Ok(experiment::save(path, world, overwrite).await?))
    }

    /// Gives the path of the report.
    fn write_results(
        &mut self,
        py: Python<'_>,
        folder: PathBuf,
        export: Vec<String>,
        picture: PictureOptions,
        overwrite: bool,
    ) -> Result<Option<PathBuf>> {
        let run = self.run()?;
        let mut options = OutputOptions::default();
        options.export = export;
        options.picture = picture.resolve(run.world().scenario())?;
        options.overwrite = overwrite;
        threads::run(py, async || Ok(run.write_results(folder, &options, None).await?.report))
    }
}
