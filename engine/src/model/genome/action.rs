//! The actions that a rule can choose.

/// What a cell does in a tick.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Action {
    /// Takes energy from the light.
    Rest = 1,
    /// Takes nutrient from the ground.
    Feed,
    /// Releases toxin.
    Secrete,
    /// Steps into an empty neighbouring position.
    Move,
    /// Puts a child there, with half of its energy.
    Divide,
    /// Gives energy to a neighbour with the same tag.
    Share,
    /// Bites a neighbour whose tag its key reaches.
    Attack,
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
