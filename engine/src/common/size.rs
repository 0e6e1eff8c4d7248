//! The size of a world or a picture.

use std::fmt;
use std::str::FromStr;

use super::error::{Error, Result};
use super::text::stored_as_text;

/// A width and a height, in positions. It reads and prints as `8192x4096`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Size {
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl Size {
    /// The default world.
    pub const FULL: Self = Self { width: 8192, height: 4096 };
    /// The longest side of any world.
    pub const MAX_SIDE: u32 = 65_536;
    /// The most positions in any world: 2^32, or 2^30 in a browser.
    pub const MAX_AREA: u64 = 1 << if usize::BITS > 32 { 32 } else { 30 };

    /// Any size but zero. Whether it fits is checked when a simulation starts.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        if width == 0 || height == 0 {
            let cause = format!("a {width}x{height} world is empty; the smallest is 1x1");
            return Err(Error::input(cause));
        }
        Ok(Self { width, height })
    }

    /// Positions from west to east.
    pub fn width(self) -> u32 {
        self.width
    }

    /// Positions from north to south.
    pub fn height(self) -> u32 {
        self.height
    }

    /// Width times height.
    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// How many square blocks of this side it takes to cover the size.
    pub(crate) fn in_blocks(self, side: u32) -> Self {
        Self { width: self.width.div_ceil(side), height: self.height.div_ceil(side) }
    }

    /// The same shape, with its longer side at `side`.
    pub(crate) fn scaled_to(self, side: u32) -> Self {
        let longer = u64::from(self.width.max(self.height));
        let scale = |length: u32| ((u64::from(length) * u64::from(side) / longer) as u32).max(1);
        Self { width: scale(self.width), height: scale(self.height) }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sides = text.split_once(['x', 'X', '×']);
        match sides.map(|(width, height)| (width.trim().parse(), height.trim().parse())) {
            Some((Ok(width), Ok(height))) => Self::new(width, height),
            _ => Err(Error::input(format!("{text:?} is not a size; write one like 1024x512"))),
        }
    }
}

stored_as_text!(Size);
