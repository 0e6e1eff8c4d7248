//! Finding the body that a cell is a part of, by following its links.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::Simulation;
use crate::common::error::{Error, Result};
use crate::model::planes::Planes;
use crate::model::rules::directions::{neighbour, offsets, opposite};

/// The most cells of one body that are followed.
const MAX_CELLS: usize = 1 << 16;
/// The side of the squares that are read from the backend.
const TILE: u32 = 32;

/// Cells that are linked to one root, as the scenario's `[body]` says.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Body {
    /// The position of its root, or of the cell whose parent has gone.
    pub root: [u32; 2],
    /// The root first, and parents before their children. It lists up to 65,536.
    pub cells: Vec<BodyCell>,
    /// The energy in all of them.
    pub energy: u64,
    /// A line for each of the scenario's `[[genes]]` that the root expresses.
    pub genes: Vec<String>,
}

/// One cell of a [`Body`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct BodyCell {
    /// From the root. It goes on past an edge of the world.
    pub offset: [i32; 2],
    /// Its parent's index in [`Body::cells`].
    pub parent: Option<usize>,
}

/// The parts of the world that have been read, by their corners.
type Tiles = HashMap<[u32; 2], Planes>;

impl Simulation {
    /// The body with a cell at this position. There is none unless the scenario declares `[body]`.
    pub async fn body(&mut self, at: [u32; 2]) -> Result<Option<Body>> {
        let tiles = &mut Tiles::new();
        self.check_position(at)?;
        if !self.scenario.has_bodies() || self.link(tiles, at).await?.is_none() {
            return Ok(None);
        }
        // Links may form a loop.
        let (mut root, mut seen) = (at, HashSet::from([at]));
        while let Some(Some(direction)) = self.link(tiles, root).await?
            && let Some(parent) = self.beside(root, direction)
            && self.link(tiles, parent).await?.is_some()
            && seen.len() < MAX_CELLS
            && seen.insert(parent)
        {
            root = parent;
        }
        let (mut cells, mut positions) =
            (vec![BodyCell { offset: [0; 2], parent: None }], vec![root]);
        let (mut done, mut energy) = (0, 0);
        while let Some(&at) = positions.get(done) {
            let (planes, offset) = self.tile(tiles, at).await?;
            energy += u64::from(planes.vitals[offset].energy());
            for direction in 0..8 {
                if let Some(child) = self.beside(at, direction).filter(|&child| child != root)
                    && cells.len() < MAX_CELLS
                    && self.link(tiles, child).await? == Some(Some(opposite(direction)))
                {
                    let offset =
                        [0, 1].map(|n| cells[done].offset[n] + offsets(direction)[n] as i32 - 1);
                    cells.push(BodyCell { offset, parent: Some(done) });
                    positions.push(child);
                }
            }
            done += 1;
        }
        let (planes, offset) = self.tile(tiles, root).await?;
        Ok(Some(Body { root, cells, energy, genes: self.model.anatomy.gene_lines(planes, offset) }))
    }

    /// The position that a click here means. A body is thin, so the click takes a cell beside it.
    #[doc(hidden)]
    pub async fn clicked_position(&mut self, at: [u32; 2]) -> Result<[u32; 2]> {
        self.check_position(at)?;
        if self.scenario.has_bodies() {
            let around = [0, 2, 4, 6, 1, 3, 5, 7].map(|direction| self.beside(at, direction));
            let tiles = &mut Tiles::new();
            for near in [at].into_iter().chain(around.into_iter().flatten()) {
                if self.link(tiles, near).await?.is_some() {
                    return Ok(near);
                }
            }
        }
        Ok(at)
    }

    fn check_position(&self, [x, y]: [u32; 2]) -> Result<()> {
        if x >= self.world.width || y >= self.world.height {
            return Err(Error::input(format!(
                "{x},{y} is outside the {} world",
                self.world.size()
            )));
        }
        Ok(())
    }

    /// A neighbour, unless it lies beyond a walled edge.
    fn beside(&self, at: [u32; 2], direction: u32) -> Option<[u32; 2]> {
        let next = neighbour(&self.world, at, direction);
        let wraps = (0..2).any(|n| next[n] + 1 != at[n] + offsets(direction)[n]);
        (self.world.walled == 0 || !wraps).then_some(next)
    }

    /// For a cell, the direction of its parent if it has one.
    async fn link(&mut self, tiles: &mut Tiles, at: [u32; 2]) -> Result<Option<Option<u32>>> {
        let (planes, offset) = self.tile(tiles, at).await?;
        let is_alive = planes.occupancy[offset].alive() != 0;
        Ok(is_alive.then(|| self.model.anatomy.parent(planes, offset)))
    }

    /// The tile that holds a position, and its offset there.
    async fn tile<'a>(
        &mut self,
        tiles: &'a mut Tiles,
        [x, y]: [u32; 2],
    ) -> Result<(&'a Planes, usize)> {
        let (world, [left, top]) = (self.world, [x, y].map(|line| line / TILE * TILE));
        let width = TILE.min(world.width - left) as usize;
        let planes = match tiles.entry([left, top]) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(missing) => {
                let starts = (top..world.height.min(top + TILE)).map(|y| world.index_at([left, y]));
                let rows: Vec<_> = starts.map(|start| start..start + width).collect();
                missing.insert(self.stepper.read_ranges(&rows).await?)
            }
        };
        Ok((planes, (y - top) as usize * width + (x - left) as usize))
    }
}
