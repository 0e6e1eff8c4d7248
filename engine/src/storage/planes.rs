//! The planes in a snapshot.
//!
//! A block holds one byte of every position, then the next, and so on through the sixteen of the
//! standard planes, and four for each plane of variables and then of fields. Similar bytes then lie
//! together, which compresses far better than whole words.
//!
//! If the table has more slots than occupancy can name, the slots are one more plane, after the fields.

use std::io::Read;
use std::ops::Range;

use bytemuck::cast_slice_mut;
use rayon::prelude::*;

use super::container::{BLOCK_BYTES, Blocks, Reader};
use super::migration;
use crate::common::error::{Result, ensure_valid};
use crate::model::declared::declarations::Declarations;
use crate::model::declared::kernel::Plane;
use crate::model::declared::plane_layout::PlaneLayout;
use crate::model::layout::{Ground, MAX_SLOTS, Occupancy, SEALED, Species, Traits, Vitals, WALL};
use crate::model::planes::{Band, Planes};
use crate::model::world::World;
use crate::simulation::state::CHUNK_POSITIONS;

/// The most positions in a block, as there are with only the standard planes.
const BLOCK_POSITIONS: usize = BLOCK_BYTES / 16;
// Chunks hold whole blocks, so that their size does not show in the file.
const _: () = assert!(CHUNK_POSITIONS.is_multiple_of(BLOCK_POSITIONS));

/// The planes of a block in order, and the positions that it holds.
fn block_shape(chunk: &Planes) -> (Vec<Plane>, usize) {
    let planes: Vec<_> = chunk.state_planes().collect();
    let positions = BLOCK_BYTES / (4 * planes.len()).next_power_of_two();
    (planes, positions)
}

/// What belongs to a cell is zeroed where none lives, so that equal worlds give equal files.
fn shuffle_bytes(mut band: Band<'_>, planes: &[Plane]) -> Vec<u8> {
    let Band { occupancy, vitals, traits, variables, .. } = &mut band;
    let standard: [&mut [u32]; 2] = [cast_slice_mut(vitals), cast_slice_mut(traits)];
    for words in standard.into_iter().chain(variables.iter_mut().map(|words| &mut **words)) {
        words.iter_mut().zip(occupancy.iter()).for_each(|(word, cell)| *word *= cell.alive());
    }
    let mut block = Vec::with_capacity(4 * planes.len() * band.occupancy.len());
    for &plane in planes {
        for shift in [0, 8, 16, 24] {
            block.extend(band.plane(plane).iter().map(|word| (word >> shift) as u8));
        }
    }
    block
}

fn unshuffle_bytes(block: &[u8], mut band: Band<'_>, planes: &[Plane]) {
    let mut bytes = block.chunks(band.occupancy.len());
    for &plane in planes {
        let words = band.plane_mut(plane);
        for (shift, bytes) in [0, 8, 16, 24].into_iter().zip(&mut bytes) {
            words.iter_mut().zip(bytes).for_each(|(word, &byte)| *word |= u32::from(byte) << shift);
        }
    }
}

/// Whether a declared plane holds only levels within their ranges, and only where it may. Kernels
/// are proven safe for no other words.
fn is_valid_plane(
    chunk: &Planes,
    plane: Plane,
    declarations: &Declarations,
    is_padding: impl Fn(usize) -> bool + Sync,
) -> bool {
    let stored: Vec<_> = declarations.stored().filter(|(_, bits)| bits.plane == plane).collect();
    let used = stored.iter().fold(0, |used, (_, bits)| used | bits.mask << bits.shift);
    let words = chunk.plane(plane).par_iter().enumerate().with_min_len(1 << 14);
    words.filter(|&(_, &word)| word != 0).all(|(offset, &word)| {
        let belongs = match plane {
            Plane::Variables(_) => chunk.occupancy[offset].alive() != 0,
            _ => chunk.occupancy[offset].wall() == 0 && !is_padding(offset),
        };
        let mut levels =
            stored.iter().map(|(domain, bits)| (word >> bits.shift & bits.mask, domain));
        belongs && word & !used == 0 && levels.all(|(level, domain)| level <= domain.max_level)
    })
}

/// The rules trust these ranges, and the shaders index the table with a cell's slot unchecked.
fn is_valid_position(
    (cell, _, traits, ground): (Occupancy, Vitals, Traits, Ground),
    slot: usize,
    species: &[Species],
) -> bool {
    match cell.0 {
        WALL => ground.0 == SEALED && slot == 0,
        0 => ground.sealed() == 0 && slot == 0,
        _ => {
            let known = species.get(slot).is_some_and(|species| species.taken != 0);
            known && cell.alive() == 1 && cell.wall() | ground.sealed() == 0 && traits.is_valid()
        }
    }
}

fn has_plane_of_slots(table_length: usize) -> bool {
    table_length > MAX_SLOTS as usize
}

