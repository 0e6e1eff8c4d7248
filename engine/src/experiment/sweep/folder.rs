//! A sweep's folder: the files of finished runs, and the table that joins them.
//!
//! Several processes can share it, since files appear whole or not at all, and each file of rows
//! starts with the fingerprints of its runs.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::claim::{claim_text, read_claims, seeds_of, write_claim};
use super::file_names::{
    PICTURE_EXTENSION, RUNS_FOLDER, TABLE, attachment_file, attachments, claim_file, first_run_in,
    is_lock_file, is_run_file, lock_file, rows_file,
};
use super::finished::{self, FinishedRuns, RunRows};
use super::old_rules::move_old_runs;
use super::options::{SweepEvent, SweepOptions};
use super::plan::SweepPlan;
use super::rows::parse_cell;
use crate::experiment::error::{Error, Result};
use crate::experiment::figures::painter::Image;
use crate::experiment::files::folder::OutputFolder;
use crate::experiment::files::lock::LockFile;
use crate::experiment::files::phylogeny::save_tree;
use crate::experiment::files::pictures::save_png;
use crate::experiment::files::planes::{plane_file, save_plane};
use crate::experiment::files::scheduled::{Content, SNAPSHOT_EXTENSION};
use crate::experiment::files::table::Table;
use crate::simulation::Simulation;

/// In a plan of more runs than this, a file for each could take longer to write than the run to do.
const MAX_OWN_FILES: u64 = 256;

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
            let files = folder.files_of(0..plan.run_count());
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
        let checked = self.output.check_writable(files.chain(self.files_of(first..all)), false);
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

    /// The files that these runs would write, but of those of rows only the first and any that exist.
    fn files_of(&self, runs: Range<u64>) -> impl Iterator<Item = String> {
        let mut rows = self.output.names_in(RUNS_FOLDER);
        rows.retain(|name| first_run_in(name).is_some_and(|run| runs.contains(&run)));
        rows.push(rows_file(runs.start));
        rows.into_iter().chain(runs.flat_map(|run| attachments(&self.plan, run)))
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

    /// Writes the files of a run that has ended, other than its rows.
    pub async fn save_attachments(&self, run: u64, world: &mut Simulation) -> Result<()> {
        if self.plan.attachments.is_empty() {
            return Ok(());
        }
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
        Ok(())
    }

    /// Writes the rows of runs, which marks those as finished.
    pub fn save_rows(&self, runs: &mut [RunRows]) -> Result<()> {
        self.check_still_claimed()?;
        runs.sort_by_key(|rows| rows.run);
        let shares = self.shares_files();
        let files = runs.par_chunk_by(|ours, next| shares && ours.header == next.header);
        files.try_for_each(|runs| finished::write(&self.output, &self.plan, runs))
    }

    /// Whether runs that finish together share a file.
    pub fn shares_files(&self) -> bool {
        self.plan.run_count() > MAX_OWN_FILES
    }

    /// The runs of all shards that have their rows. It fails if one is of another plan.
    pub fn finished_runs(&self) -> Result<FinishedRuns> {
        FinishedRuns::find(&self.output, &self.plan)
    }

    /// Joins the rows of these runs, and gives the table's path.
    pub fn write_table(&self, finished: &FinishedRuns) -> Result<PathBuf> {
        self.output.write(TABLE, |file| finished.join(&self.plan, file))?;
        Ok(self.output.path(TABLE))
    }

    /// The rows of the runs that have finished.
    pub fn read_table(&self) -> Result<Table> {
        let mut text = Vec::new();
        self.finished_runs()?.join(&self.plan, &mut text).map_err(io::Error::other)?;
        Ok(Table::read_csv(&text[..], parse_cell)?)
    }
}
