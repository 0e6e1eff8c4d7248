//! CSV whose text stays text.

use std::io::Write;

use anyhow::Context;

use crate::output::{Folder, Sink};

/// A spreadsheet would run text that starts like a formula, unless an apostrophe comes first.
pub fn inert(cell: String) -> String {
    let formula =
        cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<i64>().is_err();
    if formula { format!("'{cell}") } else { cell }
}

pub fn write_rows<R: IntoIterator<Item = String>>(
    sink: impl Write,
    rows: impl IntoIterator<Item = R>,
) -> anyhow::Result<()> {
    let mut writer = csv::Writer::from_writer(sink);
    for row in rows {
        writer.write_record(row.into_iter().map(inert))?;
    }
    Ok(writer.flush()?)
}

/// A file that grows a row at a time, so that a long run can be watched.
pub struct Table<'a> {
    folder: &'a Folder,
    name: &'a str,
    sink: Sink,
}

impl<'a> Table<'a> {
    pub fn start(folder: &'a Folder, name: &'a str) -> anyhow::Result<Self> {
        Ok(Self { folder, name, sink: folder.start(name)? })
    }

    pub fn add(&mut self, cells: impl IntoIterator<Item = String>) -> anyhow::Result<()> {
        write_rows(&mut self.sink, [cells]).with_context(|| self.folder.cannot_write(self.name))
    }

    pub fn finish(self) -> anyhow::Result<()> {
        drop(self.sink);
        self.folder.complete(self.name)
    }
}
