//! Checking single values, and converting them from the units of scenarios to stored integers.
//!
//! TOML and typed commands both come through here, so they have the same limits.

use std::ops::RangeInclusive;

use super::input::InputValue;
use crate::common::error::Result;
use crate::model::layout::{MAX_ENERGY, MAX_NUTRIENT, SUBLEVELS};
use crate::model::maps::Map;
use crate::model::parameters::{Decimal, PARAMETERS, Parameter, ParameterKind};
use crate::model::precision::Precision;
use crate::model::quantity::Unit;
use crate::model::rates::{CERTAIN, DEGREE};

/// Cells and maps keep a temperature in a byte.
pub const MAX_DEGREES: f64 = u8::MAX as f64 / DEGREE as f64;
pub const MAX_ROUNDS: u32 = 64;
/// The strains that one command may list.
pub const MAX_STRAINS: usize = 256;
/// The cells in a sample. It is a full-size world, and bounds the memory that a stored one takes.
pub const MAX_SAMPLE: u32 = 1 << 25;

/// The energy of a cell.
pub fn energy(input: &InputValue) -> Result<u32> {
    input.whole(0..=MAX_ENERGY)
}

/// The nutrient at a position.
pub fn nutrient(input: &InputValue) -> Result<u32> {
    input.whole(0..=MAX_NUTRIENT)
}

/// Rounds of stirring.
pub fn rounds(input: &InputValue) -> Result<u32> {
    input.whole(1..=MAX_ROUNDS)
}

/// One number, or the lowest and the highest to draw from.
pub fn range(input: &InputValue, most: u32) -> Result<RangeInclusive<u32>> {
    let [low, high] = input.pair()?;
    let low = low.whole(0..=most)?;
    Ok(low..=high.whole(low..=most)?)
}

pub fn percentage(input: &InputValue) -> Result<Decimal> {
    let percent =
        input.text()?.trim().strip_suffix('%').and_then(|number| number.trim().parse().ok());
    let cause = "expected a whole number, or a share from \"0%\" to \"100%\"";
    percent
        .filter(|percent| (0.0..=100.0).contains(percent))
        .map(Decimal::of)
        .ok_or_else(|| input.error(cause))
}

/// A number in a range, which the model can represent to within 1%.
fn representable(
    input: &InputValue,
    range: RangeInclusive<f64>,
    precision: Precision,
) -> Result<Decimal> {
    let value = input.number(range)?;
    match precision.alternatives(value) {
        None => Ok(Decimal::of(value)),
        Some([nearest, other]) => Err(input.error(format!(
            "the model cannot act on {value} to within 1%; the nearest values that it can are {} and {}",
            nearest.min(other),
            nearest.max(other)
        ))),
    }
}

/// The parameter that a key names.
pub fn parameter(key: &InputValue) -> Result<&'static Parameter> {
    key.choice(&PARAMETERS.iter().map(|parameter| (parameter.key, parameter)).collect::<Vec<_>>())
}

pub fn parameter_value(parameter: &Parameter, input: &InputValue) -> Result<Decimal> {
    let (least, most, precision) = (parameter.least, parameter.most, parameter.precision);
    match parameter.kind {
        ParameterKind::Number => representable(input, least..=most, precision),
        ParameterKind::Whole => Ok(Decimal::of(input.whole(least as u32..=most as u32)?.into())),
        ParameterKind::Switch => Ok(Decimal::of(input.switch()?.into())),
    }
}

/// A share of positions, from 0 to 1.
pub fn share(input: &InputValue) -> Result<Decimal> {
    representable(input, 0.0..=1.0, Precision::steps(CERTAIN.into()))
}

/// A number from 0 to `most`, as a count of steps.
fn steps(input: &InputValue, most: f64, steps_per_unit: u64) -> Result<u32> {
    Ok(representable(input, 0.0..=most, Precision::steps(steps_per_unit))?
        .scaled(steps_per_unit, 1))
}

/// Degrees, as the steps that cells store.
pub fn optimum(input: &InputValue) -> Result<u32> {
    steps(input, MAX_DEGREES, DEGREE)
}

/// A value of a map, in sublevels.
pub fn map_value(map: Map, input: &InputValue) -> Result<u32> {
    match map {
        Map::Light | Map::Supply => steps(input, 1.0, map.max_sublevel().into()),
        Map::Temperature => steps(input, MAX_DEGREES, DEGREE * u64::from(SUBLEVELS)),
        // The scale is logarithmic. A dose under 1/64 of the MIC has no effect, and is stored as none.
        Map::Antibiotic => {
            let level = Unit::Dose.level(input.number(0.0..=500_000.0)?);
            Ok((level * f64::from(SUBLEVELS)).round().max(0.0) as u32)
        }
    }
}
