//! Taking a simulation's state out as plain data, and putting it back into an empty one.

use std::collections::BTreeSet;
use std::ops::Range;

use super::journal::Journal;
use super::{Simulation, Stop, species};
#[cfg(not(target_arch = "wasm32"))]
use crate::backend::gpu::copy::WorldCopy;
#[cfg(not(target_arch = "wasm32"))]
use crate::backend::{local::LocalStepper, stepper::Stepper};
use crate::common::error::{Result, ensure_valid};
#[cfg(not(target_arch = "wasm32"))]
use crate::lineage::jobs::CopyTracker;
use crate::lineage::jobs::UpdateLeaders;
use crate::lineage::{LineageTracker, LineageWorker};
use crate::model::declared::declarations::MAX_VALUE;
use crate::model::layout::{NO_PARENT, Origin, Species};
use crate::model::maps::Maps;
use crate::model::parameters::Parameters;
use crate::model::rules_1::RulesVersion;
use crate::model::world::World;
use crate::statistics::Totals;
use crate::statistics::census::SurveyMode;
use crate::statistics::generations::Generations;

/// Positions copied to or from a backend at a time. Natively that is 32 MiB, enough to keep many
/// cores busy. A browser has one thread, which must soon draw again, so there it is 2 MiB.
pub(crate) const CHUNK_POSITIONS: usize =
    if cfg!(target_arch = "wasm32") { 1 << 17 } else { 1 << 21 };

/// Splits the indices of a world's planes into chunks, so that no world is ever copied whole.
pub(crate) fn position_chunks(world: World) -> impl Iterator<Item = Range<usize>> {
    let area = world.plane_length();
    (0..area).step_by(CHUNK_POSITIONS).map(move |start| start..area.min(start + CHUNK_POSITIONS))
}

/// The state that the host keeps, other than the journal and the lineage.
pub(crate) struct HostState {
    pub seed: u64,
    pub parameters: Parameters,
    /// One for each that the scenario declares.
    pub values: Vec<f64>,
    pub maps: Maps,
    pub totals: Totals,
    /// The totals at the last census, and at the one before.
    pub census_totals: [Totals; 2],
    /// What has happened since the last [row](Simulation::next_row), or zero if none was asked for.
    pub since_last_row: Totals,
    /// `None` from a file that has no count, which then starts at its tick.
    pub generations: Option<Generations>,
    pub stop: Option<Stop>,
    pub lifted_stops: BTreeSet<usize>,
}

/// The species table in an order that is the same on every backend.
pub(crate) struct SortedTable {
    pub entries: Vec<(Species, Origin)>,
    /// For each of the backend's slots, its index in `entries`.
    pub new_slots: Vec<u32>,
}

impl SortedTable {
    /// The living species in the order of their ids. Parents are left out, since the lineage has
    /// them. Under earlier rules slots are part of the history, so there the table stays as it is.
    pub fn new(
        populations: &[u32],
        (species, origins): (&[Species], &[Origin]),
        rules: RulesVersion,
    ) -> Self {
        let renumbers = rules.is_current();
        let order = match renumbers {
            true => species::slots_by_id(populations, origins),
            false => (0..species.len() as u32).collect(),
        };
        let entry = |&slot: &u32| {
            let origin = origins[slot as usize];
            let parent = if renumbers { NO_PARENT } else { origin.parent };
            (species[slot as usize], Origin { parent, ..origin })
        };
        Self {
            entries: order.iter().map(entry).collect(),
            new_slots: species::invert_order(&order, species.len()),
        }
    }
}

/// The planes, the species and the lineage, as copies that do not change as the world runs on.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) struct FrozenState {
    pub populations: Vec<u32>,
    pub on_device: WorldCopy,
    pub tracker: std::pin::Pin<Box<dyn Future<Output = LineageTracker> + Send + Sync>>,
}

impl Simulation {
    pub(crate) async fn host_state(&mut self) -> Result<HostState> {
        if self.scenario.rule_names().next().is_some() {
            self.take_declared_sums().await?;
        }
        Ok(HostState {
            values: self.model.conditions.values.clone(),
            seed: self.seed,
            parameters: self.parameters.clone(),
            maps: self.maps.clone(),
            totals: self.totals,
            census_totals: *self.census_totals,
            since_last_row: if self.row_was_requested {
                self.totals.since(&self.row_totals)
            } else {
                Totals::default()
            },
            generations: Some(*self.generations),
            stop: self.stop.clone(),
            lifted_stops: self.lifted_stops.clone(),
        })
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn is_whole_on_gpu(&self) -> bool {
        matches!(self.stepper, Stepper::Whole(LocalStepper::Gpu(_)))
    }

    /// Makes a collection, and copies the world on its GPU, if it is on one that has room. It does
    /// not wait for the lineage.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) async fn freeze(&mut self) -> Result<Option<FrozenState>> {
        let populations = self.collect().await?;
        if let Some(collection) = self.pending_collection.take() {
            let new_species = self.stepper.take_new_species().await?;
            self.lineage_worker.queue_update(&self.scenario, *collection, new_species);
        }
        let Stepper::Whole(LocalStepper::Gpu(gpu)) = &self.stepper else { return Ok(None) };
        let Some(on_device) = gpu.copy_world().await? else { return Ok(None) };
        let tracker = Box::pin(self.lineage_worker.queue(&self.scenario, CopyTracker {}));
        Ok(Some(FrozenState { populations, on_device, tracker }))
    }

    /// Puts an empty world at `tick` of a run that started under `first_rules_version`.
    pub(crate) fn restore_journal(
        &mut self,
        first_rules_version: RulesVersion,
        journal: Journal,
        tick: u64,
    ) {
        (self.first_rules_version, self.journal, self.elapsed) =
            (first_rules_version, journal, tick);
    }

    pub(crate) async fn restore_host_state(&mut self, state: HostState) -> Result<()> {
        let are_valid = state.values.len() == self.model.conditions.values.len()
            && state.values.iter().all(|value| value.abs() <= MAX_VALUE);
        ensure_valid(are_valid, "the values")?;
        self.specialise(state.values, false)?;
        self.seed = state.seed;
        self.rates = self.set_up.rates(&state.parameters);
        self.parameters = state.parameters;
        self.maps = state.maps;
        self.totals = state.totals;
        *self.census_totals = state.census_totals;
        *self.row_totals = state.totals.since(&state.since_last_row);
        *self.generations = (state.generations)
            .unwrap_or_else(|| Generations::starting_at(self.elapsed, &state.totals));
        self.stop = state.stop;
        self.lifted_stops = state.lifted_stops;
        self.send_maps().await
    }

    /// Sets the species table and the lineage that goes with it, after [`Self::restore_journal`].
    pub(crate) async fn restore_species(
        &mut self,
        mut tracker: LineageTracker,
        species: &[Species],
        origins: &[Origin],
    ) -> Result<()> {
        // Under the current rules, the save made a collection at this tick.
        if self.rules_version.is_current() {
            tracker.collected_at = self.elapsed;
        }
        self.lineage_worker = LineageWorker::new(tracker);
        for (founder, (species, &origin)) in
            self.founder_origins.iter_mut().zip(species.iter().zip(origins))
        {
            *founder = (species.taken != 0).then_some(origin);
        }
        self.stepper.set_table(species, origins).await
    }

    /// Counts the leading species again, once the planes have been restored.
    pub(crate) async fn restore_leaders(&mut self) -> Result<()> {
        let populations = self.slot_populations(SurveyMode::Count).await?;
        self.ask_lineage(UpdateLeaders { tick: self.elapsed, populations }).await
    }
}
