//! The census: counting a world, updating its lineage, and checking whether it stops.

use std::cell::LazyCell;
use std::fmt;

use super::Simulation;
use crate::common::error::Result;
use crate::lineage::jobs::{CopyTracker, IsExtinct, Job, Summarise, SummariseAt};
use crate::lineage::{Collection, Lineage, LineageSummary};
use crate::model::layout::RESERVED_SLOTS;
use crate::model::species_id::SpeciesId;
use crate::statistics::census::SurveyMode;
use crate::statistics::declared::DeclaredCounts;
use crate::statistics::{Statistics, Survey, Totals};

/// Why a simulation has stopped. It prints as `extinction`, or as the condition's name.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Stop {
    /// A census found every cell dead, and no inoculation is still to come.
    Extinction,
    /// A census found that the scenario's stop condition of this name holds.
    Condition(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Extinction => f.write_str("extinction"),
            Self::Condition(name) => f.write_str(name),
        }
    }
}

impl Simulation {
    /// Counts the world as it stands.
    pub async fn statistics(&mut self) -> Result<Statistics> {
        match self.cached_statistics.as_deref() {
            Some(statistics) => Ok(statistics.clone()),
            None => Ok(self.count(SurveyMode::Count).await?.0),
        }
    }

    /// Statistics for a table. Their `recent` is what has happened since the last such row, even
    /// one before a snapshot, so each event is in exactly one row however a run is split.
    pub async fn next_row(&mut self) -> Result<Statistics> {
        let statistics = self.statistics().await?;
        let recent = statistics.totals.since(&self.row_totals);
        self.note_row(statistics.totals);
        Ok(Statistics { recent, ..statistics })
    }

    /// Notes that rows have counted the events of these totals.
    pub(crate) fn note_row(&mut self, totals: Totals) {
        (*self.row_totals, self.row_was_requested) = (totals, true);
    }

    /// The tree of life as it stands, with what has been born and has died since the last census.
    pub async fn lineage(&mut self) -> Result<Lineage> {
        self.submit_collection().await?;
        let (statistics, populations) = self.count(SurveyMode::ListNewSpecies).await?;
        let new_species = self.stepper.take_new_species().await?;
        // Update a copy, so that asking does not affect later censuses.
        let mut tracker = self.ask_lineage(CopyTracker {}).await?;
        let collection = Collection { tick: self.elapsed, populations, census: Some(statistics) };
        tracker.update(&self.scenario, &collection, &new_species);
        Ok(tracker.into_lineage(&self.scenario, &collection.populations))
    }

    /// The clades and leading species as of the last census. It is cheap enough to call often.
    #[doc(hidden)]
    pub async fn lineage_summary(&mut self) -> Result<LineageSummary> {
        self.ask_lineage(Summarise {}).await
    }

    /// The clades and leading species at this tick. It counts the world, but names no new clades.
    #[doc(hidden)]
    pub async fn current_lineage_summary(&mut self) -> Result<LineageSummary> {
        let now = self.statistics().await?;
        let populations = self.collect().await?;
        self.cached_clade_colours = None;
        self.ask_lineage(SummariseAt { now, populations }).await
    }

    /// Whether the last census, or a later count that the engine made, found this species extinct.
    #[doc(hidden)]
    pub async fn is_extinct(&mut self, id: SpeciesId) -> Result<bool> {
        self.ask_lineage(IsExtinct { id }).await
    }

    /// The census at tick 0 never stops a run, since its first events may come later.
    pub(super) async fn take_census(&mut self) -> Result<()> {
        self.submit_collection().await?;
        let (mut census, populations) = self.count(SurveyMode::Collect).await?;
        *self.census_totals = [census.totals, self.census_totals[0]];
        census.recent = self.recent();
        self.rules_version.free_founders(&mut self.founder_origins, &populations);
        self.stop = self.reason_to_stop(&census).filter(|_| census.tick > 0);
        self.cached_statistics = Some(census.clone().into());
        self.pending_collection =
            Some(Collection { tick: census.tick, populations, census: Some(census) }.into());
        self.count_for_modes_if_due().await
    }

