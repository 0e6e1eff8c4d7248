//! The files that hold the rows of finished runs, and the table that joins them.
//!
//! A file's first line has the fingerprint of its first run, and then the number and the fingerprint of
//! any others. A CSV table follows.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use csv::ByteRecord;

use super::file_names::{RUNS_FOLDER, first_run_in, shared_rows_file};
use super::plan::SweepPlan;
use super::rows::header;
use crate::experiment::error::{Error, Result, WriteError};
use crate::experiment::files::folder::OutputFolder;
use crate::experiment::files::table::{Table, escape_formula, write_rows};

/// A finished run's table, as CSV.
pub struct RunRows {
    pub run: u64,
    pub header: Vec<u8>,
    pub rows: Vec<u8>,
}

/// The file of each finished run.
pub struct FinishedRuns {
    files: Vec<PathBuf>,
    /// Indices into `files`.
    by_run: BTreeMap<u64, usize>,
}

impl RunRows {
    pub fn new(run: u64, table: &Table) -> io::Result<Self> {
        let (mut header, mut rows) = (Vec::new(), Vec::new());
        write_rows(&mut header, [&table.names])?;
        write_rows(&mut rows, &table.rows).map(|()| Self { run, header, rows })
    }
}

fn first_line(plan: &SweepPlan, runs: impl Iterator<Item = u64>) -> String {
    let entry = |(nth, run)| match nth {
        0 => format!("{:016x}", plan.run_fingerprint(run)),
        _ => format!(" {}:{:016x}", run + 1, plan.run_fingerprint(run)),
    };
    runs.enumerate().map(entry).collect::<String>() + "\n"
}

/// Writes one file for runs that have the same header.
pub fn write(output: &OutputFolder, plan: &SweepPlan, runs: &[RunRows]) -> Result<()> {
    output.write(&shared_rows_file(runs[0].run, runs.len()), |file| {
        file.write_all(first_line(plan, runs.iter().map(|rows| rows.run)).as_bytes())?;
        file.write_all(&runs[0].header)?;
        Ok(runs.iter().try_for_each(|run| file.write_all(&run.rows))?)
    })
}

/// A file's first line, and the rest.
fn open(path: &PathBuf) -> io::Result<(String, BufReader<File>)> {
    let (mut file, mut line) = (BufReader::new(File::open(path)?), Vec::new());
    file.read_until(b'\n', &mut line)?;
    Ok((String::from_utf8_lossy(&line).into_owned(), file))
}

impl FinishedRuns {
    /// Finds them in a folder. Their plan is checked, since users merge folders by hand.
    pub fn find(output: &OutputFolder, plan: &SweepPlan) -> Result<Self> {
        let (mut files, mut by_run) = (Vec::new(), BTreeMap::new());
        for name in output.names_in(RUNS_FOLDER) {
            // Another sweep may have added seeds since this one began.
            let Some(first) = first_run_in(&name).filter(|&run| run < plan.run_count()) else {
                continue;
            };
            let (path, number) =
                (output.path(&name), |entry: &str| entry.split(':').next()?.parse::<u64>().ok());
            let (line, _) = open(&path)?;
            let others = line.split(' ').skip(1).filter_map(|entry| number(entry)?.checked_sub(1));
            let runs: Vec<_> = [first].into_iter().chain(others).collect();
            let own = || runs.iter().copied().take_while(|&run| run < plan.run_count());
            let expected = first_line(plan, own());
            if !line.starts_with(expected.trim_end()) || name != shared_rows_file(first, runs.len())
            {
                let cause = match runs.len() {
                    1 => "is a run of another plan; remove it, and this run is done again",
                    _ => "has runs of another plan; remove it, and they are done again",
                };
                return Err(Error::input(format!("{} {cause}", path.display())));
            }
            by_run.extend(own().map(|run| (run, files.len())));
            files.push(path);
        }
        Ok(Self { files, by_run })
    }

    pub fn contains(&self, run: u64) -> bool {
        self.by_run.contains_key(&run)
    }

    pub fn len(&self) -> u64 {
        self.by_run.len() as u64
    }

    /// Writes the rows of all, in the order of their numbers. A run is blank in columns that it lacks.
    pub fn join(&self, plan: &SweepPlan, table: impl Write) -> Result<(), WriteError> {
        let reader =
            |nth: usize| io::Result::Ok(csv::Reader::from_reader(open(&self.files[nth])?.1));
        let mut names: Vec<_> =
            header(plan).into_iter().map(|name| escape_formula(name).into_bytes()).collect();
        let (shared, mut headers) = (names.len(), HashMap::new());
        for &nth in self.by_run.values() {
            if let std::collections::hash_map::Entry::Vacant(entry) = headers.entry(nth) {
                let own: Vec<_> =
                    reader(nth)?.byte_headers()?.iter().skip(shared).map(<[u8]>::to_vec).collect();
                let new: Vec<_> =
                    own.iter().filter(|name| !names[shared..].contains(name)).cloned().collect();
                names.extend(new);
                entry.insert(own);
            }
        }
        let mut table = csv::Writer::from_writer(table);
        table.write_record(&names)?;
        // The rows that have been read and not yet written. Runs finish nearly in order, so they are few.
        let mut waiting: HashMap<u64, Vec<ByteRecord>> = HashMap::new();
        for (&run, &nth) in &self.by_run {
            if !waiting.contains_key(&run) {
                for row in reader(nth)?.into_byte_records() {
                    let row = row?;
                    let own = str::from_utf8(&row[0])
                        .ok()
                        .and_then(|cell| cell.parse::<u64>().ok()?.checked_sub(1));
                    if let Some(own) = own.filter(|own| self.by_run.get(own) == Some(&nth)) {
                        waiting.entry(own).or_default().push(row);
                    }
                }
            }
            let lost = || {
                io::Error::other(format!(
                    "{} has no rows of run {}",
                    self.files[nth].display(),
                    run + 1
                ))
            };
            for row in waiting.remove(&run).ok_or_else(lost)? {
                let place = |name| headers[&nth].iter().position(|own| own == name);
                let cell = |name| {
                    place(name).and_then(|place| row.get(shared + place)).unwrap_or_default()
                };
                match names.len() == shared {
                    true => table.write_byte_record(&row)?,
                    false => table.write_record(
                        row.iter().take(shared).chain(names[shared..].iter().map(cell)),
                    )?,
                }
            }
        }
        Ok(table.flush()?)
    }
}
