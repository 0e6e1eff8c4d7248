//! Drawing a world in strips. Each paints its own rows of pixels. Where a row of blocks lies in
//! several, the host paints it from their sums.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Strips;
use super::request::{Request, outputs};
use super::strip::Strip;
use crate::common::error::Result;
use crate::model::rates::HALF;
use crate::pictures::colour::block_pixel;
use crate::pictures::{self, DrawRequest, Level, Node, Pixels, Viewport};

/// What one strip has of a layer.
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub struct LayerPart {
    /// Rows of blocks, numbered over the world.
    rows: Range<u32>,
    pixels: Vec<u32>,
    /// Its sums for each of those rows that it has only a part of.
    partial: Vec<(u32, Vec<Node>)>,
}

impl Strip {
    pub(super) async fn draw(&mut self, request: DrawRequest) -> Result<Vec<LayerPart>> {
        let (world, mut layers, mut start) = (self.world, Vec::new(), 0);
        for &(Level { block, .. }, shown) in &request.layers {
            let own = pictures::block_rows(&world, block);
            let top = shown.top.max(own.start);
            let height = (shown.top + shown.height).min(own.end).saturating_sub(top);
            let viewport = Viewport { top, height, start, pitch: shown.width, ..shown };
            layers.extend(
                pictures::levels(&world).find(|own| own.block == block).zip(Some(viewport)),
            );
            start += shown.width * height;
        }
        let request = DrawRequest { layers, ..request };
        let pixels = self.stepper.draw(&request).await?.read().await?;
        let mut parts = Vec::new();
        for (level, shown) in request.layers {
            let (rows, owned, mut partial) =
                (shown.top..shown.top + shown.height, world.owned(), Vec::new());
            for y in rows.clone() {
                let end = world.whole_height.min((y + 1) * level.block);
                if y * level.block < owned.start || end > owned.end {
                    let first = level.node_index(&world, [shown.left, y]);
                    let nodes =
                        self.stepper.read_nodes(first..first + shown.width as usize).await?;
                    partial.push((y, nodes));
                }
            }
            parts.push(LayerPart { rows, pixels: pixels[shown.range()].to_vec(), partial });
        }
        Ok(parts)
    }
}

impl Strips {
    pub async fn set_clade_colours(&mut self, clade_colours: &[u32]) -> Result<()> {
        (self.clade_colours, self.colours_are_sent) = (clade_colours.into(), false);
        Ok(())
    }

    pub async fn draw(&mut self, request: &DrawRequest) -> Result<Pixels> {
        let (world, colouring) = (self.world, &request.colouring);
        if colouring.needs_clade_colours() && !self.colours_are_sent {
            let colours = self.clade_colours.clone();
            self.ask_each(|_, _| Request::SetCladeColours(colours.clone())).await?;
            self.colours_are_sent = true;
        }
        let replies = self.ask_each(|_, _| Request::Draw(request.clone())).await?;
        let (mut pixels, mut sums) = (vec![0; request.len()], BTreeMap::new());
        let row_of = |shown: &Viewport, y: u32| {
            let start = (shown.start + (y - shown.top) * shown.pitch) as usize;
            start..start + shown.width as usize
        };
        for (nth, part) in
            outputs!(replies, Drawing).flat_map(|parts| parts.into_iter().enumerate())
        {
            let shown = &request.layers[nth].1;
            for (y, row) in part.rows.zip(part.pixels.chunks(shown.width as usize)) {
                pixels[row_of(shown, y)].copy_from_slice(row);
            }
            for (y, nodes) in part.partial {
                let sums =
                    sums.entry((nth, y)).or_insert_with(|| vec![Node::default(); nodes.len()]);
                sums.iter_mut().zip(nodes).for_each(|(sum, node)| *sum = sum.plus(node));
            }
        }
        for ((nth, y), nodes) in sums {
            let (Level { block, .. }, shown) = request.layers[nth];
            for ((x, node), pixel) in (shown.left..).zip(nodes).zip(&mut pixels[row_of(&shown, y)])
            {
                let corner @ [left, top] = [x * block, y * block];
                let area = block.min(world.width - left) * block.min(world.height - top);
                let environment = self.maps.environment(corner, colouring.winter, HALF);
                *pixel = block_pixel(colouring, node, area, environment);
            }
        }
        Ok(Pixels::Host(pixels))
    }
}
