//! Building scenarios and reading commands, which may name a snapshot to draw cells from.
//!
//! The layer `scenario` does the work, and is given the reader of snapshots here.

use super::snapshot::Snapshot;
use crate::common::error::{Error, Result};
use crate::model::sample::{Draw, DrawnCells};
use crate::scenario::{Command, Files, InputValue, NamedFile, Scenario, ScenarioBuilder};

fn draw_cells(file: &NamedFile, draw: Draw) -> Result<DrawnCells> {
    let source = file.open().map_err(|error| Error::input(error.to_string()))?;
    Snapshot::open_unnamed(source)?.draw_cells(draw)
}

impl ScenarioBuilder {
    /// Checks every key and value, reads the files that it names, and compiles all that is in the
    /// model language.
    pub fn build(&self) -> Result<Scenario> {
        self.build_with(Some(draw_cells))
    }
}

impl Command {
    /// Like [`Self::parse`], for an event that may name a picture, an array or a snapshot. A snapshot
    /// is read each time that the command is executed, and any other file now.
    pub fn parse_with(toml: &str, files: &Files) -> Result<Self> {
        Self::read(toml, files, Some(draw_cells))
    }

    /// Like [`Self::parse_with`], for the event's keys as a JSON object.
    pub fn from_json(keys: &serde_json::Value, files: &Files) -> Result<Self> {
        Self::from_table(&InputValue::from_json("", keys)?, files)
    }

    pub(crate) fn from_table(table: &InputValue, files: &Files) -> Result<Self> {
        Self::read_table(table, files, Some(draw_cells))
    }
}
