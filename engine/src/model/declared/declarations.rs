//! What a scenario declares in the model language, as it is read and stored. `docs/language.md`
//! describes each key.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::code::Code;
use crate::common::name::Name;
use crate::common::optional_keys::has_optional_keys;

pub const MAX_VALUES: usize = 256;
pub const MAX_DEFINITIONS: usize = 256;
pub const MAX_FIELDS: usize = 16;
pub const MAX_VARIABLES: usize = 32;
/// Reactions and contacts together.
pub const MAX_DECLARED_RULES: usize = 64;
pub const MAX_STATISTICS: usize = 32;
pub const MAX_VIEWS: usize = 32;
/// What a genome can test, and what it can trigger: each of the two lists.
pub const MAX_GENOME_WORDS: usize = 15;
/// The planes that fields may fill, and those that variables may.
pub const MAX_PLANES: usize = 8;
/// A field's levels fit in 24 bits, which leaves some for the rate of diffusion.
pub const MAX_FIELD_LEVEL: u32 = (1 << 24) - 1;
/// The most levels, less one, of a quantity that a genome can test.
pub const MAX_SENSED_LEVEL: u32 = 65_535;
pub const MAX_STATES: usize = 64;
/// The largest size of a value.
pub const MAX_VALUE: f64 = 1e15;
pub const FINEST_STEP: f64 = 1e-9;
pub const MAX_HELP_BYTES: usize = 400;
/// With their copies.
pub const MAX_GENES: usize = 64;
pub const NURSERY_SIDES: RangeInclusive<u32> = 8..=256;
pub const NURSERY_TICKS: RangeInclusive<u32> = 1..=2000;

/// The default declares nothing, and so is the standard biology.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub(crate) struct Declarations {
    /// Whether the standard biology is off.
    pub is_blank: bool,
    /// Whether declared rules see 4 neighbours, and not 8.
    pub has_four_neighbours: bool,
    pub values: Vec<(Name, f64)>,
    pub definitions: Vec<(Name, Code)>,
    pub fields: Vec<Field>,
    pub variables: Vec<Variable>,
    /// Statements that every child runs.
    pub birth: Option<Code>,
    pub reactions: Vec<DeclaredRule>,
    pub contacts: Vec<Contact>,
    pub adjustments: Vec<(Name, Code)>,
    pub statistics: Vec<(Name, Code)>,
    pub views: Vec<DeclaredView>,
    /// The fields and variables that a genome can test.
    pub senses: Vec<Name>,
    /// The reactions and contacts that happen only when a genome chooses them.
    pub actions: Vec<Name>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub genes: Vec<DeclaredGene>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<DeclaredBody>,
}

has_optional_keys!(Declarations);

// Neither TOML's reader nor JSON lets a number be NaN.
impl Eq for Declarations {}

/// What fields and variables share. A *level* is a value as it is stored: the steps above `least`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Domain {
    pub name: Name,
    pub help: String,
    /// The smallest value, in steps.
    pub least: i32,
    pub max_level: u32,
    pub step: f64,
    /// A name for each level, or none.
    pub states: Vec<Name>,
    /// The values at the ends of its colour scale.
    pub scale: [f64; 2],
    /// Its value at tick 0, or in an inoculated cell.
    pub start: Option<Code>,
}

/// A quantity that lies in the ground.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Field {
    pub domain: Domain,
    pub is_energy: bool,
    pub diffusion: Option<Code>,
    pub decay: Option<Code>,
    pub supply: Option<Code>,
}

/// A quantity that belongs to a cell.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Variable {
    pub domain: Domain,
    /// A child's value, if it is not its parent's.
    pub child: Option<Code>,
}

/// A reaction, or the part of a contact that is like one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DeclaredRule {
    pub name: Name,
    /// One of the `AMONG_` constants, or none to go by what the rule mentions.
    pub among: Option<u32>,
    pub when: Option<Code>,
    pub statements: Code,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Contact {
    pub rule: DeclaredRule,
    /// How likely each neighbour is to be picked. A condition makes all that meet it equally likely.
    pub partner: Option<Code>,
    /// Among those, only the ones with the highest score.
    pub prefer: Option<Code>,
    /// The partner's direction, in place of those two.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub toward: Option<Code>,
}

/// A view whose colours are expressions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DeclaredView {
    pub name: Name,
    pub help: String,
    pub cells: Option<Code>,
    pub ground: Option<Code>,
    /// Labels, with their colours as 0xRRGGBB.
    pub legend: Vec<(String, u32)>,
}

/// A line of a genome that is kept in variables.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DeclaredGene {
    /// Whether a cell expresses it.
    pub when: Option<Code>,
    /// Words, with expressions in braces.
    pub text: Code,
    pub copies: u32,
    /// Whether it varies within a species, and so is no part of a genotype.
    pub drifts: bool,
}

/// How cells make up bodies. It changes no history.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DeclaredBody {
    /// The direction of the cell that a cell hangs on, or `here` for a root.
    pub parent: Code,
    /// The rule that makes a new body each time that it fires.
    pub birth: Option<Name>,
    /// A cell has the first whose condition holds.
    pub shapes: Vec<(Shape, Code)>,
    pub nursery: Option<Nursery>,
}

/// How a cell of a body is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shape {
    Stem,
    Twig,
    Bough,
    Leaf,
    Flower,
    Thorn,
    Disc,
    Dot,
}

impl Shape {
    pub const NAMED: [(&str, Self); 8] = [
        ("stem", Self::Stem),
        ("twig", Self::Twig),
        ("bough", Self::Bough),
        ("leaf", Self::Leaf),
        ("flower", Self::Flower),
        ("thorn", Self::Thorn),
        ("disc", Self::Disc),
        ("dot", Self::Dot),
    ];
}

/// A small world in which a root grows alone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Nursery {
    pub side: u32,
    pub ticks: u32,
    /// Those that differ from the world's.
    pub values: Vec<(Name, f64)>,
    /// Statements that make a seedling of the root.
    pub start: Option<Code>,
}

impl Declarations {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Reactions and then contacts, in the order of their counts of firings.
    pub fn rules(&self) -> impl Iterator<Item = &DeclaredRule> {
        self.reactions.iter().chain(self.contacts.iter().map(|contact| &contact.rule))
    }

    /// Fields and then variables.
    pub fn domains(&self) -> impl Iterator<Item = &Domain> {
        let variables = self.variables.iter().map(|variable| &variable.domain);
        self.fields.iter().map(|field| &field.domain).chain(variables)
    }
}

impl Domain {
    pub fn value(&self, level: f64) -> f64 {
        (f64::from(self.least) + level) * self.step
    }
}
