//! Experiments: runs with their output folders, and sweeps of many runs.

pub(crate) mod plan;
