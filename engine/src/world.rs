//! The shape of a world: its size, its edges and the first length of its species table.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::layout::{MAP_BLOCK, RESERVED_SLOTS};
use crate::parameters::Amount;
use crate::text::stored_as_text;
use crate::twin::shared_struct;
use crate::{Error, Result};

/// A width and a height, in positions. It reads and prints as `8192x4096`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Size {
    width: u32,
    height: u32,
}

impl Size {
    /// The default world.
    pub const FULL: Self = Self { width: 8192, height: 4096 };
    /// The longest side of any world.
    pub const MAX_SIDE: u32 = 65_536;
    /// The most positions in any world.
    pub const MAX_AREA: u64 = 1 << 30;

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

shared_struct! {
    /// A world's dimensions, as the rules see them.
    World {
        width: u32,
        height: u32,
        /// Positions from one row to the next. Rows are padded to whole quads, with zeros.
        pitch: u32,
        padded_area: u32,
        walled: u32,
        /// The row of workgroups at which a dispatch starts, when a GPU works in slices.
        first_band: u32,
        padding_a: u32,
        padding_b: u32,
    }
}

impl World {
    /// `size` must be within [`Size::MAX_SIDE`] and [`Size::MAX_AREA`].
    pub fn new(size: Size, walled: bool) -> Self {
        let pitch = size.width.next_multiple_of(4);
        Self {
            width: size.width,
            height: size.height,
            pitch,
            padded_area: pitch * size.height,
            walled: walled.into(),
            ..Self::default()
        }
    }

    pub fn size(&self) -> Size {
        Size { width: self.width, height: self.height }
    }

    /// The size of the environment maps, in blocks.
    pub fn map_size(&self) -> Size {
        self.size().in_blocks(MAP_BLOCK)
    }

    /// Names a position to the random hash, whatever the padding of rows.
    #[inline(always)]
    pub fn position_at(&self, [x, y]: [u32; 2]) -> u32 {
        y * self.width + x
    }

    #[inline(always)]
    pub fn index_at(&self, [x, y]: [u32; 2]) -> usize {
        (y * self.pitch + x) as usize
    }
}

/// How long the species table is at first. It grows as it fills.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Slots {
    Usual,
    Count(u32),
    /// Of the world's positions, beside the reserved slots.
    Percent(Amount),
}

impl Slots {
    pub const MOST: u32 = 1 << 20;

    pub fn for_size(self, size: Size) -> u32 {
        let area = size.area().min(Size::MAX_AREA);
        match self {
            Self::Usual => (area / 128).max(1024) as u32,
            Self::Count(count) => count,
            Self::Percent(percent) => RESERVED_SLOTS + percent.scaled(area, 100).max(1),
        }
        .min(Self::MOST)
    }
}
