//! The table of everything that can be measured at a position.
//!
//! Each row gives an exported plane and a line in the inspector. A `summarised` row also gives
//! the columns `NAME_mean` and `NAME_sd`, and a histogram. Views and sums refer to rows by name.

use std::f64::consts::SQRT_2;

use crate::common::name::intern;
use crate::model::declared::declarations::Declarations;
use crate::model::genome::Action;
use crate::model::layout::{
    ATTACK, BASE_MIC, FULL_LEVEL, MARKERS, MAX_AGE, MAX_DETRITUS, MAX_ENERGY, MAX_NUTRIENT,
    MAX_SLOTS, MAX_TAG, MAX_TOXIN, PERCENT, RESERVED_SLOTS,
};
use crate::model::maps::Map;
use crate::model::quantity::Owner::{Cell, Position, Species};
use crate::model::quantity::{Quantity, Scale, Source, Unit, field};
use crate::model::rates::{DEGREE, DOUBLING};
use crate::model::site;

macro_rules! quantities {
    ($($name:ident = $quantity:expr;)*) => {
        $(pub(crate) const $name: Quantity = $quantity;)*

        /// Every standard quantity of a position, its cell or that cell's species.
        /// [`Scenario::quantities`](crate::Scenario::quantities) gives those of one scenario.
        pub const QUANTITIES: &[Quantity] = &[$($name),*];
    };
}

/// The resistance at the top of its colour scale.
pub(crate) const TOP_RESISTANCE: u32 = 12 * DOUBLING as u32;
/// The dose at the bottom of its colour scale: a quarter of the base MIC.
pub(crate) const BOTTOM_DOSE: u32 = BASE_MIC - 2 * DOUBLING as u32;

const TEMPERATURES: Scale = Scale::Linear(10 * DEGREE as u32, 40 * DEGREE as u32);
const TAGS: Scale = Scale::Linear(0, MAX_TAG + 1);
const UP_TO_DOUBLE: Scale = Scale::Linear(0, 2 * PERCENT);
const MAX_BYTE: u32 = u8::MAX as u32;

fn action_name(action: u32) -> &'static str {
    action.checked_sub(1).map_or("none", |nth| Action::NAMED[nth as usize].0)
}

// `range` takes the unit and the largest stored level. The colour scale runs from zero to that
// level, unless the row gives another.
quantities! {
    ALIVE = Position.has("alive", field!(Occupancy.alive))
        .range(Unit::Flag, 1)
        .meaning("Whether a cell lives here.");
    WALL = Position.has("wall", field!(Occupancy.wall))
        .range(Unit::Flag, 1)
        .meaning("Whether a wall stands here.");
    NUTRIENT = Position.has("nutrient", field!(Ground.nutrient))
        .range(Unit::Count, MAX_NUTRIENT)
        .meaning("Energy in the ground that cells can feed on.")
        .scale(Scale::Saturating(60));
    DETRITUS = Position.has("detritus", field!(Ground.detritus))
        .range(Unit::Count, MAX_DETRITUS)
        .meaning("What the dead leave, on its way to becoming nutrient.")
        .scale(Scale::Saturating(30));
    TOXIN = Position.has("toxin", field!(Ground.toxin))
        .range(Unit::Count, MAX_TOXIN)
        .meaning("Poison in the ground.")
        .scale(Scale::Saturating(30));
    LIGHT = Position.has("light", Source::Map(Map::Light))
        .range(Unit::Share, FULL_LEVEL)
        .meaning("The light in this season.");
    TEMPERATURE = Position.has("temperature", Source::Map(Map::Temperature))
        .range(Unit::Degrees, MAX_BYTE)
        .meaning("The temperature in this season.")
        .scale(TEMPERATURES);
    SUPPLY = Position.has("supply", Source::Map(Map::Supply))
        .range(Unit::Share, FULL_LEVEL)
        .meaning("Where nutrient wells up in this season.");
    ANTIBIOTIC = Position.has("antibiotic", Source::Map(Map::Antibiotic))
        .range(Unit::Dose, MAX_BYTE)
        .meaning("The dose, in multiples of what stops a cell with no resistance.")
        .most((1 << 19) as f64 * SQRT_2)
        .scale(Scale::Linear(BOTTOM_DOSE, BOTTOM_DOSE + TOP_RESISTANCE));

    ENERGY = Cell.has("energy", field!(Vitals.energy))
        .range(Unit::Count, MAX_ENERGY)
        .meaning("The energy that each cell holds.")
        .scale(Scale::UpTo(|parameters| parameters.capacity.whole().max(1)));
    AGE = Cell.has("age", field!(Vitals.age))
        .range(Unit::Count, MAX_AGE)
        .meaning("Ticks since each cell was born.")
        .scale(Scale::UpTo(|parameters| (2 * parameters.lifespan.whole()).clamp(4, MAX_AGE)));
    ACTION = Cell.has("action", field!(Vitals.last_action))
        .range(Unit::Named(action_name), ATTACK)
        .label("last action")
        .meaning("What each cell did in the last tick.");
    HEADING = Cell.has("heading", field!(Vitals.heading))
        .range(Unit::Named(|nth| site::Cell::HEADINGS[nth as usize]), 7)
        .meaning("The way that each cell last aimed: 0 is east, then clockwise.");
    DIET = Cell.has("diet", field!(Traits.diet))
        .range(Unit::Count, PERCENT)
        .meaning("0 lives on light, 33 on the ground, and 66 or more on prey alone.")
        .summarised();
    ARMOUR = Cell.has("armour", field!(Traits.armour))
        .range(Unit::Percent, PERCENT)
        .meaning("The share of a bite that each cell stops.")
        .summarised();
    TAG = Cell.has("tag", field!(Occupancy.tag))
        .range(Unit::Count, MAX_TAG)
        .meaning("What neighbours see of each cell.")
        .scale(TAGS);
    KEY = Cell.has("key", field!(Traits.key))
        .range(Unit::Count, MAX_TAG)
        .meaning("The tag that each cell can attack.")
        .scale(TAGS);
    OPTIMUM = Cell.has("optimum", field!(Traits.optimum))
        .range(Unit::Degrees, MAX_BYTE)
        .meaning("The temperature that suits each cell.")
        .scale(TEMPERATURES)
        .summarised();
    MARKER = Cell.has("marker", Source::Marker)
        .range(Unit::Count, MARKERS - 1)
        .meaning("An inherited label without effect.");
    MEMORY = Cell.has("memory", field!(Vitals.memory))
        .range(Unit::Named(|bit| ["clear", "set"][bit as usize]), 1)
        .meaning("The one bit that each cell's rules can test and flip.");

    SPECIES = Species.has("species", Source::SpeciesNumber)
        .range(Unit::Count, MAX_SLOTS - 1)
        .meaning("The number of each cell's species. Mutants count from 256, in order of birth.");
    FOUNDER = Species.has("founder", Source::Founder)
        .range(Unit::Count, RESERVED_SLOTS - 1)
        .meaning("The inoculated organism that each cell descends from.");
    RESISTANCE = Species.has("resistance", field!(Physiology.resistance))
        .range(Unit::Doublings, MAX_BYTE)
        .meaning("The dose of antibiotic that each cell bears.")
        .scale(Scale::Linear(0, TOP_RESISTANCE))
        .summarised();
    IMMUNITY = Species.has("immunity", field!(Physiology.immunity))
        .range(Unit::Percent, PERCENT)
        .meaning("The share of the toxin's harm that each cell stops.")
        .summarised();
    AFFINITY = Species.has("affinity", field!(Physiology.affinity))
        .range(Unit::Percent, MAX_BYTE)
        .meaning("How well each cell feeds on thin nutrient.")
        .scale(UP_TO_DOUBLE)
        .summarised();
    GROWTH = Species.has("growth", field!(Physiology.growth))
        .range(Unit::Percent, MAX_BYTE)
        .meaning("Each cell's rates of intake and division.")
        .scale(UP_TO_DOUBLE)
        .summarised();
}

