//! What a scenario declares in the model language, and the [`Model`] that it compiles to.

pub mod anatomy;
mod check;
pub mod code;
mod compile;
pub mod declarations;
pub mod kernel;
pub mod plane_layout;

use std::sync::Arc;

use self::anatomy::Anatomy;
use self::code::Code;
use self::compile::survey::{self, DeclaredSurvey};
use self::compile::{commands, tick};
use self::declarations::Declarations;
use self::kernel::{Kernel, Step};
use self::plane_layout::PlaneLayout;
use crate::common::error::Result;
use crate::common::name::Name;
use crate::model::command::Filter;
use crate::model::species_id::SpeciesId;
use crate::model::world::World;

/// What kernels are specialised to, beside the declarations.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Conditions {
    pub world: World,
    /// False only if the world has no wall. Kernels then do not look for one, and give the same bits.
    pub has_walls: bool,
    /// One for each of [`Declarations::values`].
    pub values: Vec<f64>,
}

/// A scenario's rules, compiled. It is compiled again when its [`Conditions`] change.
#[derive(Debug)]
pub(crate) struct Model {
    pub declarations: Arc<Declarations>,
    pub conditions: Conditions,
    pub layout: PlaneLayout,
    /// A tick, in order.
    pub steps: Arc<[Step]>,
    /// A bound on the mean number of cells that a tick lists for [`Step::FoundSpecies`], for each
    /// position.
    pub founding_chance: f64,
    pub anatomy: Anatomy,
    survey: DeclaredSurvey,
    hash: Option<Kernel>,
}

/// What [`Model::survey`] found.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct DeclaredSums {
    /// For each field, the sum of its levels.
    pub fields: Vec<u64>,
    /// For each variable, the sum of its levels over the cells, and of their squares.
    pub variables: Vec<(u64, u128)>,
    /// Each declared statistic.
    pub statistics: Vec<f64>,
}

impl Model {
    /// Fails if any of the declarations has a mistake, or could overflow with these values.
    pub fn compile(declarations: &Arc<Declarations>, conditions: Conditions) -> Result<Self> {
        tick::check_unused(declarations, &conditions)?;
        let (steps, founding_chance) = tick::steps(declarations, &conditions)?;
        Ok(Self {
            declarations: declarations.clone(),
            layout: declarations.plane_layout(),
            steps: steps.into(),
            founding_chance,
            anatomy: compile::anatomy(declarations, &conditions)?,
            survey: DeclaredSurvey::new(declarations, &conditions)?,
            hash: survey::hash(declarations, &conditions),
            conditions,
        })
    }

    /// Gives the fields their values at tick 0, before any event.
    pub fn start(&self) -> Result<Option<Kernel>> {
        commands::start(&self.declarations, &self.conditions)
    }

    /// Runs with an inoculation's edit, just before it. It gives each new cell its variables: these,
    /// of which the last of a name counts, and otherwise their `start`.
    pub fn before_inoculation(&self, variables: &[(Name, Code)]) -> Result<Option<Kernel>> {
        commands::inoculation(&self.declarations, &self.conditions, variables)
    }

    /// Runs with the edit that builds walls, just before it. It empties their fields.
    pub fn before_walls(&self) -> Result<Option<Kernel>> {
        commands::walls(&self.declarations, &self.conditions)
    }

    /// Runs statements at the positions that an edit selects.
    pub fn command(&self, statements: &Code) -> Result<Option<Kernel>> {
        commands::statements(&self.declarations, &self.conditions, statements)
    }

    /// Takes the positions that fail a filter out of those that an edit selects. `slot_of` finds a
    /// species in the backend's table.
    pub fn filter(
        &self,
        filter: &Filter,
        slot_of: impl Fn(SpeciesId) -> Option<u32>,
    ) -> Result<Option<Kernel>> {
        commands::filter(&self.declarations, &self.conditions, filter, slot_of)
    }

    /// Counts what lies under the stencil, in the tallies from `DECLARED_SUMS` on.
    pub fn survey(&self) -> Option<&Kernel> {
        self.survey.kernel.as_ref()
    }

    /// Reads the tallies of [`Self::survey`], which start at `DECLARED_SUMS`.
    pub fn read_survey(&self, tallies: &[u64]) -> DeclaredSums {
        self.survey.read(tallies)
    }

    /// Adds the fields and variables under the stencil to the tallies `HASH_LOW` and `HASH_HIGH`.
    pub fn hash(&self) -> Option<&Kernel> {
        self.hash.as_ref()
    }

    /// Fills the `COLOUR_PLANES` for the declared view, field or variable of this name, everywhere.
    /// `levels` replace the ends of a field's or a variable's colour scale.
    pub fn view(&self, name: Name, levels: Option<[u32; 2]>) -> Result<Kernel> {
        compile::view(&self.declarations, &self.conditions, name, levels)
    }
}
