//! The storage of one map.
//!
//! Most 8×8 blocks of a map are uniform, and store one value. Each of the others has a patch, with
//! a value for each of its 64 positions.

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::common::size::Size;
use crate::model::layout::{FIRST_PATCH, MAP_BLOCK, Seasons};
use crate::model::rules::random::hash_combine;

pub type Patch = [Seasons; (MAP_BLOCK * MAP_BLOCK) as usize];

/// What a block holds.
#[derive(Clone, Copy)]
pub enum Block<'a> {
    Uniform(Seasons),
    Varied(&'a Patch),
}

/// A map. No patch is uniform, and patches are in the order of their blocks, so equal maps have
/// equal bytes.
pub struct Grid {
    /// The map's size, in blocks.
    size: Size,
    /// For each block, its [`Seasons`] if it is uniform, or else [`FIRST_PATCH`] plus the index of
    /// its patch.
    blocks: Vec<u32>,
    patches: Vec<Patch>,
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
    pub fn at(&self, [x, y]: [u32; 2]) -> Seasons {
        match self.unpack(self.blocks[(y / MAP_BLOCK * self.size.width() + x / MAP_BLOCK) as usize])
        {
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

    /// The map's part of the state hash.
    pub fn digest(&self) -> u64 {
        *self.digest.get_or_init(|| {
            let words = self.blocks.iter().chain(bytemuck::cast_slice(&self.patches));
            words.map(|&word| u64::from(word)).fold(0, hash_combine)
        })
    }
}
