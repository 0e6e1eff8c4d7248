//! A plane as a NumPy array.

use std::cmp::Ordering;

use gigaplate_engine::{Export, NumberType, Rows, Simulation};
use numpy::{Element, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::error::Result;
use crate::threads;

const MASK_CHUNK: usize = 1 << 18;

/// Where a plane has no value, and what it holds there: NaN, or for whole numbers a negative one below
/// all the others.
pub type Missing<'py> = (Bound<'py, PyArray2<bool>>, f64);

/// Flags are false where they have no value.
pub fn read<'py>(
    py: Python<'py>,
    world: &mut Simulation,
    name: &str,
) -> Result<(Bound<'py, PyAny>, Option<Missing<'py>>)> {
    let export = Export::new(world.scenario(), name)?;
    let rows = threads::run(py, async move || Ok(world.export(&export).await?))?;
    let quantity = *rows.quantity();
    let below = quantity.least.min(0.0) - 1.0;
    let has_gaps = quantity.needs_cell() || name.contains('.');
    let [whole, real] = [below, f64::NAN].map(|missing| has_gaps.then_some(missing));
    match quantity.number_type() {
        NumberType::Bool => fill(py, rows, None, |value| value == Some(1.0)),
        NumberType::I32 => fill(py, rows, whole, |value| value.unwrap_or(below) as i32),
        NumberType::I64 => fill(py, rows, whole, |value| value.unwrap_or(below) as i64),
        NumberType::F32 => fill(py, rows, real, |value| value.unwrap_or(f64::NAN) as f32),
        NumberType::F64 => fill(py, rows, real, |value| value.unwrap_or(f64::NAN)),
    }
}

/// NumPy's own zeros are pages that nothing has touched yet, so the threads that fill them share that cost.
fn fill<'py, T: Element + PartialOrd>(
    py: Python<'py>,
    mut rows: Rows<'_>,
    missing: Option<f64>,
    convert: impl Fn(Option<f64>) -> T + Send + Sync,
) -> Result<(Bound<'py, PyAny>, Option<Missing<'py>>)> {
    let (shape, gap) = (rows.shape().map(|side| side as usize), convert(None));
    let array = PyArray2::<T>::zeros(py, shape, false);
    let mask = PyArray2::<bool>::zeros(py, missing.map_or([0; 2], |_| shape), false);
    let mut borrowed = (array.readwrite(), mask.readwrite());
    let values = borrowed.0.as_slice_mut().map_err(PyErr::from)?;
    let masked = borrowed.1.as_slice_mut().map_err(PyErr::from)?;
    threads::run(py, async || {
        rows.read_into(values, convert).await?;
        // NaN is the one value that has no order.
        let is_gap = |value: &T| {
            value.partial_cmp(&gap).map_or(value.partial_cmp(value).is_none(), Ordering::is_eq)
        };
        let chunks = masked.par_chunks_mut(MASK_CHUNK).zip(values.par_chunks(MASK_CHUNK));
        chunks.for_each(|(masked, values)| {
            masked.iter_mut().zip(values).for_each(|(masked, value)| *masked = is_gap(value));
        });
        Ok(())
    })?;
    Ok((array.into_any(), missing.map(|missing| (mask, missing))))
}
