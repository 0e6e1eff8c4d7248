// Building a level of the pyramid, and painting a layer.
//
// Blocks are numbered over the whole world. A strip has those that touch its own rows, and sums only
// its part of each.

var<uniform> level: Level;
var<uniform> viewport: Viewport;
var<storage, read> occupancy: array<vec4<u32>>;
var<storage, read> vitals: array<vec4<u32>>;
var<storage, read> traits: array<vec4<u32>>;
var<storage, read> ground: array<vec4<u32>>;
var<storage, read_write> pyramid: array<Node>;
var<storage, read_write> pixels: array<u32>;

const_assert BASE_BLOCK == 4u;

fn plus(a: Node, b: Node) -> Node {
    return Node(a.life + b.life, a.terrain + b.terrain);
}

// The first row of blocks of this side, and the one after the last.
fn block_rows(side: u32) -> vec2<u32> {
    return vec2(whole_row(world.own_top), whole_row(world.own_bottom - 1u) + side) / side;
}

fn node_index(at: vec2<u32>) -> u32 {
    return level.start + (at.y - block_rows(level.block).x) * level.width + at.x;
}

// The corner of a block in the planes, or of as much of it as they own.
fn block_start(at: vec2<u32>) -> vec2<u32> {
    let first = whole_row(world.own_top);
    return vec2(at.x * level.block, max(at.y * level.block, first) - first + world.own_top);
}

// The corner just past that.
fn block_end(at: vec2<u32>) -> vec2<u32> {
    return min(block_start(at + 1u), vec2(world.width, world.own_bottom));
}

// The traits of four positions, or in a declared view the colours of their cells.
fn traits_or_colours(quad: u32) -> vec4<u32> {
    if HAS_DECLARED_CELL_COLOUR && colouring.kind == BY_COLOUR_PLANES {
        let index = 4u * quad;
        return vec4(declared_cell_colour(index), declared_cell_colour(index + 1u), declared_cell_colour(index + 2u), declared_cell_colour(index + 3u));
    }
    return traits[quad];
}

// The ground of four positions, or in a declared view its colours.
fn ground_or_colours(quad: u32) -> vec4<u32> {
    if HAS_DECLARED_GROUND_COLOUR && colouring.kind == BY_COLOUR_PLANES {
        let index = 4u * quad;
        return vec4(declared_ground_colour(index), declared_ground_colour(index + 1u), declared_ground_colour(index + 2u), declared_ground_colour(index + 3u));
    }
    return ground[quad];
}

// A block of the base is four positions wide, so one load reads each row. Padding is zero, and adds nothing.
fn sum_quads(at: vec2<u32>) -> Node {
    var sum = Node();
    for (var y = block_start(at).y; y < block_end(at).y; y++) {
        let quad = y * world.pitch / 4u + at.x;
        let cells = occupancy[quad];
        let vitals_words = vitals[quad];
        let traits_words = traits_or_colours(quad);
        let ground_words = ground_or_colours(quad);
        sum = plus(sum, position_node(cells.x, vitals_words.x, traits_words.x, ground_words.x));
        sum = plus(sum, position_node(cells.y, vitals_words.y, traits_words.y, ground_words.y));
        sum = plus(sum, position_node(cells.z, vitals_words.z, traits_words.z, ground_words.z));
        sum = plus(sum, position_node(cells.w, vitals_words.w, traits_words.w, ground_words.w));
    }
    return sum;
}

fn sum_positions(at: vec2<u32>) -> Node {
    let end = block_end(at);
    var sum = Node();
    for (var y = block_start(at).y; y < end.y; y++) {
        for (var x = at.x * level.block; x < end.x; x++) {
            let quad = index_at(vec2(x, y)) / 4u;
            let lane = x % 4u;
            sum = plus(sum, position_node(occupancy[quad][lane], vitals[quad][lane], traits_or_colours(quad)[lane], ground_or_colours(quad)[lane]));
        }
    }
    return sum;
}

fn sum_nodes(at: vec2<u32>) -> Node {
    let half = level.block / 2u;
    let rows = block_rows(half);
    let beneath = vec2((world.width + half - 1u) / half, rows.y);
    let end = min(2u * at + 2u, beneath);
    var sum = Node();
    for (var y = max(2u * at.y, rows.x); y < end.y; y++) {
        for (var x = 2u * at.x; x < end.x; x++) {
            sum = plus(sum, pyramid[level.start - (rows.y - y) * beneath.x + x]);
        }
    }
    return sum;
}

@compute @workgroup_size(THREADS / TILE_ROWS, TILE_ROWS)
fn build_level(@builtin(global_invocation_id) id: vec3<u32>) {
    let rows = block_rows(level.block);
    let at = id.xy + vec2(0u, rows.x + world.first_tile_row * TILE_ROWS);
    if at.x >= level.width || at.y >= rows.y {
        return;
    }
    let index = node_index(at);
    if level.block == BASE_BLOCK {
        pyramid[index] = sum_quads(at);
    } else {
        pyramid[index] = sum_nodes(at);
    }
}

fn pixel(at: vec2<u32>) -> u32 {
    let corner = block_start(at);
    let extent = block_end(at) - corner;
    let environment = environment_in(corner, colouring.winter);
    if level.block >= BASE_BLOCK {
        return block_pixel(pyramid[node_index(at)], extent.x * extent.y, environment);
    }
    let node = sum_positions(at);
    if viewport.detail == DETAIL_BLOCKS {
        return block_pixel(node, extent.x * extent.y, environment);
    }
    let quad = index_at(corner) / 4u;
    let lane = at.x % 4u;
    let vitals_word = vitals[quad][lane];
    if viewport.detail == DETAIL_CELLS {
        return cell_pixel(node, vitals_word, environment);
    }
    let beneath = ground_pixel(occupancy[quad][lane], vitals_word, ground_or_colours(quad)[lane], environment);
    if HAS_DECLARED_CELL_COLOUR && viewport.detail == DETAIL_POSES {
        return pose_pixel(beneath, declared_cell_colour(index_at(corner)));
    }
    return beneath;
}

@compute @workgroup_size(THREADS / TILE_ROWS, TILE_ROWS)
fn paint_level(@builtin(global_invocation_id) id: vec3<u32>) {
    let offset = id.xy + vec2(0u, world.first_tile_row * TILE_ROWS);
    if offset.x < viewport.width && offset.y < viewport.height {
        pixels[viewport.start + offset.y * viewport.pitch + offset.x] = pixel(vec2(viewport.left, viewport.top) + offset);
    }
}