impl Planes {
    /// Gives each cell its slot in a file's table of this length, where such a file has it.
    pub(super) fn store_slots(&mut self, table_length: usize, new_slot: impl Fn(usize) -> u32) {
        let slots = (0..self.occupancy.len()).map(|offset| new_slot(self.slot(offset)));
        let slots: Vec<_> = slots.collect();
        self.slots = Vec::new();
        match has_plane_of_slots(table_length) {
            true => self.fields.push(slots),
            false => (0..).zip(slots).for_each(|(offset, slot)| self.set_slot(offset, slot)),
        }
    }
}

impl Blocks {
    pub fn of_positions(mut chunk: Planes) -> Self {
        let (planes, length) = block_shape(&chunk);
        Self::of(chunk.bands(length).map(|band| shuffle_bytes(band, &planes)))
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
        declarations: &Declarations,
        species: &[Species],
    ) -> Result<Planes> {
        let (start, count) = (indices.start, indices.len());
        let mut chunk =
            Planes::new(count, PlaneLayout { scratch: 0, ..declarations.plane_layout() });
        let has_slots = has_plane_of_slots(species.len());
        chunk.fields.extend(has_slots.then(|| vec![0; count]));
        let (planes, length) = block_shape(&chunk);
        let blocks = self.blocks(4 * planes.len() * count, 4 * planes.len() * length)?;
        chunk
            .bands(length)
            .zip(blocks)
            .for_each(|(band, block)| unshuffle_bytes(&block, band, &planes));
        chunk.slots = chunk.fields.pop_if(|_| has_slots).unwrap_or_default();
        migration::positions(self.format, &mut chunk);
        let is_padding = |offset| (start + offset) as u32 % world.pitch >= world.width;
        let valid = (0..count).into_par_iter().with_min_len(1 << 14).all(|offset| {
            let words @ (cell, _, _, ground) = chunk.words(offset);
            if is_padding(offset) {
                cell.0 | ground.0 == 0 && chunk.slot(offset) == 0
            } else {
                is_valid_position(words, chunk.slot(offset), species)
            }
        });
        ensure_valid(valid, "the cells and the ground")?;
        let mut declared = chunk
            .state_planes()
            .filter(|plane| matches!(plane, Plane::Variables(_) | Plane::Fields(_)));
        let valid = declared.all(|plane| is_valid_plane(&chunk, plane, declarations, is_padding));
        ensure_valid(valid, "the variables and the fields").map(|()| chunk)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Scenario;
    use crate::storage::container::Kind;
    use crate::storage::container::Writer;

    #[test]
    fn slots_that_do_not_fit_occupancy_are_stored_whole() {
        let scenario = Scenario::from_toml("test", "world.size = '4x1'").build().unwrap();
        let mut species = bytemuck::zeroed_vec::<Species>(MAX_SLOTS as usize + 2);
        let (mut chunk, slots) = (Planes::new(4, PlaneLayout::default()), [MAX_SLOTS + 1, 0, 1, 0]);
        for offset in [0, 2] {
            chunk.occupancy[offset] = Occupancy(0).with_alive(1);
            species[slots[offset] as usize].taken = 1;
        }
        chunk.slots = slots.to_vec();
        chunk.store_slots(species.len(), |slot| slot as u32);
        let mut bytes = Vec::new();
        let mut file = Writer::start(Kind::Snapshot, &mut bytes).unwrap();
        file.append(Blocks::of_positions(chunk)).and(file.finish()).unwrap();
        let mut file = Reader::open(Kind::Snapshot, std::io::Cursor::new(bytes)).unwrap();
        let read = file.positions(0..4, &scenario.world(), &scenario.declarations, &species);
        assert_eq!(read.unwrap().slots, slots);
    }

    #[test]
    fn declared_words_must_be_in_range_and_in_place() {
        let text = "[fields.food]\nmax = 100\n[variables.mood]\nmax = 2";
        let declarations = Scenario::from_toml("test", text).build().unwrap().declarations;
        let (cell, wall, space, padding) = (0, 1, 2, 3);
        let is_valid = |plane, offset: usize, word| {
            let mut chunk = Planes::new(4, declarations.plane_layout());
            chunk.occupancy[..2].copy_from_slice(&[Occupancy(0).with_alive(1), Occupancy(WALL)]);
            chunk.plane_mut(plane)[offset] = word;
            is_valid_plane(&chunk, plane, &declarations, |offset| offset == padding)
        };
        let (field, variable) = (Plane::Fields(0), Plane::Variables(0));
        assert!(
            is_valid(field, cell, 100) && is_valid(field, space, 1) && is_valid(variable, cell, 2)
        );
        for (offset, word) in [(space, 101), (space, 128), (wall, 1), (padding, 1)] {
            assert!(!is_valid(field, offset, word), "{word} at {offset}");
        }
        for (offset, word) in [(cell, 3), (cell, 1 << 31), (space, 1)] {
            assert!(!is_valid(variable, offset, word), "{word} at {offset}");
        }
    }
}
