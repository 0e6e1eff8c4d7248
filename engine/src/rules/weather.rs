//! The environment maps through the seasons.

use crate::layout::{BASE_MIC, Physiology, Weather};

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

/// Blends a texel's summer and winter, two maps to a multiplication.
#[inline(always)]
pub fn blend([in_summer, in_winter]: [u32; 2], winter: u32) -> Weather {
    const PAIR: u32 = 0x00ff_00ff;
    let pair = |shift: u32| {
        let sum =
            (in_summer >> shift & PAIR) * (256 - winter) + (in_winter >> shift & PAIR) * winter;
        (sum + 0x0080_0080) >> 8 & PAIR
    };
    Weather(pair(0) | pair(8) << 8)
}

/// Tenths of a doubling by which the dose exceeds the strain's MIC.
#[inline(always)]
pub fn overdose(weather: Weather, physiology: Physiology) -> i32 {
    weather.dose() as i32 - (BASE_MIC + physiology.resistance()) as i32
}
