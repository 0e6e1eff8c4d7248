//! The files that users keep: snapshots and recordings. `docs/formats.md` describes them.

mod container;
mod kind;
mod maps;
mod migration;
mod planes;
mod recording;
mod table;

pub(crate) use self::container::{Kind, Reader, Section, Writer};
pub use self::kind::{FileKind, file_kind};
pub(crate) use self::planes::POSITIONS_AT_ONCE;
pub use self::recording::Recording;
pub(crate) use self::recording::{Content, Entry, Journal};
