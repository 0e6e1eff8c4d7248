//! The files that users keep: snapshots and recordings. `docs/formats.md` describes them.

mod container;
mod kind;
mod lineage;
mod maps;
mod migration;
mod planes;
mod recording;
mod replay;
mod snapshot;
mod table;

pub use self::kind::{FileKind, file_kind};
pub use self::recording::Recording;
pub use self::snapshot::Snapshot;
