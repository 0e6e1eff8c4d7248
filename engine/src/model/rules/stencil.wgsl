// The positions that a command or a survey acts on.

var<uniform> bounds: Bounds;
var<storage, read_write> mask: array<atomic<u32>>;

fn word_of(offset: vec2<u32>) -> u32 {
    return offset.y * ((bounds.width + 31u) / 32u) + offset.x / 32u;
}

// Whether it covers this offset into the rectangle.
fn covers(offset: vec2<u32>) -> bool {
    if offset.x >= bounds.width || offset.y >= bounds.height {
        return false;
    }
    if bounds.masked == 0u {
        return true;
    }
    return ((atomicLoad(&mask[word_of(offset)]) >> (offset.x % 32u)) & 1u) != 0u;
}

fn in_world(offset: vec2<u32>) -> vec2<u32> {
    return vec2(bounds.left, bounds.top) + offset;
}

// The offset of one of the positions in a thread's column of a tile.
fn offset_of(group: vec3<u32>, thread: u32, row: u32) -> vec2<u32> {
    return (group.xy + vec2(0u, world.first_tile_row)) * vec2(THREADS, TILE_ROWS) + vec2(thread, row);
}
