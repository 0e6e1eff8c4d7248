// The environment maps through the seasons.

// A block has its seasons and a zero, or else the number of a patch, counted from one. A patch has
// the seasons of each position, two to a texel.
var light_blocks: texture_2d<u32>;
var light_patches: texture_2d<u32>;
var temperature_blocks: texture_2d<u32>;
var temperature_patches: texture_2d<u32>;
var supply_blocks: texture_2d<u32>;
var supply_patches: texture_2d<u32>;
var dose_blocks: texture_2d<u32>;
var dose_patches: texture_2d<u32>;

fn is_patch(blocks: texture_2d<u32>, at: vec2<u32>) -> bool {
    return textureLoad(blocks, at / MAP_BLOCK, 0).y != 0u;
}

fn seasons_at(blocks: texture_2d<u32>, patches: texture_2d<u32>, at: vec2<u32>) -> u32 {
    let block = textureLoad(blocks, at / MAP_BLOCK, 0);
    if block.y == 0u {
        return block.x;
    }
    let texel = (((block.y - 1u) * MAP_BLOCK + at.y % MAP_BLOCK) * MAP_BLOCK + at.x % MAP_BLOCK) / 2u;
    let pair = textureLoad(patches, vec2(texel % PATCH_TEXELS_A_ROW, texel / PATCH_TEXELS_A_ROW), 0);
    return select(pair.x, pair.y, at.x % 2u != 0u);
}

// A map between two levels takes each in turn, as often as keeps its mean.
fn map_level(seasons: u32, winter: u32, dither: u32) -> u32 {
    return (summer_of(seasons) * (256u - winter) + winter_of(seasons) * winter + dither) >> FINE_BITS;
}

fn light_at(at: vec2<u32>) -> u32 {
    return map_level(seasons_at(light_blocks, light_patches, at), tick.winter, tick.map_dither);
}

fn temperature_at(at: vec2<u32>) -> u32 {
    return map_level(seasons_at(temperature_blocks, temperature_patches, at), tick.winter, tick.map_dither);
}

fn supply_at(at: vec2<u32>) -> u32 {
    return map_level(seasons_at(supply_blocks, supply_patches, at), tick.winter, tick.map_dither);
}

fn dose_at(at: vec2<u32>) -> u32 {
    return map_level(seasons_at(dose_blocks, dose_patches, at), tick.winter, tick.map_dither);
}

// The nearest level of each map, for pictures.
fn weather_in(at: vec2<u32>, winter: u32) -> u32 {
    var weather = with_light(0u, map_level(seasons_at(light_blocks, light_patches, at), winter, HALF));
    weather = with_temperature(weather, map_level(seasons_at(temperature_blocks, temperature_patches, at), winter, HALF));
    weather = with_supply(weather, map_level(seasons_at(supply_blocks, supply_patches, at), winter, HALF));
    return with_dose(weather, map_level(seasons_at(dose_blocks, dose_patches, at), winter, HALF));
}

// Tenths of a doubling by which the dose exceeds the strain's MIC.
fn overdose(weather: u32, physiology: u32) -> i32 {
    return i32(dose_of(weather)) - i32(BASE_MIC + resistance_of(physiology));
}
