//! Drawing the world: the twin of `pictures/pyramid.wgsl`.

use std::ops::Range;

use rayon::prelude::*;

use super::CpuStepper;
use crate::model::rates::HALF;
use crate::pictures::colour::{block_pixel, cell_pixel, ground_pixel, position_node};
use crate::pictures::lens::Lens;
use crate::pictures::tints::clade_colour;
use crate::pictures::{self, BASE_BLOCK, Frame, Job, Level, Node, Pixels};

/// The rows or columns of the nth block. The world's edge may cut the last one short.
fn span(nth: u32, block: u32, side: u32) -> Range<u32> {
    nth * block..side.min((nth + 1) * block)
}

#[inline(always)]
fn sum(columns: Range<u32>, rows: Range<u32>, node_at: impl Fn(u32, u32) -> Node) -> Node {
    let mut sum = Node::default();
    for y in rows {
        for x in columns.clone() {
            sum = sum.plus(node_at(x, y));
        }
    }
    sum
}

/// Sets `width` elements of each row.
fn fill<T: Send>(rows: &mut [T], [width, pitch]: [u32; 2], value: impl Fn([u32; 2]) -> T + Sync) {
    rows.par_chunks_mut(pitch as usize).enumerate().for_each(|(y, row)| {
        (0..width).zip(row).for_each(|(x, element)| *element = value([x, y as u32]));
    });
}

impl CpuStepper {
    pub fn set_tints(&mut self, tints: &[u32]) {
        self.tints = tints.to_vec();
    }

    #[inline(always)]
    fn sum_positions(&self, lens: &Lens, block: u32, [x, y]: [u32; 2]) -> Node {
        let world = &self.cx.world;
        sum(span(x, block, world.width), span(y, block, world.height), |x, y| {
            let words = self.planes.words(world.index_at([x, y]));
            position_node(lens, words, &self.table.species, &self.tints)
        })
    }

    fn build_pyramid(&mut self, lens: &Lens) {
        let (size, mut pyramid) = (self.cx.world.size(), std::mem::take(&mut self.pyramid));
        pyramid.resize(pictures::node_count(size), Node::default());
        let mut beneath = None::<Level>;
        for level in pictures::stored_levels(size) {
            let (built, nodes) = pyramid.split_at_mut(level.start as usize);
            fill(&mut nodes[..level.len()], [level.width; 2], |[x, y]| match beneath {
                None => self.sum_positions(lens, level.block, [x, y]),
                Some(Level { width, height, start, .. }) => {
                    let node_at = |x, y| built[(start + y * width + x) as usize];
                    sum(span(x, 2, width), span(y, 2, height), node_at)
                }
            });
            beneath = Some(level);
        }
        self.pyramid = pyramid;
    }

    fn pixel(&self, lens: &Lens, level: &Level, frame: &Frame, [x, y]: [u32; 2]) -> u32 {
        let (world, block) = (&self.cx.world, level.block);
        let weather = self.climate.weather([x * block, y * block], lens.winter, HALF);
        let area = span(x, block, world.width).len() * span(y, block, world.height).len();
        if block >= BASE_BLOCK {
            let node = self.pyramid[(level.start + y * level.width + x) as usize];
            return block_pixel(lens, node, area as u32, weather);
        }
        let node = self.sum_positions(lens, block, [x, y]);
        if block > 1 {
            return block_pixel(lens, node, area as u32, weather);
        }
        let (_, vitals, ..) = self.planes.words(world.index_at([x, y]));
        match frame.detail {
            pictures::DETAIL_GROUND => ground_pixel(lens, node, vitals, weather),
            pictures::DETAIL_CELLS => cell_pixel(lens, node, vitals, weather),
            _ => block_pixel(lens, node, 1, weather),
        }
    }

    pub fn draw(&mut self, request: &Job) -> Pixels {
        let lens = &request.lens;
        if lens.needs_clade_colours() {
            self.tints.resize(self.slots(), 0);
            let slots = (0..self.slots() as u32).into_par_iter();
            self.tints = slots
                .map(|slot| clade_colour(lens, &self.table.origins, &self.tints, slot))
                .collect();
        }
        if request.builds_pyramid {
            self.build_pyramid(lens);
        }
        let mut pixels = vec![0; request.len()];
        for (level, frame) in &request.layers {
            fill(&mut pixels[frame.range()], [frame.width, frame.pitch], |[x, y]| {
                self.pixel(lens, level, frame, [frame.left + x, frame.top + y])
            });
        }
        Pixels::Host(pixels)
    }

    #[cfg(test)]
    pub fn read_pyramid(&self) -> Vec<Node> {
        self.pyramid.clone()
    }
}
