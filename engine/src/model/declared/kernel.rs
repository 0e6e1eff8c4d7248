//! What a model compiles to, and a backend runs: kernels over planes, in the steps of a tick.

use gigaplate_language::ir::Program;

use super::declarations::MAX_DECLARED_RULES;
use crate::common::wgsl::packed;
use crate::model::rules::Pass;
use crate::model::rules::tally::TALLIES;

/// An array with one word for each position.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Plane {
    Occupancy,
    Vitals,
    Traits,
    Ground,
    /// It moves with its cell. Where no cell lives it is stale, and never read.
    Variables(u8),
    /// It is zero under a wall.
    Fields(u8),
    /// It holds nothing from one tick to the next, and is in no hash or file.
    Scratch(u8),
}

/// A position, as seen from the one that a kernel runs at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Place {
    Here,
    /// By direction. Beyond a walled edge occupancy is `WALL`, and every other plane is zero.
    Neighbour(u8),
    /// The other position of a contact.
    Partner,
}

/// A word that a kernel reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Input {
    /// As it was before this kernel ran anywhere.
    Word(Plane, Place),
    /// The nth word of the `Species` in the slot that occupancy names there. Where no cell lives
    /// that is slot 0.
    Species(u8, Place),
    X,
    Y,
    /// An `Environment` with this tick's level of the map `Map::ALL[nth]` here. The other maps'
    /// bytes may hold anything.
    Map(u8),
    /// The byte of amount that intent wrote here.
    Amount,
    /// The direction of the partner.
    Direction,
    /// 1 if the stencil covers this position, and the edit, if there is one, selects it.
    Selected,
    /// The nth word of the tick's `Tick`.
    Tick(u8),
    /// The nth word of the tick's `Rates`.
    Rate(u8),
}

/// What is done with one of a kernel's outputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Effect {
    /// Here, or at the partner.
    Store(Plane, Place),
    /// Adds the output, shifted left by 0 or 16, to a tally. It is at most [`MAX_COUNT`].
    Count { tally: u32, shift: u32 },
    /// If the output is 1, lists this position for [`Step::FoundSpecies`].
    ListFounder,
    /// If the output is 1, takes this position out of the stencil's mask, which must hold it. It is
    /// only for a kernel between ticks.
    Unselect,
}

/// A program that runs at many positions, in any order. It never runs in a row's padding.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Kernel {
    pub program: Program<Input>,
    /// One for each of the program's outputs.
    pub effects: Vec<Effect>,
}

/// One stage of a tick.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Step {
    /// A pass of the standard biology.
    Standard(Pass),
    /// A kernel at every position. Timings count it toward the pass.
    Everywhere(Pass, Kernel),
    /// The nth kernel at each position whose [`Claim`] in `claims` is its own, for the nth contact,
    /// if its partner's claim points back at it. No position is in two such pairs. The kernels read
    /// only here and at the partner.
    Contacts { claims: Plane, kernels: Vec<Kernel> },
    /// Gives each listed cell a new species with the genome that it has. The species' site is
    /// `RESERVED_SLOTS` plus the world's area plus the position's number.
    FoundSpecies,
}

impl Step {
    pub fn pass(&self) -> Pass {
        match self {
            Self::Standard(pass) | Self::Everywhere(pass, _) => *pass,
            Self::Contacts { .. } => Pass::Apply,
            Self::FoundSpecies => Pass::Speciate,
        }
    }
}

packed! {
    /// The contact that won a position, or zero.
    Claim {
        /// Toward the other position of the contact.
        direction, with_direction: 0..3,
        /// Set if this position's own contact won it.
        is_own, with_is_own: 3..4,
        /// Set if a neighbour's did.
        is_neighbours, with_is_neighbours: 4..5,
        /// The index of its own contact.
        contact, with_contact: 5..11,
    }
}

/// The most that a position adds to a tally at once. So 4,096 positions add up within a word.
pub(crate) const MAX_COUNT: u32 = (1 << 20) - 1;

// Kernels have more tallies than the standard passes, after those.
/// The firings of each reaction and contact, in the order of `Declarations::rules`.
pub(crate) const FIRINGS: u32 = TALLIES;
/// The sums of `Model::survey`.
pub(crate) const DECLARED_SUMS: u32 = FIRINGS + MAX_DECLARED_RULES as u32;
pub(crate) const ALL_TALLIES: u32 = DECLARED_SUMS + 208;
