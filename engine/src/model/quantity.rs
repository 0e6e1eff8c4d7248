//! What a row of the [table of quantities](super::quantities) can say, and how to read its value.
//!
//! A *level* is a quantity as it is stored, such as quarters of a degree. A *value* is the same in
//! the units of scenarios, such as degrees.

use crate::common::name::intern;
use crate::model::declared::declarations::Domain;
use crate::model::declared::kernel::Plane;
use crate::model::declared::plane_layout::PlaneField;
use crate::model::description::Description;
use crate::model::layout::{BASE_MIC, FULL_LEVEL, Species, marker};
use crate::model::maps::{Map, Maps};
use crate::model::parameters::Parameters;
use crate::model::planes::Planes;
use crate::model::rates::{DEGREE, DOUBLING};

/// Something that can be measured at a position, such as `energy` or `light`. The fields of its
/// [`Description`] read as its own.
#[derive(Debug, Clone, Copy)]
pub struct Quantity {
    pub(crate) description: Description,
    /// Its name in the inspector.
    pub(crate) label: &'static str,
    pub(crate) owner: Owner,
    pub(crate) source: Source,
    pub(crate) unit: Unit,
    pub(crate) scale: Scale,
    /// Whether statistics give its mean, standard deviation and histogram over the cells.
    pub(crate) is_summarised: bool,
}

impl std::ops::Deref for Quantity {
    type Target = Description;

    fn deref(&self) -> &Description {
        &self.description
    }
}

/// The type of number for a [`Quantity`]'s values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is Rust's type of that name")]
pub enum NumberType {
    Bool,
    I32,
    I64,
    F32,
    F64,
}

/// What has a quantity. Those of a cell or a species exist only where a cell lives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    Position,
    Cell,
    Species,
}

/// Where a quantity is stored.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Source {
    Field(BitField),
    Map(Map),
    /// It is split over two words.
    Marker,
    Founder,
    /// The species' place in the order of ids, which only the host knows.
    SpeciesNumber,
    /// A field or a variable that a scenario declares.
    Declared(PlaneField),
}

/// A packed word that describes a position. The first four are those of its cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Word {
    Occupancy,
    Vitals,
    Traits,
    Physiology,
    Ground,
}

impl Word {
    /// None for the word that is in the species table.
    pub fn plane(self) -> Option<Plane> {
        match self {
            Self::Occupancy => Some(Plane::Occupancy),
            Self::Vitals => Some(Plane::Vitals),
            Self::Traits => Some(Plane::Traits),
            Self::Ground => Some(Plane::Ground),
            Self::Physiology => None,
        }
    }
}

/// Each [`Word`] of one position, in that order.
pub(crate) type PackedWords = [u32; 5];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct BitField {
    pub word: Word,
    pub shift: u32,
    pub mask: u32,
}

impl BitField {
    #[inline(always)]
    pub fn extract(self, word: u32) -> u32 {
        (word >> self.shift) & self.mask
    }

    #[inline(always)]
    pub fn read(self, words: PackedWords) -> u32 {
        self.extract(words[self.word as usize])
    }

    /// The same as a WGSL expression, over variables such as `traits_word`.
    pub fn wgsl(self) -> String {
        let word = format!("{:?}", self.word).to_lowercase();
        format!("(({word}_word >> {}u) & {}u)", self.shift, self.mask)
    }
}

impl PlaneField {
    pub fn level(self, planes: &Planes, offset: usize) -> u32 {
        (planes.plane(self.plane)[offset] >> self.shift) & self.mask
    }
}

/// The [`Source`] for a bit field of `layout.rs`, as in `field!(Traits.diet)`.
macro_rules! field {
    ($word:ident . $field:ident) => {{
        use $crate::model::layout::$word as Packed;
        use $crate::model::quantity::{BitField, Source, Word};
        let mut shift = 0;
        while Packed(1 << shift).$field() == 0 {
            shift += 1;
        }
        Source::Field(BitField { word: Word::$word, shift, mask: Packed(u32::MAX).$field() })
    }};
}

pub(crate) use field;

/// How a level becomes a value, and how that is printed.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Unit {
    Count,
    /// 0 or 1.
    Flag,
    /// Each level has a name.
    Named(fn(u32) -> &'static str),
    Percent,
    /// From 0 to 1, and printed as a percentage.
    Share,
    Degrees,
    /// Doublings of the MIC.
    Doublings,
    /// Multiples of the base MIC. Its levels are logarithmic, and level 0 is no dose.
    Dose,
    /// Level 0 is `least` steps. `states` holds the name of each level, between spaces, or nothing.
    Steps {
        least: i32,
        step: f64,
        states: &'static str,
    },
}

