//! The bindings of sweeps.

use std::path::PathBuf;

use gigaplate_engine::Backend;
use gigaplate_engine::experiment::{
    Schedule, SweepEvent, SweepOptions, SweepPlan, SweepSettings, sweep_table,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::Result;
use crate::source::{Source, override_text, overrides};
use crate::{backend, table, threads};

/// The keys of a plan. Sizes and schedules are as a plan writes them, and overrides are JSON.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    size: Option<String>,
    ticks: u64,
    seeds: Vec<u64>,
    set: Vec<(String, String)>,
    vary: Vec<(String, Vec<String>)>,
    every: Option<String>,
    before_events: bool,
    after_extinction: bool,
    export: Vec<String>,
    planes: Option<String>,
    snapshots: Option<String>,
    final_snapshot: bool,
    pictures: bool,
    trees: bool,
}

pub fn schedule(text: Option<String>) -> Result<Option<Schedule>> {
    Ok(text.map(|text| text.parse()).transpose()?)
}

#[pyclass(frozen)]
pub struct Sweep(SweepPlan);

#[pymethods]
impl Sweep {
    #[new]
    fn new(py: Python<'_>, source: &Source, given: Settings) -> Result<Self> {
        let mut settings = SweepSettings::default();
        settings.size = given.size.map(|size| size.parse()).transpose()?;
        settings.ticks = given.ticks;
        settings.seeds = given.seeds;
        settings.set = overrides(given.set)?;
        for (key, values) in given.vary {
            let values = values.iter().map(|json| override_text(json)).collect::<Result<_>>()?;
            settings.vary.push((key, values));
        }
        settings.every = schedule(given.every)?;
        settings.before_events = given.before_events;
        settings.after_extinction = given.after_extinction;
        settings.export = given.export;
        settings.planes = schedule(given.planes)?;
        settings.snapshots = schedule(given.snapshots)?;
        settings.final_snapshot = given.final_snapshot;
        settings.pictures = given.pictures;
        settings.trees = given.trees;
        threads::run(py, async || Ok(Self(SweepPlan::new(source.for_sweep()?, &settings)?)))
    }

    fn run_count(&self) -> u64 {
        self.0.run_count()
    }

    fn cautions(&self) -> Vec<String> {
        self.0.cautions().to_vec()
    }

    /// `on_progress` gets the number of finished runs, with those that the folder already had.
    fn run<'py>(
        &self,
        folder: Option<PathBuf>,
        overwrite: bool,
        backend: &str,
        on_progress: &Bound<'py, PyAny>,
    ) -> Result<Bound<'py, PyDict>> {
        let (size, runs, ticks) = (self.0.largest_size(), self.0.run_count(), self.0.ticks());
        let backend =
            backend::open(on_progress.py(), backend, Backend::cpu_is_faster(size, runs, ticks))?;
        let mut options = SweepOptions::default();
        options.overwrite = overwrite;
        let table = threads::run_with_progress(on_progress, async |progress| {
            let (mut earlier, mut finished) = (0, 0);
            let on_event = |event: SweepEvent| {
                match event {
                    SweepEvent::Started { runs, .. } => earlier = self.0.run_count() - runs,
                    SweepEvent::RunFinished { done, .. } => finished = done,
                    _ => {}
                }
                progress.report(earlier + finished)
            };
            Ok(sweep_table(&self.0, folder.as_deref(), &backend, &options, on_event)?)
        })?;
        table::columns(on_progress.py(), &table)
    }
}
