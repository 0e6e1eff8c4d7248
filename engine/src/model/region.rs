//! The parts of the world that commands act on.

use std::ops::{Range, RangeInclusive};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::common::size::Size;
use crate::model::pattern::{Image, PATTERN_MAX, Pattern, PatternSampler, Terrain};
use crate::model::rules::stencil::Stencil;

/// The default band for an image: its darker half.
pub(crate) const DARK: RangeInclusive<u32> = 0..=PATTERN_MAX / 2;

/// The default band for an array: the half that holds `true`.
pub(crate) const BRIGHT: RangeInclusive<u32> = *DARK.end() + 1..=PATTERN_MAX;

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

/// The positions of a region in one world.
pub(crate) struct Footprint<'a> {
    region: &'a Region,
    sampler: Option<PatternSampler>,
    /// Whether it includes every position that the band touches, so that a thin closed line stays
    /// closed.
    pub keeps_lines: bool,
    /// Its bounding rectangle.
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

    /// The columns and the rows of its bounding rectangle.
    pub fn rectangle(&self, size: Size) -> [Range<u32>; 2] {
        let bound = |axis: usize, lines: &Range<u32>, side: u32| match self.disc {
            _ if self.inverted => 0..side,
            Some((centre, radius)) => {
                lines.start.max(centre[axis].saturating_sub(radius))
                    ..lines.end.min(centre[axis] + radius + 1)
            }
            None => lines.clone(),
        };
        [bound(0, &self.columns, size.width()), bound(1, &self.rows, size.height())]
    }

    pub fn footprint(&self, terrain: Terrain<'_>) -> Footprint<'_> {
        let [columns, rows] = self.rectangle(terrain.size);
        Footprint {
            region: self,
            sampler: self
                .band
                .as_ref()
                .map(|(pattern, _)| PatternSampler::new(pattern.clone(), terrain)),
            keeps_lines: false,
            columns,
            rows,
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
        let in_band =
            |(sampler, (_, band)): (&PatternSampler, &(_, RangeInclusive<u32>))| match self
                .keeps_lines
            {
                true => touches(sampler, band, *inverted, [x, y]),
                false => band.contains(&sampler.at([x, y])),
            };
        let meets_all = columns.contains(&x)
            && rows.contains(&y)
            && disc.as_ref().is_none_or(in_disc)
            && self.sampler.as_ref().zip(band.as_ref()).is_none_or(in_band);
        meets_all != *inverted
    }

    /// `Some(true)` if it contains all of a rectangle, `Some(false)` if none of it, and `None` if
    /// that is not quick to tell.
    pub fn covers(&self, columns: Range<u32>, rows: Range<u32>) -> Option<bool> {
        let sides = [(&self.columns, &columns), (&self.rows, &rows)];
        if sides.iter().any(|(own, other)| own.end <= other.start || other.end <= own.start) {
            return Some(false);
        }
        let Region { disc, band, inverted, .. } = self.region;
        let inside =
            sides.iter().all(|(own, other)| own.start <= other.start && other.end <= own.end);
        let is_plain = inside && disc.is_none() && !inverted;
        match band.as_ref().map(|(pattern, _)| pattern) {
            None => is_plain.then_some(true),
            Some(Pattern::Noise { .. } | Pattern::Image(_) | Pattern::Attached(..)) => None,
            // These change along one axis, so one row and one column show it all.
            Some(_) => {
                let corner @ [left, top] = [columns.start, rows.start];
                let mut edges = columns.map(|x| [x, top]).chain(rows.map(|y| [left, y]));
                let first = self.contains(corner);
                (is_plain && edges.all(|at| self.contains(at) == first)).then_some(first)
            }
        }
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

    /// A stencil that has a mask even if it fills its rectangle, so that it can be narrowed.
    pub fn masked_stencil(&self) -> Stencil {
        Stencil::new(&self.columns, &self.rows, self.mask())
    }

    /// A bit for each position of its rectangle, with each row starting on a word.
    fn mask(&self) -> Vec<u32> {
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

/// Whether a band passes through any part of a position, or for an inverted region fills it.
fn touches(
    sampler: &PatternSampler,
    band: &RangeInclusive<u32>,
    inverted: bool,
    at: [u32; 2],
) -> bool {
    if let Some((image, [columns, rows])) = sampler.pixels_at(at) {
        let holds = |(x, y)| {
            band.contains(&image[(x, y)].0[0].into())
                || (*band == DARK && !inverted && is_faint_line(image, x, y))
        };
        let mut pixels = rows.flat_map(|y| columns.clone().map(move |x| (x, y)));
        return if inverted { pixels.all(holds) } else { pixels.any(holds) };
    }
    let (height, (&low, &high)) = (sampler.at(at), (band.start(), band.end()));
    let steps_over = |other: u32| height.min(other) < low && height.max(other) > high;
    band.contains(&height)
        || (!inverted
            && low > 0
            && high < PATTERN_MAX
            && sampler.neighbour_heights(at).into_iter().any(steps_over))
}

/// Whether a pixel is on the middle of a thin line that smoothing has left lighter than half.
fn is_faint_line(image: &Image, x: u32, y: u32) -> bool {
    let own = u32::from(image[(x, y)].0[0]);
    let across = |[dx, dy]: [i32; 2]| {
        let at = |steps: i32| {
            let (x, y) = (x.wrapping_add_signed(steps * dx), y.wrapping_add_signed(steps * dy));
            image.get_pixel_checked(x, y).map_or(own, |pixel| pixel.0[0].into())
        };
        own <= at(-1).min(at(1)) && own + PATTERN_MAX / 8 <= at(-2).min(at(2))
    };
    own <= PATTERN_MAX * 3 / 4 && (across([1, 0]) || across([0, 1]))
}
