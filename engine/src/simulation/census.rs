//! Counting a world, and deciding whether it goes on.

use std::fmt;

use super::Simulation;
use crate::region::Region;
use crate::rules::census::Purpose;
use crate::{Genome, Leader, Lineage, Outline, Result, SpeciesId, Statistics, Survey};

/// Why a simulation goes no further. It prints as `extinction`, or as the condition's name.
#[derive(Debug, Clone, PartialEq, Eq)]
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

    /// The tree of life as it stands, with what has been born and has died since the last census.
    pub async fn lineage(&mut self) -> Result<Lineage> {
        self.trace().await?;
        let (statistics, heads) = self.count(Purpose::Trace).await?;
        let newcomers = self.stepper.take_newcomers().await?;
        // On a copy, since looking must change nothing.
        let mut genealogy = self.tracer.genealogy().await.clone();
        genealogy.update(&self.scenario, &statistics, &heads, &newcomers);
        Ok(genealogy.unpack(&self.scenario, &heads))
    }

    /// The clades and leading species as of the last census. It is light enough to ask for often.
    pub async fn outline(&mut self) -> Result<Outline> {
        self.trace().await?;
        Ok(self.tracer.genealogy().await.outline())
    }

    /// Whether the last census found this species gone.
    pub async fn is_extinct(&mut self, id: SpeciesId) -> Result<bool> {
        self.trace().await?;
        let genealogy = self.tracer.genealogy().await;
        Ok(id.born < genealogy.tick() && !genealogy.holds(id))
    }

    /// The one at tick 0 stops nothing, since a scenario may have yet to begin.
    pub(super) async fn take_census(&mut self) -> Result<()> {
        self.marks[1] = self.marks[0];
        let (census, heads) = self.count(Purpose::Census).await?;
        self.marks[0] = census.totals;
        self.founded.iter_mut().zip(&heads).for_each(|(founded, &cells)| *founded = cells != 0);
        self.stop = self.reason_to_stop(&census).filter(|_| census.tick > 0);
        self.counted = Some(census.clone());
        self.untraced = Some((census, heads));
        Ok(())
    }

    /// Hands the last census to the genealogy.
    pub(super) async fn trace(&mut self) -> Result<()> {
        if let Some(census) = self.untraced.take() {
            let newcomers = self.stepper.take_newcomers().await?;
            self.tracer.take_in(&self.scenario, census, newcomers).await;
        }
        Ok(())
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
        let at_census = self.elapsed.is_multiple_of(self.scenario.census_interval);
        let recent = self.totals.since(&self.marks[usize::from(at_census)]);
        Ok((Statistics { tick: self.elapsed, whole, regions, totals: self.totals, recent }, heads))
    }

    /// Counts what is under the stepper's stencil.
    async fn survey(&mut self, purpose: Purpose) -> Result<(Survey, Vec<u32>)> {
        let (tallies, heads) = self.stepper.survey(purpose).await?;
        self.totals.add(&tallies);
        let (mut survey, leading) =
            Survey::new(&self.scenario.markers, &self.scenario.organisms, &tallies, &heads);
        if let Some(slot) = leading {
            let (id, genome) = self.identify(slot).await?;
            survey.leader = Some(Leader { id, population: heads.slots[slot].into(), genome });
        }
        Ok((survey, heads.slots))
    }

    pub(super) async fn identify(&mut self, slot: usize) -> Result<(SpeciesId, Genome)> {
        let (species, origins) = self.stepper.read_slots(slot..slot + 1).await?;
        Ok((SpeciesId { born: origins[0].born(), slot: slot as u32 }, Genome::of(&species[0])))
    }

    fn reason_to_stop(&self, census: &Statistics) -> Option<Stop> {
        let rescue = (self.scenario.events.iter())
            .any(|event| event.command.inoculates() && event.next_from(census.tick + 1).is_some());
        if census.population == 0 && census.totals.inoculated > 0 && !rescue {
            return Some(Stop::Extinction);
        }
        let figures = census.figures(&census.totals);
        let met =
            self.scenario.stops.iter().find(|condition| condition.holds(census.tick, &figures));
        met.map(|condition| Stop::Condition(condition.name.clone()))
    }
}
