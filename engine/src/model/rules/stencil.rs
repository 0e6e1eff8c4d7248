//! The positions that a command or a survey acts on.

use std::ops::Range;

use crate::common::wgsl::shared_struct;
use crate::model::world::World;

shared_struct! {
    /// A rectangle within the world.
    Bounds {
        left: u32,
        top: u32,
        width: u32,
        height: u32,
        /// Whether a mask picks among its positions.
        masked: u32,
        padding_a: u32,
        padding_b: u32,
        padding_c: u32,
    }
}

/// A rectangle, and which of its positions count.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Stencil {
    pub bounds: Bounds,
    /// A bit for each position, with each row starting on a word. If it is empty, all positions
    /// count.
    #[cfg_attr(feature = "ranks", serde(with = "crate::common::wire::array"))]
    pub mask: Vec<u32>,
}

impl Stencil {
    pub fn new(columns: &Range<u32>, rows: &Range<u32>, mask: Vec<u32>) -> Self {
        if columns.is_empty() || rows.is_empty() {
            return Self::default();
        }
        let bounds = Bounds {
            left: columns.start,
            top: rows.start,
            width: columns.len() as u32,
            height: rows.len() as u32,
            masked: (!mask.is_empty()).into(),
            ..Bounds::default()
        };
        Self { bounds, mask }
    }

    /// Its part in the own rows of a strip, in that strip's coordinates.
    pub fn within(&self, strip: &World) -> Self {
        let (Bounds { left, top, width, height, masked, .. }, owned) = (self.bounds, strip.owned());
        let rows = top.max(owned.start)..(top + height).min(owned.end);
        if rows.is_empty() {
            return Self::default();
        }
        let words = self.word_of([0, rows.start - top])..self.word_of([0, rows.end - top]);
        let (first, mask) =
            (strip.local_row(rows.start), if masked == 0 { &[] } else { &self.mask[words] });
        Self::new(&(left..left + width), &(first..first + rows.len() as u32), mask.to_vec())
    }

    /// Whether it covers this offset into the rectangle.
    #[inline(always)]
    pub fn covers(&self, [x, y]: [u32; 2]) -> bool {
        self.bounds.masked == 0 || self.mask[self.word_of([x, y])] >> (x % 32) & 1 != 0
    }

    /// Takes an offset out of its mask.
    #[inline]
    pub fn remove(&mut self, [x, y]: [u32; 2]) {
        let word = self.word_of([x, y]);
        self.mask[word] &= !(1 << (x % 32));
    }

    /// The coordinates in the world of each position in its mask, in reading order.
    pub fn masked_positions(&self) -> impl Iterator<Item = [u32; 2]> {
        let Bounds { left, top, width, .. } = self.bounds;
        let words = (0..).zip(&self.mask).filter(|&(_, &word)| word != 0);
        words.flat_map(move |(nth, word): (u32, _)| {
            let (x, y) = (nth % width.div_ceil(32) * 32, nth / width.div_ceil(32));
            (0..32)
                .filter(move |bit| word >> bit & 1 != 0)
                .map(move |bit| [left + x + bit, top + y])
        })
    }

    #[inline(always)]
    fn word_of(&self, [x, y]: [u32; 2]) -> usize {
        (y * self.bounds.width.div_ceil(32) + x / 32) as usize
    }
}
