//! The actions that a rule can choose.

use crate::model::layout::{ATTACK, DIVIDE, FEED, MOVE, REST, SECRETE, SHARE};

/// What a cell does in a tick.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Action {
    /// Takes energy from the light.
    Rest = REST as isize,
    /// Takes nutrient from the ground.
    Feed = FEED as isize,
    /// Releases toxin.
    Secrete = SECRETE as isize,
    /// Steps into an empty neighbouring position.
    Move = MOVE as isize,
    /// Puts a child there, with half of its energy.
    Divide = DIVIDE as isize,
    /// Gives energy to a neighbour with the same tag.
    Share = SHARE as isize,
    /// Bites a neighbour whose tag its key reaches.
    Attack = ATTACK as isize,
}

impl Action {
    /// With their names in genomes, in the order of their numbers.
    pub(crate) const NAMED: [(&str, Self); 7] = [
        ("rest", Self::Rest),
        ("feed", Self::Feed),
        ("secrete", Self::Secrete),
        ("move", Self::Move),
        ("divide", Self::Divide),
        ("share", Self::Share),
        ("attack", Self::Attack),
    ];

    /// Every action, in the order of their numbers, which start at 1.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMED.into_iter().map(|(_, action)| action)
    }

    /// Its name in genomes.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize - 1].0
    }
}
