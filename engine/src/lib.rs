#![doc = include_str!("../README.md")]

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
mod plan;
mod planes;
mod precision;
mod rates;
mod region;
mod rules;
mod rules_1;
mod scenario;
#[cfg(not(target_arch = "wasm32"))]
mod self_test;
mod simulation;
mod site;
mod state_hash;
mod statistics;
mod stepper;
mod storage;
mod table;
mod text;
mod twin;
#[cfg(feature = "wire")]
#[doc(hidden)]
pub mod wire;
mod world;

pub use backend::Backend;
pub use error::{Error, Result};
pub use genome::{Action, Genome};
pub use gigaplate_runtime as runtime;
pub use lineage::{Ancestor, Band, Clade, CladeLayout, Lineage, Outline, Sample, Taxon};
pub use lod::{Legend, Pixels, View};
pub use parameters::{PARAMETERS, Parameter, ParameterKind};
pub use plan::{Plan, Trial};
pub use rules::{Pass, RULES_VERSION};
pub use scenario::{
    BUILT_IN, BuiltIn, ORGANISMS, Organism, Scenario, ScenarioBuilder, decode_text,
};
pub use simulation::{
    Detail, Drawing, Export, Highlight, Inspection, Layer, PaintedDisc, Patches, Picture,
    Placement, Rows, Simulation, Snapshot, Specimen, Stop, TraitHistogram,
};
pub use site::{Cell, Site};
pub use state_hash::StateHash;
pub use statistics::{Figure, Leader, SpeciesId, Spread, Statistics, Survey, Totals};
pub use storage::{FileKind, Recording, file_kind};
pub use world::Size;
