//! The table of views, and the legend of each.

use serde::{Deserialize, Serialize};

use super::colouring::*;
use super::{colour, declared};
use crate::common::error::{Error, Result, suggestion};
use crate::common::name::Name;
use crate::model::declared::declarations::Declarations;
use crate::model::palette::{Colour, bytes, scale_colour};
use crate::model::parameters::Parameters;
use crate::model::quantities::{self, TOP_RESISTANCE};
use crate::model::quantity::{BitField, Quantity, Scale, Source, Word};

/// One row of the table.
#[derive(Clone, Copy)]
struct Definition {
    view: View,
    name: &'static str,
    meaning: &'static str,
    style: Style,
}

#[derive(Clone, Copy)]
enum Style {
    /// The quantity on its colour scale.
    Quantity(&'static Quantity),
    /// A kind of [`Colouring`] that has its own code in `colour.rs` and `colour.wgsl`.
    Custom(u32),
}

macro_rules! views {
    ($($(#[$meta:meta])* $view:ident $(= $quantity:ident)? $($name:literal $kind:ident $meaning:literal)?;)*) => {
        /// What the colours of a picture show. A standard view parses from its name, such as `life`.
        /// [`Scenario::view_named`](crate::Scenario::view_named) finds declared ones too.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum View {
            $(
                $(#[$meta])*
                $(#[doc = concat!("The quantity `", stringify!($quantity), "`.")])?
                $(#[doc = $meaning])?
                $view,
            )*
            /// The view, field or variable that a scenario declares under this name.
            Declared(Name),
        }

        const DEFINITIONS: &[Definition] = &[$(
            $(Definition {
                view: View::$view,
                name: quantities::$quantity.description.key,
                meaning: quantities::$quantity.description.meaning,
                style: Style::Quantity(&quantities::$quantity),
            })?
            $(Definition {
                view: View::$view,
                name: $name,
                meaning: $meaning,
                style: Style::Custom($kind),
            })?
        ),*];
    };
}

// A view of a quantity takes its name, meaning and colour scale from `model/quantities.rs`. The
// variant in snake case must equal that name, since files store the variant.
views! {
    #[default]
    Life "life" BY_LIFE "What each cell lives on. Kin share a shade.";
    Clade "clade" BY_CLADE "Each cell's clade, as coloured in the tree.";
    Species "species" BY_SPECIES "A colour for each genome.";
    Founder = FOUNDER;
    Marker = MARKER;
    Density "density" BY_DENSITY "The share of open ground that is alive.";
    Energy = ENERGY;
    Age = AGE;
    Diet = DIET;
    Armour = ARMOUR;
    Optimum = OPTIMUM;
    Tag = TAG;
    Key = KEY;
    Resistance "resistance" BY_RESISTANCE
        "The dose of antibiotic that each cell bears. Empty ground shows the dose.";
    Immunity = IMMUNITY;
    Affinity = AFFINITY;
    Growth = GROWTH;
    Nutrient = NUTRIENT;
    Detritus = DETRITUS;
    Toxin = TOXIN;
    Light = LIGHT;
    Temperature = TEMPERATURE;
    Supply = SUPPLY;
    Antibiotic = ANTIBIOTIC;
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
    /// The colours of walls and of the ground, each with its name.
    pub terrain: Vec<([u8; 3], String)>,
}

impl Legend {
    /// With a scale whose colour at each height, out of 256, is `colour`.
    pub(super) fn with_scale(self, colour: fn(u32) -> Colour, marks: Vec<String>) -> Self {
        Self { scale: (0..=24).map(|nth| bytes(colour(256 * nth / 24))).collect(), marks, ..self }
    }
}

impl View {
    /// Every standard view, with those of cells first, then of the ground, then of the environment.
    /// [`Scenario::views`](crate::Scenario::views) lists those of one scenario.
    pub fn all() -> impl Iterator<Item = Self> {
        DEFINITIONS.iter().map(|definition| definition.view)
    }

    fn definition(self) -> Definition {
        if let Self::Declared(name) = self {
            let (meaning, style) = (declared::MEANING, Style::Custom(BY_COLOUR_PLANES));
            return Definition { view: self, name: name.as_str(), meaning, style };
        }
        *DEFINITIONS.iter().find(|row| row.view == self).expect("the table makes the variants")
    }

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    /// A sentence on what it shows. For a declared view,
    /// [`Scenario::view_meaning`](crate::Scenario::view_meaning) says more.
    pub fn meaning(self) -> &'static str {
        self.definition().meaning
    }

    pub(crate) fn colouring(self, parameters: &Parameters) -> Colouring {
        let (_, capacity) = extent(&quantities::ENERGY, parameters);
        let of_kind = |kind| Colouring { kind, span: 1, capacity, ..Colouring::default() };
        let quantity = match self.definition().style {
            Style::Quantity(quantity) => quantity,
            Style::Custom(BY_RESISTANCE) => {
                let BitField { word, shift, mask } = const { quantities::RESISTANCE.bit_field() };
                let (word, (low, span)) =
                    (word as u32, extent(&quantities::RESISTANCE, parameters));
                return Colouring { word, shift, mask, low, span, ..of_kind(BY_RESISTANCE) };
            }
            Style::Custom(kind) => return of_kind(kind),
        };
        let (low, span) = extent(quantity, parameters);
        let scaled =
            |kind, word, shift, mask| Colouring { word, shift, mask, low, span, ..of_kind(kind) };
        match quantity.source {
            Source::Field(field) if field.word == Word::Ground => {
                // A node's terrain holds the walls, and then the ground's fields in this order.
                let fields = [quantities::NUTRIENT, quantities::DETRITUS, quantities::TOXIN];
                let before = fields.iter().take_while(|other| other.key != quantity.key).count();
                scaled(BY_GROUND_FIELD, 1 + before as u32, 0, 0)
            }
            Source::Field(field) => {
                scaled(BY_CELL_FIELD, field.word as u32, field.shift, field.mask)
            }
            // Each map is one byte of `Environment`.
            Source::Map(map) => scaled(BY_MAP, 0, 8 * map as u32, 255),
            Source::Marker => of_kind(BY_MARKER),
            Source::Founder => of_kind(BY_FOUNDER),
            Source::SpeciesNumber | Source::Declared(_) => of_kind(BY_SPECIES),
        }
    }

    /// It lacks the kinds that depend on a world: founders, markers and clades.
    pub(crate) fn legend(self, parameters: &Parameters, declarations: &Declarations) -> Legend {
        let kind = self.colouring(parameters).kind;
        let terrain =
            Legend { terrain: colour::terrain(kind, declarations.is_blank), ..Legend::default() };
        if let Self::Declared(name) = self {
            return declared::legend(name, declarations, terrain);
        }
        let with_scale = |colour: fn(u32) -> Colour, mark: &dyn Fn(f64) -> String| {
            terrain.clone().with_scale(colour, [0.0, 0.25, 0.5, 0.75, 1.0].map(mark).into())
        };
        match (kind, self.definition().style) {
            (BY_LIFE, _) => {
                let guild = |(shades, name): (Vec<_>, &str)| ((shades[0], name.to_owned()), shades);
                let (kinds, shades) = colour::guilds().into_iter().map(guild).unzip();
                Legend { kinds, shades, ..terrain }
            }
            (BY_DENSITY, _) => with_scale(scale_colour, &|along| format!("{}%", 100.0 * along)),
            (BY_RESISTANCE, _) => with_scale(
                |height| colour::resistance_colour(height * TOP_RESISTANCE / 256, 0),
                &|along| mark(&quantities::RESISTANCE, parameters, along),
            ),
            (BY_CELL_FIELD | BY_GROUND_FIELD | BY_MAP, Style::Quantity(quantity)) => {
                with_scale(scale_colour, &|along| mark(quantity, parameters, along))
            }
            _ => terrain,
        }
    }
}

/// The level at the bottom of a quantity's colour scale, and the levels from there to the top.
/// For a saturating scale they reach only to the middle.
fn extent(quantity: &Quantity, parameters: &Parameters) -> (u32, u32) {
    match quantity.scale {
        Scale::Linear(low, high) => (low, high - low),
        Scale::UpTo(high) => (0, high(parameters)),
        Scale::Saturating(half) => (0, half),
    }
}

/// The label at a share of the way along a quantity's colour scale.
fn mark(quantity: &Quantity, parameters: &Parameters, along: f64) -> String {
    let (low, span) = extent(quantity, parameters);
    let level = f64::from(low) + along * f64::from(span);
    match quantity.scale {
        Scale::Saturating(_) if along == 1.0 => "more".to_owned(),
        Scale::Saturating(_) => quantity.unit.scale_label(level / (1.0 - along)),
        Scale::Linear(..) | Scale::UpTo(_) => quantity.unit.scale_label(level),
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
