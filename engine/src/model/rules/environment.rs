//! The level of each map at a position, as the seasons change.

use crate::model::layout::{BASE_MIC, Physiology, Seasons};
use crate::model::rates::FRACTION_BITS;

/// The weight of winter at a tick, from 0 to 256. Years start at midsummer, and a length of zero
/// keeps it summer.
pub fn winter_weight(tick: u64, season_length: u64) -> u32 {
    if season_length == 0 {
        return 0;
    }
    let phase = (tick % season_length) * (1 << 17) / season_length;
    let t = phase.min((1 << 17) - phase);
    // Smoothstep: within 1% of a cosine, in integers.
    ((t * t * (3 * (1 << 16) - 2 * t) + (1 << 39)) >> 40) as u32
}

/// A map's level at some point of the year, in fixed point.
#[inline(always)]
pub fn blend_seasons(seasons: Seasons, winter: u32) -> u32 {
    seasons.summer() * (256 - winter) + seasons.winter() * winter
}

/// A map's level, rounded with the tick's dither: a value between two levels alternates between
/// them, so that its mean is exact.
#[inline(always)]
pub fn map_level(seasons: Seasons, winter: u32, dither: u32) -> u32 {
    (blend_seasons(seasons, winter) + dither) >> FRACTION_BITS
}

/// Tenths of a doubling by which the dose exceeds the cell's MIC.
#[inline(always)]
pub fn dose_over_mic(dose: u32, physiology: Physiology) -> i32 {
    dose as i32 - (BASE_MIC + physiology.resistance()) as i32
}
