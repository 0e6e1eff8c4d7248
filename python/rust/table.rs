//! A table as the columns of a DataFrame.

use gigaplate_engine::experiment::{Column, Table};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::Result;

pub fn columns<'py>(py: Python<'py>, table: &Table) -> Result<Bound<'py, PyDict>> {
    let columns = PyDict::new(py);
    for (name, column) in table.columns() {
        match column {
            // Signed where they fit, so that a difference of two counts does not wrap.
            Column::Whole(counts) => match counts.iter().map(|&count| count.try_into()).collect() {
                Ok(signed) => columns.set_item(name, PyArray1::<i64>::from_vec(py, signed)),
                Err(_) => columns.set_item(name, PyArray1::from_vec(py, counts)),
            },
            Column::Real(values) => columns.set_item(name, PyArray1::from_vec(py, values)),
            Column::Text(texts) => columns.set_item(name, texts),
        }?;
    }
    Ok(columns)
}
