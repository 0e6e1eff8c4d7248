//! Reading single values, from the units of scenarios into the integers that are stored.

use super::document::Node;
use crate::Result;
use crate::layout::BASE_MIC;
use crate::parameters::{Amount, Parameter, ParameterKind};
use crate::rates::{DEGREE, DOUBLING};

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

pub fn parameter_value(parameter: &Parameter, node: &Node) -> Result<Amount> {
    Ok(Amount::of(match parameter.kind {
        ParameterKind::Number => node.number(parameter.least..=parameter.most)?,
        ParameterKind::Whole => node.whole(parameter.least as u32..=parameter.most as u32)?.into(),
        ParameterKind::Switch => node.switch()?.into(),
    }))
}

/// Degrees, as the steps that cells and maps store.
pub fn temperature(node: &Node) -> Result<u32> {
    Ok(Amount::of(node.number(0.0..=MAX_DEGREES)?).scaled(DEGREE, 1))
}

/// A multiple of the unresistant MIC, as a level of the map. Under a 64th counts as none.
pub fn dose(node: &Node) -> Result<u32> {
    // libm gives the same logarithm on every platform.
    let steps = libm::log2(node.number(0.0..=500_000.0)?) * DOUBLING as f64;
    Ok((steps + f64::from(BASE_MIC)).round().max(0.0) as u32)
}
