//! Gigaplate's engine: a world of evolving microbes that repeats bit for bit on any GPU or CPU.
//!
//! Build a [`Scenario`], start a [`Simulation`] of it on a [`Backend`], and step it. Nothing
//! blocks on the GPU, so the methods are `async`, and any executor will do.
//!
//! ```
//! use gigaplate_engine::{Backend, Scenario, Simulation};
//!
//! # pollster::block_on(async {
//! let scenario = Scenario::built_in("genesis")?.size("256x128".parse()?).seed(7).build()?;
//! let mut world = Simulation::new(&scenario, &Backend::auto().await).await?;
//! world.step(300).await?;
//! let statistics = world.statistics().await?;
//! println!("{} cells, hash {}", statistics.population, world.hash().await?);
//! # assert!(statistics.population > 0);
//! # Ok::<(), gigaplate_engine::Error>(()) }).unwrap();
//! ```

mod backend;
mod capacity;
mod climate;
mod command;
mod cpu;
mod error;
mod genome;
mod gpu;
mod layout;
mod lineage;
mod lod;
mod parameters;
pub mod parity;
mod pattern;
mod planes;
mod rates;
mod region;
mod rules;
mod scenario;
mod simulation;
mod site;
mod statistics;
mod stepper;
mod storage;
mod twin;
mod world;

pub use backend::Backend;
pub use error::{Error, Result};
pub use genome::Genome;
pub use gigaplate_runtime as runtime;
pub use lineage::{Ancestor, Band, Clade, CladeLayout, Lineage, Outline, Sample, Taxon};
pub use lod::{Legend, Pixels, View};
pub use parameters::{PARAMETERS, Parameter, ParameterKind};
pub use rules::{Pass, RULES_VERSION};
pub use scenario::{
    BUILT_IN, BuiltIn, ORGANISMS, Organism, Plan, Scenario, ScenarioBuilder, Trial,
};
pub use simulation::{
    Detail, Drawing, Export, Highlight, Inspection, Layer, Patches, Picture, Placement, Rows,
    Simulation, Snapshot, Specimen, StateHash, Stop, TraitHistogram,
};
pub use site::{Action, Cell, Site};
pub use statistics::{Figure, Leader, SpeciesId, Spread, Statistics, Survey, Totals};
pub use storage::{FileKind, Recording, file_kind};
pub use world::Size;
