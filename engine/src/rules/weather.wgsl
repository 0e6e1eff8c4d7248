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

// Counted through all patches.
fn place_in(number: u32, at: vec2<u32>) -> u32 {
    return ((number - 1u) * MAP_BLOCK + at.y % MAP_BLOCK) * MAP_BLOCK + at.x % MAP_BLOCK;
}

// The texel that holds a place.
fn pair_in(patches: texture_2d<u32>, place: u32) -> vec2<u32> {
    return textureLoad(patches, vec2(place / 2u % PATCH_TEXELS_A_ROW, place / 2u / PATCH_TEXELS_A_ROW), 0).xy;
}

fn seasons_in(patches: texture_2d<u32>, place: u32) -> u32 {
    let pair = pair_in(patches, place);
    return select(pair.x, pair.y, place % 2u != 0u);
}

fn seasons_at(blocks: texture_2d<u32>, patches: texture_2d<u32>, at: vec2<u32>) -> u32 {
    let block = textureLoad(blocks, at / MAP_BLOCK, 0);
    if block.y == 0u {
        return block.x;
    }
    return seasons_in(patches, place_in(block.y, at));
}

// A map between two levels takes each in turn, as often as keeps its mean.
fn map_level(seasons: u32, winter: u32, dither: u32) -> u32 {
    return (summer_of(seasons) * (256u - winter) + winter_of(seasons) * winter + dither) >> FINE_BITS;
}

fn level_now(seasons: u32) -> u32 {
    return map_level(seasons, tick.winter, tick.map_dither);
}

fn supply_at(at: vec2<u32>) -> u32 {
    return level_now(seasons_at(supply_blocks, supply_patches, at));
}

// The intent pass leaves each block's weather after the intents, so that it is blended once a tick.
// A supply of VARIED stands for a patch of that map, and such a light for one of any other.
const VARIED = 255u;

fn block_word(at: vec2<u32>) -> u32 {
    return world.padded_area / 4u + at.y / MAP_BLOCK * ((world.width + MAP_BLOCK - 1u) / MAP_BLOCK) + at.x / MAP_BLOCK;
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
