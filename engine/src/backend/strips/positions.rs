//! Reading, writing and stirring positions by their indices in the whole world.

use std::ops::Range;

use super::Strips;
use super::halo::{Parcel, Words};
use super::request::{Reply, Request, outputs};
use crate::backend::cpu::stir_rows;
use crate::backend::slots;
use crate::common::error::Result;
use crate::model::declared::kernel::Plane;
use crate::model::declared::plane_layout::PlaneLayout;
use crate::model::layout::{Occupancy, RESERVED_SLOTS};
use crate::model::planes::{Planes, Scratch};
use crate::model::rules::stencil::Bounds;
use crate::model::rules::stir::mirror;

/// The positions that are stirred at a time, with their mirror positions.
const STIRRED_AT_ONCE: u32 = 1 << 20;

/// The part of a range of indices that one strip owns.
struct Piece {
    strip: usize,
    /// In the world, and in the strip.
    indices: Range<usize>,
    local: Range<usize>,
}

impl Strips {
    fn pieces(&self, indices: Range<usize>) -> Vec<Piece> {
        let pieces = self.strips.iter().enumerate().filter_map(|(strip, world)| {
            let owned = world.indices_of(world.owned());
            let indices = indices.start.max(owned.start)..indices.end.min(owned.end);
            let first = world.index_at([0, world.own_top]) + (indices.start - owned.start);
            let local = first..first + indices.len();
            (!indices.is_empty()).then_some(Piece { strip, indices, local })
        });
        pieces.collect()
    }

    async fn read_pieces(
        &mut self,
        indices: Range<usize>,
        request: impl Fn(Range<usize>) -> Request,
    ) -> Result<Vec<Reply>> {
        let requests = self.pieces(indices).into_iter().map(|own| (own.strip, request(own.local)));
        self.team.ask(requests.collect()).await
    }

    pub async fn read_ranges(&mut self, ranges: &[Range<usize>]) -> Result<Planes> {
        let pieces: Vec<_> = ranges.iter().flat_map(|own| self.pieces(own.clone())).collect();
        let runs = pieces.chunk_by(|a, b| a.strip == b.strip);
        let requests =
            runs.map(|run| (run[0].strip, run.iter().map(|own| own.local.clone()).collect()));
        let mut all = Planes::new(0, PlaneLayout { scratch: 0, ..self.layout });
        for (strip, ranges) in requests.collect::<Vec<_>>() {
            let replies = self.team.ask(vec![(strip, Request::ReadRanges(ranges))]).await?;
            outputs!(replies, Planes).for_each(|part| all.append(*part));
        }
        Ok(all)
    }

    pub async fn read_planes_into(
        &mut self,
        planes: &[Plane],
        indices: Range<usize>,
        copy: &mut Planes,
    ) -> Result<()> {
        let replies =
            self.read_pieces(indices, |own| Request::ReadPlanes(planes.to_vec(), own)).await?;
        *copy = Planes::new(0, self.layout);
        outputs!(replies, Planes).for_each(|part| copy.append(*part));
        Ok(())
    }

    pub async fn read_scratch(&mut self, indices: Range<usize>) -> Result<Scratch> {
        let mut all = Scratch::default();
        for part in outputs!(self.read_pieces(indices, Request::ReadScratch).await?, Scratch) {
            all.intents.extend(part.intents);
            all.amounts.extend(part.amounts);
            all.claims.extend(part.claims);
        }
        Ok(all)
    }

    /// Gets the species of some cells from their homes, and numbers them afresh to fit occupancy.
    async fn pack(&mut self, mut planes: Planes) -> Result<Parcel> {
        let homes = slots::distinct(planes.occupancy.len(), |offset| planes.slot(offset) as u32);
        let (own, wide): (Vec<_>, _) =
            ((RESERVED_SLOTS..).take(homes.len()).collect(), std::mem::take(&mut planes.slots));
        let slot_at = |cell: Occupancy, offset| wide.get(offset).copied().unwrap_or(cell.slot());
        slots::renumber(&mut planes.occupancy, [&homes, &own], slot_at);
        let migrants = self.borrow_species(&homes).await?;
        Ok(Parcel { words: Words::OnHost(planes.into()), slots: own, homes, migrants })
    }

    pub async fn write_positions(&mut self, start: usize, excerpt: &Planes) -> Result<()> {
        (self.halos_are_current, self.colours_are_sent) = (false, false);
        let mut requests = Vec::new();
        for Piece { strip, indices, local } in self.pieces(start..start + excerpt.positions()) {
            let offsets = indices.start - start..indices.end - start;
            let parcel = self.pack(excerpt.copy_ranges(&[offsets])).await?;
            requests.push((strip, Request::Import(vec![(local.start, parcel)])));
        }
        self.team.ask(requests).await.map(drop)
    }

    /// Stirring joins rows that are far apart. Unless one strip has them all, they come to this host, a
    /// band and its mirror image at a time.
    pub async fn stir(&mut self, key: [u32; 4]) -> Result<()> {
        let (world, bounds @ Bounds { top, height, .. }) = (self.world, self.stencil.bounds);
        self.halos_are_current = false;
        let first = self.owner_of(top);
        if top + height <= self.strips[first].owned().end {
            return self.team.ask(vec![(first, Request::Stir(key))]).await.map(drop);
        }
        let mirrored = |y| mirror(key, 1, y, &bounds);
        let upper: Vec<_> = (0..height).filter(|&y| y <= mirrored(y)).collect();
        for band in upper.chunks(STIRRED_AT_ONCE.div_ceil(world.pitch) as usize) {
            let mut lines: Vec<_> = band.iter().flat_map(|&y| [y, mirrored(y)]).collect();
            lines.sort_unstable();
            lines.dedup();
            let runs = lines.chunk_by(|&a, &b| a + 1 == b);
            let ranges: Vec<_> = runs
                .map(|run| world.indices_of(top + run[0]..top + run[0] + run.len() as u32))
                .collect();
            let mut planes = self.read_ranges(&ranges).await?;

            // Like a variable, a slot goes with its cell.
            planes.variables.push(std::mem::take(&mut planes.slots));
            let (stirred, mut rows) = (planes.state_planes(), Vec::new());
            rows.resize_with(height as usize, || None);
            for (&y, row) in lines.iter().zip(planes.whole().divided(world.pitch as usize)) {
                rows[y as usize] = Some(row);
            }
            stir_rows((&world, &self.stencil, key), stirred, rows);
            planes.slots = planes.variables.pop().unwrap_or_default();

            let mut done = 0;
            for indices in ranges {
                let offsets = done..done + indices.len();
                done = offsets.end;
                self.write_positions(indices.start, &planes.copy_ranges(&[offsets])).await?;
            }
        }
        Ok(())
    }
}
