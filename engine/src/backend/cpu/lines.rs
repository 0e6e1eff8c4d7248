//! The order in which the standard passes cross a band: line by line, and a chunk at a time.
//!
//! A line is usually one row. In a narrow world it is several rows end to end, with their padding, so
//! that chunks are still full.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::rows::{CHUNK, chunk_at, rows_of, vector_at};
use crate::model::layout::MAP_BLOCK;
use crate::model::rules::Context;
use crate::model::rules::directions::{offsets, wrapped_step};
use crate::model::rules::random::{scatter, scattered_draw};
use crate::model::world::World;

/// The fractional bits of [`Line::reciprocal`]. They make it exact for any narrow line.
const RECIPROCAL_BITS: u32 = 22;

pub struct Lines {
    world: World,
    is_narrow: bool,
    /// How far each position of a narrow line, or of a chunk of a row, is from the first in number,
    /// [scattered](scatter) for draws.
    scattered: Vec<u32>,
}

/// One line. An offset counts its positions, with any padding between its rows.
#[derive(Clone)]
pub struct Line {
    pub rows: Range<u32>,
    /// The index of its first position in the planes, and that position's number.
    pub first: usize,
    position: u32,
    pub length: usize,
    /// One over the pitch, or zero if lines are single rows.
    reciprocal: u32,
}

/// One chunk of a line.
#[derive(Clone, Copy)]
pub struct Lanes<'a> {
    /// The index of its first position in the planes, and in its line.
    pub first: usize,
    pub start: usize,
    pub count: usize,
    pub is_last: bool,
    /// Each lane's scattered position is the sum of these.
    scattered: (u32, &'a [u32; CHUNK]),
}

impl Lines {
    pub fn new(world: World) -> Self {
        let is_narrow = world.width < 4 * CHUNK as u32 && !world.width.is_multiple_of(CHUNK as u32);
        let lanes = 0..CHUNK as u32 + if is_narrow { MAP_BLOCK * world.pitch } else { 0 };
        let offset = |nth| scatter(nth / world.pitch * world.width + nth % world.pitch);
        Self { world, is_narrow, scattered: lanes.map(offset).collect() }
    }

    /// The lines among `length` positions from index `start`.
    #[inline(always)]
    pub fn within(&self, start: usize, length: usize) -> impl Iterator<Item = Line> + use<'_> {
        let (world, rows) = (&self.world, rows_of(&self.world, start, length));
        let (step, reciprocal) = match self.is_narrow {
            true => (MAP_BLOCK, (1_u32 << RECIPROCAL_BITS).div_ceil(world.pitch)),
            false => (1, 0),
        };
        // A line never runs on into a halo, where positions may wrap and nothing is counted.
        let end_of = move |top: u32| {
            let end = rows.end.min(top + step);
            if top < world.own_bottom { end.min(world.own_bottom) } else { end }
        };
        let next = move |&top: &u32| Some(end_of(top)).filter(|&end| end < rows.end);
        std::iter::successors(Some(rows.start), next).map(move |top| {
            let (rows, first) = (top..end_of(top), world.index_at([0, top]));
            let length = (rows.len() - 1) * world.pitch as usize + world.width as usize;
            Line { rows, first, position: world.position_at([0, top]), length, reciprocal }
        })
    }

    #[inline(always)]
    pub fn chunks(&self, line: &Line) -> impl Iterator<Item = Lanes<'_>> + use<'_> {
        let Line { first, position, length, .. } = *line;
        (0..length).step_by(CHUNK).map(
            #[inline(always)]
            move |start| {
                let skipped = if self.is_narrow { 0 } else { start };
                Lanes {
                    first: first + start,
                    start,
                    count: CHUNK.min(length - start),
                    is_last: start + CHUNK >= length,
                    scattered: (
                        scatter(position + skipped as u32),
                        chunk_at(&self.scattered, start - skipped),
                    ),
                }
            },
        )
    }
}

