//! What a world or a sweep starts from. Python's values arrive as JSON, and its arrays as files.

use std::collections::BTreeMap;

use gigaplate_engine::experiment::{Overrides, SweepSource, WorldSource};
use gigaplate_engine::{Files, Scenario, ScenarioBuilder};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::error::{Error, Result};

/// The bytes of files, by name.
pub type NamedFiles = BTreeMap<String, PyBackedBytes>;

/// What messages call a scenario that has no file.
const UNNAMED: &str = "scenario";

#[pyclass(frozen)]
pub struct Source {
    kind: Kind,
    files: NamedFiles,
}

enum Kind {
    /// A built-in scenario's name, or any file's path.
    Named(String),
    Scenario(ScenarioBuilder),
    Snapshot(PyBackedBytes),
}

#[pymethods]
impl Source {
    #[staticmethod]
    fn named(name: String, files: NamedFiles) -> Self {
        Self { kind: Kind::Named(name), files }
    }

    #[staticmethod]
    fn text(toml: &str, files: NamedFiles) -> Self {
        Self::of_scenario(Scenario::from_toml(UNNAMED, toml), files)
    }

    #[staticmethod]
    fn document(json: &str, files: NamedFiles) -> Result<Self> {
        Ok(Self::of_scenario(Scenario::from_json(UNNAMED, &serde_json::from_str(json)?)?, files))
    }

    /// Only a sweep takes it.
    #[staticmethod]
    fn snapshot(bytes: PyBackedBytes, files: NamedFiles) -> Self {
        Self { kind: Kind::Snapshot(bytes), files }
    }
}

fn refusal(cause: &str) -> Error {
    PyValueError::new_err(cause.to_owned()).into()
}

impl Source {
    fn of_scenario(builder: ScenarioBuilder, files: NamedFiles) -> Self {
        Self { kind: Kind::Scenario(builder.with_files(Files::in_folder(""))), files }
    }

    pub fn for_world(&self, overrides: &Overrides) -> Result<WorldSource> {
        let mut builder = match &self.kind {
            Kind::Named(name) if self.files.is_empty() => {
                return Ok(WorldSource::open(name, overrides)?);
            }
            Kind::Named(name) => Scenario::open(name)?,
            Kind::Scenario(builder) => builder.clone(),
            Kind::Snapshot(_) => return Err(refusal("to copy a world, use its fork()")),
        };
        for (name, bytes) in &self.files {
            builder = builder.picture(name, bytes.to_vec());
        }
        Ok(WorldSource::Scenario(overrides.apply(builder).build()?))
    }

    pub fn for_sweep(&self) -> Result<SweepSource> {
        let source = match &self.kind {
            Kind::Named(name) => SweepSource::open(name)?,
            Kind::Scenario(builder) => SweepSource::scenario(builder.clone()),
            Kind::Snapshot(bytes) => SweepSource::snapshot("the world", bytes.to_vec())?,
        };
        Ok(self
            .files
            .iter()
            .fold(source, |source, (name, bytes)| source.with_file(name, bytes.to_vec())))
    }
}

/// A JSON value as an override is written.
pub fn override_text(json: &str) -> Result<String> {
    let value: serde_json::Value = serde_json::from_str(json)?;
    let value = toml::Value::try_from(value).map_err(|error| refusal(&error.to_string()))?;
    Ok(value.to_string())
}

pub fn overrides(pairs: Vec<(String, String)>) -> Result<Vec<(String, String)>> {
    pairs.into_iter().map(|(key, json)| Ok((key, override_text(&json)?))).collect()
}