    /// Hands the pending collection to the lineage, without waiting for it to be taken in.
    pub(crate) async fn submit_collection(&mut self) -> Result<()> {
        if let Some(collection) = self.pending_collection.take() {
            let new_species = self.stepper.take_new_species().await?;
            self.lineage_worker.submit(&self.scenario, *collection, new_species).await;
        }
        Ok(())
    }

    /// The output of a job, once the lineage has taken in every collection so far.
    pub(super) async fn ask_lineage<J: Job>(&mut self, job: J) -> Result<J::Output> {
        self.submit_collection().await?;
        Ok(self.lineage_worker.ask(&self.scenario, job).await)
    }

    /// The statistics, and the number of cells in each slot of the species table.
    pub(super) async fn count(&mut self, mode: SurveyMode) -> Result<(Statistics, Vec<u32>)> {
        self.select_whole_world().await?;
        let (whole, populations) = self.survey(mode).await?;
        let mut regions = Vec::new();
        for nth in 0..self.scenario.regions.len() {
            self.stepper.select_region(nth).await?;
            let (survey, _) = self.survey(SurveyMode::Count).await?;
            regions.push((self.scenario.regions[nth].0.clone(), survey));
        }
        let (tick, totals, recent) = (self.elapsed, self.totals, self.recent());
        let rule_names = self.scenario.declarations.rules().map(|rule| rule.name).collect();
        let generations = self.generations.until(tick, &totals).count;
        let mutants = populations.iter().skip(RESERVED_SLOTS as usize);
        let mutant_cells = mutants.map(|&cells| u64::from(cells)).sum();
        let statistics = Statistics {
            tick,
            whole,
            regions,
            totals,
            recent,
            generations,
            mutant_cells,
            rule_names,
        };
        Ok((statistics, populations))
    }

    /// What has happened since the last census or, at a census, since the one before.
    fn recent(&self) -> Totals {
        match self.elapsed.is_multiple_of(self.scenario.census_interval) {
            true => self.census_totals[0].since(&self.census_totals[1]),
            false => self.totals.since(&self.census_totals[0]),
        }
    }

    /// Counts the positions that the stepper's stencil selects.
    async fn survey(&mut self, mode: SurveyMode) -> Result<(Survey, Vec<u32>)> {
        let model = self.model.clone();
        let states = self.count_bins(&self.state_kernels.clone()).await?;
        // Before the standard survey, so that one wait serves both.
        if let Some(kernel) = model.survey() {
            self.run_kernel(kernel).await?;
        }
        let (tallies, counts) = self.stepper.survey(mode).await?;
        self.totals.add(&tallies);
        let (mut survey, most) =
            Survey::new(&self.scenario.markers, &self.scenario.organisms, &tallies, &counts);
        if !model.declarations.is_empty() {
            let sums = model.read_survey(&self.take_declared_sums().await?);
            survey.add_declared(&model.declarations, &DeclaredCounts { sums, states });
        }
        survey.leader = self.leader(&counts.slots, most).await?;
        Ok((survey, counts.slots))
    }

    fn reason_to_stop(&self, census: &Statistics) -> Option<Stop> {
        let will_inoculate = (self.scenario.events.iter()).any(|event| {
            event.command.inoculum().is_some() && event.next_from(census.tick + 1).is_some()
        });
        if census.population == 0 && census.totals.inoculated > 0 && !will_inoculate {
            return Some(Stop::Extinction);
        }
        let figures = LazyCell::new(|| census.figures(&census.totals));
        let in_force = self
            .scenario
            .stops
            .iter()
            .enumerate()
            .filter(|(nth, _)| !self.lifted_stops.contains(nth));
        let met = in_force.map(|(_, stop)| stop).find(|stop| stop.holds(census.tick, &figures));
        met.map(|condition| Stop::Condition(condition.name.clone()))
    }
}
