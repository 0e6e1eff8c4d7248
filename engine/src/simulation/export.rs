//! Reading one quantity over the world or a region, a band of rows at a time.

use std::ops::Range;

use rayon::prelude::*;

use super::{Simulation, species};
use crate::common::error::{Error, Result, suggestion};
use crate::model::layout::MAX_SLOTS;
use crate::model::planes::Planes;
use crate::model::quantity::{Owner, Probe, Quantity, Source, SpeciesWords};
use crate::model::region::Region;
use crate::model::rules::stencil::{Bounds, Stencil};
use crate::scenario::Scenario;
use crate::statistics::census::SurveyMode;

/// Positions copied to the host at a time.
const BAND: u32 = 1 << 21;
/// Species copied to the host at a time.
const SPECIES_CHUNK: usize = 1 << 15;

/// A plane to export: one of a scenario's [quantities](Scenario::quantities), over the world or one region.
#[derive(Debug, Clone)]
pub struct Export {
    name: String,
    /// By name, since another scenario may store it elsewhere.
    quantity: &'static str,
    region: Option<String>,
}

fn quantity_named(scenario: &Scenario, name: &str) -> Result<Quantity> {
    scenario.quantities().find(|known| known.key == name).ok_or_else(|| {
        let hint = suggestion(name, scenario.quantities().map(|known| known.key));
        Error::input(format!("no plane is called \"{name}\"; {hint}"))
    })
}

impl Export {
    /// A plane such as `energy`, or `REGION.energy` for one of the scenario's regions.
    pub fn new(scenario: &Scenario, name: &str) -> Result<Self> {
        let name = name.trim().to_lowercase();
        let (region, plane) = name
            .rsplit_once('.')
            .map_or((None, &name[..]), |(region, plane)| (Some(region), plane));
        region.map(|region| scenario.region(region)).transpose()?;
        let quantity = quantity_named(scenario, plane)?.key;
        Ok(Self { region: region.map(str::to_owned), quantity, name })
    }

    /// Its name, in lower case.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// The values of an [`Export`] over the rectangle that holds its region, from the top row down.
///
/// A value is NaN outside the region, and for a quantity of cells where there is no cell.
pub struct Rows<'a> {
    simulation: &'a mut Simulation,
    quantity: Quantity,
    stencil: Stencil,
    /// By slot. It is empty unless the quantity is of species.
    species: Vec<SpeciesWords>,
    next_row: u32,
    /// The planes of the last band. Filling new memory would take longer than the transfer.
    planes: Planes,
}

impl Simulation {
    /// Starts to read a plane. The host holds only a band of it at a time.
    pub async fn export(&mut self, export: &Export) -> Result<Rows<'_>> {
        let quantity = quantity_named(&self.scenario, export.quantity)?;
        let everywhere = Region::everywhere(self.world.size());
        let region =
            export.region.as_ref().map_or(Ok(&everywhere), |name| self.scenario.region(name))?;
        let stencil = self.scenario.stencil(region);
        let species = self.species_words(&quantity).await?;
        // A world in strips can have more species than one table holds.
        let last =
            species.iter().filter_map(|own| own.number).max().filter(|&last| last >= MAX_SLOTS);
        let quantity = last.map_or(quantity, |last| quantity.range(quantity.unit, last));
        let planes = Planes::new(0, self.scenario.declarations.plane_layout());
        Ok(Rows { simulation: self, quantity, stencil, species, next_row: 0, planes })
    }

    async fn species_words(&mut self, quantity: &Quantity) -> Result<Vec<SpeciesWords>> {
        let slots = if quantity.owner == Owner::Species { self.stepper.slots() } else { 0 };
        let mut words = Vec::with_capacity(slots);
        for first in (0..slots).step_by(SPECIES_CHUNK) {
            let chunk = first..slots.min(first + SPECIES_CHUNK);
            words.extend(self.stepper.read_slots(chunk).await?.0.iter().map(SpeciesWords::of));
        }
        if matches!(quantity.source, Source::SpeciesNumber) {
            let populations = self.slot_populations(SurveyMode::Count).await?;
            let origins = self.stepper.read_origins(0..slots).await?;
            for (number, slot) in (0..).zip(species::slots_by_id(&populations, &origins)) {
                words[slot as usize].number = Some(number);
            }
        }
        Ok(words)
    }
}

impl Rows<'_> {
    /// How many rows there are, and values in each.
    pub fn shape(&self) -> [u32; 2] {
        [self.stencil.bounds.height, self.stencil.bounds.width]
    }

    /// What the values are of.
    pub fn quantity(&self) -> &Quantity {
        &self.quantity
    }

    /// The next few whole rows, or `None` after the last.
    pub async fn next_band(&mut self) -> Result<Option<Vec<f32>>> {
        self.next_band_as(|value| value.map_or(f32::NAN, |value| value as f32)).await
    }

    /// Like [`Self::next_band`], with each value converted. One that would be NaN is `None`.
    pub async fn next_band_as<T: Clone + Send>(
        &mut self,
        convert: impl Fn(Option<f64>) -> T + Sync,
    ) -> Result<Option<Vec<T>>> {
        let mut band = vec![convert(None); self.band_len()];
        self.read_into(&mut band, convert).await?;
        Ok(Some(band).filter(|band| !band.is_empty()))
    }

    /// Fills `values` with as many of the next rows as it has room for, on all cores. `convert`
    /// gets `None` for a value that would be NaN.
    pub async fn read_into<T: Send>(
        &mut self,
        mut values: &mut [T],
        convert: impl Fn(Option<f64>) -> T + Sync,
    ) -> Result<()> {
        let width = self.stencil.bounds.width.max(1) as usize;
        while let rows @ 1.. = self.band_len().min(values.len()) / width {
            let band;
            (band, values) = values.split_at_mut(rows * width);
            let rows = self.next_row..self.next_row + rows as u32;
            self.next_row = rows.end;
            self.read_band(rows, band, &convert).await?;
        }
        Ok(())
    }

    /// The number of values in the next band.
    fn band_len(&self) -> usize {
        let [height, width] = self.shape();
        let rows = (height - self.next_row).min(BAND.div_ceil(self.simulation.world.pitch));
        (rows * width) as usize
    }

    async fn read_band<T: Send>(
        &mut self,
        rows: Range<u32>,
        values: &mut [T],
        convert: &(impl Fn(Option<f64>) -> T + Sync),
    ) -> Result<()> {
        let Self { simulation, quantity, stencil, species, planes, .. } = self;
        let (Bounds { left, top, width, .. }, world) = (stencil.bounds, simulation.world);
        let indices = world.index_at([0, top + rows.start])..world.index_at([0, top + rows.end]);
        simulation.stepper.read_planes_into(&quantity.planes(), indices.clone(), planes).await?;
        let winter = simulation.winter();
        let maps = &simulation.maps;
        values.par_chunks_mut(width as usize).zip(rows).for_each(|(row, y)| {
            for (x, value) in (0..).zip(row) {
                let at = [left + x, top + y];
                let offset = world.index_at(at) - indices.start;
                let species = match species.is_empty() {
                    true => SpeciesWords::default(),
                    false => species[planes.slot(offset)],
                };
                let probe = Probe { at, planes, offset, species, maps, winter };
                *value = convert(quantity.value(&probe).filter(|_| stencil.covers([x, y])));
            }
        });
        Ok(())
    }
}
