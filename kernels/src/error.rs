//! The kernels' errors, and the checks of arguments that both backends share.

use std::fmt::Debug;

/// A result whose error is the kernels'.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Keeps every index within a shader's `u32`, with room to round up. It is lower in WebAssembly,
/// which has only 4 GiB of memory.
const MAX_ELEMENTS: u64 = if usize::BITS < 64 { 1 << 28 } else { 1 << 31 };

/// Why a kernel did not run, or has no result.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An array's length is not the one that the shape gives.
    #[error("{array} has {found} elements, and the shape needs {expected}")]
    Shape {
        /// The argument.
        array: &'static str,
        /// The length that would fit.
        expected: usize,
        /// Its length.
        found: usize,
    },
    /// An array does not divide into whole rows.
    #[error("{array} has {found} elements, which is not a multiple of {row}")]
    Ragged {
        /// The argument.
        array: &'static str,
        /// The elements in one row, frame or point.
        row: usize,
        /// Its length.
        found: usize,
    },
    /// The operation has no meaning on an empty array.
    #[error("{0} is empty, and needs at least one element")]
    Empty(&'static str),
    /// A parameter is outside its range.
    #[error("{name} is {found}, and must be {allowed}")]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// Its value.
        found: String,
        /// Its range.
        allowed: &'static str,
    },
    /// The arrays of a sparse matrix contradict each other.
    #[error("{array}[{index}] of a CSR matrix is {found}, and must be {allowed}")]
    Csr {
        /// `offsets` or `columns`.
        array: &'static str,
        /// The first wrong entry.
        index: usize,
        /// Its value.
        found: u32,
        /// What would be right.
        allowed: String,
    },
    /// A simulation would blow up with these parameters.
    #[error("unstable: {quantity} is {found}, and the limit is {limit}")]
    Unstable {
        /// What is too large.
        quantity: &'static str,
        /// Its value.
        found: f32,
        /// The most that is stable.
        limit: f32,
    },
    /// A fluid has blown up.
    #[error("the fluid diverged: raise its viscosity, lower its speed or refine its grid")]
    Diverged,
    /// An array would be too large on any backend. A device's own limit is in [`Error::Gpu`].
    #[error("{0} would have more than {MAX_ELEMENTS} elements")]
    TooLarge(&'static str),
    /// A buffer that a plan writes has bytes in common with another of its buffers.
    #[error("{0} overlaps another buffer of the plan")]
    Overlap(&'static str),
    /// The device failed, or cannot hold the problem.
    #[error(transparent)]
    Gpu(#[from] gigaplate_runtime::Error),
}

pub(crate) fn check_len(array: &'static str, found: usize, expected: usize) -> Result<()> {
    if found == expected { Ok(()) } else { Err(Error::Shape { array, expected, found }) }
}

/// The number of rows in an array of `found` elements, which must divide evenly. `row` is not zero.
pub(crate) fn whole_rows(array: &'static str, found: usize, row: usize) -> Result<usize> {
    elements(array, &[found])?;
    if found.is_multiple_of(row) {
        Ok(found / row)
    } else {
        Err(Error::Ragged { array, row, found })
    }
}

pub(crate) fn saturating_product(factors: &[usize]) -> u64 {
    factors.iter().fold(1, |product, &factor| product.saturating_mul(factor as u64))
}

/// The length of an array of this shape, if it is within [`MAX_ELEMENTS`].
pub(crate) fn elements(array: &'static str, shape: &[usize]) -> Result<usize> {
    let product = saturating_product(shape);
    let fits = product <= MAX_ELEMENTS && shape.iter().all(|&side| side as u64 <= MAX_ELEMENTS);
    if fits { Ok(product as usize) } else { Err(Error::TooLarge(array)) }
}

pub(crate) fn require(
    is_valid: bool,
    name: &'static str,
    found: impl Debug,
    allowed: &'static str,
) -> Result<()> {
    if is_valid {
        Ok(())
    } else {
        Err(Error::Parameter { name, found: format!("{found:?}"), allowed })
    }
}

pub(crate) fn finite(name: &'static str, values: &[f32]) -> Result<()> {
    values.iter().try_for_each(|value| require(value.is_finite(), name, value, "finite"))
}

pub(crate) fn at_least_one(name: &'static str, count: usize) -> Result<()> {
    require(count > 0, name, count, "at least 1")
}

pub(crate) fn positive(name: &'static str, value: impl Into<f64> + Copy + Debug) -> Result<()> {
    require(value.into() > 0.0 && value.into().is_finite(), name, value, "above 0 and finite")
}

pub(crate) fn not_negative(name: &'static str, value: f32) -> Result<()> {
    require(value >= 0.0 && value.is_finite(), name, value, "0 or more, and finite")
}
