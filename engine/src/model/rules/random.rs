//! Randomness: a stateless hash of a position, under a key mixed from the seed and the tick.

use crate::common::wgsl::constants;
pub(crate) use crate::model::biology::compiled::{GOLDEN_RATIO, random_below};
use crate::model::rates::{Dither, FRACTION_BITS};

// The purposes of draws. Their numbers are part of the rules: changing one changes every history.
constants! { constants_wgsl:
    /// A rule's "chance" condition, and readiness to divide.
    FOR_DECISION = 0;
    FOR_AIM = 1;
    FOR_CONTEST = 2;
    FOR_DIFFUSION = 3;
    FOR_CHEMISTRY = 4;
    /// Death, and the rounding of a cell's intake and costs.
    FOR_LIFE = 5;
    FOR_BITE = 6;
    FOR_HUE = 7;
    /// Two draws.
    FOR_MUTATION = 8;
    /// Three draws.
    FOR_GENOME_CHANGE = 10;
    /// Three draws for each drifting trait.
    FOR_DRIFT = 16;

    MIX_A = 0x21f0_aaad;
    MIX_B = 0x735a_2d97;
}

/// What the host wants a key for. The numbers are part of the rules.
#[derive(Clone, Copy)]
pub enum Stream {
    Tick,
    Blocks,
    Dither,
    /// The nth event at a tick.
    Event(u32),
    /// The nth command from outside the scenario at a tick.
    Command(u32),
}

/// The dither of every tick. Each offset advances by an irrational step modulo one, so that rounding
/// errors cancel within a few ticks. Random offsets would let them pile up.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
pub struct DitherSequence {
    starts: [u32; 5],
}

impl DitherSequence {
    /// The fractional parts of the golden ratio and of the square roots of 2, 3, 7 and 13.
    const STEPS: [u32; 5] = [0x9e37_79b9, 0x6a09_e667, 0xbb67_ae85, 0xa54f_f53b, 0x9b05_688d];

    pub fn new(seed: u64) -> Self {
        let start = u64::from(key(seed, 0, Stream::Dither)[0]);
        Self { starts: Self::STEPS.map(|step| hash_combine(start, step.into()) as u32) }
    }

    pub fn at(&self, tick: u64) -> Dither {
        let offset =
            |nth: usize| self.starts[nth].wrapping_add(Self::STEPS[nth].wrapping_mul(tick as u32));
        Dither {
            for_rates: offset(0),
            for_products: [1, 2, 3].map(|nth| offset(nth) >> FRACTION_BITS),
            for_maps: offset(4) >> FRACTION_BITS,
        }
    }
}

/// Mixes `value` into a 64-bit hash, with the finaliser of SplitMix64.
pub fn hash_combine(state: u64, value: u64) -> u64 {
    let mut x = (state ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// The key of one round of a command that takes several.
pub fn round_key(command: [u32; 4], round: u32) -> [u32; 4] {
    key(command.into_iter().map(u64::from).fold(0, hash_combine), round.into(), Stream::Tick)
}

/// The key for a stream of draws: two words, and then the two by which each purpose offsets them.
pub fn key(seed: u64, tick: u64, stream: Stream) -> [u32; 4] {
    let stream = match stream {
        Stream::Tick => 0,
        Stream::Blocks => 1,
        Stream::Dither => 2 << 32,
        Stream::Event(nth) => 2 + u64::from(nth),
        Stream::Command(nth) => 1 << 32 | u64::from(nth),
    };
    let state = [seed, tick, stream].into_iter().fold(0, hash_combine);
    let [first, step] = [1, 2].map(|half| hash_combine(state, half));
    [first as u32, (first >> 32) as u32, step as u32 | 1, (step >> 32) as u32 | 1]
}

/// A random word for one purpose at one position.
///
/// The second word of the key enters between rounds. With the first alone, all keys would give the
/// same draws, only at different positions.
#[inline(always)]
pub fn keyed_draw(key: [u32; 4], purpose: u32, position: u32) -> u32 {
    scattered_draw(key, purpose, scatter(position))
}

/// The first step of a draw. It is linear, so a loop over positions can add in place of it.
#[inline(always)]
pub fn scatter(position: u32) -> u32 {
    position.wrapping_mul(GOLDEN_RATIO)
}

/// The rest of a draw.
#[inline(always)]
pub fn scattered_draw(key: [u32; 4], purpose: u32, scattered: u32) -> u32 {
    let first = key[0].wrapping_add(purpose.wrapping_mul(key[2]));
    let second = key[1].wrapping_add(purpose.wrapping_mul(key[3]));
    let mut x = scattered.wrapping_add(first);
    x = (x ^ (x >> 16)).wrapping_mul(MIX_A).wrapping_add(second);
    x = (x ^ (x >> 16)).wrapping_mul(MIX_B);
    x ^ (x >> 16)
}

/// A permutation of all words.
#[inline(always)]
pub fn mix_word(word: u32) -> u32 {
    let mut x = (word ^ (word >> 16)).wrapping_mul(MIX_A);
    x = (x ^ (x >> 16)).wrapping_mul(MIX_B);
    x ^ (x >> 16)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Chi-squared of the joint distribution of one nibble from each of two sequences.
    fn dependence(pairs: impl Iterator<Item = (u32, u32)>, shift: u32) -> f64 {
        let mut table = [0.0_f64; 256];
        pairs
            .for_each(|(a, b)| table[((a >> shift & 15) * 16 + (b >> shift & 15)) as usize] += 1.0);
        let expected = table.iter().sum::<f64>() / 256.0;
        table.iter().map(|seen| (seen - expected).powi(2) / expected).sum()
    }

    #[test]
    fn neighbouring_seeds_ticks_purposes_and_positions_are_independent() {
        let draw = |seed, tick, purpose| {
            let key = key(seed, tick, Stream::Tick);
            move |position| keyed_draw(key, purpose, position)
        };
        for seed in 0..8 {
            let base = draw(seed, 5, 0);
            let others = [
                (draw(seed + 1, 5, 0), 0),
                (draw(seed, 6, 0), 0),
                (draw(seed, 5, 1), 0),
                (base, 1),
                (base, 8192),
            ];
            for (case, (other, offset)) in others.into_iter().enumerate() {
                for shift in [0, 12, 16, 28] {
                    let pairs = (0..1 << 18).map(|at| (base(at), other(at + offset)));
                    let chi = dependence(pairs, shift);
                    // 255 degrees of freedom: 4.5 standard deviations either way.
                    assert!((153.0..357.0).contains(&chi), "seed {seed} case {case}: {chi}");
                }
            }
        }
    }
}
