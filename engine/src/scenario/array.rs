//! Arrays of numbers that users give, read in place from NumPy's format.
//!
//! The header is read here, since it has one form for every plain array. A general reader would
//! bring a parser of Python into the browser's download, and trust the lengths in a damaged file.

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;

use crate::common::error::{Error, Result};
use crate::model::pattern::{Image, PATTERN_MAX};

/// The first bytes of a `.npy` file.
pub(crate) const NPY_SIGNATURE: &[u8] = b"\x93NUMPY";

/// A number for each row and column, for a [mask](crate::Area::mask) or a
/// [plane](crate::Command::set_plane). Copies share their bytes.
#[derive(Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct Array {
    bytes: Arc<Vec<u8>>,
    /// Where the numbers start in `bytes`.
    start: usize,
    shape: [u32; 2],
    dtype: Dtype,
    is_column_major: bool,
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
struct Dtype {
    kind: Kind,
    bytes: usize,
    is_big_endian: bool,
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
}

impl Dtype {
    /// From NumPy's code for it, such as `<f4`.
    fn parse(code: &str) -> Option<Self> {
        let (kind, bytes) = match *code.strip_prefix(['<', '>', '|', '='])?.as_bytes() {
            [b'b', bytes @ b'1'] => (Kind::Bool, bytes),
            [b'i', bytes @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Signed, bytes),
            [b'u', bytes @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Unsigned, bytes),
            [b'f', bytes @ (b'2' | b'4' | b'8')] => (Kind::Float, bytes),
            _ => return None,
        };
        Some(Self { kind, bytes: (bytes - b'0').into(), is_big_endian: code.starts_with('>') })
    }

    /// The number that starts a slice.
    #[inline]
    fn read(self, from: &[u8]) -> f64 {
        let little = match self.bytes {
            1 => from[0].into(),
            2 => bytemuck::pod_read_unaligned::<u16>(&from[..2]).into(),
            4 => bytemuck::pod_read_unaligned::<u32>(&from[..4]).into(),
            _ => bytemuck::pod_read_unaligned::<u64>(&from[..8]),
        };
        let spare = 64 - 8 * self.bytes;
        let bits = if self.is_big_endian { little.swap_bytes() >> spare } else { little };
        match (self.kind, self.bytes) {
            (Kind::Bool, _) => u8::from(bits != 0).into(),
            (Kind::Signed, _) => ((bits << spare) as i64 >> spare) as f64,
            (Kind::Unsigned, _) => bits as f64,
            (Kind::Float, 2) => half_float(bits as u16),
            (Kind::Float, 4) => f32::from_bits(bits as u32).into(),
            (Kind::Float, _) => f64::from_bits(bits),
        }
    }
}