impl Line {
    #[inline(always)]
    pub fn coordinates(&self, world: &World, offset: u32) -> [u32; 2] {
        [offset - self.row(offset) * world.pitch, self.rows.start + self.row(offset)]
    }

    #[inline(always)]
    pub fn position(&self, world: &World, offset: u32) -> u32 {
        self.position.wrapping_add(offset - self.row(offset) * (world.pitch - world.width))
    }

    #[inline(always)]
    fn row(&self, offset: u32) -> u32 {
        (offset * self.reciprocal) >> RECIPROCAL_BITS
    }

    /// Its part of a plane.
    #[inline(always)]
    pub fn of<'a, T>(&self, plane: &'a [T]) -> &'a [T] {
        &plane[self.first..][..self.length]
    }
}

impl Lanes<'_> {
    /// This tick's random word for one purpose at one lane.
    #[inline(always)]
    pub fn draw(&self, cx: &Context, purpose: u32, nth: usize) -> u32 {
        scattered_draw(cx.tick.key, purpose, self.scattered.0.wrapping_add(self.scattered.1[nth]))
    }

    /// Its part of a line's values.
    #[inline(always)]
    pub fn of<'a, T>(&self, line: &'a [T]) -> &'a [T] {
        &line[self.start..][..self.count]
    }
}

/// A byte for each position of a line, and for each of its neighbours.
pub struct Window<'a> {
    lines: &'a Lines,
    /// For a row: the rows above, at and below it, each with an extra byte at either end. For a narrow
    /// line: its rows and the two beside them, as seen from the east, as they are, and from the west.
    bytes: [Vec<u8>; 3],
    /// What lies beyond a walled edge.
    outside: u8,
    centre: Option<u32>,
}

impl<'a> Window<'a> {
    #[inline(always)]
    pub fn new(lines: &'a Lines, outside: u8) -> Self {
        let rows = if lines.is_narrow { MAP_BLOCK + 2 } else { 1 };
        let bytes = vec![0; (rows * lines.world.pitch) as usize + 2 + CHUNK];
        Self { lines, bytes: [bytes.clone(), bytes.clone(), bytes], outside, centre: None }
    }

    /// The index of the row before, at or after `y`, unless it is beyond a walled edge.
    #[inline(always)]
    fn row(&self, y: u32, step: u32) -> Option<usize> {
        let world = &self.lines.world;
        let source = wrapped_step(y, step, world.height);
        (world.walled == 0 || source + 1 == y + step).then(|| world.index_at([0, source]))
    }

    /// The neighbours to the west and the east of a row that has these two ends.
    #[inline(always)]
    fn beyond(&self, [first, last]: [u8; 2]) -> [u8; 2] {
        if self.lines.world.walled != 0 { [self.outside; 2] } else { [last, first] }
    }

    /// Moves to a line. `fill` writes the bytes of the positions from a given index on.
    #[inline(always)]
    pub fn move_to(&mut self, rows: &Range<u32>, fill: impl Fn(usize, &mut [u8])) {
        if self.lines.is_narrow {
            return self.move_to_narrow(rows, fill);
        }
        let slides = self.centre.replace(rows.start).is_some_and(|last| last + 1 == rows.start);
        self.bytes.swap(0, 1);
        self.bytes.swap(1, 2);
        let width = self.lines.world.width as usize;
        for step in if slides { 2..3 } else { 0..3 } {
            let Some(first) = self.row(rows.start, step as u32) else {
                self.bytes[step].fill(self.outside);
                continue;
            };
            fill(first, &mut self.bytes[step][1..=width]);
            let ends = self.beyond([self.bytes[step][1], self.bytes[step][width]]);
            let row = &mut self.bytes[step];
            [row[0], row[width + 1]] = ends;
        }
    }

