//! A CSV file that grows a row at a time.

use std::fs::File;

use anyhow::Context;

use crate::output::Folder;

pub struct Table<'a> {
    folder: &'a Folder,
    name: &'a str,
    writer: csv::Writer<File>,
}

/// A spreadsheet would run text that starts like a formula, unless an apostrophe comes first.
fn inert(cell: String) -> String {
    let formula =
        cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<i64>().is_err();
    if formula { format!("'{cell}") } else { cell }
}

impl<'a> Table<'a> {
    pub fn start(folder: &'a Folder, name: &'a str) -> anyhow::Result<Self> {
        let writer = csv::Writer::from_path(folder.partial(name))
            .with_context(|| folder.cannot_write(name))?;
        Ok(Self { folder, name, writer })
    }

    /// The row reaches the file at once, so that a long run can be watched.
    pub fn add(&mut self, cells: impl IntoIterator<Item = String>) -> anyhow::Result<()> {
        let cells = cells.into_iter().map(inert);
        let written = self.writer.write_record(cells).and_then(|()| Ok(self.writer.flush()?));
        written.with_context(|| self.folder.cannot_write(self.name))
    }

    pub fn finish(self) -> anyhow::Result<()> {
        drop(self.writer);
        self.folder.complete(self.name)
    }
}
