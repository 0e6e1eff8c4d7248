//! The storage of one map.
//!
//! Most 8×8 blocks of a map are uniform, and store one value. Each of the others has a patch, with
//! a value for each of its 64 positions.

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::common::size::Size;
use crate::model::layout::{FIRST_PATCH, MAP_BLOCK, Seasons};
use crate::model::rules::random::hash_combine;
use crate::model::world::World;

pub type Patch = [Seasons; (MAP_BLOCK * MAP_BLOCK) as usize];

/// What a block holds.
#[derive(Clone, Copy)]
pub enum Block<'a> {
    Uniform(Seasons),
    Varied(&'a Patch),
}

/// A map. No patch is uniform, and patches are in the order of their blocks, so equal maps have
/// equal bytes.
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub struct Grid {
    /// The map's size, in blocks.
    size: Size,
    /// For each block, its [`Seasons`] if it is uniform, or else [`FIRST_PATCH`] plus the index of
    /// its patch.
    #[cfg_attr(feature = "ranks", serde(with = "crate::common::wire::array"))]
    blocks: Vec<u32>,
    #[cfg_attr(feature = "ranks", serde(with = "crate::common::wire::array"))]
    patches: Vec<Patch>,
    #[cfg_attr(feature = "ranks", serde(skip))]
    digest: OnceLock<u64>,
}

/// What becomes of a block.
#[expect(clippy::large_enum_variant, reason = "each is used at once, and never stored")]
pub enum BlockChange {
    Keep,
    Fill(Seasons),
    Replace(Patch),
}

impl Block<'_> {
    pub fn patch(self) -> Patch {
        match self {
            Self::Uniform(seasons) => [seasons; _],
            Self::Varied(patch) => *patch,
        }
    }
}

impl Grid {
    /// A map whose blocks are all uniform.
    pub fn of_blocks(size: Size, values: impl Iterator<Item = Seasons>) -> Self {
        let blocks = values.take(size.area() as usize).map(|seasons| seasons.0).collect();
        Self::of_parts(size, blocks, Vec::new())
    }

    /// Undoes [`Self::parts`].
    pub fn of_parts(size: Size, blocks: Vec<u32>, patches: Vec<Patch>) -> Self {
        Self { size, blocks, patches, digest: OnceLock::new() }
    }

    pub fn parts(&self) -> (&[u32], &[Patch]) {
        (&self.blocks, &self.patches)
    }

    pub fn values(&self) -> impl Iterator<Item = Seasons> {
        let uniform =
            self.blocks.iter().filter(|&&word| word < FIRST_PATCH).map(|&word| Seasons(word));
        uniform.chain(self.patches.as_flattened().iter().copied())
    }

    #[inline(always)]
    fn unpack(&self, word: u32) -> Block<'_> {
        match word.checked_sub(FIRST_PATCH) {
            None => Block::Uniform(Seasons(word)),
            Some(number) => Block::Varied(&self.patches[number as usize]),
        }
    }

    /// The nth row of blocks.
    #[inline(always)]
    pub fn row(&self, nth: u32) -> impl Iterator<Item = Block<'_>> {
        let width = self.size.width() as usize;
        self.blocks[nth as usize * width..][..width].iter().map(|&block| self.unpack(block))
    }

    #[inline(always)]
    fn block(&self, [x, y]: [u32; 2]) -> Block<'_> {
        self.unpack(self.blocks[(y / MAP_BLOCK * self.size.width() + x / MAP_BLOCK) as usize])
    }

    #[inline(always)]
    pub fn at(&self, [x, y]: [u32; 2]) -> Seasons {
        match self.block([x, y]) {
            Block::Uniform(seasons) => seasons,
            Block::Varied(patch) => patch[(y % MAP_BLOCK * MAP_BLOCK + x % MAP_BLOCK) as usize],
        }
    }

    /// A copy with `change` applied to each block. It is given the block's top left corner.
    pub fn changed(&self, change: impl Fn([u32; 2], Block<'_>) -> BlockChange + Sync) -> Self {
        let rows = (0..self.size.height()).into_par_iter().map(|y| {
            let mut patches = Vec::new();
            let pack = |(x, block): (u32, Block<'_>)| {
                let patch = match (change([x * MAP_BLOCK, y * MAP_BLOCK], block), block) {
                    (BlockChange::Keep, Block::Uniform(seasons))
                    | (BlockChange::Fill(seasons), _) => {
                        return Some(seasons);
                    }
                    (BlockChange::Keep, Block::Varied(&patch))
                    | (BlockChange::Replace(patch), _) => patch,
                };
                let uniform = patch.iter().all(|&seasons| seasons == patch[0]);
                patches.extend((!uniform).then_some(patch));
                uniform.then_some(patch[0])
            };
            ((0..).zip(self.row(y)).map(pack).collect::<Vec<_>>(), patches)
        });
        let (blocks, patches): (Vec<_>, Vec<_>) = rows.unzip();
        let mut numbers = FIRST_PATCH..=u32::MAX;
        let number = |uniform: Option<Seasons>| match uniform {
            Some(seasons) => seasons.0,
            None => numbers.next().unwrap_or(u32::MAX),
        };
        let blocks = blocks.into_iter().flatten().map(number).collect();
        Self::of_parts(self.size, blocks, patches.concat())
    }

    /// The part of a whole world's map that lies under a strip and its halos.
    pub fn under(&self, strip: &World) -> Self {
        let blank = Self::of_blocks(strip.map_size(), std::iter::repeat(Seasons(0)));
        blank.changed(|[left, top], _| {
            let first = strip.whole_row(top);
            if first.is_multiple_of(MAP_BLOCK) && first + MAP_BLOCK <= strip.whole_height {
                return match self.block([left, first]) {
                    Block::Uniform(seasons) => BlockChange::Fill(seasons),
                    Block::Varied(&patch) => BlockChange::Replace(patch),
                };
            }
            // Where the world wraps, its blocks need not line up with the strip's.
            BlockChange::Replace(std::array::from_fn(|nth| {
                let (x, y) = (nth as u32 % MAP_BLOCK, nth as u32 / MAP_BLOCK);
                self.at([left + x, (first + y) % strip.whole_height])
            }))
        })
    }

    /// The map's part of the state hash.
    pub fn digest(&self) -> u64 {
        *self.digest.get_or_init(|| {
            let words = self.blocks.iter().chain(bytemuck::cast_slice(&self.patches));
            words.map(|&word| u64::from(word)).fold(0, hash_combine)
        })
    }
}
