//! A plane as a NumPy array.

use gigaplate_engine::{Export, NumberType, Rows, Simulation};
use numpy::{Element, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

use crate::error::Result;
use crate::threads;

/// Gives the array, and the value that it holds where the quantity has none: NaN, or for whole numbers
/// a negative one below all the others. Flags are false there.
pub fn read<'py>(
    py: Python<'py>,
    world: &mut Simulation,
    name: &str,
) -> Result<(Bound<'py, PyAny>, Option<f64>)> {
    let export = Export::new(world.scenario(), name)?;
    let rows = threads::run(py, async move || Ok(world.export(&export).await?))?;
    let quantity = *rows.quantity();
    let below = quantity.least.min(0.0) - 1.0;
    let (array, missing) = match quantity.number_type() {
        NumberType::Bool => return Ok((fill(py, rows, |value| value == Some(1.0))?, None)),
        NumberType::I32 => (fill(py, rows, |value| value.unwrap_or(below) as i32)?, below),
        NumberType::I64 => (fill(py, rows, |value| value.unwrap_or(below) as i64)?, below),
        NumberType::F32 => (fill(py, rows, |value| value.unwrap_or(f64::NAN) as f32)?, f64::NAN),
        NumberType::F64 => (fill(py, rows, |value| value.unwrap_or(f64::NAN))?, f64::NAN),
    };
    Ok((array, (quantity.needs_cell() || name.contains('.')).then_some(missing)))
}

/// NumPy's own zeros are pages that nothing has touched yet, so the threads that fill them share that cost.
fn fill<'py, T: Element>(
    py: Python<'py>,
    mut rows: Rows<'_>,
    convert: impl Fn(Option<f64>) -> T + Send + Sync,
) -> Result<Bound<'py, PyAny>> {
    let array = PyArray2::<T>::zeros(py, rows.shape().map(|side| side as usize), false);
    let mut borrowed = array.readwrite();
    let values = borrowed.as_slice_mut().map_err(PyErr::from)?;
    threads::run(py, async || Ok(rows.read_into(values, convert).await?))?;
    Ok(array.into_any())
}
