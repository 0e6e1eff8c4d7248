// The environment maps through the seasons.

var climate: texture_2d<u32>;

// Blends a texel's summer and winter, two maps to a multiplication.
fn weather_in(at: vec2<u32>, winter: u32) -> u32 {
    const PAIR = 0x00ff00ffu;
    let seasons = textureLoad(climate, at / MAP_BLOCK, 0);
    let in_summer = vec2(seasons.x, seasons.x >> 8u) & vec2(PAIR);
    let in_winter = vec2(seasons.y, seasons.y >> 8u) & vec2(PAIR);
    let sums = in_summer * (256u - winter) + in_winter * winter + 0x00800080u;
    return ((sums.x >> 8u) & PAIR) | (sums.y & ~PAIR);
}

fn weather_at(at: vec2<u32>) -> u32 {
    return weather_in(at, tick.winter);
}

// Tenths of a doubling by which the dose exceeds the strain's MIC.
fn overdose(weather: u32, physiology: u32) -> i32 {
    return i32(dose_of(weather)) - i32(BASE_MIC + resistance_of(physiology));
}
