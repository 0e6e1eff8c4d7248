//! Looking at the world: the twins of `lod/pyramid.wgsl` and of `rules/gauge.wgsl`.

use std::ops::Range;

use rayon::prelude::*;

use super::CpuStepper;
use crate::layout::{Physiology, Weather};
use crate::lod::colour::{node_of, shade};
use crate::lod::{self, BASE_BLOCK, Frame, Level, Node, View};
use crate::rules::gauge::gauge;

/// The lines that the nth block covers, which the end of the side may cut short.
fn span(nth: u32, block: u32, side: u32) -> Range<u32> {
    nth * block..side.min((nth + 1) * block)
}

fn sum(columns: Range<u32>, rows: Range<u32>, node_at: impl Fn(u32, u32) -> Node) -> Node {
    let nodes = rows.flat_map(|y| columns.clone().map(move |x| (x, y)));
    nodes.map(|(x, y)| node_at(x, y)).fold(Node::default(), Node::plus)
}

fn blocks_of(width: u32, height: u32) -> impl IndexedParallelIterator<Item = [u32; 2]> {
    (0..width * height).into_par_iter().map(move |nth| [nth % width, nth / width])
}

impl CpuStepper {
    fn sum_positions(&self, view: View, block: u32, [x, y]: [u32; 2]) -> Node {
        let world = &self.cx.world;
        sum(span(x, block, world.width), span(y, block, world.height), |x, y| {
            let words = self.planes.words(world.index_at([x, y]));
            node_of(view, words, &self.species[words.0.slot() as usize])
        })
    }

    fn build_pyramid(&self, view: View) -> Vec<Node> {
        let size = self.cx.world.size();
        let mut pyramid = vec![Node::default(); lod::node_count(size)];
        let mut beneath = None::<Level>;
        for level in lod::stored_levels(size) {
            let (built, nodes) = pyramid.split_at_mut(level.start as usize);
            nodes.par_iter_mut().zip(blocks_of(level.width, level.height)).for_each(
                |(node, [x, y])| {
                    *node = match beneath {
                        None => self.sum_positions(view, level.block, [x, y]),
                        Some(Level { width, height, start, .. }) => {
                            let node_at = |x, y| built[(start + y * width + x) as usize];
                            sum(span(x, 2, width), span(y, 2, height), node_at)
                        }
                    };
                },
            );
            beneath = Some(level);
        }
        pyramid
    }

    pub fn gauge(&self, band: Frame) -> Vec<f32> {
        let values = blocks_of(band.width, band.height).map(|[x, y]| {
            let (cell, _, traits, _) = self.planes.words(self.cx.world.index_at([x, band.top + y]));
            gauge(
                cell.alive() != 0,
                traits,
                Physiology(self.species[cell.slot() as usize].physiology),
            )
        });
        values.collect::<Vec<_>>().into_flattened()
    }

    pub fn picture(&self, level: Level, frame: Frame) -> Vec<u32> {
        let (world, (_, view)) = (&self.cx.world, View::NAMED[frame.view as usize]);
        let pyramid = (level.block >= BASE_BLOCK).then(|| self.build_pyramid(view));
        let pixel = |[x, y]: [u32; 2]| {
            let node = match &pyramid {
                Some(pyramid) => pyramid[(level.start + y * level.width + x) as usize],
                None => self.sum_positions(view, level.block, [x, y]),
            };
            let area =
                span(x, level.block, world.width).len() * span(y, level.block, world.height).len();
            let [in_summer, _] = self.climate[world.texel_at([x * level.block, y * level.block])];
            shade(view, node, area as u32, Weather(in_summer))
        };
        blocks_of(frame.width, frame.height)
            .map(|[x, y]| pixel([frame.left + x, frame.top + y]))
            .collect()
    }
}
