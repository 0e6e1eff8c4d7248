//! What every rule may read.

use super::random;
use super::tick::Tick;
use crate::model::rates::{Heredity, Rates};
use crate::model::world::World;

/// In WGSL its fields are the uniforms of the same names.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    pub world: World,
    pub heredity: Heredity,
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
