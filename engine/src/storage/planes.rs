//! The four planes in a snapshot.
//!
//! A block holds one byte of every position, then the next, and so on through all sixteen. Similar
//! bytes then lie together, which compresses far better than whole words.

use std::io::{Read, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::container::{BLOCK_BYTES, Reader, Writer};
use super::migration;
use crate::common::error::{Result, ensure_valid};
use crate::model::layout::{Ground, Occupancy, SEALED, Species, Traits, Vitals, WALL};
use crate::model::planes::{Band, Planes};
use crate::model::world::World;
use crate::simulation::state::CHUNK_POSITIONS;

const POSITION_BYTES: usize = 16;
const BLOCK_POSITIONS: usize = BLOCK_BYTES / POSITION_BYTES;
// Chunks hold whole blocks, so that their size does not show in the file.
const _: () = assert!(CHUNK_POSITIONS.is_multiple_of(BLOCK_POSITIONS));

fn words<'a>(band: Band<'a>) -> [&'a mut [u32]; 4] {
    use bytemuck::cast_slice_mut as cast;
    [cast(band.occupancy), cast(band.vitals), cast(band.traits), cast(band.ground)]
}

/// Vitals and traits are zeroed where no cell lives, so that equal worlds give equal files.
fn shuffle_bytes(band: Band<'_>) -> Vec<u8> {
    for (cell, (vitals, traits)) in
        band.occupancy.iter().zip(band.vitals.iter_mut().zip(&mut *band.traits))
    {
        (vitals.0, traits.0) = (vitals.0 * cell.alive(), traits.0 * cell.alive());
    }
    let mut block = Vec::with_capacity(POSITION_BYTES * band.occupancy.len());
    for plane in words(band) {
        for shift in [0, 8, 16, 24] {
            block.extend(plane.iter().map(|word| (word >> shift) as u8));
        }
    }
    block
}

fn unshuffle_bytes(block: &[u8], band: Band<'_>) {
    let mut bytes = block.chunks(band.occupancy.len());
    for plane in words(band) {
        for (shift, bytes) in [0, 8, 16, 24].into_iter().zip(&mut bytes) {
            plane.iter_mut().zip(bytes).for_each(|(word, &byte)| *word |= u32::from(byte) << shift);
        }
    }
}

/// The rules trust these ranges, and the shaders index the table with a cell's slot unchecked.
fn is_valid_position(
    (cell, _, traits, ground): (Occupancy, Vitals, Traits, Ground),
    species: &[Species],
) -> bool {
    match cell.0 {
        WALL => ground.0 == SEALED,
        0 => ground.sealed() == 0,
        _ => {
            let known = species.get(cell.slot() as usize).is_some_and(|species| species.taken != 0);
            known && cell.alive() == 1 && cell.wall() | ground.sealed() == 0 && traits.is_valid()
        }
    }
}

impl<W: Write> Writer<W> {
    pub fn positions(&mut self, mut chunk: Planes) -> Result<()> {
        self.blocks(chunk.bands(BLOCK_POSITIONS).map(shuffle_bytes))
    }
}

impl<R: Read> Reader<R> {
    /// Refuses a world that the rest of the file is too short to hold, before any is allocated.
    pub fn expect_positions(&self, area: u64) -> Result<()> {
        ensure_valid(
            area.div_ceil(BLOCK_POSITIONS as u64) <= self.blocks_left,
            "the size of its world, which is more than it holds",
        )
    }

    /// Reads and checks the next chunk, which holds the positions at `indices`.
    pub fn positions(
        &mut self,
        indices: Range<usize>,
        world: &World,
        species: &[Species],
    ) -> Result<Planes> {
        let (start, count) = (indices.start, indices.len());
        let blocks = self.blocks(count * POSITION_BYTES, BLOCK_BYTES)?;
        let mut chunk = Planes::new(count);
        chunk
            .bands(BLOCK_POSITIONS)
            .zip(blocks)
            .for_each(|(band, block)| unshuffle_bytes(&block, band));
        migration::positions(self.format, &mut chunk);
        let valid = (0..count).into_par_iter().with_min_len(1 << 14).all(|offset| {
            let words @ (cell, _, _, ground) = chunk.words(offset);
            let padding = (start + offset) as u32 % world.pitch >= world.width;
            if padding { cell.0 | ground.0 == 0 } else { is_valid_position(words, species) }
        });
        ensure_valid(valid, "the cells and the ground").map(|()| chunk)
    }
}