    #[inline(always)]
    fn move_to_narrow(&mut self, rows: &Range<u32>, fill: impl Fn(usize, &mut [u8])) {
        let world = &self.lines.world;
        let (width, pitch) = (world.width as usize, world.pitch as usize);
        let length = (rows.len() + 2) * pitch;
        for (source, part) in [
            (self.row(rows.start, 0), 0..pitch),
            (self.row(rows.start, 1), pitch..length - pitch),
            (self.row(rows.end - 1, 2), length - pitch..length),
        ] {
            match source {
                Some(first) => fill(first, &mut self.bytes[1][part]),
                None => self.bytes[1][part].fill(self.outside),
            }
        }
        let [west, centre, east] = &mut self.bytes;
        west[1..length].copy_from_slice(&centre[..length - 1]);
        east[..length - 1].copy_from_slice(&centre[1..length]);
        for start in (0..length).step_by(pitch) {
            let ends = self.beyond([self.bytes[1][start], self.bytes[1][start + width - 1]]);
            let [west, _, east] = &mut self.bytes;
            // The padding has no neighbours, so that nothing claims it.
            if width < pitch {
                (west[start + width], east[start + pitch - 1]) = (0, 0);
            }
            [west[start], east[start + width - 1]] = ends;
        }
    }

    /// Moves to a line of a plane of bytes.
    #[inline(always)]
    pub fn move_over(&mut self, rows: &Range<u32>, plane: &[u8]) {
        self.move_to(
            rows,
            #[inline(always)]
            |first, bytes| bytes.copy_from_slice(&plane[first..][..bytes.len()]),
        );
    }

    /// The line's neighbours in this column and row of a 3×3 neighbourhood.
    #[inline(always)]
    fn shifted(&self, [x, y]: [u32; 2]) -> &[u8] {
        let (bytes, offset) =
            if self.lines.is_narrow { (x, y * self.lines.world.pitch) } else { (y, x) };
        &self.bytes[bytes as usize][offset as usize..]
    }

    #[inline(always)]
    fn stepped(&self, lanes: &Lanes<'_>, step: [u32; 2]) -> &[u8; CHUNK] {
        chunk_at(self.shifted(step), lanes.start)
    }

    #[inline(always)]
    pub fn neighbour(&self, offset: usize, direction: u32) -> u8 {
        self.shifted(offsets(direction))[offset]
    }

    #[inline(always)]
    pub fn centre(&self, lanes: &Lanes<'_>) -> &[u8; CHUNK] {
        self.stepped(lanes, [1, 1])
    }

    /// The eight neighbours of each position of a chunk, by direction.
    #[inline(always)]
    pub fn rings(&self, lanes: &Lanes<'_>) -> Rings<'_> {
        let mut rings = [self.centre(lanes); 8];
        for (direction, ring) in (0..).zip(&mut rings) {
            *ring = self.stepped(lanes, offsets(direction));
        }
        Rings(rings)
    }
}

/// A chunk of neighbours for each direction.
pub struct Rings<'a>([&'a [u8; CHUNK]; 8]);

impl Rings<'_> {
    /// The neighbour in each direction. It is a closure, since the compiler would treat an array as
    /// one wide integer and not vectorise.
    #[inline(always)]
    pub fn at(&self, nth: usize) -> impl Fn(usize) -> u8 {
        move |direction| self.0[direction][nth]
    }

    /// For a vector of lanes from `start` on, the neighbour in the direction that the low three bits
    /// of each lane give.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "without LTO a zip is not always inlined")]
    pub fn towards<S: Simd>(&self, simd: S, start: usize, directions: S::u8s) -> S::u8s {
        let mut left = [directions; 8];
        for direction in 0..8 {
            left[direction] = vector_at(simd, self.0[direction], start);
        }
        for bit in [4, 2, 1] {
            let is_clear = (directions & bit as u8).simd_eq(0);
            for direction in 0..bit {
                left[direction] = is_clear.select(left[direction], left[direction + bit]);
            }
        }
        left[0]
    }
}
