//! The levels of the maps along a row.

use std::ops::Range;

use crate::model::biology::compiled::map_level;
use crate::model::layout::{Environment, FIRST_PATCH, MAP_BLOCK, Seasons};
use crate::model::maps::{Block, Map, Maps, Patch};
use crate::model::rules::Context;

const SIDE: usize = MAP_BLOCK as usize;

/// The levels of some maps at each position of a row. Uniform blocks are recomputed only on
/// entering a new row of blocks.
pub struct EnvironmentRow<'a> {
    maps: &'a Maps,
    included: &'static [Map],
    winter: u32,
    dither: u32,
    row: Vec<[Environment; SIDE]>,
    /// Several rows, end to end.
    joined: Vec<Environment>,
    /// The levels of each uniform block, before they are copied to its positions.
    uniform: Vec<u32>,
    block_row: Option<u32>,
    /// The patches in that row of blocks, each with its column and its map's bit offset in an
    /// [`Environment`].
    patches: Vec<(usize, u32, &'a Patch)>,
}

impl<'a> EnvironmentRow<'a> {
    pub fn new(cx: &Context, maps: &'a Maps, included: &'static [Map]) -> Self {
        let blocks = cx.world.map_size().width() as usize;
        Self {
            maps,
            included,
            winter: cx.tick.winter,
            dither: cx.tick.map_dither,
            row: vec![[Environment(0); SIDE]; blocks],
            joined: Vec::new(),
            uniform: vec![0; blocks],
            block_row: None,
            patches: Vec::new(),
        }
    }

    /// The levels of these rows, which start `pitch` apart.
    #[inline(always)]
    pub fn line(&mut self, rows: &Range<u32>, pitch: u32) -> &[Environment] {
        self.joined.clear();
        for y in rows.clone() {
            self.at(y);
            if rows.len() == 1 {
                return self.row.as_flattened();
            }
            self.joined.extend_from_slice(&self.row.as_flattened()[..pitch as usize]);
        }
        &self.joined
    }

    #[inline(always)]
    pub fn at(&mut self, y: u32) -> &[Environment] {
        let (winter, dither) = (self.winter, self.dither);
        if self.block_row.replace(y / MAP_BLOCK) != Some(y / MAP_BLOCK) {
            self.enter_blocks(y / MAP_BLOCK);
        }
        for &(x, shift, patch) in &self.patches {
            let (line, mut row) = (patch.as_chunks::<SIDE>().0[y as usize % SIDE], self.row[x]);
            for nth in 0..SIDE {
                row[nth].0 =
                    row[nth].0 & !(255 << shift) | map_level(line[nth], winter, dither) << shift;
            }
            self.row[x] = row;
        }
        self.row.as_flattened()
    }

    /// Fills the row from the uniform blocks in this row of blocks, and lists the patches.
    #[inline(always)]
    fn enter_blocks(&mut self, block_row: u32) {
        let (winter, dither, width) = (self.winter, self.dither, self.uniform.len());
        self.uniform.fill(0);
        self.patches.clear();
        for &map in self.included {
            let (grid, shift) = (&self.maps.0[map as usize], 8 * map as u32);
            let words = &grid.parts().0[block_row as usize * width..][..width];
            let mut largest = 0;
            for (uniform, &word) in self.uniform.iter_mut().zip(words) {
                // What this makes of a patch's number is overwritten.
                *uniform |= (map_level(Seasons(word), winter, dither) & 255) << shift;
                largest = word.max(largest);
            }
            if largest >= FIRST_PATCH {
                for (x, block) in grid.row(block_row).enumerate() {
                    if let Block::Varied(patch) = block {
                        self.patches.push((x, shift, patch));
                    }
                }
            }
        }
        for (row, &uniform) in self.row.iter_mut().zip(&self.uniform) {
            *row = [Environment(uniform); _];
        }
    }
}
