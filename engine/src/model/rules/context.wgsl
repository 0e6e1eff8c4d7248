// What every rule may read.

var<uniform> world: World;
var<uniform> rates: Rates;
var<uniform> tick: Tick;

// This tick's random word for one purpose at one position.
fn draw(purpose: u32, position: u32) -> u32 {
    return keyed_draw(tick.key, purpose, position);
}

// A row of the planes, counted from the top of the whole world.
fn whole_row(y: u32) -> u32 {
    return select(y, min(world.top + y, world.top + y - world.whole_height), IS_STRIP);
}

// Whether a row is in no halo. Only what happens in such rows is counted.
fn is_own(y: u32) -> bool {
    return !IS_STRIP || y - world.own_top < world.own_bottom - world.own_top;
}

// The number of a position, which seeds its random draws. Unlike an index, it ignores the padding
// of rows.
fn position_at(at: vec2<u32>) -> u32 {
    return whole_row(at.y) * world.width + at.x;
}

fn index_at(at: vec2<u32>) -> u32 {
    return at.y * world.pitch + at.x;
}

// The row of tiles that a workgroup takes. Each pass runs in the opposite direction to the one
// before, and so starts on what is still in the cache. `nth` is the index of the pass in the tick.
fn tile_row(group: vec3<u32>, nth: u32) -> u32 {
    let band = world.first_tile_row + group.y;
    return select(band, (world.height - 1u) / TILE_ROWS - band, ((tick.number_low + nth) & 1u) != 0u);
}

// A thread's slot in a dispatch over the species table. That has two axes, since one is too short.
fn slot_for(id: vec3<u32>) -> u32 {
    return id.y * SLOTS_PER_ROW + id.x;
}
