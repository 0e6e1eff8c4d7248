//! Reading single values, from the units of scenarios into the integers that are stored.

use std::ops::RangeInclusive;

use super::document::Node;
use crate::common::error::Result;
use crate::model::climate::Map;
use crate::model::layout::{BASE_MIC, SUBLEVELS};
use crate::model::parameters::{Amount, Parameter, ParameterKind};
use crate::model::precision::Precision;
use crate::model::rates::{CERTAIN, DEGREE, DOUBLING};

/// Cells and maps keep a temperature in a byte.
pub const MAX_DEGREES: f64 = u8::MAX as f64 / DEGREE as f64;

pub fn percentage(node: &Node) -> Result<Amount> {
    let percent =
        node.text()?.trim().strip_suffix('%').and_then(|number| number.trim().parse().ok());
    let cause = "expected a whole number, or a share from \"0%\" to \"100%\"";
    percent
        .filter(|percent| (0.0..=100.0).contains(percent))
        .map(Amount::of)
        .ok_or_else(|| node.error(cause))
}

/// A number in a range, unless it would act as another.
fn precise(node: &Node, range: RangeInclusive<f64>, precision: Precision) -> Result<Amount> {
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

pub fn parameter_value(parameter: &Parameter, node: &Node) -> Result<Amount> {
    let Parameter { least, most, precision, .. } = *parameter;
    match parameter.kind {
        ParameterKind::Number => precise(node, least..=most, precision),
        ParameterKind::Whole => Ok(Amount::of(node.whole(least as u32..=most as u32)?.into())),
        ParameterKind::Switch => Ok(Amount::of(node.switch()?.into())),
    }
}

/// Of positions.
pub fn share(node: &Node) -> Result<Amount> {
    precise(node, 0.0..=1.0, Precision::steps(CERTAIN.into()))
}

/// A number from 0 to `most`, as a count of steps.
fn steps(node: &Node, most: f64, steps_a_unit: u64) -> Result<u32> {
    Ok(precise(node, 0.0..=most, Precision::steps(steps_a_unit))?.scaled(steps_a_unit, 1))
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
        // Under a 64th of the MIC is below the longest ramp, and so the same as none.
        Map::Antibiotic => {
            // libm gives the same logarithm on every platform.
            let levels = libm::log2(node.number(0.0..=500_000.0)?) * DOUBLING as f64;
            Ok(((levels + f64::from(BASE_MIC)) * f64::from(SUBLEVELS)).round().max(0.0) as u32)
        }
    }
}
