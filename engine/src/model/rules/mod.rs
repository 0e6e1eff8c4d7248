//! The rules of the world, each as a pair of twins: `name.rs` for the CPU, `name.wgsl` for the GPU.
//!
//! A tick is the passes of [`Pass::TICK`], in order. The Rust twins hold the rule for one
//! position, and `crate::backend::cpu` runs them over rows. The WGSL twins hold the same functions under
//! the same names, and end with the entry point that runs them over a tile.

pub mod apply;
pub mod census;
pub mod compass;
pub mod edit;
pub mod ground;
pub mod hash;
pub mod heredity;
pub mod intent;
pub mod metabolism;
pub mod neighbours;
pub mod random;
pub mod resolve;
pub mod speciate;
pub mod stencil;
pub mod stir;
pub mod tally;
pub mod turnover;
pub mod weather;

use crate::common::wgsl::shared_struct;
use crate::model::rates::Rates;
use crate::model::world::World;

/// Names the rules in snapshots and recordings. It rises with any change to a history.
pub const RULES_VERSION: u32 = 2;

/// One stage of a tick.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pass {
    /// Each cell senses, and chooses an action and a direction.
    Intent,
    /// Each position picks one of the neighbours that aim at it, and the ground diffuses.
    Resolve,
    /// Winners act, losers pay, and every cell earns, spends and may die.
    Apply,
    /// Apply's tail: mutant newborns found their species.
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
        /// How far toward winter the maps stand, out of 256.
        winter: u32,
        /// Where the 2×2 blocks of diffusion start.
        block_x: u32,
        block_y: u32,
        /// Whether blocks mix their columns before their rows.
        transposed: u32,
        /// Added to a map's blend before it is rounded down to a level.
        map_dither: u32,
        padding: u32,
    }
}

impl Tick {
    /// The tick that follows `elapsed` finished ones, as yet without its dither.
    pub fn after(elapsed: u64, seed: u64, world: &World, season_length: u64) -> Self {
        let [x, y, order, _] = random::key(seed, elapsed, random::Stream::Blocks);
        // An odd side leaves one line unpaired, which must wander or it would act as a wall.
        let offset = |draw: u32, side: u32| draw % if side.is_multiple_of(2) { 2 } else { side };
        let number = elapsed + 1;
        Self {
            key: random::key(seed, elapsed, random::Stream::Tick),
            number_low: number as u32,
            number_high: (number >> 32) as u32,
            winter: weather::winter(elapsed, season_length),
            block_x: offset(x, world.width),
            block_y: offset(y, world.height),
            transposed: order & 1,
            ..Self::default()
        }
    }
}

/// What the WGSL twins see as the uniforms `world`, `rates` and `tick`.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub world: World,
    pub rates: Rates,
    pub tick: Tick,
}

impl Context {
    /// This tick's random word for one purpose at one position.
    #[inline(always)]
    pub fn draw(&self, purpose: u32, position: u32) -> u32 {
        random::keyed_draw(self.tick.key, purpose, position)
    }
}
