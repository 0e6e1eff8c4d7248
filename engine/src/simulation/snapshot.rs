//! Saving a world, and taking it up again.

use std::collections::BTreeSet;
use std::io::{Read, Seek, Write};

use serde::{Deserialize, Serialize};

use super::{Simulation, Stop, species};
use crate::backend::Backend;
use crate::common::error::{Result, sound};
use crate::lineage::{Genealogy, Tracer};
use crate::model::layout::{NO_PARENT, Origin};
use crate::model::parameters::Parameters;
use crate::model::rates::ExactRates;
use crate::model::rules::census::Purpose;
use crate::model::rules_1::Edition;
use crate::scenario::Scenario;
use crate::statistics::Totals;
use crate::storage::{Kind, POSITIONS_AT_ONCE, Reader, Recording, Section, Writer};

/// What the host knows of a world beyond its recording.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct State {
    seed: u64,
    parameters: Parameters,
    totals: Totals,
    marks: [Totals; 2],
    /// What has happened since the last row of a table, if the world was giving rows.
    unreported: Totals,
    extinct: bool,
    stop_condition: Option<String>,
    lifted: BTreeSet<usize>,
}

/// A `.gplate` file whose checksums hold, ready for [`Simulation::load`].
pub struct Snapshot<R> {
    name: String,
    recording: Recording,
    file: Reader<R>,
}

impl<R: Read + Seek> Snapshot<R> {
    /// Reads through the file once, and keeps only its head. Messages call it `name`.
    pub fn open(name: &str, source: R) -> Result<Self> {
        let open = || {
            let mut file = Reader::open(Kind::Snapshot, source)?;
            let recording = Recording::read_from(&mut file)?;
            file.expect_positions(recording.scenario().size.area())?;
            Ok(Self { name: name.to_owned(), recording, file })
        };
        open().map_err(|error: crate::common::error::Error| error.in_file(name))
    }

    /// The run that led to it, with its scenario and its tick.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }
}

impl Simulation {
    /// Writes a `.gplate` file: the world, its scenario, its recording and its lineage. The planes
    /// stream through 32 MiB at a time, and equal worlds give equal bytes on every backend.
    pub async fn save(&mut self, sink: impl Write) -> Result<()> {
        let recording = self.recording().await?;
        let heads = self.collect().await?;
        self.trace().await?;
        let (reported, gives_rows) = self.reported;
        let mut file = Writer::start(Kind::Snapshot, sink)?;
        file.json(Section::Recording, &recording.0)?;
        file.json(
            Section::State,
            &State {
                seed: self.seed,
                parameters: self.parameters.clone(),
                totals: self.totals,
                marks: self.marks,
                unreported: if gives_rows {
                    self.totals.since(&reported)
                } else {
                    Totals::default()
                },
                extinct: self.stop == Some(Stop::Extinction),
                stop_condition: match &self.stop {
                    Some(Stop::Condition(name)) => Some(name.clone()),
                    _ => None,
                },
                lifted: self.lifted.clone(),
            },
        )?;
        file.maps(&self.climate)?;
        self.tracer.genealogy().await.write(&mut file)?;
        let places = self.write_table(&mut file, &heads).await?;
        let area = self.world.padded_area as usize;
        file.heading(Section::Planes, area)?;
        for start in (0..area).step_by(POSITIONS_AT_ONCE) {
            let mut excerpt =
                self.stepper.read_positions(start..area.min(start + POSITIONS_AT_ONCE)).await?;
            excerpt
                .occupancy
                .iter_mut()
                .for_each(|cell| *cell = cell.with_slot(places[cell.slot() as usize]));
            file.positions(excerpt)?;
        }
        file.finish()
    }

    /// Gives each slot's place in the file. Species go in the order of their ids, and the tree has
    /// their parents. Under earlier rules slots are part of the history, and stay as they are.
    async fn write_table(
        &mut self,
        file: &mut Writer<impl Write>,
        heads: &[u32],
    ) -> Result<Vec<u32>> {
        let (species, origins) = self.stepper.read_table().await?;
        let renumbers = self.edition.is_current();
        let order = match renumbers {
            true => species::in_order(heads, &origins),
            false => (0..species.len() as u32).collect(),
        };
        let entry = |&slot: &u32| {
            let origin = origins[slot as usize];
            let parent = if renumbers { NO_PARENT } else { origin.parent };
            (species[slot as usize], Origin { parent, ..origin })
        };
        file.table(&order.iter().map(entry).collect::<Vec<_>>())?;
        Ok(species::places(&order, species.len()))
    }

    /// Takes up a saved world, on any backend. It goes on exactly as if it had never been saved.
    /// One from an earlier release goes on under the current rules, and its recording says so.
    pub async fn load(snapshot: Snapshot<impl Read>, backend: &Backend) -> Result<Self> {
        let Snapshot { name, recording, mut file } = snapshot;
        let latest =
            recording.rules().last().map_or(Edition::CURRENT, |&(_, version)| Edition(version));
        let Recording(recorded) = recording;
        let mut simulation = Self::empty(&recorded.scenario, backend, latest).await?;
        (simulation.elapsed, simulation.journal) = (recorded.tick, recorded.journal);
        simulation.first_edition = Edition(recorded.rules);
        let fill = async {
            simulation.read_state(&mut file).await?;
            simulation.read_life(&recorded.scenario, &mut file).await?;
            file.finish()?;
            sound(simulation.hash().await?.bears_out(recorded.hash), "its hash")?;
            let heads = simulation.heads(Purpose::Count).await?;
            simulation.tracer.genealogy().await.rank(simulation.elapsed, &heads);
            Ok::<_, crate::common::error::Error>(())
        };
        fill.await.map_err(|error| error.in_file(&name))?;
        Ok(simulation)
    }

    async fn read_state(&mut self, file: &mut Reader<impl Read>) -> Result<()> {
        let State { seed, parameters, totals, marks, unreported, extinct, stop_condition, lifted } =
            file.json(Section::State)?;
        (self.seed, self.parameters, self.totals, self.marks) = (seed, parameters, totals, marks);
        self.reported = (totals.since(&unreported), false);
        self.stop = stop_condition.map(Stop::Condition).or(extinct.then_some(Stop::Extinction));
        self.lifted = lifted;
        self.rates = ExactRates::new(&self.parameters);
        self.climate = file.maps(&self.world)?;
        self.send_maps().await
    }

    async fn read_life(&mut self, scenario: &Scenario, file: &mut Reader<impl Read>) -> Result<()> {
        let mut genealogy = Genealogy::read(file, self.elapsed)?;
        let (species, origins) = file.table(scenario, self.elapsed)?;
        genealogy.find_slots(&species, &origins)?;
        if self.edition.is_current() {
            genealogy.collected = self.elapsed;
        }
        self.tracer = Tracer::new(genealogy);
        self.stepper.set_table(&species, &origins).await?;
        for (founded, (species, origin)) in self.founded.iter_mut().zip(species.iter().zip(origins))
        {
            *founded = (species.taken != 0).then_some(origin);
        }
        let area = self.world.padded_area as usize;
        file.expect(Section::Planes, area)?;
        for start in (0..area).step_by(POSITIONS_AT_ONCE) {
            let excerpt = file.positions(start, &self.world, &species)?;
            self.stepper.write_positions(start, &excerpt).await?;
        }
        Ok(())
    }
}
