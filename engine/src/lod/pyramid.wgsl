// Building a level of the pyramid, and painting one.

var<uniform> level: Level;
var<storage, read> occupancy: array<u32>;
var<storage, read> vitals: array<u32>;
var<storage, read> traits: array<u32>;
var<storage, read> ground: array<u32>;
var<storage, read> species: array<Species>;
var<storage, read_write> pyramid: array<Node>;
var<storage, read_write> pixels: array<u32>;
var climate: texture_2d<u32>;

fn plus(a: Node, b: Node) -> Node {
    return Node(a.life + b.life, a.terrain + b.terrain);
}

// The corner just past a block, which the edge of the world may cut short.
fn block_end(at: vec2<u32>) -> vec2<u32> {
    return min((at + 1u) * level.block, vec2(world.width, world.height));
}

fn sum_positions(at: vec2<u32>) -> Node {
    let end = block_end(at);
    var sum = Node();
    for (var y = at.y * level.block; y < end.y; y++) {
        for (var x = at.x * level.block; x < end.x; x++) {
            let index = index_at(vec2(x, y));
            let cell = occupancy[index];
            sum = plus(sum, node_of(cell, vitals[index], traits[index], ground[index], species[slot_of(cell)]));
        }
    }
    return sum;
}

fn sum_nodes(at: vec2<u32>) -> Node {
    let half = level.block / 2u;
    let beneath = (vec2(world.width, world.height) + half - 1u) / half;
    let start = level.start - beneath.x * beneath.y;
    let end = min(2u * at + 2u, beneath);
    var sum = Node();
    for (var y = 2u * at.y; y < end.y; y++) {
        for (var x = 2u * at.x; x < end.x; x++) {
            sum = plus(sum, pyramid[start + y * beneath.x + x]);
        }
    }
    return sum;
}

@compute @workgroup_size(THREADS / TILE_ROWS, TILE_ROWS)
fn build_level(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= level.width || id.y >= level.height {
        return;
    }
    let index = level.start + id.y * level.width + id.x;
    if level.block == BASE_BLOCK {
        pyramid[index] = sum_positions(id.xy);
    } else {
        pyramid[index] = sum_nodes(id.xy);
    }
}

@compute @workgroup_size(THREADS / TILE_ROWS, TILE_ROWS)
fn paint_level(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= frame.width || id.y >= frame.height {
        return;
    }
    let index = id.y * frame.width + id.x;
    let at = vec2(frame.left, frame.top) + id.xy;
    let extent = block_end(at) - at * level.block;
    let in_summer = textureLoad(climate, at * level.block / MAP_BLOCK, 0).x;
    if level.block < BASE_BLOCK {
        pixels[index] = shade(sum_positions(at), extent.x * extent.y, in_summer);
    } else {
        pixels[index] = shade(pyramid[level.start + at.y * level.width + at.x], extent.x * extent.y, in_summer);
    }
}
