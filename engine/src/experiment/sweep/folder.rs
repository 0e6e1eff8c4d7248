//! A sweep's folder: a file of rows for each finished run, and the table that joins them.
//!
//! Several processes can share it, since files appear whole or not at all, and each file of rows
//! starts with the fingerprint of its run.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use super::claim::{claim_text, read_claims, seeds_of, write_claim};
use super::file_names::{
    PICTURE_EXTENSION, RUNS_FOLDER, TABLE, attachment_file, claim_file, is_lock_file, is_run_file,
    lock_file, rows_file, run_files,
};
use super::old_rules::move_old_runs;
use super::options::{SweepEvent, SweepOptions};
use super::plan::SweepPlan;
use super::rows::{header, parse_cell};
use crate::experiment::error::{Error, Result, WriteError};
use crate::experiment::figures::painter::Image;
use crate::experiment::files::folder::OutputFolder;
use crate::experiment::files::lock::LockFile;
use crate::experiment::files::phylogeny::save_tree;
use crate::experiment::files::pictures::save_png;
use crate::experiment::files::planes::{plane_file, save_plane};
use crate::experiment::files::scheduled::{Content, SNAPSHOT_EXTENSION};
use crate::experiment::files::table::{Entry, Table, write_rows};
use crate::simulation::Simulation;

/// A folder that belongs to one plan, with the lock of one shard.
pub struct SweepFolder {
    output: OutputFolder,
    path: PathBuf,
    /// With its runs numbered as the folder has them.
    pub plan: SweepPlan,
    _lock: LockFile,
}

impl SweepFolder {
    /// Claims a folder for this plan, or joins the other shards of the same plan there.
    pub fn claim(
        path: &Path,
        plan: &SweepPlan,
        options: &SweepOptions,
        on_event: impl FnOnce(SweepEvent),
    ) -> Result<Self> {
        let output = OutputFolder::create(path)?.with_writer_id(options.shard.number);
        if !options.overwrite {
            move_old_runs(path, plan, on_event)?;
        }
        let own_lock = lock_file(options.shard.number);
        let _lock = output.lock(&own_lock)?;
        let mut folder = Self { _lock, output, path: path.to_owned(), plan: plan.clone() };
        let output = &folder.output;
        if options.overwrite {
            // Taking the locks of all other shards shows that none of them is running.
            let others = output.names_in("").into_iter();
            let others = others.filter(|name| is_lock_file(name) && *name != own_lock);
            let _locks = others.map(|name| output.lock(&name)).collect::<Result<Vec<_>>>()?;
            let files = run_files(plan, 0..plan.run_count());
            output.check_writable([TABLE.to_owned()].into_iter().chain(files), true)?;
            folder.clear()?;
        }
        // Another shard may write a claim first, so each is read back.
        while let Some((nth, seeds)) = folder.unclaimed_seeds()? {
            folder.claim_seeds(nth, &seeds)?;
        }
        Ok(folder)
    }

    /// Numbers the runs by the folder's claims, and gives the claim that is still needed, if any.
    fn unclaimed_seeds(&mut self) -> Result<Option<(usize, Vec<u64>)>> {
        let claims = read_claims(&self.path);
        claims.iter().try_for_each(|claim| self.check_claim(Some(claim)))?;
        let seeds = self.plan.number_after(claims.iter().map(|claim| seeds_of(claim)).collect());
        let seeds = seeds.map_err(|seed| {
            Error::input(format!(
                "{} holds runs of another plan, with the seed {seed}; a plan can only add seeds",
                self.path.display()
            ))
        })?;
        Ok((claims.is_empty() || !seeds.is_empty()).then_some((claims.len(), seeds)))
    }

    fn claim_seeds(&self, nth: usize, seeds: &[u64]) -> Result<()> {
        let (name, all) = (claim_file(nth), self.plan.run_count());
        let first = if nth == 0 { 0 } else { all - seeds.len() as u64 * self.plan.combinations() };
        let files = (nth == 0).then(|| TABLE.to_owned()).into_iter();
        let checked =
            self.output.check_writable(files.chain(run_files(&self.plan, first..all)), false);
        // Existing results are no error if another shard has just claimed them and written them.
        if !self.output.path(&name).exists() {
            checked?;
        }
        write_claim(&self.path, nth, &claim_text(&self.plan, seeds))
            .map_err(|error| self.output.write_error(&name, error))?;
        self.check_claim(read_claims(&self.path).get(nth))
    }

    fn check_claim(&self, claim: Option<&String>) -> Result<()> {
        match claim {
            Some(claim) if *claim == claim_text(&self.plan, &seeds_of(claim)) => Ok(()),
            _ => Err(Error::OtherPlan { folder: self.path.components().as_path().to_owned() }),
        }
    }

