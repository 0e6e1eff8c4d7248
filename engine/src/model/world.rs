//! The shape of a world or of a strip of it, and the first length of its species table.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::common::size::Size;
use crate::common::wgsl::shared_struct;
use crate::model::layout::{MAP_BLOCK, RESERVED_SLOTS};
use crate::model::parameters::Decimal;
use crate::model::rules::tally::STRIPES;

/// A small world has few workgroups to contend, and each copy of the tallies must be read back.
const POSITIONS_PER_STRIPE: u64 = 1 << 15;

shared_struct! {
    /// The dimensions of a world, or of one strip of it with its halos, as the rules see them.
    ///
    /// A row is counted from the top of the planes, and a *whole row* from the top of the world.
    World {
        width: u32,
        height: u32,
        /// The index distance from one row to the next. Rows are padded with zeros to a multiple of
        /// four.
        pitch: u32,
        /// For a shader. It wraps at 2^32, which no strip reaches.
        padded_area: u32,
        walled: u32,
        /// The row of workgroups at which a dispatch starts, when a GPU works in slices.
        first_tile_row: u32,
        /// How many senses and actions the scenario adds to those that genomes have.
        declared_senses: u32,
        declared_actions: u32,
        /// How many of a GPU's copies of the tallies it uses: a power of two.
        stripes: u32,
        whole_height: u32,
        /// The whole row of row 0.
        top: u32,
        /// The rows between the halos. Only what happens in those is counted.
        own_top: u32,
        own_bottom: u32,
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
        let (width, height, walled) = (size.width(), size.height(), walled.into());
        let pitch = width.next_multiple_of(4);
        Self { width, pitch, walled, whole_height: height, own_bottom: height, ..Self::default() }
            .with_height(height)
    }

    fn with_height(self, height: u32) -> Self {
        let stripes = u64::from(self.pitch) * u64::from(height) / POSITIONS_PER_STRIPE;
        let stripes = (stripes as u32).next_power_of_two().min(STRIPES);
        Self { height, padded_area: self.pitch.wrapping_mul(height), stripes, ..self }
    }

    /// The strip that owns these rows. Its lower halo has one more row if that gives its height the
    /// parity of the world's, which the ground's blocks depend on.
    pub fn strip(&self, rows: Range<u32>, halo: u32) -> Self {
        let own_bottom = halo + rows.end - rows.start;
        let top = (rows.start + self.height - halo) % self.height;
        Self { top, own_top: halo, own_bottom, ..*self }
            .with_height(own_bottom + halo + (own_bottom + halo + self.height) % 2)
    }

    pub fn is_strip(&self) -> bool {
        self.own_top != 0
    }

    pub fn own_rows(&self) -> Range<u32> {
        self.own_top..self.own_bottom
    }

    /// [`Self::own_rows`], as whole rows.
    pub fn owned(&self) -> Range<u32> {
        let first = self.whole_row(self.own_top);
        first..first + self.own_bottom - self.own_top
    }

    #[inline(always)]
    pub fn whole_row(&self, y: u32) -> u32 {
        (self.top + y).min((self.top + y).wrapping_sub(self.whole_height))
    }

    /// Undoes [`Self::whole_row`].
    pub fn local_row(&self, whole_row: u32) -> u32 {
        (whole_row + self.whole_height - self.top) % self.whole_height
    }

    /// The length of a plane.
    pub fn plane_length(&self) -> usize {
        self.index_at([0, self.height])
    }

    /// The indices of these rows.
    pub fn indices_of(&self, rows: Range<u32>) -> Range<usize> {
        self.index_at([0, rows.start])..self.index_at([0, rows.end])
    }

    /// The positions of the whole world.
    pub fn whole_area(&self) -> u64 {
        u64::from(self.width) * u64::from(self.whole_height)
    }

    /// The row at which the ground's blocks start, if in the whole world they start at `block_y`. An
    /// odd height leaves the row before it unpaired. Where the world's unpaired row is not in a strip,
    /// the strip's is the outermost of a halo.
    pub fn first_block_row(&self, block_y: u32) -> u32 {
        match self.local_row(block_y) {
            row if self.height % 2 == 1 && row <= self.height => row % self.height,
            row => (self.whole_height - row) % 2,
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
        self.whole_row(y) * self.width + x
    }

    /// Undoes [`Self::position_at`].
    pub fn coordinates_of(&self, position: u32) -> [u32; 2] {
        [position % self.width, self.local_row(position / self.width)]
    }

    #[inline(always)]
    pub fn index_at(&self, [x, y]: [u32; 2]) -> usize {
        y as usize * self.pitch as usize + x as usize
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
