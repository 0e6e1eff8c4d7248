//! Commands: changes to a running world.
//!
//! A [`Command`] comes from a constructor here, or from TOML through `parse`. Both check each value with
//! the same function of `units`. `resolve` then fits it to one world, as the [`ResolvedCommand`] that
//! is run and recorded.
//!
//! [`ResolvedCommand`]: crate::model::command::ResolvedCommand

pub(super) mod parse;
mod plane;
mod resolve;
mod sample;
mod target;

use std::ops::RangeInclusive;

use self::plane::PlaneRequest;
use self::sample::CellSource;
use self::target::Target;
use super::area::{Area, PatternSpec};
use super::input::{InputValue, fold_case};
use super::location::{Located, Location};
use super::organism::Organism;
use super::units;
use crate::common::error::{Error, Result};
use crate::common::name::Name;
use crate::model::command::{Operation, PackedOrganism};
use crate::model::declared::code::Code;
use crate::model::declared::declarations::MAX_VALUE;
use crate::model::layout::MARKERS;
use crate::model::maps::Map;
use crate::model::parameters::Decimal;
use crate::model::pattern::PATTERN_MAX;

/// A change to a world, for [`Simulation::execute`](crate::Simulation::execute).
///
/// Each constructor matches one of a scenario's events, with the same defaults and limits.
/// [`Command::parse`] reads any event. A command belongs to no world, and may be executed many times.
///
/// ```
/// use gigaplate_engine::{Area, Command};
///
/// let typed = Command::kill(Area::disc([40, 30], 10)?).share(0.5)?;
/// let same = Command::parse("{ do = 'kill', share = 0.5, where = { centre = [40, 30], radius = 10 } }")?;
/// assert!(Command::kill(Area::everywhere()).share(1.5).is_err());
/// # Ok::<(), gigaplate_engine::Error>(())
/// ```
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct Command(Box<Request>);

/// What a command asks for. Its values have been checked, but not yet its names or its area.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
enum Request {
    Inoculate(Target, Inoculation),
    /// Any operation but an inoculation.
    Edit(Target, Operation),
    /// A quantity, and the expression to give it.
    Assign(Target, Located<String>, Code),
    Paint(Painting),
    Set(String, Decimal),
    /// Its key is `values.NAME` or `NAME`.
    SetValue(Located<String>, f64),
    Stir(Area, u32),
    Reseed(u64),
    Lift(Located<Option<String>>),
    SetPlane(PlaneRequest),
}

/// Resolves to an [`Inoculum`](crate::model::command::Inoculum).
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
struct Inoculation {
    /// A blank lattice has a default.
    name: Located<Option<String>>,
    /// The organisms that it adds to the scenario.
    definitions: Vec<Located<PackedOrganism>>,
    renames_if_taken: bool,
    /// Each of these four has a default, which for cells from another world is their own.
    energy: Option<u32>,
    headings: Option<RangeInclusive<u32>>,
    ages: Option<RangeInclusive<u32>>,
    markers: Option<RangeInclusive<u32>>,
    variables: Vec<(Name, Code)>,
    /// The world that its cells come from, if any. The viewer sends no such command to its worker.
    #[cfg_attr(feature = "wire", serde(skip))]
    source: Option<CellSource>,
    /// The organism that those cells then count as descendants of.
    sample_name: Option<Located<String>>,
}

impl Inoculation {
    fn of(name: Located<Option<String>>, definitions: Vec<Located<PackedOrganism>>) -> Self {
        Self {
            name,
            definitions,
            renames_if_taken: false,
            energy: None,
            headings: None,
            ages: None,
            markers: None,
            variables: Vec::new(),
            source: None,
            sample_name: None,
        }
    }

    fn unnamed() -> Self {
        Self::of(Location::argument("organism").holding(None), Vec::new())
    }
}

/// Resolves to a [`Paint`](crate::model::maps::Paint).
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
struct Painting {
    map: Map,
    seasons: [bool; 2],
    levels: [u32; 2],
    pattern: Option<PatternSpec>,
    band: [u32; 2],
    area: Area,
}

