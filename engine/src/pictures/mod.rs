//! Pictures of a world. They are drawn from a pyramid of sums, like a mipmap, so that their cost
//! depends on the pixels and not on the size of the world.
//!
//! Its base sums 4×4 positions, and each level above sums 2×2 nodes of the one beneath.

pub mod bodies;
pub mod clade_colours;
pub mod colour;
pub mod colouring;
pub mod declared;
#[cfg(test)]
mod tests;
mod view;

use std::ops::Range;

use gigaplate_runtime::{Buffer, Gpu};

use self::colouring::Colouring;
pub use self::view::{Legend, View};
use crate::common::error::Result;
use crate::common::wgsl::{constants, shared_struct};
use crate::model::world::World;

constants! { constants_wgsl:
    BASE_BLOCK = 4;
    /// A larger block's nutrient could overflow a word.
    TOP_BLOCK = 1024;

    /// What a layer's pixels hold, as in [`Detail`](crate::viewing::Detail).
    DETAIL_BLOCKS = 0;
    DETAIL_CELLS = 1;
    DETAIL_GROUND = 2;
    DETAIL_POSES = 3;
}

pub const MAX_LAYERS: usize = 4;

shared_struct! {
    /// The blocks of a level that a layer shows, and where among the pixels they go.
    Viewport {
        left: u32,
        top: u32,
        width: u32,
        height: u32,
        /// The index of its first pixel.
        start: u32,
        /// Pixels from one row to the next.
        pitch: u32,
        detail: u32,
        padding: u32,
    }
}

impl Viewport {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..(self.start + self.pitch * self.height) as usize
    }
}

/// What a backend is asked to draw.
#[derive(Clone)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct DrawRequest {
    pub colouring: Colouring,
    /// False if no layer needs the pyramid, or if it is up to date.
    pub builds_pyramid: bool,
    pub layers: Vec<(Level, Viewport)>,
}

impl DrawRequest {
    /// The pixels of all layers, with their padding.
    pub fn len(&self) -> usize {
        self.layers.last().map_or(0, |(_, viewport)| viewport.range().end)
    }
}

/// Pixels as words, with red in the low byte.
#[derive(Debug)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub enum Pixels {
    /// From the CPU backend.
    Host(#[cfg_attr(feature = "wire", serde(with = "crate::common::wire::array"))] Vec<u32>),
    /// From a GPU, in that device's memory.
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
        /// The number of cells, and the sums of their red, green and blue.
        life: [u32; 4],
        /// Walls, and then nutrient, detritus and toxin. In a declared view, the red, green and blue
        /// of the empty ground take the place of those three.
        terrain: [u32; 4],
    }
}

impl Node {
    #[inline(always)]
    pub fn plus(mut self, other: Self) -> Self {
        for nth in 0..4 {
            self.life[nth] += other.life[nth];
            self.terrain[nth] += other.terrain[nth];
        }
        self
    }
}

shared_struct! {
    /// One level of the pyramid: the world in square blocks. Levels finer than the base are not
    /// stored, but summed from the planes when drawn.
    Level {
        block: u32,
        width: u32,
        height: u32,
        /// Its first node. The level beneath ends there.
        start: u32,
    }
}

impl Level {
    /// The index in the pyramid of one of its blocks.
    pub fn node_index(&self, world: &World, [x, y]: [u32; 2]) -> usize {
        (self.start + (y - block_rows(world, self.block).start) * self.width + x) as usize
    }

    pub fn len(&self) -> usize {
        self.width as usize * self.height as usize
    }
}

/// The rows of blocks of this side that touch the own rows of a world or a strip. They are numbered
/// over the whole world.
pub fn block_rows(world: &World, block: u32) -> Range<u32> {
    world.owned().start / block..world.owned().end.div_ceil(block)
}

/// Every level from single positions up, finest first.
pub fn levels(world: &World) -> impl Iterator<Item = Level> {
    (0..=TOP_BLOCK.ilog2()).scan(0, move |start, power| {
        let block = 1 << power;
        let (width, height) = (world.width.div_ceil(block), block_rows(world, block).len() as u32);
        let level = Level { block, width, height, start: *start };
        *start += if block >= BASE_BLOCK { level.len() as u32 } else { 0 };
        Some(level)
    })
}

/// The levels that the pyramid stores.
pub fn stored_levels(world: &World) -> impl Iterator<Item = Level> {
    levels(world).filter(|level| level.block >= BASE_BLOCK)
}

pub fn node_count(world: &World) -> usize {
    stored_levels(world).map(|level| level.len()).sum()
}
