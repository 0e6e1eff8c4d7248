//! Saving a world, and taking it up again.

use std::io::{Read, Seek, Write};

use serde::{Deserialize, Serialize};

use super::{Simulation, Stop};
use crate::climate::Climate;
use crate::error::sound;
use crate::layout::{FULL_LEVEL, Weather};
use crate::lineage::{Genealogy, Tracer};
use crate::parameters::Parameters;
use crate::rates::Rates;
use crate::rules::census::Purpose;
use crate::storage::{Kind, POSITIONS_AT_ONCE, Reader, Writer};
use crate::{Backend, Recording, Result, Scenario, Totals};

/// What the host knows of a world beyond its recording.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Standing {
    seed: u64,
    parameters: Parameters,
    totals: Totals,
    marks: [Totals; 2],
    extinct: bool,
    stop_condition: Option<String>,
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
        open().map_err(|error: crate::Error| error.in_file(name))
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
        self.trace().await?;
        let recording = self.recording().await?;
        let mut file = Writer::start(Kind::Snapshot, sink)?;
        file.json(&recording.0)?;
        file.json(&Standing {
            seed: self.seed,
            parameters: self.parameters.clone(),
            totals: self.totals,
            marks: self.marks,
            extinct: self.stop == Some(Stop::Extinction),
            stop_condition: match &self.stop {
                Some(Stop::Condition(name)) => Some(name.clone()),
                _ => None,
            },
        })?;
        file.records(self.climate.texels().iter().copied())?;
        self.tracer.genealogy().await.write(&mut file)?;
        let (species, origins) = self.stepper.read_slots(0..self.world.slots as usize).await?;
        file.table(&species, &origins)?;
        drop((species, origins));
        let area = self.world.padded_area as usize;
        for start in (0..area).step_by(POSITIONS_AT_ONCE) {
            file.positions(
                self.stepper.read_positions(start..area.min(start + POSITIONS_AT_ONCE)).await?,
            )?;
        }
        file.finish()
    }

    /// Takes up a saved world, on any backend. It goes on exactly as if it had never been saved.
    pub async fn load(snapshot: Snapshot<impl Read>, backend: &Backend) -> Result<Self> {
        let Snapshot { name, recording: Recording(recorded), mut file } = snapshot;
        let mut simulation = Self::empty(&recorded.scenario, backend).await?;
        (simulation.elapsed, simulation.journal) = (recorded.tick, recorded.journal);
        let fill = async {
            simulation.read_standing(&mut file).await?;
            simulation.read_life(&recorded.scenario, &mut file).await?;
            file.finish()?;
            sound(simulation.hash().await?.bears_out(recorded.hash), "its hash")?;
            let (_, heads) = simulation.count(Purpose::Count).await?;
            simulation.tracer.genealogy().await.rank(&heads);
            Ok::<_, crate::Error>(())
        };
        fill.await.map_err(|error| error.in_file(&name))?;
        Ok(simulation)
    }

    async fn read_standing(&mut self, file: &mut Reader<impl Read>) -> Result<()> {
        let Standing { seed, parameters, totals, marks, extinct, stop_condition } = file.json()?;
        (self.seed, self.parameters, self.totals, self.marks) = (seed, parameters, totals, marks);
        self.stop = stop_condition.map(Stop::Condition).or(extinct.then_some(Stop::Extinction));
        self.stepper.set_rates(&Rates::new(&self.parameters)).await?;

        let texels: Vec<[u32; 2]> = file.records(self.world.map_size().area() as usize)?;
        let in_range =
            |&word: &u32| Weather(word).light().max(Weather(word).supply()) <= FULL_LEVEL;
        sound(texels.as_flattened().iter().all(in_range), "the maps")?;
        self.climate = Climate::of(texels);
        self.stepper.set_climate(self.climate.texels()).await
    }

    async fn read_life(&mut self, scenario: &Scenario, file: &mut Reader<impl Read>) -> Result<()> {
        let genealogy = Genealogy::read(file, self.world.slots, self.elapsed)?;
        let (species, origins) =
            file.table(scenario, self.elapsed, |slot| genealogy.holder_born(slot))?;
        self.tracer = Tracer::new(genealogy);
        self.stepper.write_slots(0, &species, &origins).await?;
        drop(origins);
        self.founded
            .iter_mut()
            .zip(&species)
            .for_each(|(founded, species)| *founded = species.taken != 0);
        for start in (0..self.world.padded_area as usize).step_by(POSITIONS_AT_ONCE) {
            let excerpt = file.positions(start, &self.world, &species)?;
            self.stepper.write_positions(start, &excerpt).await?;
        }
        Ok(())
    }
}
