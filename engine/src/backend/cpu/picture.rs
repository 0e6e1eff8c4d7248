//! Drawing the world on the CPU, as a GPU does in `pictures/pyramid.wgsl`.

use std::ops::Range;

use rayon::prelude::*;

use super::CpuStepper;
use crate::model::declared::plane_layout::COLOUR_PLANES;
use crate::model::layout::{Ground, Occupancy, Traits, Vitals};
use crate::model::rates::HALF;
use crate::model::world::World;
use crate::pictures::block_rows;
use crate::pictures::clade_colours::clade_colour;
use crate::pictures::colour::{block_pixel, cell_pixel, ground_pixel, pose_pixel, position_node};
use crate::pictures::colouring::{BY_COLOUR_PLANES, Colouring};
use crate::pictures::{self, BASE_BLOCK, DrawRequest, Level, Node, Pixels, Viewport};

/// The rows or columns of the nth block that are among these lines.
fn span(nth: u32, block: u32, lines: Range<u32>) -> Range<u32> {
    lines.start.max(nth * block)..lines.end.min((nth + 1) * block)
}

/// The columns and the rows of a block in the planes, or of as much of it as they own.
#[inline(always)]
fn extent(world: &World, block: u32, [x, y]: [u32; 2]) -> [Range<u32>; 2] {
    let (owned, rows) = (world.owned(), span(y, block, world.owned()));
    let local = |row| row - owned.start + world.own_top;
    [span(x, block, 0..world.width), local(rows.start)..local(rows.end)]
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
    pub fn set_clade_colours(&mut self, clade_colours: &[u32]) {
        self.clade_colours = clade_colours.to_vec();
    }

    /// The words of a position. A declared view has its colours in place of the last two.
    #[inline(always)]
    fn words_to_draw(
        &self,
        colouring: &Colouring,
        at: [u32; 2],
    ) -> (Occupancy, Vitals, Traits, Ground) {
        let (planes, index) = (&self.planes, self.cx.world.index_at(at));
        if colouring.kind != BY_COLOUR_PLANES {
            return planes.words(index);
        }
        let [cell, ground] = COLOUR_PLANES.map(|nth| planes.scratch[usize::from(nth)][index]);
        (planes.occupancy[index], planes.vitals[index], Traits(cell), Ground(ground))
    }

    #[inline(always)]
    fn sum_positions(&self, colouring: &Colouring, block: u32, at: [u32; 2]) -> Node {
        let [columns, rows] = extent(&self.cx.world, block, at);
        sum(
            columns,
            rows,
            #[inline(always)]
            |x, y| {
                let words = self.words_to_draw(colouring, [x, y]);
                position_node(colouring, words, &self.table.species, &self.clade_colours)
            },
        )
    }

    fn build_pyramid(&mut self, colouring: &Colouring) {
        let (world, mut pyramid) = (self.cx.world, std::mem::take(&mut self.pyramid));
        pyramid.resize(pictures::node_count(&world), Node::default());
        let mut beneath = None::<Level>;
        for level in pictures::stored_levels(&world) {
            let first = block_rows(&world, level.block).start;
            let (built, nodes) = pyramid.split_at_mut(level.start as usize);
            fill(&mut nodes[..level.len()], [level.width; 2], |[x, y]| match beneath {
                None => self.sum_positions(colouring, level.block, [x, first + y]),
                Some(Level { block, width, start, .. }) => {
                    let rows = block_rows(&world, block);
                    let node_at = |x, y| built[(start + (y - rows.start) * width + x) as usize];
                    sum(span(x, 2, 0..width), span(first + y, 2, rows.clone()), node_at)
                }
            });
            beneath = Some(level);
        }
        self.pyramid = pyramid;
    }

    fn pixel(
        &self,
        colouring: &Colouring,
        level: &Level,
        viewport: &Viewport,
        at: [u32; 2],
    ) -> u32 {
        let (world, block) = (&self.cx.world, level.block);
        let [columns, rows] = extent(world, block, at);
        let (corner, area) = ([columns.start, rows.start], columns.len() * rows.len());
        let environment = self.maps.environment(corner, colouring.winter, HALF);
        if block >= BASE_BLOCK {
            let node = self.pyramid[level.node_index(world, at)];
            return block_pixel(colouring, node, area as u32, environment);
        }
        let node = self.sum_positions(colouring, block, at);
        if block > 1 {
            return block_pixel(colouring, node, area as u32, environment);
        }
        let words @ (_, vitals, ..) = self.words_to_draw(colouring, corner);
        match viewport.detail {
            pictures::DETAIL_GROUND => ground_pixel(colouring, words, environment),
            pictures::DETAIL_POSES => pose_pixel(
                ground_pixel(colouring, words, environment),
                self.planes.scratch[usize::from(COLOUR_PLANES[0])][world.index_at(corner)],
            ),
            pictures::DETAIL_CELLS => cell_pixel(colouring, node, vitals, environment),
            _ => block_pixel(colouring, node, 1, environment),
        }
    }

    pub fn draw(&mut self, request: &DrawRequest) -> Pixels {
        let colouring = &request.colouring;
        if colouring.needs_clade_colours() {
            self.clade_colours.resize(self.slots(), 0);
            let slots = (0..self.slots() as u32).into_par_iter();
            self.clade_colours = slots
                .map(|slot| clade_colour(colouring, &self.table.origins, &self.clade_colours, slot))
                .collect();
        }
        if request.builds_pyramid {
            self.build_pyramid(colouring);
        }
        let mut pixels = vec![0; request.len()];
        for (level, viewport) in &request.layers {
            fill(&mut pixels[viewport.range()], [viewport.width, viewport.pitch], |[x, y]| {
                self.pixel(colouring, level, viewport, [viewport.left + x, viewport.top + y])
            });
        }
        Pixels::Host(pixels)
    }

    pub fn read_nodes(&self, indices: Range<usize>) -> Vec<Node> {
        self.pyramid[indices].to_vec()
    }
}
