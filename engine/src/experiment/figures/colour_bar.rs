//! What a colour bar shows: its colours, and round values along it.

use super::marks::{axis_label, marks, number};
use super::range::ScaledQuantity;
use crate::model::palette::{AGAR, bytes, mix_colours, rgb};
use crate::model::quantities::ANTIBIOTIC;
use crate::model::quantity::{Scale, Unit};
use crate::pictures::Legend;
use crate::pictures::colour::{BOTTOM_DOSE, DOSE_TINT, SPECIES_SHADING, TOP_RESISTANCE};
use crate::pictures::colouring::{BY_RESISTANCE, Colouring};

pub struct ColourBar {
    pub title: String,
    /// Evenly spaced, from the bottom of the scale.
    colours: Vec<[u8; 3]>,
    /// Whether species darken those colours, as in the view of resistance.
    is_shaded: bool,
    /// Each label, with its share of the way along.
    pub marks: Vec<(f64, String)>,
    /// Whether values can lie beyond the bottom, and beyond the top. Such an end is pointed.
    pub is_open: [bool; 2],
}

impl ColourBar {
    /// The scale of a view, which `legend` must have.
    pub fn new(
        name: &str,
        legend: &Legend,
        scaled: Option<&ScaledQuantity>,
        colouring: &Colouring,
    ) -> Self {
        let colours = legend.scale.clone();
        let saturates = |scaled: &&ScaledQuantity| {
            matches!(scaled.quantity.scale, Scale::Saturating(_)) && colouring.range().is_none()
        };
        let Some(scaled) = scaled.filter(|scaled| !saturates(scaled)) else {
            let gaps = legend.marks.len() as f64 - 1.0;
            let marks = (0..).map(|nth| f64::from(nth) / gaps).zip(legend.marks.clone()).collect();
            return Self {
                title: name.to_owned(),
                colours,
                is_shaded: false,
                marks,
                is_open: [false; 2],
            };
        };
        let ends = scaled.declared_ends.filter(|_| colouring.range().is_none());
        let ends = ends.unwrap_or([colouring.low, colouring.low + colouring.span].map(f64::from));
        Self { is_shaded: colouring.kind == BY_RESISTANCE, ..Self::between(scaled, ends, colours) }
    }

    /// Its colours in each stripe, from the top stripe down.
    pub fn stripes(&self) -> Vec<Vec<[u8; 3]>> {
        let stripe = |nth: u32| {
            let shade = |colour: &[u8; 3]| {
                bytes(mix_colours(colour.map(u32::from), rgb(AGAR), nth * SPECIES_SHADING / 2))
            };
            self.colours.iter().map(shade).collect()
        };
        (0..if self.is_shaded { 3 } else { 1 }).map(stripe).collect()
    }

    /// The dose that empty ground shows in the view of resistance.
    pub fn of_ground_dose() -> Self {
        let dose = ScaledQuantity { quantity: ANTIBIOTIC, declared_ends: None };
        let ends = [BOTTOM_DOSE, BOTTOM_DOSE + TOP_RESISTANCE].map(f64::from);
        Self::between(&dose, ends, [AGAR, DOSE_TINT].map(|colour| bytes(rgb(colour))).into())
    }

    /// A declared scale may fall from its first end to its second. A bar always rises.
    fn between(scaled: &ScaledQuantity, [from, to]: [f64; 2], mut colours: Vec<[u8; 3]>) -> Self {
        if from > to {
            colours.reverse();
        }
        let (low, high, quantity) = (from.min(to), from.max(to), &scaled.quantity);
        let [least, most] = [low, high].map(|level| scaled.value(level));
        let (title, marks): (_, Vec<_>) = match quantity.unit {
            Unit::Doublings => {
                let marks = logarithmic_marks([least, most].map(f64::exp2)).into_iter();
                let title = format!("{} ({})", quantity.key, ANTIBIOTIC.description.unit);
                (title, marks.map(|(value, label)| (value.log2(), label)).collect())
            }
            // Level 0 is no dose, so the bottom is found from the top.
            Unit::Dose => {
                let least = most / ((high - low) * quantity.step()).exp2();
                (axis_label(quantity), logarithmic_marks([least, most]))
            }
            _ => {
                let finest = if quantity.step() == 1.0 { 1.0 } else { 0.0 };
                (axis_label(quantity), marks([least, most], finest))
            }
        };
        let along = |(value, label)| ((scaled.level(value) - low) / (high - low), label);
        let is_open = [low > 0.5, high < scaled.max_level() - 0.5];
        Self {
            title,
            colours,
            is_shaded: false,
            marks: marks.into_iter().map(along).collect(),
            is_open,
        }
    }
}

/// Powers of ten or of two, or round numbers if the range is too narrow for those.
fn logarithmic_marks([least, most]: [f64; 2]) -> Vec<(f64, String)> {
    let powers = |base: f64| {
        let [first, last] = [(least.log(base) - 1e-9).ceil(), (most.log(base) + 1e-9).floor()];
        let exponents = (first as i32..=last as i32).step_by((last - first) as usize / 5 + 1);
        let label = |value: f64| match value {
            ..0.2 if base == 2.0 => format!("1/{}", value.recip()),
            1e5.. => format!("{value:e}"),
            _ => number(value),
        };
        let values = exponents.map(|exponent| base.powi(exponent));
        values.map(|value| (value, label(value))).collect::<Vec<_>>()
    };
    let found = [10.0, 2.0].map(powers).into_iter().find(|marks| marks.len() >= 3);
    found.unwrap_or_else(|| marks([least, most], 0.0))
}