impl Unit {
    pub fn of(domain: &Domain) -> Self {
        let states: Vec<_> = domain.states.iter().map(|state| state.as_str()).collect();
        Self::Steps { least: domain.least, step: domain.step, states: intern(&states.join(" ")) }
    }

    const fn symbol(self) -> &'static str {
        match self {
            Self::Count | Self::Flag | Self::Named(_) | Self::Share | Self::Steps { .. } => "",
            Self::Percent => "%",
            Self::Degrees => "°C",
            Self::Doublings => "doublings",
            Self::Dose => "× MIC",
        }
    }

    /// Levels in one unit, or for a dose in one doubling.
    pub const fn levels(self) -> f64 {
        match self {
            Self::Count | Self::Flag | Self::Named(_) | Self::Percent => 1.0,
            Self::Share => FULL_LEVEL as f64,
            Self::Degrees => DEGREE as f64,
            Self::Doublings | Self::Dose => DOUBLING as f64,
            Self::Steps { step, .. } => {
                // Dividing by a whole number gives 0.3 where a product gives 0.30000000000000004.
                let (levels, whole) = (1.0 / step, (1.0 / step + 0.5) as u64 as f64);
                if (levels / whole - 1.0).abs() < 1e-14 { whole } else { levels }
            }
        }
    }

    pub fn value(self, level: f64) -> f64 {
        match self {
            Self::Dose if level == 0.0 => 0.0,
            Self::Dose => libm::exp2((level - f64::from(BASE_MIC)) / self.levels()),
            Self::Steps { least, .. } => (f64::from(least) + level) / self.levels(),
            _ => level / self.levels(),
        }
    }

    /// Undoes [`Self::value`]. A dose that is too small for any level gives a negative one.
    pub fn level(self, value: f64) -> f64 {
        match self {
            // libm gives the same logarithm on every platform.
            Self::Dose => libm::log2(value) * self.levels() + f64::from(BASE_MIC),
            Self::Steps { least, .. } => value * self.levels() - f64::from(least),
            _ => value * self.levels(),
        }
    }

    /// A level with its unit, such as `25.5 °C`.
    pub fn format(self, level: f64) -> String {
        let (value, symbol) = (self.value(level), self.symbol());
        let precision = if value < 1.0 { 1000.0 } else { 100.0 };
        match self {
            Self::Count | Self::Flag | Self::Percent => format!("{value}{symbol}"),
            Self::Named(name) => name(level as u32).to_owned(),
            Self::Share => format!("{:.0}%", 100.0 * value),
            Self::Degrees | Self::Doublings | Self::Dose => {
                format!("{} {symbol}", (value * precision).round() / precision)
            }
            Self::Steps { states, .. } => {
                let state = states.split_whitespace().nth(level as usize);
                state.map_or_else(|| value.to_string(), str::to_owned)
            }
        }
    }

    /// A level as a short label on a colour scale, such as `25.5°`.
    pub fn scale_label(self, level: f64) -> String {
        let value = self.value(level);
        match self {
            Self::Count | Self::Flag | Self::Named(_) => format!("{value:.0}"),
            Self::Percent => format!("{value}%"),
            Self::Share => format!("{}%", 100.0 * value),
            Self::Degrees => format!("{value}°"),
            Self::Doublings => format!("{}×", value.exp2()),
            Self::Dose => format!("{value}×"),
            Self::Steps { .. } => self.format(level.round()),
        }
    }
}

/// The levels that a colour scale spans.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Scale {
    /// From the first level to the second.
    Linear(u32, u32),
    /// From zero to a level that depends on the parameters.
    UpTo(fn(&Parameters) -> u32),
    /// `level / (level + half)`, for this half. The ground's fields have it, since they are mostly
    /// far below their limits.
    Saturating(u32),
}

impl Owner {
    /// Starts a row of the table.
    pub const fn has(self, name: &'static str, source: Source) -> Quantity {
        Quantity {
            description: Description { key: name, unit: "", least: 0.0, most: 0.0, meaning: "" },
            label: name,
            owner: self,
            source,
            unit: Unit::Count,
            scale: Scale::Linear(0, 1),
            is_summarised: false,
        }
    }
}

impl Quantity {
    /// Whether it belongs to a cell or its species, and so exists only where a cell lives.
    pub const fn needs_cell(&self) -> bool {
        !matches!(self.owner, Owner::Position)
    }

    /// The distance between the values that it can have. For the antibiotic it is in doublings.
    pub fn step(&self) -> f64 {
        self.unit.levels().recip()
    }

