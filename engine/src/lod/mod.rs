//! The pyramid of aggregates that views are drawn from, so that their cost follows the pixels.
//!
//! Its base sums 4×4 positions, and each level above sums 2×2 nodes of the one beneath.

pub mod colour;

use serde::{Deserialize, Serialize};

use crate::error::suggestion;
use crate::twin::{constants, shared_struct};
use crate::{Error, Result, Size};

constants! { constants_wgsl:
    BASE_BLOCK = 4;
    /// A larger block's nutrient could overflow a word.
    TOP_BLOCK = 1024;

    FOUNDER_VIEW = View::Founder as u32;
    MARKER_VIEW = View::Marker as u32;
    SPECIES_VIEW = View::Species as u32;
    RESISTANCE_VIEW = View::Resistance as u32;
}

/// What the colour of a cell shows. It reads from its name, such as `life`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum View {
    /// Green lives on light, blue on the ground and red on prey. Lineages differ in shade.
    #[default]
    Life,
    /// The inoculated organism that it descends from.
    Founder,
    /// Its neutral marker.
    Marker,
    /// Its species.
    Species,
    /// Its MIC, from blue through red to pale yellow. Empty ground shows the dose.
    Resistance,
}

impl View {
    pub(crate) const NAMED: [(&str, Self); 5] = [
        ("life", Self::Life),
        ("founder", Self::Founder),
        ("marker", Self::Marker),
        ("species", Self::Species),
        ("resistance", Self::Resistance),
    ];
}

impl std::str::FromStr for View {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let name = name.trim().to_lowercase();
        Self::NAMED.into_iter().find(|(known, _)| *known == name).map(|(_, view)| view).ok_or_else(
            || {
                let hint = suggestion(&name, Self::NAMED.map(|(known, _)| known));
                Error::input(format!("no view is called \"{name}\"; {hint}"))
            },
        )
    }
}

shared_struct! {
    /// The blocks of a level that a picture shows, and how.
    Frame {
        left: u32,
        top: u32,
        width: u32,
        height: u32,
        /// Its place in [`View::NAMED`].
        view: u32,
        padding_a: u32,
        padding_b: u32,
        padding_c: u32,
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
