//! The steps of a tick, and what a backend needs to know about their kernels.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::model::declared::Model;
use crate::model::declared::declarations::Declarations;
use crate::model::declared::kernel::{Effect, Input, Kernel, Place, Plane, Step};
use crate::model::rules::{Context, Pass};

/// How many rows away the standard passes can have an effect. A position is written by a neighbour,
/// whose fate depends on the claim at its attacker. That comes from the intents around the attacker,
/// and those from the cells around them.
const STANDARD_REACH: u32 = 4;

/// What a tick runs: a model's steps, or by default the standard passes.
#[derive(Clone)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Schedule {
    steps: Arc<[Step]>,
    /// As in [`Model`].
    founding_chance: f64,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { steps: Pass::TICK.map(Step::Standard).into(), founding_chance: 0.0 }
    }
}

/// A bound on [`Schedule::reach`], whatever the values are. Each rule adds a kernel at most.
pub fn longest_reach(declarations: &Declarations) -> u32 {
    let Declarations { fields, reactions, contacts, .. } = declarations;
    // One kernel adjusts, and one follows births.
    let standard = if declarations.is_blank { 0 } else { STANDARD_REACH + 2 };
    // Contacts are aimed, resolved and run.
    let kernels = fields.len() + reactions.len() + if contacts.is_empty() { 0 } else { 3 };
    (standard + kernels as u32).max(1)
}

impl Schedule {
    pub fn of(model: &Model) -> Self {
        Self { steps: model.steps.clone(), founding_chance: model.founding_chance }
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// How many rows away a tick can have an effect. It is at least one.
    pub fn reach(&self) -> u32 {
        let reach = |step: &Step| match step {
            Step::Standard(Pass::Apply) => STANDARD_REACH,
            Step::Standard(_) | Step::FoundSpecies => 0,
            Step::Everywhere(_, kernel) => kernel.reads_any_neighbour().into(),
            Step::Contacts { .. } => 1,
        };
        self.steps.iter().map(reach).sum::<u32>().max(1)
    }

    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.steps().iter().flat_map(Step::kernels)
    }

    /// The planes that need a spare in some step.
    pub fn spared(&self) -> BTreeSet<Plane> {
        self.kernels().flat_map(Kernel::spared).collect()
    }

    /// A bound on the mean number of species that a tick creates.
    pub fn expected_species(&self, cx: &Context) -> f64 {
        let area = cx.world.padded_area;
        let founders = f64::from(area) * self.founding_chance;
        // At most half of all positions have a birth.
        let mutants = f64::from(area / 2) * cx.heredity.mutation_chance();
        let mutates = self.steps().contains(&Step::Standard(Pass::Speciate));
        founders + if mutates { mutants } else { 0.0 }
    }
}

impl Step {
    pub fn kernels(&self) -> &[Kernel] {
        match self {
            Self::Everywhere(_, kernel) => std::slice::from_ref(kernel),
            Self::Contacts { kernels, .. } => kernels,
            Self::Standard(_) | Self::FoundSpecies => &[],
        }
    }
}

impl Kernel {
    pub fn has_input(&self, wanted: impl Fn(Input) -> bool) -> bool {
        self.program.inputs().any(|(_, &input)| wanted(input))
    }

    /// The words that it reads. Finding a species takes the occupancy there.
    pub fn reads(&self) -> impl Iterator<Item = (Plane, Place)> {
        self.program.inputs().filter_map(|(_, &input)| match input {
            Input::Word(plane, place) => Some((plane, place)),
            Input::Species(_, place) => Some((Plane::Occupancy, place)),
            _ => None,
        })
    }

    /// The words that it stores, each with the index of its output.
    pub fn stores(&self) -> impl Iterator<Item = (usize, Plane, Place)> {
        self.effects.iter().enumerate().filter_map(|(nth, &effect)| match effect {
            Effect::Store(plane, place) => Some((nth, plane, place)),
            _ => None,
        })
    }

    pub fn reads_from_neighbours(&self, plane: Plane) -> bool {
        self.reads().any(|(read, place)| read == plane && matches!(place, Place::Neighbour(_)))
    }

    pub fn reads_any_neighbour(&self) -> bool {
        self.reads().any(|(_, place)| matches!(place, Place::Neighbour(_)))
    }

    /// The planes that it cannot store in place. It writes each to a spare plane, and the two then
    /// change roles.
    pub fn spared(&self) -> impl Iterator<Item = Plane> {
        self.stores().map(|(_, plane, _)| plane).filter(|&plane| self.reads_from_neighbours(plane))
    }

    /// Whether it may run over only the stencil's rectangle. A spare plane must be written whole.
    pub fn keeps_to_stencil(&self) -> bool {
        self.has_input(|input| input == Input::Selected) && self.spared().next().is_none()
    }
}