impl Painting {
    /// One level, all year.
    fn uniform(map: Map, level: u32, area: Area) -> Self {
        Self {
            map,
            seasons: [true; 2],
            levels: [level; 2],
            pattern: None,
            band: [0, PATTERN_MAX],
            area,
        }
    }
}

impl Command {
    /// The default for [`stir`](Self::stir). It leaves one pair of neighbours in 65,536 together.
    pub const STIR_ROUNDS: u32 = 16;

    fn new(request: Request) -> Self {
        Self(Box::new(request))
    }

    /// Sows cells of an organism, in place of any there, and adds it to the world's scenario.
    /// Executing it fails if a different organism there has the same name.
    pub fn inoculate(organism: &Organism, area: Area) -> Result<Self> {
        let definition = organism.pack()?;
        let name = Location::argument("organism").holding(Some(definition.value.name.clone()));
        let inoculation = Inoculation::of(name, vec![definition]);
        Ok(Self::new(Request::Inoculate(Target::all_of(area), inoculation)))
    }

    /// An inoculation that names no organism. It is for [`Simulation::transfer`](crate::Simulation::transfer),
    /// or for a blank lattice.
    pub fn sow(area: Area) -> Self {
        Self::new(Request::Inoculate(Target::all_of(area), Inoculation::unnamed()))
    }

    /// Removes cells, with their energy.
    pub fn kill(area: Area) -> Self {
        Self::edit(Operation::Kill, area)
    }

    /// Builds walls.
    pub fn wall(area: Area) -> Self {
        Self::edit(Operation::Wall, area)
    }

    /// Removes walls.
    pub fn erase(area: Area) -> Self {
        Self::edit(Operation::Erase, area)
    }

    /// Sets the nutrient in the ground, as energy at each position.
    pub fn nutrient(energy: u32, area: Area) -> Result<Self> {
        let nutrient = units::nutrient(&InputValue::argument("value", energy))?;
        Ok(Self::edit(Operation::SetNutrient(nutrient), area))
    }

    /// Runs statements of the model language at each position without a wall.
    pub fn run(statements: &str, area: Area) -> Self {
        Self::edit(Operation::Run(Code::new("rule", statements)), area)
    }

    /// Gives a field or a variable a value: a number, the name of a state, or an expression.
    pub fn assign(quantity: &str, value: impl ToString, area: Area) -> Self {
        let quantity = Location::argument("quantity").holding(fold_case(quantity));
        let value = Code::new("value", &value.to_string());
        Self::new(Request::Assign(Target::all_of(area), quantity, value))
    }

    fn edit(operation: Operation, area: Area) -> Self {
        Self::new(Request::Edit(Target::all_of(area), operation))
    }

    /// Paints the light map, from 0 to 1.
    pub fn paint_light(level: f64, area: Area) -> Result<Self> {
        Self::paint(Map::Light, level, area)
    }

    /// Paints the temperature map.
    pub fn paint_temperature(degrees: f64, area: Area) -> Result<Self> {
        Self::paint(Map::Temperature, degrees, area)
    }

    /// Paints the map of nutrient supply, from 0 to 1.
    pub fn paint_supply(level: f64, area: Area) -> Result<Self> {
        Self::paint(Map::Supply, level, area)
    }

    /// Paints the antibiotic map, in multiples of the MIC of a strain with no resistance.
    pub fn paint_antibiotic(dose: f64, area: Area) -> Result<Self> {
        Self::paint(Map::Antibiotic, dose, area)
    }

    fn paint(map: Map, value: f64, area: Area) -> Result<Self> {
        let level = units::map_value(map, &InputValue::argument("value", value))?;
        Ok(Self::new(Request::Paint(Painting::uniform(map, level, area))))
    }

    /// Shuffles cells, and separately the ground. Each round parts half of all neighbours.
    pub fn stir(rounds: u32, area: Area) -> Result<Self> {
        Ok(Self::new(Request::Stir(area, units::rounds(&InputValue::argument("rounds", rounds))?)))
    }

