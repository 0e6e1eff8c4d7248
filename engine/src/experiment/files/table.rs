//! Tables of results, as data and as CSV files that are safe to open in a spreadsheet.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};

use crate::statistics::Figure;

/// One entry of a table. It prints as it appears in a CSV file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Entry {
    Whole(u64),
    /// It prints with all of its digits.
    Exact(f64),
    /// It prints as a [`Figure::Measure`] does.
    Measure(f64),
    Text(String),
    Missing,
}

/// A row, with the name of each entry's column.
pub(crate) type NamedRow = Vec<(String, Entry)>;

impl Entry {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn whole(number: Option<impl Into<u64>>) -> Self {
        number.map_or(Self::Missing, |number| Self::Whole(number.into()))
    }

    /// A cell of a CSV file, as a number if it is one.
    pub fn parse(cell: &str) -> Self {
        match (cell.parse(), cell.parse()) {
            (Ok(whole), _) => Self::Whole(whole),
            (_, Ok(number)) if f64::is_finite(number) => Self::Exact(number),
            _ => Self::parse_text(cell),
        }
    }

    /// A cell of a CSV file, as the text that was written to it.
    pub fn parse_text(cell: &str) -> Self {
        match cell.strip_prefix('\'').filter(|text| is_formula(text)).unwrap_or(cell) {
            "" => Self::Missing,
            text => Self::text(text),
        }
    }
}

impl From<Figure> for Entry {
    fn from(figure: Figure) -> Self {
        match figure {
            Figure::Count(count) => Self::Whole(count),
            Figure::Measure(value) => Self::Measure(value),
            Figure::Species(id) => Self::text(id),
            Figure::Missing => Self::Missing,
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(number) => number.fmt(f),
            Self::Exact(number) => number.fmt(f),
            Self::Measure(value) => Figure::Measure(*value).fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Missing => Ok(()),
        }
    }
}

/// The content of one of the CSV files of results.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub(crate) names: Vec<String>,
    pub(crate) rows: Vec<Vec<Entry>>,
}

/// A column of a [`Table`], as the first of these kinds that can hold it.
#[derive(Debug, Clone, PartialEq)]
pub enum Column {
    /// Whole numbers, of which none is missing.
    Whole(Vec<u64>),
    /// Numbers, with NaN for those that are missing.
    Real(Vec<f64>),
    /// Text, which may be missing.
    Text(Vec<Option<String>>),
}

impl Table {
    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The names of its columns.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The column of this name.
    pub fn column(&self, name: &str) -> Option<Column> {
        self.names.iter().position(|known| known == name).map(|nth| self.nth_column(nth))
    }

    /// Every column, with its name.
    pub fn columns(&self) -> impl Iterator<Item = (&str, Column)> {
        self.names.iter().enumerate().map(|(nth, name)| (name.as_str(), self.nth_column(nth)))
    }

    fn nth_column(&self, nth: usize) -> Column {
        let entries = || self.rows.iter().map(|row| &row[nth]);
        let whole =
            |entry: &Entry| if let Entry::Whole(whole) = *entry { Some(whole) } else { None };
        let real = |entry: &Entry| match *entry {
            Entry::Whole(whole) => Some(whole as f64),
            Entry::Exact(number) | Entry::Measure(number) => Some(number),
            Entry::Missing => Some(f64::NAN),
            Entry::Text(_) => None,
        };
        let text = |entry: &Entry| (*entry != Entry::Missing).then(|| entry.to_string());
        (entries().map(whole).collect::<Option<_>>().map(Column::Whole))
            .or_else(|| entries().map(real).collect::<Option<_>>().map(Column::Real))
            .unwrap_or_else(|| Column::Text(entries().map(text).collect()))
    }

    /// Writes it as CSV, with a header.
    pub fn write_csv(&self, mut file: impl Write) -> io::Result<()> {
        write_rows(&mut file, [&self.names])?;
        write_rows(file, &self.rows)
    }

    /// Reads a CSV file with a header. `parse` takes a column's name and one of its cells.
    pub(crate) fn read_csv(file: impl Read, parse: fn(&str, &str) -> Entry) -> io::Result<Self> {
        let mut reader = csv::Reader::from_reader(file);
        let names: Vec<_> =
            reader.headers()?.iter().map(|name| Entry::parse_text(name).to_string()).collect();
        let row = |cells: csv::StringRecord| {
            names.iter().zip(&cells).map(|(name, cell)| parse(name, cell)).collect()
        };
        let rows = reader.records().map(|cells| cells.map(row)).collect::<Result<_, _>>()?;
        Ok(Self { names, rows })
    }

    /// Its rows in other columns: the first `kept` as they are, and the rest by name.
    pub(crate) fn select(&self, names: &[String], kept: usize) -> Vec<Vec<Entry>> {
        let places: HashMap<_, _> = self.names.iter().zip(0..).skip(kept).collect();
        let by_name = names[kept..].iter().map(|name| places.get(name).copied());
        let places: Vec<_> = (0..kept).map(Some).chain(by_name).collect();
        let entry = |row: &[Entry], place: Option<usize>| row.get(place?).cloned();
        let select = |row: &Vec<Entry>| {
            places.iter().map(|&place| entry(row, place).unwrap_or(Entry::Missing)).collect()
        };
        self.rows.iter().map(select).collect()
    }

    /// Adds a row of statistics. Only counts can come and go during a run, such as that of an organism
    /// that a command brings, so a row has 0 in any column that it lacks.
    pub(crate) fn push(&mut self, row: NamedRow) {
        let (mut entries, mut next) = (vec![Entry::Whole(0); self.names.len()], 0);
        for (name, entry) in row {
            let found =
                (next..self.names.len()).chain(0..next).find(|&nth| self.names[nth] == name);
            let nth = found.unwrap_or_else(|| {
                self.names.insert(next, name);
                let rows = self.rows.iter_mut().chain([&mut entries]);
                rows.for_each(|row| row.insert(next, Entry::Whole(0)));
                next
            });
            (entries[nth], next) = (entry, nth + 1);
        }
        self.rows.push(entries);
    }
}

fn is_formula(cell: &str) -> bool {
    cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && !cell.parse().is_ok_and(f64::is_finite)
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
pub fn escape_formula(cell: String) -> String {
    if is_formula(&cell) { format!("'{cell}") } else { cell }
}

/// Writes the rows and flushes them, so that a growing table can be watched.
pub fn write_rows(
    file: impl Write,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl ToString>>,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(file);
    for row in rows {
        writer.write_record(row.into_iter().map(|cell| escape_formula(cell.to_string())))?;
    }
    writer.flush()
}
