//! Telling files apart by their first bytes.

use std::fmt;

use super::container::Kind;
use crate::scenario::NPY_SIGNATURE;

/// What a file is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileKind {
    /// A whole world: `.gplate`.
    Snapshot,
    /// A run to replay: `.gprec`.
    Recording,
    /// A PNG image.
    Png,
    /// A JPEG image.
    Jpeg,
    /// A GIF image.
    Gif,
    /// A WebP image.
    WebP,
    /// A BMP image.
    Bmp,
    /// A TIFF image.
    Tiff,
    /// A NumPy array: `.npy`.
    Npy,
    /// A ZIP archive, which NumPy's `.npz` is.
    Zip,
    /// An HDF5 file.
    Hdf5,
}

/// The kind of the file that starts with these bytes, of which 16 are enough. Text, such as a
/// scenario, has none.
pub fn file_kind(start: &[u8]) -> Option<FileKind> {
    Some(match start {
        _ if start.starts_with(Kind::Snapshot.signature()) => FileKind::Snapshot,
        _ if start.starts_with(Kind::Recording.signature()) => FileKind::Recording,
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => FileKind::Png,
        [0xff, 0xd8, 0xff, ..] => FileKind::Jpeg,
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => FileKind::Gif,
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => FileKind::WebP,
        // Two letters alone could start a text, so its reserved zeros count too.
        [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => FileKind::Bmp,
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => FileKind::Tiff,
        _ if start.starts_with(NPY_SIGNATURE) => FileKind::Npy,
        [b'P', b'K', 3, 4, ..] => FileKind::Zip,
        [0x89, b'H', b'D', b'F', b'\r', b'\n', 0x1a, b'\n', ..] => FileKind::Hdf5,
        _ => return None,
    })
}

/// With its article, such as "a PNG image".
impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Snapshot => "a snapshot",
            Self::Recording => "a recording",
            Self::Png => "a PNG image",
            Self::Jpeg => "a JPEG image",
            Self::Gif => "a GIF image",
            Self::WebP => "a WebP image",
            Self::Bmp => "a BMP image",
            Self::Tiff => "a TIFF image",
            Self::Npy => "a NumPy array",
            Self::Zip => "a ZIP archive",
            Self::Hdf5 => "an HDF5 file",
        })
    }
}
