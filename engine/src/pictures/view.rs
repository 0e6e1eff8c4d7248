//! What colours can show, and the legend of each.

use serde::{Deserialize, Serialize};

use super::colour::{self, TOP_RESISTANCE};
use super::lens::*;
use crate::common::error::{Error, Result, suggestion};
use crate::model::layout::*;
use crate::model::parameters::Parameters;
use crate::model::rates::{DEGREE, DOUBLING};

macro_rules! views {
    ($($(#[$meta:meta])* $view:ident $name:literal $meaning:literal;)*) => {
        /// What the colours of a picture show. It reads from its name, such as `life`.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum View {
            $($(#[$meta])* #[doc = $meaning] $view,)*
        }

        impl View {
            pub(crate) const NAMED: &[(&str, Self)] = &[$(($name, Self::$view)),*];

            /// A sentence on what it shows.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Self::$view => $meaning,)*
                }
            }
        }
    };
}

views! {
    #[default]
    Life "life" "What each cell lives on. Kin share a shade.";
    Clade "clade" "Each cell's clade, as coloured in the tree.";
    Species "species" "A colour for each genome.";
    Founder "founder" "The inoculated organism that each cell descends from.";
    Marker "marker" "An inherited label without effect.";
    Density "density" "The share of open ground that is alive.";
    Energy "energy" "The energy that each cell holds.";
    Age "age" "Ticks since each cell was born.";
    Diet "diet" "0 lives on light, 33 on the ground, and 66 or more on prey alone.";
    Armour "armour" "The share of a bite that each cell stops.";
    Optimum "optimum" "The temperature that suits each cell.";
    Tag "tag" "What neighbours see of each cell.";
    Key "key" "The tag that each cell can attack.";
    Resistance "resistance" "The dose of antibiotic that each cell bears. Empty ground shows the dose.";
    Immunity "immunity" "The share of the toxin's harm that each cell stops.";
    Affinity "affinity" "How well each cell feeds on thin nutrient.";
    Growth "growth" "Each cell's rates of intake and division.";
    Nutrient "nutrient" "Energy in the ground that cells can feed on.";
    Detritus "detritus" "What the dead leave, on its way to becoming nutrient.";
    Toxin "toxin" "Poison in the ground.";
    Light "light" "The light in this season.";
    Temperature "temperature" "The temperature in this season.";
    Supply "supply" "Where nutrient wells up in this season.";
    Antibiotic "antibiotic" "The dose, in multiples of what stops a cell with no resistance.";
}

/// What the colours of a view mean.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Legend {
    /// A scale's colours from its bottom to its top, evenly spaced. Empty if the view has none.
    pub scale: Vec<[u8; 3]>,
    /// The values along the scale, evenly spaced.
    pub marks: Vec<String>,
    /// Colours that stand for a kind of cell, each with its name.
    pub kinds: Vec<([u8; 3], String)>,
    /// For each kind, all the colours that its cells can have. Empty if each has just one.
    pub shades: Vec<Vec<[u8; 3]>>,
    /// The colours of what is no cell, each with its name.
    pub terrain: Vec<([u8; 3], String)>,
}

/// The shift and mask of a field of a packed word.
macro_rules! field {
    ($word:ident, $get:ident, $with:ident) => {
        ($word(0).$with(1).0.trailing_zeros(), $word(u32::MAX).$get())
    };
}