    /// Changes one of the [`PARAMETERS`](crate::PARAMETERS) that takes a number, or one of the
    /// scenario's [values](crate::Scenario::values), as `values.NAME` or just `NAME`.
    pub fn set(key: &str, value: f64) -> Result<Self> {
        Self::set_parameter_or_value(
            &InputValue::argument("key", key),
            &InputValue::argument("value", value),
        )
    }

    /// Changes one of the [`PARAMETERS`](crate::PARAMETERS) that is a switch.
    pub fn set_switch(key: &str, on: bool) -> Result<Self> {
        Self::set_parameter(&InputValue::argument("key", key), &InputValue::argument("value", on))
    }

    /// Changes a parameter or a value, written as for [`ScenarioBuilder::set`](super::ScenarioBuilder::set).
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn set_override(key: &str, value: &str) -> Result<Self> {
        let value = InputValue::parse_override(key, value)?;
        // As an override, a bare name is no value.
        let set =
            if key.contains('.') { Self::set_parameter_or_value } else { Self::set_parameter };
        set(&InputValue::argument("key", key.trim()), &value)
    }

    fn set_parameter_or_value(key: &InputValue, value: &InputValue) -> Result<Self> {
        let name = fold_case(key.text()?);
        if name.contains('.') && !name.starts_with("values.") {
            return Self::set_parameter(key, value);
        }
        let value = value.number(-MAX_VALUE..=MAX_VALUE)?;
        Ok(Self::new(Request::SetValue(key.location().holding(name), value)))
    }

    fn set_parameter(key: &InputValue, value: &InputValue) -> Result<Self> {
        let parameter = units::parameter(key)?;
        let value = units::parameter_value(parameter, value)?;
        Ok(Self::new(Request::Set(parameter.key.to_owned(), value)))
    }

    /// Draws all later randomness from another seed.
    pub fn reseed(seed: u64) -> Self {
        Self::new(Request::Reseed(seed))
    }

    /// Ends the stop condition of this name, or with `None` all of them.
    pub fn lift(stop: Option<&str>) -> Self {
        Self::new(Request::Lift(Location::argument("stop").holding(stop.map(fold_case))))
    }

    /// Sets the energy of the cells that an inoculation sows.
    pub fn energy(mut self, energy: u32) -> Result<Self> {
        let inoculation = self.inoculation().ok_or_else(|| not_taken("energy"))?;
        inoculation.energy = Some(units::energy(&InputValue::argument("energy", energy))?);
        Ok(self)
    }

    /// Sets the marker of the cells that an inoculation sows.
    pub fn marker(mut self, marker: u32) -> Result<Self> {
        let inoculation = self.inoculation().ok_or_else(|| not_taken("marker"))?;
        let markers = units::range(&InputValue::argument("marker", marker), MARKERS - 1)?;
        inoculation.markers = Some(markers);
        Ok(self)
    }

    /// Defines more organisms for an inoculation to name. Other commands ignore them.
    pub fn with_organisms(mut self, organisms: &[Organism]) -> Result<Self> {
        if let Some(inoculation) = self.inoculation() {
            for organism in organisms {
                inoculation.definitions.push(organism.pack()?);
            }
        }
        Ok(self)
    }

    /// Lets an inoculation add a number to its organism's name, if a different organism in the world
    /// has that name.
    pub fn rename_if_taken(mut self) -> Self {
        if let Some(inoculation) = self.inoculation() {
            inoculation.renames_if_taken = true;
        }
        self
    }

    fn inoculation(&mut self) -> Option<&mut Inoculation> {
        match &mut *self.0 {
            Request::Inoculate(_, inoculation) => Some(inoculation),
            Request::SetPlane(request) => request.inoculation.as_mut(),
            _ => None,
        }
    }
}

fn not_taken(key: &str) -> Error {
    Location::argument(key).error("this kind of command does not take it")
}
