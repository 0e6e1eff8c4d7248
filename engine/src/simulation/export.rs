//! Reading one quantity over the world or a region, a band of rows at a time.

use super::{Simulation, species};
use crate::common::error::{Error, Result, suggestion};
use crate::model::climate::{Climate, Map};
use crate::model::layout::*;
use crate::model::rates::{DEGREE, DOUBLING};
use crate::model::region::Region;
use crate::model::rules::census::Purpose;
use crate::model::rules::stencil::{Bounds, Stencil};
use crate::scenario::Scenario;

/// Positions copied to the host at a time.
const BAND: u32 = 1 << 20;

struct Spot<'a> {
    occupancy: Occupancy,
    vitals: Vitals,
    traits: Traits,
    ground: Ground,
    species: &'a Species,
    physiology: Physiology,
    /// Its species' place in the order of ids.
    place: u32,
    climate: &'a Climate,
    at: [u32; 2],
    winter: u32,
}

impl Spot<'_> {
    fn map(&self, map: Map) -> f32 {
        self.climate.value(map, self.at, self.winter) as f32
    }
}

/// How to read a quantity, in the units of scenarios.
type Reader = fn(&Spot<'_>) -> f32;

const OF_POSITIONS: &[(&str, Reader)] = &[
    ("alive", |spot| spot.occupancy.alive() as f32),
    ("wall", |spot| spot.occupancy.wall() as f32),
    ("nutrient", |spot| spot.ground.nutrient() as f32),
    ("detritus", |spot| spot.ground.detritus() as f32),
    ("toxin", |spot| spot.ground.toxin() as f32),
    ("light", |spot| spot.map(Map::Light)),
    ("temperature", |spot| spot.map(Map::Temperature)),
    ("supply", |spot| spot.map(Map::Supply)),
    ("antibiotic", |spot| spot.map(Map::Antibiotic)),
];

const OF_CELLS: &[(&str, Reader)] = &[
    ("species", |spot| spot.place as f32),
    ("founder", |spot| spot.species.founder as f32),
    ("marker", |spot| marker(spot.vitals, spot.traits) as f32),
    ("energy", |spot| spot.vitals.energy() as f32),
    ("age", |spot| spot.vitals.age() as f32),
    ("action", |spot| spot.vitals.last_action() as f32),
    ("heading", |spot| spot.vitals.heading() as f32),
    ("memory", |spot| spot.vitals.memory() as f32),
    ("tag", |spot| spot.occupancy.tag() as f32),
    ("diet", |spot| spot.traits.diet() as f32),
    ("armour", |spot| spot.traits.armour() as f32),
    ("key", |spot| spot.traits.key() as f32),
    ("optimum", |spot| spot.traits.optimum() as f32 / DEGREE as f32),
    ("resistance", |spot| spot.physiology.resistance() as f32 / DOUBLING as f32),
    ("immunity", |spot| spot.physiology.immunity() as f32),
    ("affinity", |spot| spot.physiology.affinity() as f32),
    ("growth", |spot| spot.physiology.growth() as f32),
];

/// A quantity that every position or every cell has, and where to read it.
#[derive(Debug, Clone)]
pub struct Export {
    name: String,
    /// Counted through [`OF_POSITIONS`] and then [`OF_CELLS`].
    plane: usize,
    region: Option<String>,
}

fn planes() -> impl Iterator<Item = &'static (&'static str, Reader)> {
    OF_POSITIONS.iter().chain(OF_CELLS)
}

impl Export {
    /// A plane such as `energy`, or `REGION.energy` for one of the scenario's regions.
    pub fn new(scenario: &Scenario, name: &str) -> Result<Self> {
        let name = name.trim().to_lowercase();
        let (region, plane) = name
            .rsplit_once('.')
            .map_or((None, &name[..]), |(region, plane)| (Some(region), plane));
        region.map(|region| scenario.region(region)).transpose()?;
        let plane = planes().position(|(known, _)| *known == plane).ok_or_else(|| {
            let hint = suggestion(plane, planes().map(|(known, _)| *known));
            Error::input(format!("no plane is called \"{plane}\"; {hint}"))
        })?;
        Ok(Self { region: region.map(str::to_owned), plane, name })
    }

    /// Its name, in lower case.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// The values of an [`Export`] over the rectangle that holds its region, from the top row down.
///
/// A value is NaN outside the region, and where a cell's quantity finds no cell.
pub struct Rows<'a> {
    simulation: &'a mut Simulation,
    plane: usize,
    stencil: Stencil,
    species: Vec<Species>,
    places: Vec<u32>,
    next: u32,
}

impl Simulation {
    /// Starts to read a plane. The host holds only a band of it at a time.
    pub async fn export(&mut self, export: &Export) -> Result<Rows<'_>> {
        let everywhere = Region::everywhere(self.world.size());
        let region =
            export.region.as_ref().map_or(Ok(&everywhere), |name| self.scenario.region(name))?;
        let stencil = self.scenario.stencil(region);
        let heads = self.heads(Purpose::Count).await?;
        let (species, origins) = self.stepper.read_table().await?;
        let places = species::places(&species::in_order(&heads, &origins), species.len());
        Ok(Rows { simulation: self, plane: export.plane, stencil, species, places, next: 0 })
    }
}

impl Rows<'_> {
    /// How many rows there are, and values in each.
    pub fn shape(&self) -> [u32; 2] {
        [self.stencil.bounds.height, self.stencil.bounds.width]
    }

    /// Some whole rows, or none when all have been read.
    pub async fn next_band(&mut self) -> Result<Option<Vec<f32>>> {
        let Bounds { left, top, width, height, .. } = self.stencil.bounds;
        let world = self.simulation.world;
        let rows = self.next..height.min(self.next + BAND.div_ceil(world.pitch));
        let Some((_, read)) = planes().nth(self.plane).filter(|_| !rows.is_empty()) else {
            return Ok(None);
        };
        self.next = rows.end;
        let indices = world.index_at([0, top + rows.start])..world.index_at([0, top + rows.end]);
        let excerpt = self.simulation.stepper.read_positions(indices.clone()).await?;
        let winter = self.simulation.tick_after(self.simulation.elapsed).tick.winter;
        let value = |[x, y]: [u32; 2]| {
            let at = [left + x, top + y];
            let (occupancy, vitals, traits, ground) =
                excerpt.words(world.index_at(at) - indices.start);
            let lacks_cell = self.plane >= OF_POSITIONS.len() && occupancy.alive() == 0;
            if lacks_cell || !self.stencil.covers([x, y]) {
                return f32::NAN;
            }
            let species = &self.species[occupancy.slot() as usize];
            let (place, climate) =
                (self.places[occupancy.slot() as usize], &self.simulation.climate);
            let physiology = Physiology(species.physiology);
            read(&Spot {
                occupancy,
                vitals,
                traits,
                ground,
                species,
                physiology,
                place,
                climate,
                at,
                winter,
            })
        };
        Ok(Some(rows.flat_map(|y| (0..width).map(move |x| [x, y])).map(value).collect()))
    }
}
