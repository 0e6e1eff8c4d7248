//! What every rule may read.

use std::ops::Range;
use std::sync::Arc;

use super::random::{self, DitherSequence};
use super::tick::Tick;
use crate::model::rates::{Dither, ExactRates, Heredity, Rates};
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

/// Consecutive ticks with the same seed and parameters. A tick's context is worked out when it is
/// needed, since the thousands of worlds of a sweep would each hold a hundred.
#[derive(Clone)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ticks {
    /// How many ticks are finished before the first of these.
    pub elapsed: u64,
    pub count: usize,
    pub seed: u64,
    pub season_length: u64,
    pub rates: Arc<ExactRates>,
    /// Rules 1 have none.
    pub dither: Option<DitherSequence>,
    pub world: World,
}

impl Ticks {
    fn dither(&self, nth: usize) -> Dither {
        self.dither.map_or(Dither::NONE, |sequence| sequence.at(self.elapsed + nth as u64))
    }

    pub fn rates(&self, nth: usize) -> Rates {
        self.rates.round(&self.dither(nth))
    }

    pub fn tick(&self, nth: usize) -> Tick {
        let tick =
            Tick::after(self.elapsed + nth as u64, self.seed, &self.world, self.season_length);
        Tick { map_dither: self.dither(nth).for_maps, ..tick }
    }

    pub fn context(&self, nth: usize) -> Context {
        let (world, heredity) = (self.world, self.rates.heredity);
        Context { world, heredity, rates: self.rates(nth), tick: self.tick(nth) }
    }

    /// Those in this range, as far as there are any.
    pub fn part(&self, range: Range<usize>) -> Self {
        let count = range.end.min(self.count) - range.start;
        Self { elapsed: self.elapsed + range.start as u64, count, ..self.clone() }
    }
}

impl Context {
    /// This tick's random word for one purpose at one position.
    #[inline(always)]
    pub fn draw(&self, purpose: u32, position: u32) -> u32 {
        random::keyed_draw(self.tick.key, purpose, position)
    }
}