    /// Fails if another sweep has taken the folder over.
    fn check_still_claimed(&self) -> Result<()> {
        self.check_claim(read_claims(&self.path).first())
    }

    /// The first line of a run's file of rows.
    fn fingerprint_line(&self, run: u64) -> String {
        format!("{:016x}\n", self.plan.run_fingerprint(run))
    }

    /// Removes all that any sweep has written here, and nothing else.
    fn clear(&self) -> Result<()> {
        let scenario = self.plan.run(0)?.start.scenario;
        let names = [self.output.names_in(""), self.output.names_in(RUNS_FOLDER)].concat();
        // The claims go last, so that after a failure they still say whose the remaining files are.
        [TABLE.to_owned()]
            .into_iter()
            .chain(names.into_iter().filter(|name| is_run_file(&scenario, name)))
            .chain((0..=read_claims(&self.path).len()).rev().map(claim_file))
            .try_for_each(|name| self.output.remove(&name))
    }

    /// Writes a plane or a snapshot of a run that is under way.
    pub async fn save_scheduled(
        &self,
        run: u64,
        content: Content<'_>,
        world: &mut Simulation,
    ) -> Result<()> {
        self.check_still_claimed()?;
        content
            .save(&self.output, &attachment_file(run, &content.name_at(world.tick())), world)
            .await
    }

    /// Writes a run's results. Its rows come last, since their file marks it as finished.
    pub async fn save_run(&self, run: u64, world: &mut Simulation, rows: Table) -> Result<()> {
        self.check_still_claimed()?;
        let (output, settings) = (&self.output, &self.plan.settings);
        if settings.final_snapshot {
            Content::Snapshot
                .save(output, &attachment_file(run, SNAPSHOT_EXTENSION), world)
                .await?;
        }
        if settings.pictures {
            let image = Image::draw(world, &Default::default()).await?;
            save_png(output, &attachment_file(run, PICTURE_EXTENSION), &image)?;
        }
        for export in &self.plan.scheduled.exports {
            save_plane(output, &attachment_file(run, &plane_file(export)), world, export).await?;
        }
        if settings.trees {
            save_tree(output, &attachment_file(run, ""), &world.lineage().await?)?;
        }
        output.write(&rows_file(run), |file| {
            file.write_all(self.fingerprint_line(run).as_bytes())?;
            Ok(rows.write_csv(file)?)
        })
    }

    /// Opens a finished run's rows. Their plan is checked, since users merge folders by hand.
    fn open_rows(&self, run: u64) -> Result<impl Read> {
        let (path, mut first_line) = (self.output.path(&rows_file(run)), String::new());
        let mut rows = BufReader::new(File::open(&path)?);
        rows.read_line(&mut first_line)?;
        if first_line != self.fingerprint_line(run) {
            return Err(Error::input(format!(
                "{} is a run of another plan; remove it, and this run is done again",
                path.display()
            )));
        }
        Ok(rows)
    }

    fn is_finished(&self, run: u64) -> bool {
        self.output.path(&rows_file(run)).exists()
    }

    /// The runs of all shards that have no rows yet. It fails if a finished run is of another plan.
    pub fn unfinished_runs(&self) -> Result<Vec<u64>> {
        let (finished, unfinished): (Vec<_>, _) =
            (0..self.plan.run_count()).partition(|&run| self.is_finished(run));
        finished.into_iter().try_for_each(|run| self.open_rows(run).map(drop))?;
        Ok(unfinished)
    }

    fn join_rows(
        &self,
        runs: impl Iterator<Item = u64> + Clone,
        file: &mut impl Write,
    ) -> Result<(), WriteError> {
        let mut names = header(&self.plan);
        let shared = names.len();
        for run in runs.clone() {
            for name in
                csv::Reader::from_reader(self.open_rows(run)?).headers()?.iter().skip(shared)
            {
                if !names[shared..].iter().any(|known| known == name) {
                    names.push(name.to_owned());
                }
            }
        }
        write_rows(&mut *file, [&names])?;
        for run in runs {
            let table = Table::read_csv(self.open_rows(run)?, |_, cell| Entry::parse_text(cell))?;
            write_rows(&mut *file, table.select(&names, shared))?;
        }
        Ok(())
    }

    /// Joins the rows of all runs in the order of their numbers, and gives the table's path.
    pub fn write_table(&self) -> Result<PathBuf> {
        self.output.write(TABLE, |file| self.join_rows(0..self.plan.run_count(), file))?;
        Ok(self.output.path(TABLE))
    }

    /// The rows of the runs that have finished.
    pub fn read_table(&self) -> Result<Table> {
        let mut text = Vec::new();
        let finished = (0..self.plan.run_count()).filter(|&run| self.is_finished(run));
        self.join_rows(finished, &mut text).map_err(io::Error::other)?;
        Ok(Table::read_csv(&text[..], parse_cell)?)
    }
}
