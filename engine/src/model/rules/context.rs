//! What every rule may read.

use std::ops::Range;

use super::random;
use super::tick::Tick;
use crate::model::rates::{Heredity, Rates};
use crate::model::world::World;

/// In WGSL its fields are the uniforms of the same names.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Context {
    pub world: World,
    pub heredity: Heredity,
    pub rates: Rates,
    pub tick: Tick,
}

/// The contexts of consecutive ticks with the same parameters. Each is worked out when it is needed,
/// since the thousands of worlds of a sweep would each hold a hundred.
#[derive(Clone, Copy)]
pub(crate) struct Ticks<'a> {
    /// The context of the tick that follows so many finished ones.
    pub context: &'a (dyn Fn(u64) -> Context + Sync),
    pub first: u64,
    pub count: usize,
}

impl Ticks<'_> {
    pub fn nth(&self, nth: usize) -> Context {
        (self.context)(self.first + nth as u64)
    }

    pub fn contexts(&self) -> impl Iterator<Item = Context> {
        (0..self.count).map(|nth| self.nth(nth))
    }

    pub fn part(&self, ticks: Range<usize>) -> Self {
        Self { first: self.first + ticks.start as u64, count: ticks.len(), ..*self }
    }
}

impl Context {
    /// This tick's random word for one purpose at one position.
    #[inline(always)]
    pub fn draw(&self, purpose: u32, position: u32) -> u32 {
        random::keyed_draw(self.tick.key, purpose, position)
    }
}
