//! A run's rows of statistics: when they are taken, and which events each one counts.

use serde::{Deserialize, Serialize};

use crate::experiment::error::{Error, Result};
use crate::experiment::files::table::{Entry, NamedRow, Table};
use crate::experiment::schedule::Schedule;
use crate::statistics::{Statistics, Totals};

/// The column that is 1 in a row from just before an edit, and 0 in the others.
pub const BEFORE_COLUMN: &str = "before_event";

/// When a [`Run`](super::Run) takes rows, besides its start and the end of each call that runs it.
///
/// A tick's row is from after all of its events and commands. Where those edit cells or the ground, as
/// a transfer does, the tick can have a second row, from just before the first of them. The table then
/// has the column `before_event`, which is 1 in those rows. Tick 0 has none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RowOptions {
    /// The ticks that have a row. The default is each census.
    pub ticks: Option<Schedule>,
    /// Whether to take a row before a scenario's events, and one after them.
    pub before_events: bool,
    /// Whether to take a row before commands, and one after them.
    pub before_commands: bool,
}

/// The rows that a run has kept, and its [`RowOptions`], for a run of a copy of its world to go on from.
///
/// The default has no rows, and suits any world.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct KeptRows(pub(super) Option<(u64, Box<Rows>)>);

impl KeptRows {
    /// Bytes for [`from_bytes`](Self::from_bytes) of the same release.
    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("it has no map and no path")
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let is_whole = |Self(kept): &Self| {
            let mut tables = kept.iter().flat_map(|(_, rows)| &rows.kept);
            tables.all(|table| table.rows.iter().all(|row| row.len() == table.names.len()))
        };
        (serde_json::from_slice(bytes).ok().filter(is_whole))
            .ok_or_else(|| Error::input("the rows of statistics are damaged"))
    }
}

/// The rows that are closed. That of the current tick stays open until the world moves on, since a
/// command may still change it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Rows {
    pub options: RowOptions,
    pub has_before_column: bool,
    /// The tick of the last row from before an edit.
    pub last_before: u64,
    /// The totals at the last closed row.
    pub counted: Totals,
    pub kept: Option<Table>,
}

impl Rows {
    /// Makes `recent` all that has happened since the last closed row.
    pub fn with_recent(&self, statistics: Statistics) -> Statistics {
        Statistics { recent: statistics.totals.since(&self.counted), ..statistics }
    }

    pub fn row(&self, statistics: &Statistics, is_before: bool) -> NamedRow {
        let figures = statistics.figures(&statistics.totals.since(&self.counted)).into_iter();
        let mut row: NamedRow = figures.map(|(name, figure)| (name, figure.into())).collect();
        if self.has_before_column {
            row.insert(1, (BEFORE_COLUMN.to_owned(), Entry::Whole(is_before.into())));
        }
        row
    }

    pub fn close(&mut self, statistics: &Statistics, is_before: bool) {
        if let Some(mut table) = self.kept.take() {
            table.push(self.row(statistics, is_before));
            self.kept = Some(table);
        }
        self.counted = statistics.totals;
        if is_before {
            self.last_before = statistics.tick;
        }
    }
}
