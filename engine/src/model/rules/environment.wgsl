// The level of each map at a position, as the seasons change.
//
// A kernel is compiled for the maps that have patches, and pays nothing for the others.

// For each block, a word for each of two maps: its seasons if it is uniform, or else the number of
// its patch.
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

// The index of a position among all the values of a map's patches.
fn patch_index(word: u32, at: vec2<u32>) -> u32 {
    return ((word - FIRST_PATCH) * MAP_BLOCK + at.y % MAP_BLOCK) * MAP_BLOCK + at.x % MAP_BLOCK;
}

// The texel that holds the value at that index.
fn load_texel(patches: texture_2d<u32>, index: u32) -> vec2<u32> {
    return textureLoad(patches, vec2(index / 2u % PATCH_TEXELS_PER_ROW, index / 2u / PATCH_TEXELS_PER_ROW), 0).xy;
}

fn load_seasons(patches: texture_2d<u32>, index: u32) -> u32 {
    let pair = load_texel(patches, index);
    return select(pair.x, pair.y, index % 2u != 0u);
}

// `word` is the block's, and `has_patches` says whether the map has any patch.
fn seasons_at(word: u32, has_patches: bool, patches: texture_2d<u32>, at: vec2<u32>) -> u32 {
    if has_patches && word >= FIRST_PATCH {
        return load_seasons(patches, patch_index(word, at));
    }
    return word;
}

fn current_level(seasons: u32) -> u32 {
    return map_level(seasons, tick.winter, tick.map_dither);
}

// The current levels of four values, a byte each.
fn current_levels(seasons: vec4<u32>) -> u32 {
    return current_level(seasons.x)
        + (current_level(seasons.y) << 8u)
        + (current_level(seasons.z) << 16u)
        + (current_level(seasons.w) << 24u);
}

// The nearest level of each map, for pictures.
fn environment_in(at: vec2<u32>, winter: u32) -> u32 {
    let block = block_at(at);
    var environment = with_light(0u, map_level(seasons_at(block.light, true, light_patches, at), winter, HALF));
    environment = with_temperature(
        environment,
        map_level(seasons_at(block.temperature, true, temperature_patches, at), winter, HALF),
    );
    environment = with_supply(environment, map_level(seasons_at(block.supply, true, supply_patches, at), winter, HALF));
    return with_dose(environment, map_level(seasons_at(block.dose, true, dose_patches, at), winter, HALF));
}

// The index in `claims` at which resolve stores a block's map levels for apply. In place of the
// supply it stores a one if any other map has a patch there.
fn block_environment_index(at: vec2<u32>) -> u32 {
    return world.padded_area / 2u + at.y / MAP_BLOCK * ((world.width + MAP_BLOCK - 1u) / MAP_BLOCK) + at.x / MAP_BLOCK;
}