impl View {
    /// Every view, with those of cells first, then of the ground, then of the environment.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMED.iter().map(|&(_, view)| view)
    }

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    pub(crate) fn lens(self, parameters: &Parameters) -> Lens {
        let capacity = parameters.capacity.whole().max(1);
        let plain = |kind| Lens { kind, span: 1, capacity, ..Lens::default() };
        let scale = |kind, word, (shift, mask), low, high: u32| Lens {
            word,
            shift,
            mask,
            low,
            span: high - low,
            ..plain(kind)
        };
        let of_cell = |word, field, high| scale(OF_CELLS, word, field, 0, high);
        let of_ground = |word, half| scale(OF_GROUND, word, (0, 0), 0, half);
        let of_map = |field, low, high| scale(OF_MAPS, 0, field, low, high);
        let [cold, hot] = [10, 40].map(|degrees| degrees * DEGREE as u32);
        let old = (2 * parameters.lifespan.whole()).clamp(4, MAX_AGE);
        match self {
            Self::Life => plain(BY_LIVING),
            Self::Clade => plain(BY_TINT),
            Self::Species => plain(BY_SPECIES),
            Self::Marker => plain(BY_MARKER),
            Self::Founder => plain(BY_FOUNDER),
            Self::Resistance => plain(BY_RESISTANCE),
            Self::Density => plain(BY_DENSITY),
            Self::Tag => of_cell(0, field!(Occupancy, tag, with_tag), MAX_TAG + 1),
            Self::Energy => of_cell(1, field!(Vitals, energy, with_energy), capacity),
            Self::Age => of_cell(1, field!(Vitals, age, with_age), old),
            Self::Diet => of_cell(2, field!(Traits, diet, with_diet), PERCENT),
            Self::Armour => of_cell(2, field!(Traits, armour, with_armour), PERCENT),
            Self::Key => of_cell(2, field!(Traits, key, with_key), MAX_TAG + 1),
            Self::Optimum => scale(OF_CELLS, 2, field!(Traits, optimum, with_optimum), cold, hot),
            Self::Immunity => of_cell(3, field!(Physiology, immunity, with_immunity), PERCENT),
            Self::Affinity => of_cell(3, field!(Physiology, affinity, with_affinity), 2 * PERCENT),
            Self::Growth => of_cell(3, field!(Physiology, growth, with_growth), 2 * PERCENT),
            Self::Nutrient => of_ground(1, 60),
            Self::Detritus => of_ground(2, 30),
            Self::Toxin => of_ground(3, 30),
            Self::Light => of_map(field!(Weather, light, with_light), 0, FULL_LEVEL),
            Self::Temperature => of_map(field!(Weather, temperature, with_temperature), cold, hot),
            Self::Supply => of_map(field!(Weather, supply, with_supply), 0, FULL_LEVEL),
            Self::Antibiotic => {
                of_map(field!(Weather, dose, with_dose), BASE_MIC - 20, BASE_MIC + 100)
            }
        }
    }

    /// Without the kinds that depend on a world: founders, markers and clades.
    pub(crate) fn legend(self, parameters: &Parameters) -> Legend {
        let Lens { kind, low, span, .. } = self.lens(parameters);
        let stops = |colour: fn(u32) -> [u32; 3]| (0..=24).map(move |nth| colour(256 * nth / 24));
        let marks = |label: &dyn Fn(f64) -> String| {
            [0.0, 0.25, 0.5, 0.75, 1.0].map(label).into_iter().collect::<Vec<_>>()
        };
        let multiple = |steps: f64| format!("{}×", (steps / DOUBLING as f64).exp2());
        let value = |along: f64| f64::from(low) + along * f64::from(span);
        let plain = Legend { terrain: colour::terrain(kind), ..Legend::default() };
        let marks = match self {
            Self::Life => {
                let guild = |(shades, name): (Vec<_>, &str)| ((shades[0], name.to_owned()), shades);
                let (kinds, shades) = colour::guilds().into_iter().map(guild).unzip();
                return Legend { kinds, shades, ..plain };
            }
            Self::Clade | Self::Species | Self::Founder | Self::Marker => return plain,
            Self::Resistance => marks(&|along| multiple(along * f64::from(TOP_RESISTANCE))),
            Self::Antibiotic => marks(&|along| multiple(value(along) - f64::from(BASE_MIC))),
            Self::Density | Self::Light | Self::Supply => {
                marks(&|along| format!("{}%", 100.0 * along))
            }
            Self::Armour | Self::Immunity | Self::Affinity | Self::Growth => {
                marks(&|along| format!("{}%", value(along)))
            }
            Self::Optimum | Self::Temperature => {
                marks(&|along| format!("{}°", value(along) / DEGREE as f64))
            }
            _ if kind == OF_GROUND => marks(&|along| match value(along) / (1.0 - along) {
                level if level.is_finite() => format!("{level:.0}"),
                _ => "more".to_owned(),
            }),
            _ => marks(&|along| format!("{:.0}", value(along))),
        };
        let scale = match self {
            Self::Resistance => stops(|up| colour::resistance_colour(up * TOP_RESISTANCE / 256, 0)),
            _ => stops(colour::on_scale),
        };
        Legend { scale: scale.map(colour::bytes).collect(), marks, ..plain }
    }
}

impl std::str::FromStr for View {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let name = name.trim().to_lowercase();
        Self::all().find(|view| view.name() == name).ok_or_else(|| {
            let hint = suggestion(&name, Self::all().map(Self::name));
            Error::input(format!("no view is called \"{name}\"; {hint}"))
        })
    }
}
