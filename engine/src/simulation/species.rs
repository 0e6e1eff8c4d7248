//! Counting and ordering species. Slots differ between backends, so results are ordered by id.

use super::Simulation;
use crate::common::error::Result;
use crate::lineage::Collection;
use crate::model::genome::Genome;
use crate::model::layout::{Origin, RESERVED_SLOTS};
use crate::model::region::Region;
use crate::statistics::Leader;
use crate::statistics::census::SurveyMode;

/// The reserved slots, and then those that have cells, in the order of their species' ids.
pub fn slots_by_id(populations: &[u32], origins: &[Origin]) -> Vec<u32> {
    let living =
        (RESERVED_SLOTS..populations.len() as u32).filter(|&slot| populations[slot as usize] != 0);
    let mut living: Vec<_> = living.map(|slot| (origins[slot as usize].id(), slot)).collect();
    living.sort_unstable();
    (0..RESERVED_SLOTS).chain(living.into_iter().map(|(_, slot)| slot)).collect()
}

/// The inverse of `order`: for each of `slots` slots, its index in `order`, or 0 if it has none.
pub fn invert_order(order: &[u32], slots: usize) -> Vec<u32> {
    let mut places = vec![0; slots];
    (0..).zip(order).for_each(|(place, &slot)| places[slot as usize] = place);
    places
}

impl Simulation {
    /// Makes the next survey cover every position.
    pub(super) async fn select_whole_world(&mut self) -> Result<()> {
        let everywhere = self.scenario.stencil(&Region::everywhere(self.world.size()));
        self.stepper.set_stencil(&everywhere).await
    }

    /// The number of cells in each slot of the species table.
    pub(super) async fn slot_populations(&mut self, mode: SurveyMode) -> Result<Vec<u32>> {
        self.select_whole_world().await?;
        let (tallies, counts) = self.stepper.survey(mode).await?;
        self.totals.add(&tallies);
        Ok(counts.slots)
    }

    /// Makes a [collection](crate::backend::table), and gives the number of cells in each slot.
    /// Under earlier rules a collection would change the history, so there it only counts.
    pub(crate) async fn collect(&mut self) -> Result<Vec<u32>> {
        self.submit_collection().await?;
        if !self.rules_version.is_current() {
            return self.slot_populations(SurveyMode::Count).await;
        }
        let populations = self.slot_populations(SurveyMode::Collect).await?;
        self.pending_collection = Some(
            Collection { tick: self.elapsed, populations: populations.clone(), census: None }
                .into(),
        );
        Ok(populations)
    }

    /// The first, by id, of the species that have `most` cells.
    pub(super) async fn leader(
        &mut self,
        populations: &[u32],
        most: u32,
    ) -> Result<Option<Leader>> {
        let leads = |&cells: &u32| cells == most.max(1);
        let Some(mut slot) = populations.iter().position(leads) else { return Ok(None) };
        // Ties are rare, so look for one with a sum, which vectorises, before reading any ids.
        if populations[slot..].iter().map(|cells| u32::from(leads(cells))).sum::<u32>() > 1 {
            let origins = self.stepper.read_origins(0..populations.len()).await?;
            let tied = (slot..populations.len()).filter(|&slot| leads(&populations[slot]));
            slot = tied.min_by_key(|&slot| origins[slot].id()).unwrap_or(slot);
        }
        let (species, origins) = self.stepper.read_slots(slot..slot + 1).await?;
        Ok(Some(Leader {
            id: origins[0].id(),
            population: most.into(),
            genome: Genome::of(&species[0], &self.scenario.declarations),
        }))
    }
}
