//! A tick: the order of its passes, and the values that the host works out for it.
//!
//! Both backends run the steps of a model in turn, which for the standard biology are the passes of
//! [`Pass::TICK`]: see `run` in `backend/cpu/mod.rs` and `submit` in `backend/gpu/ticks.rs`. Events
//! and the census come between ticks, in `simulation`.

use super::{environment, random};
use crate::common::wgsl::shared_struct;
use crate::model::world::World;

/// One stage of a tick.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub enum Pass {
    /// Each cell senses, and chooses an action and a direction.
    Intent,
    /// Each position picks one of the neighbours that aim at it, and the ground diffuses.
    Resolve,
    /// Winners act, losers pay, and every cell earns, spends and may die.
    Apply,
    /// Creates a species for each mutant born in this tick.
    Speciate,
}

impl Pass {
    /// The passes of a tick, in order.
    pub const TICK: [Self; 4] = [Self::Intent, Self::Resolve, Self::Apply, Self::Speciate];

    /// The pass's name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Intent => "intent",
            Self::Resolve => "resolve",
            Self::Apply => "apply",
            Self::Speciate => "speciate",
        }
    }
}

shared_struct! {
    /// What the host works out for one tick.
    Tick {
        /// The source of all of this tick's randomness.
        key: [u32; 4],
        /// The number that the tick will have when it is done.
        number_low: u32,
        number_high: u32,
        /// The weight of the maps' winter values, out of 256.
        winter: u32,
        /// Where the 2×2 blocks of diffusion start.
        block_x: u32,
        block_y: u32,
        /// Whether blocks diffuse along their columns before their rows.
        transposed: u32,
        /// Added to a map's blend before it is rounded down to a level.
        map_dither: u32,
        /// For a shader: [`World::first_block_row`].
        first_block_row: u32,
    }
}

impl Tick {
    pub fn number(&self) -> u64 {
        u64::from(self.number_high) << 32 | u64::from(self.number_low)
    }

    /// With what a shader needs to know of the strip that it runs in.
    pub fn for_shaders(self, world: &World) -> Self {
        Self { first_block_row: world.first_block_row(self.block_y), ..self }
    }

    /// The tick that follows `elapsed` finished ones. The caller sets `map_dither`.
    pub fn after(elapsed: u64, seed: u64, world: &World, season_length: u64) -> Self {
        let [x, y, order, _] = random::key(seed, elapsed, random::Stream::Blocks);
        // An odd side leaves one line unpaired. It must move from tick to tick, or it would act as
        // a wall.
        let offset = |draw: u32, side: u32| draw % if side.is_multiple_of(2) { 2 } else { side };
        let number = elapsed + 1;
        Self {
            key: random::key(seed, elapsed, random::Stream::Tick),
            number_low: number as u32,
            number_high: (number >> 32) as u32,
            winter: environment::winter_weight(elapsed, season_length),
            block_x: offset(x, world.width),
            block_y: offset(y, world.whole_height),
            transposed: order & 1,
            ..Self::default()
        }
    }
}