/// The standard quantities that a blank lattice has.
const ON_BLANK_LATTICE: &[Quantity] = &[
    ALIVE,
    WALL,
    LIGHT,
    TEMPERATURE,
    SUPPLY,
    ANTIBIOTIC,
    ENERGY,
    HEADING,
    MARKER,
    SPECIES,
    FOUNDER,
];

impl Declarations {
    /// The standard quantities that exist, and then the declared ones.
    pub(crate) fn quantities(&self) -> impl Iterator<Item = Quantity> {
        let standard = if self.is_blank { ON_BLANK_LATTICE } else { QUANTITIES };
        standard.iter().copied().chain(self.declared_quantities())
    }

    /// Whether each level of a quantity counts as one unit in the energy ledger.
    pub(crate) fn is_energy(&self, quantity: &Quantity) -> bool {
        let mut fields = self.fields.iter().filter(|field| field.is_energy);
        match quantity.source {
            Source::Declared(_) => fields.any(|field| field.domain.name.as_str() == quantity.key),
            _ => [ENERGY.key, NUTRIENT.key, DETRITUS.key].contains(&quantity.key),
        }
    }

    /// Fields and then variables.
    pub(crate) fn declared_quantities(&self) -> impl Iterator<Item = Quantity> {
        self.stored().enumerate().map(|(nth, (domain, field))| {
            let (owner, otherwise) = match nth < self.fields.len() {
                true => (Position, "A field that the scenario declares."),
                false => (Cell, "A variable that the scenario declares."),
            };
            let unit = Unit::of(domain);
            let mut quantity = (owner.has(domain.name.as_str(), Source::Declared(field)))
                .range(unit, domain.max_level)
                .most(unit.value(domain.max_level.into()))
                .meaning(if domain.help.is_empty() { otherwise } else { intern(&domain.help) });
            quantity.description.least = unit.value(0.0);
            quantity
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::quantity::Word;

    #[test]
    fn each_quantity_has_its_own_name_a_meaning_and_a_range_that_it_can_store() {
        for (nth, quantity) in QUANTITIES.iter().enumerate() {
            let (name, unit) = (quantity.key, quantity.unit);
            assert!(QUANTITIES[..nth].iter().all(|other| other.key != name), "{name}");
            assert!(quantity.meaning.ends_with('.'), "{name}");
            if let Source::Field(field) = quantity.source {
                assert!(quantity.most <= unit.value(field.mask.into()), "{name}");
                assert!(!unit.format(quantity.most * unit.levels()).is_empty(), "{name}");
            }
        }
        assert!((Unit::Dose.value(MAX_BYTE.into()) / ANTIBIOTIC.most - 1.0).abs() < 1e-12);
    }

    #[test]
    fn the_ground_has_saturating_scales_and_nothing_else_does_as_pictures_assume() {
        for quantity in QUANTITIES {
            let is_ground =
                matches!(quantity.source, Source::Field(field) if field.word == Word::Ground);
            assert_eq!(
                is_ground,
                matches!(quantity.scale, Scale::Saturating(_)),
                "{}",
                quantity.key
            );
        }
    }
}