    /// Whether an `f32` tells all of its values apart.
    pub fn fits_f32(&self) -> bool {
        // Whole numbers are exact up to 2²⁴. Fractions are rounded, and so need one more bit.
        let bits = f32::MANTISSA_DIGITS - u32::from(self.step() != 1.0);
        self.most.max(-self.least) / self.step() <= f64::from(1 << bits)
    }

    /// The narrowest type of number that tells all of its values apart.
    pub fn number_type(&self) -> NumberType {
        match (self.unit, self.step() == 1.0) {
            (Unit::Flag, _) => NumberType::Bool,
            (_, true) if self.most.max(-self.least) < i32::MAX.into() => NumberType::I32,
            (_, true) => NumberType::I64,
            (_, false) if self.fits_f32() => NumberType::F32,
            (_, false) => NumberType::F64,
        }
    }

    /// The names of its values from 0 up, if a scenario declares it with states.
    pub fn states(&self) -> impl Iterator<Item = &'static str> + use<> {
        let states = if let Unit::Steps { states, .. } = self.unit { states } else { "" };
        states.split_whitespace()
    }

    pub(crate) const fn range(mut self, unit: Unit, max_level: u32) -> Self {
        self.description.unit = unit.symbol();
        self.description.most = max_level as f64 / unit.levels();
        Self { unit, scale: Scale::Linear(0, max_level), ..self }
    }

    /// The largest value of a logarithmic unit, which a `const fn` cannot work out.
    pub(crate) const fn most(mut self, value: f64) -> Self {
        self.description.most = value;
        self
    }

    pub(crate) const fn meaning(mut self, sentence: &'static str) -> Self {
        self.description.meaning = sentence;
        self
    }

    pub(crate) const fn label(self, label: &'static str) -> Self {
        Self { label, ..self }
    }

    pub(crate) const fn scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    pub(crate) const fn summarised(self) -> Self {
        assert!(self.needs_cell(), "only a quantity of cells or species can be summarised");
        Self { is_summarised: true, ..self }
    }

    /// For constants, where a quantity of another source fails the build.
    pub(crate) const fn bit_field(&self) -> BitField {
        match self.source {
            Source::Field(field) => field,
            _ => panic!("a census reads only quantities that are bit fields"),
        }
    }

    /// The planes that [`Self::level`] reads.
    pub(crate) fn planes(&self) -> Vec<Plane> {
        let mut planes = match self.source {
            Source::Field(field) => field.word.plane().into_iter().collect(),
            Source::Marker => vec![Plane::Vitals, Plane::Traits],
            Source::Declared(field) => vec![field.plane],
            Source::Map(_) | Source::Founder | Source::SpeciesNumber => Vec::new(),
        };
        if self.needs_cell() && !planes.contains(&Plane::Occupancy) {
            planes.push(Plane::Occupancy);
        }
        planes
    }

    /// None if it needs a cell and there is none. A map can lie between two levels.
    #[inline]
    pub(crate) fn level(&self, position: &Probe<'_>) -> Option<f64> {
        let Probe { planes, offset, species, .. } = *position;
        if self.needs_cell() && planes.occupancy[offset].alive() == 0 {
            return None;
        }
        let word = |word: Word| {
            word.plane().map_or(species.physiology, |plane| planes.plane(plane)[offset])
        };
        Some(match self.source {
            Source::Field(field) => field.extract(word(field.word)).into(),
            Source::Map(map) => position.maps.level(map, position.at, position.winter),
            Source::Marker => marker(planes.vitals[offset], planes.traits[offset]).into(),
            Source::Founder => species.founder.into(),
            Source::SpeciesNumber => species.number?.into(),
            Source::Declared(field) => field.level(planes, offset).into(),
        })
    }

    #[inline]
    pub(crate) fn value(&self, position: &Probe<'_>) -> Option<f64> {
        self.level(position).map(|level| self.unit.value(level))
    }
}

/// The parts of a species that its quantities come from.
#[derive(Clone, Copy, Default)]
pub(crate) struct SpeciesWords {
    physiology: u32,
    founder: u32,
    pub number: Option<u32>,
}

impl SpeciesWords {
    pub fn of(species: &Species) -> Self {
        Self { physiology: species.physiology, founder: species.founder, number: None }
    }
}

/// All that the host needs to read any quantity at one position.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    pub at: [u32; 2],
    pub planes: &'a Planes,
    /// Its index in `planes`.
    pub offset: usize,
    pub species: SpeciesWords,
    pub maps: &'a Maps,
    /// How far toward winter the maps stand, out of 256.
    pub winter: u32,
}
