//! What runs, sweeps and pictures share: a folder that takes whole files, its locks, and the formats.

pub mod folder;
pub mod lock;
pub mod modes;
pub mod phylogeny;
pub mod pictures;
pub mod planes;
pub mod scheduled;
pub mod table;
