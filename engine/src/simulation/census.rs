//! Counting a world, and deciding whether it goes on.

use std::fmt;

use super::Simulation;
use crate::common::error::Result;
use crate::lineage::{Collection, Genealogy, Lineage, Outline};
use crate::model::region::Region;
use crate::model::rules::census::Purpose;
use crate::model::species_id::SpeciesId;
use crate::statistics::{Statistics, Survey, Totals};

/// Why a simulation goes no further. It prints as `extinction`, or as the condition's name.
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
        match &self.counted {
            Some(counted) => Ok(counted.clone()),
            None => Ok(self.count(Purpose::Count).await?.0),
        }
    }

    /// Statistics for a table. Their `recent` is what has happened since the last such row, even
    /// one before a snapshot, so each event is in exactly one row however a run is split.
    pub async fn next_row(&mut self) -> Result<Statistics> {
        let statistics = self.statistics().await?;
        let (earlier, _) = std::mem::replace(&mut self.reported, (statistics.totals, true));
        Ok(Statistics { recent: statistics.totals.since(&earlier), ..statistics })
    }

    /// The tree of life as it stands, with what has been born and has died since the last census.
    pub async fn lineage(&mut self) -> Result<Lineage> {
        self.trace().await?;
        let (statistics, heads) = self.count(Purpose::Trace).await?;
        let newcomers = self.stepper.take_newcomers().await?;
        // On a copy, since looking must change nothing.
        let mut genealogy = self.tracer.genealogy().await.clone();
        let found = Collection { tick: self.elapsed, heads, census: Some(statistics) };
        genealogy.update(&self.scenario, &found, &newcomers);
        Ok(genealogy.unpack(&self.scenario, &found.heads))
    }

    /// The clades and leading species as of the last census. It is light enough to ask for often.
    pub async fn outline(&mut self) -> Result<Outline> {
        Ok(self.updated_tracker().await?.outline())
    }

    /// The same as the world stands now, which takes a count of it. Only a census names new clades.
    pub async fn current_outline(&mut self) -> Result<Outline> {
        let statistics = self.statistics().await?;
        let heads = self.collect().await?;
        self.trace().await?;
        self.tinted = None;
        Ok(self.tracer.genealogy().await.outline_at(&statistics, &heads))
    }

    /// Whether the last census, or a count of the engine's own since then, found this species gone.
    pub async fn is_extinct(&mut self, id: SpeciesId) -> Result<bool> {
        Ok(self.updated_tracker().await?.is_extinct(id))
    }

    /// The one at tick 0 stops nothing, since a scenario may have yet to begin.
    pub(super) async fn take_census(&mut self) -> Result<()> {
        self.trace().await?;
        let (mut census, heads) = self.count(Purpose::Collect).await?;
        self.marks = [census.totals, self.marks[0]];
        census.recent = self.recent();
        self.edition.free_founders(&mut self.founded, &heads);
        self.stop = self.reason_to_stop(&census).filter(|_| census.tick > 0);
        self.counted = Some(census.clone());
        self.untraced = Some(Collection { tick: census.tick, heads, census: Some(census) });
        Ok(())
    }

    /// Hands the last collection to the genealogy.
    pub(super) async fn trace(&mut self) -> Result<()> {
        if let Some(found) = self.untraced.take() {
            let newcomers = self.stepper.take_newcomers().await?;
            self.tracer.take_in(&self.scenario, found, newcomers).await;
        }
        Ok(())
    }

    /// The lineage, once it has taken in every collection so far.
    pub(crate) async fn updated_tracker(&mut self) -> Result<&Genealogy> {
        self.trace().await?;
        Ok(self.tracer.genealogy().await)
    }

    /// The statistics, and the cells in each slot.
    pub(super) async fn count(&mut self, purpose: Purpose) -> Result<(Statistics, Vec<u32>)> {
        let everywhere = self.scenario.stencil(&Region::everywhere(self.world.size()));
        self.stepper.set_stencil(&everywhere).await?;
        let (whole, heads) = self.survey(purpose).await?;
        let mut regions = Vec::new();
        for nth in 0..self.stencils.len() {
            self.stepper.set_stencil(&self.stencils[nth]).await?;
            regions
                .push((self.scenario.regions[nth].0.clone(), self.survey(Purpose::Count).await?.0));
        }
        let recent = self.recent();
        Ok((Statistics { tick: self.elapsed, whole, regions, totals: self.totals, recent }, heads))
    }

    fn recent(&self) -> Totals {
        match self.elapsed.is_multiple_of(self.scenario.census_interval) {
            true => self.marks[0].since(&self.marks[1]),
            false => self.totals.since(&self.marks[0]),
        }
    }

    /// Counts what is under the stepper's stencil.
    async fn survey(&mut self, purpose: Purpose) -> Result<(Survey, Vec<u32>)> {
        let (tallies, heads) = self.stepper.survey(purpose).await?;
        self.totals.add(&tallies);
        let (mut survey, most) =
            Survey::new(&self.scenario.markers, &self.scenario.organisms, &tallies, &heads);
        survey.leader = self.leader(&heads.slots, most).await?;
        Ok((survey, heads.slots))
    }

    fn reason_to_stop(&self, census: &Statistics) -> Option<Stop> {
        let rescue = (self.scenario.events.iter())
            .any(|event| event.command.inoculates() && event.next_from(census.tick + 1).is_some());
        if census.population == 0 && census.totals.inoculated > 0 && !rescue {
            return Some(Stop::Extinction);
        }
        let figures = census.figures(&census.totals);
        let standing =
            self.scenario.stops.iter().enumerate().filter(|(nth, _)| !self.lifted.contains(nth));
        let met = standing.map(|(_, stop)| stop).find(|stop| stop.holds(census.tick, &figures));
        met.map(|condition| Stop::Condition(condition.name.clone()))
    }
}
