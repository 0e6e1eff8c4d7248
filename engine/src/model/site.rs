//! The public, unpacked form of a position and its cell.

use std::fmt;

use crate::common::name::Name;
use crate::model::declared::declarations::{Declarations, Domain};
use crate::model::declared::plane_layout::PlaneField;
use crate::model::genome::{Action, Genome};
use crate::model::layout::marker;
use crate::model::planes::Planes;
use crate::model::quantity::Unit;
use crate::model::rates::DEGREE;
use crate::model::species_id::SpeciesId;

/// Everything at one position.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Site {
    /// Whether a wall stands here.
    pub wall: bool,
    /// The cell that lives here.
    pub cell: Option<Cell>,
    /// Energy that a cell can feed on.
    pub nutrient: u32,
    /// Energy on its way to becoming nutrient.
    pub detritus: u32,
    /// Toxin, which carries no energy.
    pub toxin: u32,
    /// Each field that the scenario declares.
    pub fields: Vec<DeclaredValue>,
}

/// A living cell.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Cell {
    /// Its species.
    pub species: SpeciesId,
    /// Its species' genome.
    pub genome: Genome,
    /// The way it last aimed: 0 is east, and the eight directions go clockwise.
    pub heading: u32,
    /// The one bit that its rules can test and flip.
    pub memory: bool,
    /// What neighbours see of it.
    pub tag: u32,
    /// The energy that it holds.
    pub energy: u32,
    /// Ticks since its birth, up to 2,047.
    pub age: u32,
    /// None if it is newborn, or an attack stopped it.
    pub last_action: Option<Action>,
    /// An inherited label without effect.
    pub marker: u32,
    /// 0 lives on light, 33 on the ground, and 66 or more on prey alone.
    pub diet: u32,
    /// Percent of a bite that it stops.
    pub armour: u32,
    /// The tag that it can attack.
    pub key: u32,
    /// The temperature that suits it, in degrees.
    pub optimum: f64,
    /// Each variable that the scenario declares.
    pub variables: Vec<DeclaredValue>,
}

/// What a declared field or variable holds. It prints as its state, or else as its value.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct DeclaredValue {
    /// The field or variable.
    pub name: Name,
    /// Its value. States count from 0.
    pub value: f64,
    /// Its state, if it is declared with states.
    pub state: Option<Name>,
}

impl fmt::Display for DeclaredValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.state {
            Some(state) => state.fmt(f),
            None => self.value.fmt(f),
        }
    }
}

/// Reads one declared field or variable from planes.
pub(crate) struct DeclaredReader<'a> {
    pub domain: &'a Domain,
    pub field: PlaneField,
    unit: Unit,
}

impl DeclaredReader<'_> {
    pub fn value(&self, level: u32) -> DeclaredValue {
        let state = self.domain.states.get(level as usize).copied();
        DeclaredValue { name: self.domain.name, value: self.unit.value(level.into()), state }
    }
}

impl Declarations {
    /// Those of the fields, and those of the variables.
    pub(crate) fn readers(&self) -> [Vec<DeclaredReader<'_>>; 2] {
        let reader = |(domain, field)| DeclaredReader { domain, field, unit: Unit::of(domain) };
        let mut fields: Vec<_> = self.stored().map(reader).collect();
        let variables = fields.split_off(self.fields.len());
        [fields, variables]
    }
}

impl Cell {
    /// The name of each [`heading`](Self::heading).
    pub const HEADINGS: [&str; 8] =
        ["east", "southeast", "south", "southwest", "west", "northwest", "north", "northeast"];
}

impl Site {
    /// The value of a declared field here, or of a declared variable of the cell here.
    pub fn value(&self, name: &str) -> Option<f64> {
        let variables = self.cell.iter().flat_map(|cell| &cell.variables);
        let found = self.fields.iter().chain(variables).find(|held| held.name.as_str() == name);
        found.map(|held| held.value)
    }

    pub(crate) fn unpack(
        (planes, offset): (&Planes, usize),
        [fields, variables]: &[Vec<DeclaredReader<'_>>; 2],
        species: impl FnOnce(usize) -> (Genome, SpeciesId),
    ) -> Self {
        let (occupancy, vitals, traits, ground) = planes.words(offset);
        let read = |reader: &DeclaredReader<'_>| reader.value(reader.field.level(planes, offset));
        let cell = (occupancy.alive() != 0).then(|| species(planes.slot(offset)));
        let cell = cell.map(|(genome, species)| Cell {
            species,
            genome,
            heading: vitals.heading(),
            memory: vitals.memory() != 0,
            tag: occupancy.tag(),
            energy: vitals.energy(),
            age: vitals.age(),
            last_action: vitals
                .last_action()
                .checked_sub(1)
                .map(|nth| Action::NAMED[nth as usize].1),
            marker: marker(vitals, traits),
            diet: traits.diet(),
            armour: traits.armour(),
            key: traits.key(),
            optimum: f64::from(traits.optimum()) / DEGREE as f64,
            variables: variables.iter().map(read).collect(),
        });
        Self {
            wall: occupancy.wall() != 0,
            cell,
            nutrient: ground.nutrient(),
            detritus: ground.detritus(),
            toxin: ground.toxin(),
            fields: fields.iter().map(read).collect(),
        }
    }
}
