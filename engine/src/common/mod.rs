//! Small types and macros that every layer uses. They know nothing of cells.

pub mod cache;
pub mod error;
pub mod excerpt;
pub mod name;
pub mod optional_keys;
pub mod size;
pub mod sort;
pub mod state_hash;
pub mod text;
pub mod wgsl;
#[cfg(feature = "wire")]
pub mod wire;
