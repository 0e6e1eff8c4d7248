//! The pyramid of aggregates that views are drawn from, so that their cost follows the pixels.
//!
//! Its base sums 4×4 positions, and each level above sums 2×2 nodes of the one beneath.

pub mod colour;
pub mod lens;
#[cfg(test)]
mod tests;
pub mod tints;
mod view;

use std::ops::Range;

use gigaplate_runtime::{Buffer, Gpu};

use self::lens::Lens;
pub use self::view::{Legend, View};
use crate::common::error::Result;
use crate::common::size::Size;
use crate::common::wgsl::{constants, shared_struct};

constants! { constants_wgsl:
    BASE_BLOCK = 4;
    /// A larger block's nutrient could overflow a word.
    TOP_BLOCK = 1024;

    /// What a frame's pixels hold, as in [`Detail`](crate::Detail).
    COLOUR = 0;
    VIGOUR = 1;
    ANATOMY = 2;
}

pub const MOST_LAYERS: usize = 4;

shared_struct! {
    /// The blocks of a level that a layer shows, and where among the pixels they go.
    Frame {
        left: u32,
        top: u32,
        width: u32,
        height: u32,
        start: u32,
        pitch: u32,
        detail: u32,
        padding: u32,
    }
}

impl Frame {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..(self.start + self.pitch * self.height) as usize
    }
}

/// One drawing.
pub(crate) struct Job {
    pub lens: Lens,
    pub builds_pyramid: bool,
    pub layers: Vec<(Level, Frame)>,
}

impl Job {
    /// Its pixels.
    pub fn len(&self) -> usize {
        self.layers.last().map_or(0, |(_, frame)| frame.range().end)
    }
}

/// Pixels as words, with red in the low byte.
#[derive(Debug)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub enum Pixels {
    /// From the CPU backend.
    Host(#[cfg_attr(feature = "wire", serde(with = "crate::common::wire"))] Vec<u32>),
    /// From a GPU, where they still are.
    #[cfg_attr(feature = "wire", serde(skip))]
    Device(Gpu, Buffer<u32>),
}

impl Pixels {
    /// Brings them to the host.
    pub async fn read(self) -> Result<Vec<u32>> {
        match self {
            Self::Host(pixels) => Ok(pixels),
            Self::Device(gpu, pixels) => Ok(gpu.read(&pixels).await?),
        }
    }
}

shared_struct! {
    /// Sums over a block of positions.
    Node {
        /// Cells, and the red, green and blue of their colours: the species mix.
        life: [u32; 4],
        /// Walls, nutrient, detritus and toxin.
        terrain: [u32; 4],
    }
}

impl Node {
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self {
            life: std::array::from_fn(|nth| self.life[nth] + other.life[nth]),
            terrain: std::array::from_fn(|nth| self.terrain[nth] + other.terrain[nth]),
        }
    }
}

shared_struct! {
    /// The world in square blocks. Those smaller than the base are summed from the planes.
    Level {
        block: u32,
        width: u32,
        height: u32,
        /// Its first node. The level beneath ends there.
        start: u32,
    }
}

impl Level {
    pub fn len(&self) -> usize {
        self.width as usize * self.height as usize
    }
}

/// Every level from single positions up, finest first.
pub fn levels(size: Size) -> impl Iterator<Item = Level> {
    (0..=TOP_BLOCK.ilog2()).scan(0, move |start, power| {
        let block = 1 << power;
        let blocks = size.in_blocks(block);
        let level = Level { block, width: blocks.width(), height: blocks.height(), start: *start };
        *start += if block >= BASE_BLOCK { level.len() as u32 } else { 0 };
        Some(level)
    })
}

/// The levels that the pyramid stores.
pub fn stored_levels(size: Size) -> impl Iterator<Item = Level> {
    levels(size).filter(|level| level.block >= BASE_BLOCK)
}

pub fn node_count(size: Size) -> usize {
    stored_levels(size).map(|level| level.len()).sum()
}
