//! One map, with a value at every position.
//!
//! Most 8×8 blocks of a map are even, and hold one value. Only the rest have a patch of 64.

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::common::size::Size;
use crate::model::layout::{FIRST_PATCH, MAP_BLOCK, Seasons};
use crate::model::rules::random::fold;

pub type Patch = [Seasons; (MAP_BLOCK * MAP_BLOCK) as usize];

/// What a block holds.
#[derive(Clone, Copy)]
pub enum Block<'a> {
    Even(Seasons),
    Varied(&'a Patch),
}

/// A patch is never even and patches lie in the order of their blocks, so equal maps are stored alike.
pub struct Grid {
    /// In blocks.
    size: Size,
    /// A block's seasons, or else the number of its patch after [`FIRST_PATCH`].
    blocks: Vec<u32>,
    patches: Vec<Patch>,
    digest: OnceLock<u64>,
}

/// What becomes of a block.
#[expect(clippy::large_enum_variant, reason = "each is used at once, and never stored")]
pub enum Change {
    Keep,
    Fill(Seasons),
    Replace(Patch),
}

impl Block<'_> {
    pub fn patch(self) -> Patch {
        match self {
            Self::Even(seasons) => [seasons; _],
            Self::Varied(patch) => *patch,
        }
    }
}

impl Grid {
    /// A value for each block.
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
        let even =
            self.blocks.iter().filter(|&&word| word < FIRST_PATCH).map(|&word| Seasons(word));
        even.chain(self.patches.as_flattened().iter().copied())
    }

    #[inline(always)]
    fn unpack(&self, word: u32) -> Block<'_> {
        match word.checked_sub(FIRST_PATCH) {
            None => Block::Even(Seasons(word)),
            Some(number) => Block::Varied(&self.patches[number as usize]),
        }
    }

    /// The nth row of blocks.
    #[inline(always)]
    pub fn row(&self, nth: u32) -> impl Iterator<Item = Block<'_>> {
        let width = self.size.width() as usize;
        self.blocks[nth as usize * width..][..width].iter().map(|&block| self.unpack(block))
    }

    pub fn at(&self, [x, y]: [u32; 2]) -> Seasons {
        match self.unpack(self.blocks[(y / MAP_BLOCK * self.size.width() + x / MAP_BLOCK) as usize])
        {
            Block::Even(seasons) => seasons,
            Block::Varied(patch) => patch[(y % MAP_BLOCK * MAP_BLOCK + x % MAP_BLOCK) as usize],
        }
    }

    /// `change` is given the corner of each block.
    pub fn changed(&self, change: impl Fn([u32; 2], Block<'_>) -> Change + Sync) -> Self {
        let rows = (0..self.size.height()).into_par_iter().map(|y| {
            let mut patches = Vec::new();
            let pack = |(x, block): (u32, Block<'_>)| {
                let patch = match (change([x * MAP_BLOCK, y * MAP_BLOCK], block), block) {
                    (Change::Keep, Block::Even(seasons)) | (Change::Fill(seasons), _) => {
                        return Some(seasons);
                    }
                    (Change::Keep, Block::Varied(&patch)) | (Change::Replace(patch), _) => patch,
                };
                let even = patch.iter().all(|&seasons| seasons == patch[0]);
                patches.extend((!even).then_some(patch));
                even.then_some(patch[0])
            };
            ((0..).zip(self.row(y)).map(pack).collect::<Vec<_>>(), patches)
        });
        let (blocks, patches): (Vec<_>, Vec<_>) = rows.unzip();
        let mut numbers = FIRST_PATCH..=u32::MAX;
        let number = |even: Option<Seasons>| match even {
            Some(seasons) => seasons.0,
            None => numbers.next().unwrap_or(u32::MAX),
        };
        let blocks = blocks.into_iter().flatten().map(number).collect();
        Self::of_parts(self.size, blocks, patches.concat())
    }

    /// Stands for the map in a hash of the state.
    pub fn digest(&self) -> u64 {
        *self.digest.get_or_init(|| {
            let words = self.blocks.iter().chain(bytemuck::cast_slice(&self.patches));
            words.map(|&word| u64::from(word)).fold(0, fold)
        })
    }
}
