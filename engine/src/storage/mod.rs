//! The files that users keep: snapshots and recordings. `docs/formats.md` describes them.
//!
//! `snapshot.rs` writes and loads a snapshot, with a file here for each of its larger sections.
//! `recording.rs` writes and reads a recording, and `replay.rs` makes and follows one. Both kinds
//! use `container.rs`, and `migration.rs` reads their older formats.

#[cfg(not(target_arch = "wasm32"))]
mod capture;
mod container;
mod kind;
mod lineage;
mod maps;
mod migration;
mod named_snapshots;
mod planes;
mod recording;
mod replay;
mod snapshot;
mod table;

#[cfg(not(target_arch = "wasm32"))]
pub use self::capture::{Capture, Draining};
pub use self::kind::{FileKind, file_kind};
pub use self::recording::Recording;
pub use self::snapshot::Snapshot;
