// The environment maps through the seasons.
//
// A kernel is compiled for the maps that have patches, and pays nothing for the others.

// A word for each of two maps in each block: its seasons, or else the number of its patch.
var light_and_dose: texture_2d<u32>;
var temperature_and_supply: texture_2d<u32>;
// The seasons of each position of each patch, two to a texel.
var light_patches: texture_2d<u32>;
var temperature_patches: texture_2d<u32>;
var supply_patches: texture_2d<u32>;
var dose_patches: texture_2d<u32>;

struct Block {
    light: u32,
    temperature: u32,
    supply: u32,
    dose: u32,
}

fn block_at(at: vec2<u32>) -> Block {
    let first = textureLoad(light_and_dose, at / MAP_BLOCK, 0);
    let second = textureLoad(temperature_and_supply, at / MAP_BLOCK, 0);
    return Block(first.x, second.x, second.y, first.y);
}

// Counted through all of a map's patches.
fn place_in(word: u32, at: vec2<u32>) -> u32 {
    return ((word - FIRST_PATCH) * MAP_BLOCK + at.y % MAP_BLOCK) * MAP_BLOCK + at.x % MAP_BLOCK;
}

// The texel that holds a place.
fn pair_in(patches: texture_2d<u32>, place: u32) -> vec2<u32> {
    return textureLoad(patches, vec2(place / 2u % PATCH_TEXELS_A_ROW, place / 2u / PATCH_TEXELS_A_ROW), 0).xy;
}

fn seasons_in(patches: texture_2d<u32>, place: u32) -> u32 {
    let pair = pair_in(patches, place);
    return select(pair.x, pair.y, place % 2u != 0u);
}

// `word` is the block's, and `varies` says whether the map has any patch.
fn seasons_at(word: u32, varies: bool, patches: texture_2d<u32>, at: vec2<u32>) -> u32 {
    if varies && word >= FIRST_PATCH {
        return seasons_in(patches, place_in(word, at));
    }
    return word;
}

// A map between two levels takes each in turn, as often as keeps its mean.
fn map_level(seasons: u32, winter: u32, dither: u32) -> u32 {
    return (summer_of(seasons) * (256u - winter) + winter_of(seasons) * winter + dither) >> FINE_BITS;
}

fn level_now(seasons: u32) -> u32 {
    return map_level(seasons, tick.winter, tick.map_dither);
}

// A byte for each.
fn levels_now(seasons: vec4<u32>) -> u32 {
    return level_now(seasons.x) + (level_now(seasons.y) << 8u) + (level_now(seasons.z) << 16u) + (level_now(seasons.w) << 24u);
}

// The nearest level of each map, for pictures.
fn weather_in(at: vec2<u32>, winter: u32) -> u32 {
    let block = block_at(at);
    var weather = with_light(0u, map_level(seasons_at(block.light, true, light_patches, at), winter, HALF));
    weather = with_temperature(weather, map_level(seasons_at(block.temperature, true, temperature_patches, at), winter, HALF));
    weather = with_supply(weather, map_level(seasons_at(block.supply, true, supply_patches, at), winter, HALF));
    return with_dose(weather, map_level(seasons_at(block.dose, true, dose_patches, at), winter, HALF));
}

// Where resolve leaves a block's weather for apply, after the claims and the amounts. In place of the
// supply it has a one if any other map has a patch there.
fn weather_word(at: vec2<u32>) -> u32 {
    return world.padded_area / 2u + at.y / MAP_BLOCK * ((world.width + MAP_BLOCK - 1u) / MAP_BLOCK) + at.x / MAP_BLOCK;
}

// Tenths of a doubling by which the dose exceeds the strain's MIC.
fn overdose(dose: u32, physiology: u32) -> i32 {
    return i32(dose) - i32(BASE_MIC + resistance_of(physiology));
}
