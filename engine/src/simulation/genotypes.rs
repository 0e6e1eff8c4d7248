//! The genotype of each living species, and counting them for the measures of open-ended evolution.

use super::Simulation;
use super::state::position_chunks;
use crate::common::error::{Error, Result};
use crate::lineage::jobs::MarkLiving;
use crate::lineage::{CountedSpecies, Modes, ModesTracker};
use crate::model::rules::random::hash_combine;
use crate::model::species_id::SpeciesId;
use crate::scenario::Scenario;

pub(super) struct LivingSpecies {
    slot: usize,
    id: SpeciesId,
    pub cells: u32,
    /// Its bodies, if the scenario counts their births, or else its cells.
    individuals: u32,
    /// Its first cell, in a scenario with bodies or genes.
    pub at: [u32; 2],
    /// Those of its standard genome and of that cell's genes.
    pub sites: Vec<u64>,
    /// A digest of them. With no genome of either kind, each species has its own.
    pub genotype: u64,
}

impl Scenario {
    pub(crate) fn check_modes_interval(&self, interval: u64) -> Result<()> {
        let census = self.census_interval;
        if interval > 0 && interval.is_multiple_of(census) {
            return Ok(());
        }
        let cause = format!("MODES is counted at a census, so give a multiple of {census} ticks");
        Err(Error::input(cause))
    }

    /// The index of the rule that makes new bodies.
    fn body_birth(&self) -> Option<usize> {
        let name = self.declarations.body.as_ref()?.birth?;
        self.declarations.rules().position(|rule| rule.name == name)
    }
}

impl Simulation {
    /// Measures [open-ended evolution](Modes) from here on, at each multiple of `interval` ticks. That
    /// must be a multiple of the census interval. Another interval starts the measures again.
    ///
    /// It changes no history, and no snapshot holds it. To measure a run that is over, replay it.
    pub fn track_modes(&mut self, interval: u64) -> Result<()> {
        self.scenario.check_modes_interval(interval)?;
        if self.modes_interval() != Some(interval) {
            self.modes = Some(Box::new(ModesTracker::new(interval)));
        }
        Ok(())
    }

    /// What [`Self::track_modes`] was given.
    pub fn modes_interval(&self) -> Option<u64> {
        self.modes.as_ref().map(|modes| modes.interval)
    }

    /// The measures so far, by filter and then by tick.
    pub fn modes(&self) -> Vec<Modes> {
        self.modes.iter().flat_map(|modes| modes.rows()).collect()
    }

    /// Call it just after a census.
    pub(super) async fn count_for_modes_if_due(&mut self) -> Result<()> {
        let is_due = self.modes_interval().is_some_and(|it| self.elapsed.is_multiple_of(it));
        let Some(census) = self.pending_collection.as_ref().filter(|_| is_due) else {
            return Ok(());
        };
        let populations = census.populations.clone();
        self.submit_collection().await?;
        let living = Box::pin(self.living_species(&populations)).await?;
        let slots: Vec<_> = living.iter().map(|species| species.slot).collect();
        let ancestors = self.ask_lineage(MarkLiving { slots }).await?;
        let counted = living.iter().zip(ancestors).map(|(species, ancestor)| CountedSpecies {
            id: species.id,
            ancestor,
            individuals: species.individuals.max(1),
            genotype: species.genotype,
            sites: species.sites.len() as u32,
        });
        let births = match self.scenario.body_birth() {
            Some(rule) => self.totals.firings.0[rule],
            None => self.totals.births,
        };
        let births = births.saturating_add(self.totals.inoculated);
        if let Some(modes) = &mut self.modes {
            modes.add(self.elapsed, births, counted.collect());
        }
        Ok(())
    }

    /// In the order of their ids.
    pub(super) async fn living_species(
        &mut self,
        populations: &[u32],
    ) -> Result<Vec<LivingSpecies>> {
        let used = populations.iter().rposition(|&cells| cells > 0).map_or(1, |last| last + 1);
        let (table, origins) = self.stepper.read_slots(0..used).await?;
        let (model, has_genome) = (self.model.clone(), self.scenario.has_standard_biology());
        let (anatomy, counts_bodies) = (&model.anatomy, self.scenario.body_birth().is_some());
        let (mut living, mut numbers) = (Vec::new(), vec![0; used]);
        for (slot, &cells) in populations.iter().enumerate().filter(|&(_, &cells)| cells > 0) {
            let (id, individuals) = (origins[slot].id(), if counts_bodies { 0 } else { cells });
            let sites = if has_genome { table[slot].sites() } else { Vec::new() };
            numbers[slot] = living.len();
            living.push(LivingSpecies {
                slot,
                id,
                cells,
                individuals,
                at: [0; 2],
                sites,
                genotype: 0,
            });
        }
        let (world, reads_cells) = (self.world, anatomy.has_genes() || self.scenario.has_bodies());
        let mut is_met = vec![false; used];
        for indices in position_chunks(world).filter(|_| reads_cells) {
            let chunk = self.stepper.read_positions(indices.clone()).await?;
            for (offset, _) in chunk.occupancy.iter().enumerate().filter(|(_, it)| it.alive() != 0)
            {
                let (slot, index) = (chunk.slot(offset), (indices.start + offset) as u32);
                let species = &mut living[numbers[slot]];
                if !std::mem::replace(&mut is_met[slot], true) {
                    species.at = [index % world.pitch, index / world.pitch];
                    species.sites.extend(anatomy.sites(&chunk, offset));
                }
                species.individuals +=
                    u32::from(counts_bodies && anatomy.parent(&chunk, offset).is_none());
            }
        }
        for species in &mut living {
            species.genotype = match has_genome || anatomy.has_genes() {
                true => species.sites.iter().copied().fold(0, hash_combine),
                false => species.id.number(),
            };
        }
        living.sort_by_cached_key(|species| species.id);
        Ok(living)
    }
}
