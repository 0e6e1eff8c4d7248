#![doc = include_str!("../README.md")]

// The layers, from the lowest up. Each uses only those before it, which `tests/suite/layers.rs` checks.
mod common;

mod model;

mod statistics;

mod pictures;

mod scenario;

mod backend;

mod lineage;

mod simulation;

mod storage;

#[cfg(not(target_arch = "wasm32"))]
pub mod experiment;

pub use backend::Backend;
#[doc(hidden)]
#[cfg(not(target_arch = "wasm32"))]
pub use backend::ensemble::Ensemble;
#[doc(hidden)]
#[cfg(feature = "ranks")]
pub use backend::strips::ranks::{Ranks, Transport};
pub use common::error::{Error, Result};
pub use common::name::Name;
pub use common::size::Size;
pub use common::state_hash::StateHash;
pub use gigaplate_runtime as runtime;
pub use lineage::{Ancestor, Band, Clade, CladeLayout, Lineage, Measures, Modes, Sample, Taxon};
pub use model::description::Description;
pub use model::genome::{Action, Genome};
pub use model::parameters::{PARAMETERS, Parameter, ParameterKind};
pub use model::quantities::QUANTITIES;
pub use model::quantity::{NumberType, Quantity};
pub use model::rules::{Pass, RULES_VERSION};
pub use model::site::{Cell, DeclaredValue, Site};
pub use model::species_id::SpeciesId;
pub use pictures::View;
pub use scenario::{
    Area, Array, BUILT_IN, BuiltIn, Command, Files, ORGANISMS, Organism, Scenario, ScenarioBuilder,
    decode_text,
};
pub use simulation::parity;
pub use simulation::{
    Body, BodyCell, Export, Form, Inspection, Patches, Picture, Portrait, Reading, Rows,
    Simulation, Specimen, Stop, TraitHistogram,
};
pub use statistics::{Figure, Leader, Spread, Statistics, Survey, Totals};
#[cfg(not(target_arch = "wasm32"))]
pub use storage::{Capture, Draining};
pub use storage::{FileKind, Recording, Snapshot, file_kind};

/// What Gigaplate's own viewer needs beyond the API. It may change in any release.
#[doc(hidden)]
pub mod viewing {
    #[cfg(feature = "wire")]
    pub use crate::common::wire;
    pub use crate::lineage::LineageSummary;
    #[cfg(feature = "wire")]
    pub use crate::lineage::helper::{Call, Helper, Reply};
    pub use crate::pictures::bodies::BodySprites;
    pub use crate::pictures::{Legend, Pixels};
    pub use crate::simulation::{Detail, Drawing, Highlight, Layer, PaintedDisc, Placement};
    #[cfg(feature = "wire")]
    pub use crate::storage::HelperState;
}
