//! The steps of a tick, and what a backend needs to know about their kernels.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::model::declared::Model;
use crate::model::declared::kernel::{Effect, Input, Kernel, Place, Plane, Step};
use crate::model::rules::{Context, Pass};

static STANDARD_STEPS: [Step; 4] = [
    Step::Standard(Pass::TICK[0]),
    Step::Standard(Pass::TICK[1]),
    Step::Standard(Pass::TICK[2]),
    Step::Standard(Pass::TICK[3]),
];

/// What a tick runs: a model's steps, or without one the standard passes.
#[derive(Clone, Default)]
pub(crate) struct Schedule(pub Option<Arc<Model>>);

impl Schedule {
    pub fn steps(&self) -> &[Step] {
        self.0.as_ref().map_or(&STANDARD_STEPS, |model| &model.steps)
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
        let founders = self.0.as_ref().map_or(0.0, |model| f64::from(area) * model.founding_chance);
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
