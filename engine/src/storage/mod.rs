//! The files that users keep: snapshots and recordings. `docs/formats.md` describes them.

mod container;
mod kind;
mod planes;
mod recording;
mod table;

pub(crate) use self::container::{Kind, Reader, Writer};
pub use self::kind::{FileKind, file_kind};
pub(crate) use self::planes::POSITIONS_AT_ONCE;
pub use self::recording::Recording;
pub(crate) use self::recording::{Entry, Journal};
use crate::{Error, Result};

/// Refuses a file whose checksums hold, and whose content no world could have.
pub(crate) fn sound(holds: bool, part: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::input(format!("the file is not valid in {part}"))) }
}

/// Serialises a type as it prints, and reads it back as it parses.
macro_rules! stored_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?
                    .parse()
                    .map_err(serde::de::Error::custom)
            }
        }
    };
}

pub(crate) use stored_as_text;
