//! The shape of a world: its size, its edges and the first length of its species table.

use serde::{Deserialize, Serialize};

use crate::common::size::Size;
use crate::common::wgsl::shared_struct;
use crate::model::layout::{MAP_BLOCK, RESERVED_SLOTS};
use crate::model::parameters::Decimal;
use crate::model::rules::tally::STRIPES;

/// A small world has few workgroups to contend, and each copy of the tallies must be read back.
const POSITIONS_PER_STRIPE: u32 = 1 << 15;

shared_struct! {
    /// A world's dimensions, as the rules see them.
    World {
        width: u32,
        height: u32,
        /// The index distance from one row to the next. Rows are padded with zeros to a multiple of
        /// four.
        pitch: u32,
        padded_area: u32,
        walled: u32,
        /// The row of workgroups at which a dispatch starts, when a GPU works in slices.
        first_tile_row: u32,
        /// How many senses and actions the scenario adds to those that genomes have.
        declared_senses: u32,
        declared_actions: u32,
        /// How many of a GPU's copies of the tallies it uses: a power of two.
        stripes: u32,
        padding_a: u32,
        padding_b: u32,
        padding_c: u32,
        /// The highest threshold of each such sense, by its number in a `RuleExtension`.
        threshold_limits: [[u32; 4]; 4],
    }
}

impl World {
    /// `size` must be within [`Size::MAX_SIDE`] and [`Size::MAX_AREA`].
    pub fn new(size: Size, walled: bool) -> Self {
        let pitch = size.width().next_multiple_of(4);
        Self {
            width: size.width(),
            height: size.height(),
            pitch,
            padded_area: pitch * size.height(),
            walled: walled.into(),
            stripes: (pitch * size.height() / POSITIONS_PER_STRIPE)
                .next_power_of_two()
                .min(STRIPES),
            ..Self::default()
        }
    }

    pub fn size(&self) -> Size {
        Size { width: self.width, height: self.height }
    }

    /// Whether a species can have extensions.
    pub fn extends_genomes(&self) -> bool {
        self.declared_senses + self.declared_actions != 0
    }

    /// The size of the environment maps, in blocks.
    pub fn map_size(&self) -> Size {
        self.size().in_blocks(MAP_BLOCK)
    }

    /// The number of a position, which seeds its random draws. Unlike an index, it ignores the
    /// padding of rows.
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
pub(crate) enum InitialSlots {
    Usual,
    Count(u32),
    /// A percentage of the world's positions, plus the reserved slots.
    Percent(Decimal),
}

impl InitialSlots {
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
