//! Counting a world, and deciding whether it goes on.

use std::fmt;

use super::Simulation;
use crate::command::{Command, Operation};
use crate::region::Region;
use crate::{Genome, Leader, Result, SpeciesId, Statistics, Survey, Totals};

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
        match &self.census {
            Some(census) if census.tick == self.elapsed => Ok(census.clone()),
            _ => self.count(false).await,
        }
    }

    pub(super) async fn take_census(&mut self) -> Result<()> {
        let census = self.count(true).await?;
        self.stop = self.reason_to_stop(&census);
        self.census = Some(census);
        Ok(())
    }

    async fn count(&mut self, census: bool) -> Result<Statistics> {
        self.stepper
            .set_stencil(&self.scenario.stencil(&Region::everywhere(self.world.size())))
            .await?;
        let whole = self.survey(census).await?;
        let mut regions = Vec::new();
        for nth in 0..self.stencils.len() {
            self.stepper.set_stencil(&self.stencils[nth]).await?;
            regions.push((self.scenario.regions[nth].0.clone(), self.survey(false).await?));
        }
        let totals = Totals::new(|tally| self.totals.get(tally));
        Ok(Statistics { tick: self.elapsed, whole, regions, totals })
    }

    /// Counts what is under the stepper's stencil.
    async fn survey(&mut self, census: bool) -> Result<Survey> {
        let (tallies, heads) = self.stepper.survey(census).await?;
        self.totals = self.totals.plus(tallies);
        if census {
            self.founded
                .iter_mut()
                .zip(&heads.slots)
                .for_each(|(founded, &cells)| *founded = cells != 0);
        }
        let leader = self.leader(&heads.slots).await?;
        Ok(Survey { leader, ..Survey::new(&self.scenario, &tallies, &heads) })
    }

    async fn leader(&mut self, heads: &[u32]) -> Result<Option<Leader>> {
        let most = heads.iter().fold(1, |most, &cells| most.max(cells));
        let Some(slot) = heads.iter().position(|&cells| cells == most) else { return Ok(None) };
        let (species, origins) = self.stepper.read_slots(slot..slot + 1).await?;
        let born = u64::from(origins[0].born_high) << 32 | u64::from(origins[0].born_low);
        let id = SpeciesId { born, slot: slot as u32 };
        Ok(Some(Leader { id, population: most.into(), genome: Genome::of(&species[0]) }))
    }

    fn reason_to_stop(&self, census: &Statistics) -> Option<Stop> {
        let rescue = self.scenario.events.iter().any(|event| {
            matches!(event.command, Command::Edit(_, Operation::Inoculate(_)))
                && event.next_from(census.tick + 1).is_some()
        });
        if census.population == 0 && census.totals.inoculated > 0 && !rescue {
            return Some(Stop::Extinction);
        }
        let figures = census.figures(&Totals::default());
        let met =
            self.scenario.stops.iter().find(|condition| condition.holds(census.tick, &figures));
        met.map(|condition| Stop::Condition(condition.name.clone()))
    }
}
