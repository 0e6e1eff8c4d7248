//! The parts of the world that commands act on.

use std::ops::{Range, RangeInclusive};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Size;
use crate::pattern::{Field, Pattern, Terrain};
use crate::rules::stencil::Stencil;

/// The positions that meet every condition given, or with `inverted` all the others.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Region {
    /// Within the world.
    pub columns: Range<u32>,
    pub rows: Range<u32>,
    /// A centre and a radius.
    pub disc: Option<([u32; 2], u32)>,
    /// Where a pattern lies within a range.
    pub band: Option<(Pattern, RangeInclusive<u32>)>,
    pub inverted: bool,
}

/// A region laid over one world.
pub(crate) struct Footprint<'a> {
    region: &'a Region,
    field: Option<Field<'a>>,
    /// The rectangle that holds all of it.
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Region {
    pub fn everywhere(size: Size) -> Self {
        Self {
            columns: 0..size.width(),
            rows: 0..size.height(),
            disc: None,
            band: None,
            inverted: false,
        }
    }

    pub fn footprint<'a>(&'a self, terrain: Terrain<'a>) -> Footprint<'a> {
        let size = terrain.size;
        let bound = |axis: usize, lines: &Range<u32>, side: u32| match self.disc {
            _ if self.inverted => 0..side,
            Some((centre, radius)) => {
                lines.start.max(centre[axis].saturating_sub(radius))
                    ..lines.end.min(centre[axis] + radius + 1)
            }
            None => lines.clone(),
        };
        Footprint {
            region: self,
            field: self.band.as_ref().map(|(pattern, _)| Field::new(pattern.clone(), terrain)),
            columns: bound(0, &self.columns, size.width()),
            rows: bound(1, &self.rows, size.height()),
        }
    }
}

impl Footprint<'_> {
    pub fn contains(&self, [x, y]: [u32; 2]) -> bool {
        let Region { columns, rows, disc, band, inverted } = self.region;
        let squared = |length: u32| u64::from(length).pow(2);
        let in_disc = |&([cx, cy], radius): &([u32; 2], u32)| {
            squared(x.abs_diff(cx)) + squared(y.abs_diff(cy)) <= squared(radius)
        };
        let in_band = |(field, (_, band)): (&Field<'_>, &(_, RangeInclusive<u32>))| {
            band.contains(&field.at([x, y]))
        };
        let meets_all = columns.contains(&x)
            && rows.contains(&y)
            && disc.as_ref().is_none_or(in_disc)
            && self.field.as_ref().zip(band.as_ref()).is_none_or(in_band);
        meets_all != *inverted
    }

    pub fn stencil(&self) -> Stencil {
        let Region { disc, band, inverted, .. } = self.region;
        let fills_its_rectangle = disc.is_none() && band.is_none() && !inverted;
        Stencil::new(
            &self.columns,
            &self.rows,
            if fills_its_rectangle { Vec::new() } else { self.mask() },
        )
    }

    /// A bit for each position of its rectangle, with each row starting on a word.
    pub fn mask(&self) -> Vec<u32> {
        let stride = self.columns.len().div_ceil(32);
        let mut mask = vec![0; stride * self.rows.len()];
        mask.par_chunks_mut(stride.max(1)).zip(self.rows.clone()).for_each(|(words, y)| {
            for (offset, x) in self.columns.clone().enumerate() {
                words[offset / 32] |= u32::from(self.contains([x, y])) << (offset % 32);
            }
        });
        mask
    }
}
