//! The environment maps through the seasons.

use crate::model::layout::{BASE_MIC, Physiology, Seasons};
use crate::model::rates::FINE_BITS;

/// How far toward winter the year stands, from 0 to 256. Years start at midsummer, and a length
/// of zero keeps it there.
pub fn winter(tick: u64, season_length: u64) -> u32 {
    if season_length == 0 {
        return 0;
    }
    let phase = (tick % season_length) * (1 << 17) / season_length;
    let t = phase.min((1 << 17) - phase);
    // Smoothstep: within 1% of a cosine, in integers.
    ((t * t * (3 * (1 << 16) - 2 * t) + (1 << 39)) >> 40) as u32
}

/// A map at some point of the year, as a fine number of levels.
#[inline(always)]
pub fn blend(seasons: Seasons, winter: u32) -> u32 {
    seasons.summer() * (256 - winter) + seasons.winter() * winter
}

/// A map between two levels takes each in turn, as often as keeps its mean.
#[inline(always)]
pub fn map_level(seasons: Seasons, winter: u32, dither: u32) -> u32 {
    (blend(seasons, winter) + dither) >> FINE_BITS
}

/// Tenths of a doubling by which the dose exceeds the strain's MIC.
#[inline(always)]
pub fn overdose(dose: u32, physiology: Physiology) -> i32 {
    dose as i32 - (BASE_MIC + physiology.resistance()) as i32
}
