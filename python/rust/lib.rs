//! The native half of the Python package. `gigaplate/_native.pyi` describes it, and the modules
//! beside that give it Python's conventions.

mod backend;
mod bodies;
mod error;
mod pictures;
mod plane;
mod source;
mod sweep;
mod table;
mod threads;
mod world;

/// The bindings of the engine.
#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use gigaplate_engine::{BUILT_IN, RULES_VERSION};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::pictures::Film;
    #[pymodule_export]
    use crate::source::Source;
    #[pymodule_export]
    use crate::sweep::Sweep;
    #[pymodule_export]
    use crate::world::World;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const RULES: u32 = RULES_VERSION;

    #[pyfunction]
    fn scenarios() -> Vec<(&'static str, &'static str)> {
        BUILT_IN.iter().map(|scenario| (scenario.name, scenario.toml)).collect()
    }

    #[pyfunction]
    fn variable_to_set() -> Option<(&'static str, &'static str)> {
        gigaplate_cli::variable_to_set()
    }

    #[pyfunction]
    fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
        py.detach(|| gigaplate_cli::main(words))
    }
}
