//! `stats.csv`, written a row at a time.

use std::fs::File;

use super::file_names::STATISTICS;
use crate::experiment::error::{Result, WriteError};
use crate::experiment::files::folder::{FileWriter, OutputFolder};
use crate::experiment::files::table::{Entry, NamedRow, Table, write_rows};

pub struct StatisticsFile {
    file: FileWriter,
    columns: Vec<String>,
}

impl StatisticsFile {
    /// Starts the file with the rows that there are so far.
    pub fn begin(folder: &OutputFolder, table: &Table) -> Result<Self> {
        let mut file = folder.begin(STATISTICS)?;
        if !table.is_empty() {
            table.write_csv(&mut file).map_err(|error| folder.write_error(STATISTICS, error))?;
        }
        Ok(Self { file, columns: table.names.clone() })
    }

    pub fn add_row(&mut self, folder: &OutputFolder, row: NamedRow) -> Result<()> {
        let failed = |error| folder.write_error(STATISTICS, WriteError::from(error));
        if row.iter().map(|(name, _)| name).eq(&self.columns) {
            return write_rows(&mut self.file, [row.iter().map(|(_, entry)| entry)])
                .map_err(failed);
        }
        // The first row brings columns, and so may a command. The file is then written again.
        let mut table = Table::default();
        if !self.columns.is_empty() {
            let written = File::open(folder.partial_path(STATISTICS))
                .and_then(|file| Table::read_csv(file, |_, cell| Entry::parse_text(cell)));
            table = written.map_err(failed)?;
        }
        table.push(row);
        *self = Self::begin(folder, &table)?;
        Ok(())
    }

    pub fn finish(self, folder: &OutputFolder) -> Result<()> {
        drop(self.file);
        folder.commit(STATISTICS)
    }
}
