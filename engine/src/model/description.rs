//! What users are told about a parameter or a quantity.

/// The name, unit, range and help text of a [`Parameter`](crate::Parameter) or a
/// [`Quantity`](crate::Quantity).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// Its name, such as `energy`. A parameter's starts with its section, as in `light.rate`.
    pub key: &'static str,
    /// Its unit, such as `°C`. Empty for a plain number, or where `meaning` gives the unit.
    pub unit: &'static str,
    /// Its smallest value.
    pub least: f64,
    /// Its largest value.
    pub most: f64,
    /// What it means.
    pub meaning: &'static str,
}
