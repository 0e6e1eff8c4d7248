//! Checking single values, and converting them from the units of scenarios to stored integers.
//!
//! TOML and typed commands both come through here, so they have the same limits.

use std::ops::RangeInclusive;

use super::input::Node;
use crate::common::error::Result;
use crate::model::climate::Map;
use crate::model::layout::{BASE_MIC, MAX_ENERGY, MAX_NUTRIENT, SUBLEVELS};
use crate::model::parameters::{Amount, PARAMETERS, Parameter, ParameterKind};
use crate::model::precision::Precision;
use crate::model::rates::{CERTAIN, DEGREE, DOUBLING};

/// Cells and maps keep a temperature in a byte.
pub const MAX_DEGREES: f64 = u8::MAX as f64 / DEGREE as f64;
pub const MAX_ROUNDS: u32 = 64;

/// The energy of a cell.
pub fn energy(node: &Node) -> Result<u32> {
    node.whole(0..=MAX_ENERGY)
}

/// The nutrient at a position.
pub fn nutrient(node: &Node) -> Result<u32> {
    node.whole(0..=MAX_NUTRIENT)
}

/// Rounds of stirring.
pub fn rounds(node: &Node) -> Result<u32> {
    node.whole(1..=MAX_ROUNDS)
}

/// One number, or the lowest and the highest to draw from.
pub fn range(node: &Node, most: u32) -> Result<RangeInclusive<u32>> {
    let [low, high] = node.pair()?;
    let low = low.whole(0..=most)?;
    Ok(low..=high.whole(low..=most)?)
}

pub fn percentage(node: &Node) -> Result<Amount> {
    let percent =
        node.text()?.trim().strip_suffix('%').and_then(|number| number.trim().parse().ok());
    let cause = "expected a whole number, or a share from \"0%\" to \"100%\"";
    percent
        .filter(|percent| (0.0..=100.0).contains(percent))
        .map(Amount::of)
        .ok_or_else(|| node.error(cause))
}

/// A number in a range, which the model can represent to within 1%.
fn representable(node: &Node, range: RangeInclusive<f64>, precision: Precision) -> Result<Amount> {
    let value = node.number(range)?;
    match precision.alternatives(value) {
        None => Ok(Amount::of(value)),
        Some([nearest, other]) => Err(node.error(format!(
            "the model cannot act on {value} to within 1%; the nearest values that it can are {} and {}",
            nearest.min(other),
            nearest.max(other)
        ))),
    }
}

/// The parameter that a key names.
pub fn parameter(key: &Node) -> Result<&'static Parameter> {
    key.choice(&PARAMETERS.iter().map(|parameter| (parameter.key, parameter)).collect::<Vec<_>>())
}

pub fn parameter_value(parameter: &Parameter, node: &Node) -> Result<Amount> {
    let Parameter { least, most, precision, .. } = *parameter;
    match parameter.kind {
        ParameterKind::Number => representable(node, least..=most, precision),
        ParameterKind::Whole => Ok(Amount::of(node.whole(least as u32..=most as u32)?.into())),
        ParameterKind::Switch => Ok(Amount::of(node.switch()?.into())),
    }
}

/// A share of positions, from 0 to 1.
pub fn share(node: &Node) -> Result<Amount> {
    representable(node, 0.0..=1.0, Precision::steps(CERTAIN.into()))
}

/// A number from 0 to `most`, as a count of steps.
fn steps(node: &Node, most: f64, steps_per_unit: u64) -> Result<u32> {
    Ok(representable(node, 0.0..=most, Precision::steps(steps_per_unit))?.scaled(steps_per_unit, 1))
}

/// Degrees, as the steps that cells store.
pub fn optimum(node: &Node) -> Result<u32> {
    steps(node, MAX_DEGREES, DEGREE)
}

/// A value of a map, in sublevels.
pub fn map_value(map: Map, node: &Node) -> Result<u32> {
    match map {
        Map::Light | Map::Supply => steps(node, 1.0, map.most().into()),
        Map::Temperature => steps(node, MAX_DEGREES, DEGREE * u64::from(SUBLEVELS)),
        // The scale is logarithmic. A dose under 1/64 of the MIC has no effect, and is stored as none.
        Map::Antibiotic => {
            // libm gives the same logarithm on every platform.
            let levels = libm::log2(node.number(0.0..=500_000.0)?) * DOUBLING as f64;
            Ok(((levels + f64::from(BASE_MIC)) * f64::from(SUBLEVELS)).round().max(0.0) as u32)
        }
    }
}