fn half_float(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let size = match exponent {
        0 => libm::scalbn(fraction, -24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => libm::scalbn(1024.0 + fraction, exponent - 25),
    };
    if bits >> 15 == 0 { size } else { -size }
}

/// The header of a `.npy` file, with no spaces and only single quotes, and where it ends.
fn header(bytes: &[u8]) -> Option<(String, usize)> {
    let (length, rest) = match bytes.strip_prefix(NPY_SIGNATURE)? {
        [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return None,
    };
    let (text, numbers) = rest.split_at_checked(length as usize)?;
    let text = String::from_utf8_lossy(text).replace(char::is_whitespace, "").replace('"', "'");
    Some((text, bytes.len() - numbers.len()))
}

/// As NumPy prints a shape.
pub(super) fn shape_text(sides: &[impl ToString]) -> String {
    let texts: Vec<_> = sides.iter().map(ToString::to_string).collect();
    format!("({}{})", texts.join(", "), if sides.len() == 1 { "," } else { "" })
}

impl Array {
    /// Takes the number of rows and of columns, and the values row by row.
    pub fn new(shape: [u32; 2], values: &[f64]) -> Result<Self> {
        let dtype = Dtype { kind: Kind::Float, bytes: size_of::<f64>(), is_big_endian: false };
        let bytes = Arc::new(bytemuck::cast_slice(values).to_vec());
        Self { bytes, start: 0, shape, dtype, is_column_major: false }.checked()
    }

    /// Reads a `.npy` file with two axes, of booleans, integers or floats, in any order of its axes
    /// and bytes.
    pub fn from_npy(bytes: Vec<u8>) -> Result<Self> {
        Self::from_shared_npy(Arc::new(bytes))
    }

    pub(super) fn from_shared_npy(bytes: Arc<Vec<u8>>) -> Result<Self> {
        if !bytes.starts_with(NPY_SIGNATURE) {
            return Err(Error::input("this is not a NumPy array, as numpy.save writes one"));
        }
        let damaged = || Error::input("the array's header is damaged");
        let (header, start) = header(&bytes).ok_or_else(damaged)?;
        let between = |before, after| Some(header.split_once(before)?.1.split_once(after)?.0);
        let code = between("'descr':'", '\'');
        let dtype = code.and_then(Dtype::parse).ok_or_else(|| {
            let found = code.map_or("one with fields".to_owned(), |code| format!("{code:.20}"));
            Error::input(format!(
                "the array's dtype is {found}; use bool, an integer, float16, float32 or float64"
            ))
        })?;
        let sides = between("'shape':(", ')').ok_or_else(damaged)?.split_terminator(',');
        // Python 2 wrote an L after a long integer.
        let sides = sides.map(|side| side.trim_end_matches('L').parse().map_err(|_| damaged()));
        let shape = sides.collect::<Result<Vec<u32>>>()?.try_into().map_err(|sides: Vec<_>| {
            let found = shape_text(&sides);
            Error::input(format!("the array's shape is {found}; it needs rows and columns"))
        })?;
        let is_column_major = header.contains("'fortran_order':True");
        Self { bytes, start, shape, dtype, is_column_major }.checked()
    }

    fn checked(self) -> Result<Self> {
        let wanted = u64::from(self.shape[0]) * u64::from(self.shape[1]);
        let (found, shape) = ((self.bytes.len() - self.start) / self.dtype.bytes, self.shape);
        let shape = shape_text(&shape);
        match wanted {
            0 => Err(Error::input(format!("the array's shape is {shape}, so it is empty"))),
            _ if wanted == found as u64 => Ok(self),
            _ => Err(Error::input(format!(
                "the array's shape is {shape}, but it has {found} values"
            ))),
        }
    }

    /// How many rows and columns it has.
    pub fn shape(&self) -> [u32; 2] {
        self.shape
    }

    pub(super) fn len(&self) -> usize {
        self.shape[0] as usize * self.shape[1] as usize
    }

    /// The nth value, counting row by row.
    #[inline]
    pub(super) fn value(&self, nth: usize) -> f64 {
        let [rows, columns] = self.shape.map(|side| side as usize);
        let index = if self.is_column_major { nth % columns * rows + nth / columns } else { nth };
        self.dtype.read(&self.bytes[self.start + index * self.dtype.bytes..])
    }

    /// Where the first value that meets a condition is, counting row by row.
    pub(super) fn find(&self, meets: impl Fn(f64) -> bool + Sync) -> Option<usize> {
        (0..self.len())
            .into_par_iter()
            .with_min_len(1 << 14)
            .find_first(|&nth| meets(self.value(nth)))
    }

    /// Refuses the first value that is not allowed, and says where it is and what is `expected`.
    pub(super) fn check(
        &self,
        is_allowed: impl Fn(f64) -> bool + Sync,
        expected: &str,
    ) -> Result<()> {
        let Some(nth) = self.find(|value| !is_allowed(value)) else { return Ok(()) };
        let (columns, value) = (self.shape[1] as usize, self.value(nth));
        let value = match self.dtype {
            Dtype { kind: Kind::Float, bytes: ..8, .. } => format!("{:?}", value as f32),
            Dtype { kind: Kind::Float, .. } => format!("{value:?}"),
            _ => value.to_string(),
        };
        let (row, column) = (nth / columns, nth % columns);
        Err(Error::input(format!("row {row}, column {column} holds {value}, and {expected}")))
    }

    /// As a picture, in which 0 is black and 1 is white.
    pub(super) fn to_image(&self) -> Result<Image> {
        let expected = "an array in place of a picture runs from 0 to 1";
        self.check(|value| (0.0..=1.0).contains(&value), expected)?;
        let mut image = Image::new(self.shape[1], self.shape[0]);
        image.as_mut().par_iter_mut().enumerate().for_each(|(nth, pixel)| {
            *pixel = (self.value(nth) * f64::from(PATTERN_MAX) + 0.5) as u16;
        });
        Ok(image)
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Array{}", shape_text(&self.shape))
    }
}
