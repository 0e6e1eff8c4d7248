//! Walking the world row by row: bands, the window of three rows, and finding the rare positions.

use std::ops::Range;

use crate::layout::{MAP_BLOCK, Weather};
use crate::rules::compass::{along, steps};
use crate::world::World;

/// Columns worked on at a time, so that every stage of a pass finds its input in the L1 cache.
pub const STRETCH: usize = 256;

/// Rows in one thread's task: whole texels of the maps, and enough positions to be worth a task.
pub fn band_rows(world: &World) -> u32 {
    let for_balance = world.height / (8 * rayon::current_num_threads() as u32);
    for_balance.min(32).max(8192 / world.pitch).max(1).next_multiple_of(MAP_BLOCK)
}

/// The rows that `length` positions from index `start` span.
pub fn rows_of(world: &World, start: usize, length: usize) -> Range<u32> {
    let pitch = world.pitch as usize;
    (start / pitch) as u32..((start + length) / pitch) as u32
}

#[inline(always)]
pub fn stretches(world: &World) -> impl Iterator<Item = Range<usize>> + use<> {
    let width = world.width as usize;
    (0..width).step_by(STRETCH).map(move |start| start..width.min(start + STRETCH))
}

/// The weather at each position of a row, redone only when the row of texels changes.
pub struct WeatherRow<'a> {
    map: &'a [Weather],
    row: Vec<Weather>,
    texel_row: Option<usize>,
}

impl<'a> WeatherRow<'a> {
    pub fn new(world: &World, map: &'a [Weather]) -> Self {
        let row = vec![Weather(0); world.width.next_multiple_of(MAP_BLOCK) as usize];
        Self { map, row, texel_row: None }
    }

    #[inline(always)]
    pub fn at(&mut self, y: u32) -> &[Weather] {
        let texel_row = (y / MAP_BLOCK) as usize;
        if self.texel_row.replace(texel_row) != Some(texel_row) {
            let (blocks, _) = self.row.as_chunks_mut::<{ MAP_BLOCK as usize }>();
            let texels = &self.map[texel_row * blocks.len()..];
            blocks.iter_mut().zip(texels).for_each(|(block, &texel)| *block = [texel; _]);
        }
        &self.row
    }
}

/// Three rows of bytes, each with one more from beyond either end.
pub struct Window {
    rows: [Vec<u8>; 3],
    /// What lies beyond a walled edge.
    outside: u8,
    centre: Option<u32>,
}

impl Window {
    pub fn new(world: &World, outside: u8) -> Self {
        Self {
            rows: std::array::from_fn(|_| vec![0; world.width as usize + 2]),
            outside,
            centre: None,
        }
    }

    /// Moves to row `y`. `fill` writes the bytes of the row that starts at a given index.
    #[inline(always)]
    pub fn centre_on(&mut self, world: &World, y: u32, fill: impl Fn(usize, &mut [u8])) {
        let slides = self.centre.replace(y).is_some_and(|last| last + 1 == y);
        self.rows.rotate_left(1);
        let (width, walled) = (world.width as usize, world.walled != 0);
        for step in if slides { 2..3 } else { 0..3 } {
            let (row, source) = (&mut self.rows[step as usize], along(y, step, world.height));
            if walled && source + 1 != y + step {
                row.fill(self.outside);
                continue;
            }
            fill(world.index_at([0, source]), &mut row[1..=width]);
            (row[0], row[width + 1]) =
                if walled { (self.outside, self.outside) } else { (row[width], row[1]) };
        }
    }

    #[inline(always)]
    pub fn centre(&self, columns: &Range<usize>) -> &[u8] {
        &self.rows[1][1 + columns.start..][..columns.len()]
    }

    /// The neighbours of some columns, in the order of the compass.
    #[inline(always)]
    pub fn rings(&self, columns: &Range<usize>) -> Rings<'_> {
        let mut rings = [&[][..]; 8];
        for (direction, ring) in (0..).zip(&mut rings) {
            let [x, y] = steps(direction).map(|step| step as usize);
            *ring = &self.rows[y][columns.start + x..][..columns.len()];
        }
        Rings(rings)
    }
}

pub struct Rings<'a>([&'a [u8]; 8]);

impl Rings<'_> {
    #[inline(always)]
    pub fn at(&self, nth: usize) -> [u8; 8] {
        let [a, b, c, d, e, f, g, h] = self.0;
        [a[nth], b[nth], c[nth], d[nth], e[nth], f[nth], g[nth], h[nth]]
    }
}

/// The indices of the flags that are set. Flags are 0 or 1.
#[inline(always)]
pub fn flagged<'a>(flags: &[u8; STRETCH], found: &'a mut [u8; STRETCH]) -> &'a [u8] {
    let mut count = 0;
    for (start, flags) in (0..).step_by(64).zip(flags.as_chunks::<64>().0) {
        let mut bits = 0;
        for (byte, eight) in flags.as_chunks::<8>().0.iter().enumerate() {
            // The product gathers the low bit of each byte into its top byte.
            bits |= (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56)
                << (8 * byte);
        }
        while bits != 0 {
            found[count % STRETCH] = (start + bits.trailing_zeros()) as u8;
            count += 1;
            bits &= bits - 1;
        }
    }
    &found[..count]
}
