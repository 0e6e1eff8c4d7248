//! Loading a snapshot (`.gplate`). The sections are in the order of the file.

use std::collections::BTreeSet;
use std::io::{Read, Seek};

use serde::{Deserialize, Serialize};

use super::container::{JsonSection, Kind, Reader, Section};
use super::lineage::assign_slots;
use super::recording::{Recording, RecordingSection};
use crate::backend::Backend;
use crate::backend::capacity::exceeds_limits;
use crate::common::error::{Result, ensure_valid};
use crate::common::state_hash::StateHash;
use crate::model::maps::Maps;
use crate::model::parameters::Parameters;
use crate::model::rules_1::RulesVersion;
use crate::model::sample::{Draw, DrawnCells, Reservoir};
use crate::simulation::replicates::SharedSetUp;
use crate::simulation::state::{HostState, position_chunks};
use crate::simulation::{Simulation, Stop};
use crate::statistics::Totals;
use crate::statistics::generations::Generations;

/// A `.gplate` file whose checksums hold, ready for [`Simulation::load`].
pub struct Snapshot<R> {
    name: String,
    recording: Recording,
    file: Reader<R>,
}

impl<R: Read + Seek> Snapshot<R> {
    /// Checks the whole file, and keeps only its recording in memory. Errors call the file `name`.
    pub fn open(name: &str, source: R) -> Result<Self> {
        let snapshot = Self::open_unnamed(source).map_err(|error| error.in_file(name))?;
        Ok(Self { name: name.to_owned(), ..snapshot })
    }

    pub(super) fn open_unnamed(source: R) -> Result<Self> {
        let mut file = Reader::open(Kind::Snapshot, source)?;
        let recording = Recording::read_from(&mut file)?;
        file.expect_positions(recording.scenario().size.area())?;
        Ok(Self { name: String::new(), recording, file })
    }

    /// Draws living cells as the planes stream past, so that no world is set up.
    pub(super) fn draw_cells(self, draw: Draw) -> Result<DrawnCells> {
        let (mut file, RecordingSection { scenario, tick, .. }) = (self.file, self.recording.0);
        ensure_valid(!exceeds_limits(scenario.size), "the size of its world")?;
        let world = scenario.world();
        file.json::<StateSection>(Section::State)?;
        file.maps(&world)?;
        file.lineage(&scenario, tick)?;
        let (species, origins) = file.table(&scenario, tick)?;
        file.expect(Section::Planes, world.plane_length())?;
        let mut reservoir = Reservoir::new(draw, &scenario.declarations);
        for indices in position_chunks(world) {
            reservoir.offer(&file.positions(indices, &world, &scenario.declarations, &species)?);
        }
        file.finish()?;
        Ok(reservoir.finish(&scenario.organisms, (&species, &origins)))
    }

    /// The run that led to it, with its scenario and its tick.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }
}

impl Simulation {
    /// Loads a saved world, on any backend. It continues exactly as if it had never been saved.
    /// One from an earlier release continues under the current rules, and its recording says so.
    pub async fn load(snapshot: Snapshot<impl Read>, backend: &Backend) -> Result<Self> {
        let Snapshot { name, recording, file } = snapshot;
        let rules_version = recording
            .rules()
            .last()
            .map_or(RulesVersion::CURRENT, |&(_, version)| RulesVersion(version));
        let RecordingSection { scenario, rules, journal, tick, hash } = recording.0;
        let mut simulation =
            Self::empty(&scenario, backend, rules_version, SharedSetUp::none()).await?;
        simulation.restore_journal(RulesVersion(rules), journal, tick);
        simulation.read_sections(file, hash).await.map_err(|error| error.in_file(&name))?;
        Ok(simulation)
    }

    /// Fills an empty world from the sections after the recording, and checks it against `hash`.
    async fn read_sections(&mut self, mut file: Reader<impl Read>, hash: StateHash) -> Result<()> {
        let state: StateSection = file.json(Section::State)?;
        let maps = file.maps(&self.world)?;
        self.restore_host_state(state.into_host_state(maps)).await?;

        let mut tracker = file.lineage(self.scenario(), self.tick())?;
        let (species, origins) = file.table(self.scenario(), self.tick())?;
        assign_slots(&mut tracker, &species, &origins)?;
        self.restore_species(tracker, &species, &origins).await?;

        file.expect(Section::Planes, self.world.plane_length())?;
        for indices in position_chunks(self.world) {
            let chunk = file.positions(
                indices.clone(),
                &self.world,
                &self.scenario().declarations,
                &species,
            )?;
            if chunk.occupancy.iter().fold(0, |walls, position| walls | position.wall()) != 0 {
                self.expect_walls()?;
            }
            self.stepper.write_positions(indices.start, &chunk).await?;
        }
        file.finish()?;
        ensure_valid(self.hash().await?.matches(hash), "its hash")?;
        self.restore_leaders().await
    }
}

/// A [`HostState`] as the section `state` holds it. The maps have sections of their own.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StateSection {
    seed: u64,
    parameters: Parameters,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values: Vec<f64>,
    totals: Totals,
    #[serde(rename = "marks")]
    census_totals: [Totals; 2],
    #[serde(rename = "unreported")]
    since_last_row: Totals,
    #[serde(default)]
    generations: Option<Generations>,
    extinct: bool,
    stop_condition: Option<String>,
    #[serde(rename = "lifted")]
    lifted_stops: BTreeSet<usize>,
}

impl JsonSection for StateSection {
    fn parse(text: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(text)
    }
}

impl StateSection {
    pub fn of(state: &HostState) -> Self {
        Self {
            seed: state.seed,
            parameters: state.parameters.clone(),
            values: state.values.clone(),
            totals: state.totals,
            census_totals: state.census_totals,
            since_last_row: state.since_last_row,
            generations: state.generations,
            extinct: state.stop == Some(Stop::Extinction),
            stop_condition: match &state.stop {
                Some(Stop::Condition(name)) => Some(name.clone()),
                _ => None,
            },
            lifted_stops: state.lifted_stops.clone(),
        }
    }

    fn into_host_state(self, maps: Maps) -> HostState {
        let extinction = self.extinct.then_some(Stop::Extinction);
        HostState {
            seed: self.seed,
            parameters: self.parameters,
            values: self.values,
            maps,
            totals: self.totals,
            census_totals: self.census_totals,
            since_last_row: self.since_last_row,
            generations: self.generations,
            stop: self.stop_condition.map(Stop::Condition).or(extinction),
            lifted_stops: self.lifted_stops,
        }
    }
}
