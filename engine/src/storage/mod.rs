//! The files that users keep: snapshots and recordings. `docs/formats.md` describes them.
//!
//! `packing.rs` writes a snapshot and `snapshot.rs` loads one, with a file for each larger section.
//! `recording.rs` writes and reads a recording, and `replay.rs` makes and follows one. Both kinds
//! use `container.rs`, and `migration.rs` reads their older formats.

#[cfg(not(target_arch = "wasm32"))]
mod capture;
mod container;
#[cfg(feature = "wire")]
mod helper;
mod kind;
mod lineage;
mod maps;
mod migration;
mod named_snapshots;
mod packing;
mod planes;
mod recording;
mod replay;
mod snapshot;
mod table;

#[cfg(not(target_arch = "wasm32"))]
pub use self::capture::{Capture, Draining};
#[cfg(feature = "wire")]
pub use self::helper::HelperState;
pub use self::kind::{FileKind, file_kind};
pub use self::recording::Recording;
pub use self::snapshot::Snapshot;
