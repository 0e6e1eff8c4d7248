// The ground's turn: supply, washout and decay, then diffusion within disjoint 2×2 blocks.

var<storage, read_write> ground: array<u32>;

// Energy that enters and leaves the ground.
struct Flows {
    supplied: u32,
    washed_out: u32,
    heat: u32,
}

var<private> flows: Flows;

struct Patch {
    nutrient: u32,
    toxin: u32,
    // Detritus and the seal, which stay put.
    settled: u32,
}

fn react(underfoot: u32, level: u32, drawn: u32) -> Patch {
    let supply = round_fine((rates.supply * level + (rates.dither.x >> 8u)) >> 8u, drawn);
    let supplied = select(supply, 0u, sealed_of(underfoot) != 0u);
    let washed_out = round_fine(nutrient_of(underfoot) * rates.washout, drawn);
    let decayed = round_fine(detritus_of(underfoot) * rates.detritus_decay, drawn);
    let faded = round_fine(toxin_of(underfoot) * rates.toxin_decay, drawn);
    let total = nutrient_of(underfoot) - washed_out + supplied + decayed;
    let nutrient = min(total, MAX_NUTRIENT);
    flows.supplied += supplied;
    flows.washed_out += washed_out;
    flows.heat += total - nutrient;
    let settled = with_detritus(underfoot & SEALED, detritus_of(underfoot) - decayed);
    return Patch(nutrient, toxin_of(underfoot) - faded, settled);
}

// What moves from `a` to `b`. It is at most half of the difference, so no field overflows.
fn flow(a: u32, b: u32, rate: u32, drawn: u32) -> u32 {
    return u32(((i32(a) - i32(b)) * i32(rate) + i32(drawn & FINE_MASK)) >> FINE_BITS);
}

fn mingle(a: ptr<function, Patch>, b: ptr<function, Patch>, joined: bool, drawn: u32) {
    let open = joined & (sealed_of(a.settled | b.settled) == 0u);
    let nutrient = flow(a.nutrient, b.nutrient, select(0u, rates.nutrient_diffusion, open), drawn);
    let toxin = flow(a.toxin, b.toxin, select(0u, rates.toxin_diffusion, open), drawn);
    a.nutrient -= nutrient;
    b.nutrient += nutrient;
    a.toxin -= toxin;
    b.toxin += toxin;
}

fn pack(open: Patch) -> u32 {
    return with_toxin(with_nutrient(open.settled, open.nutrient), open.toxin);
}

// Beside a wall the axis that mixes first matters, so they take turns.
fn flip(corners: vec4<u32>) -> vec4<u32> {
    return select(corners, corners.xzyw, tick.transposed != 0u);
}

// One block, in reading order. `joined` is false along an axis on which it spans a walled edge.
fn turn_block(block: u32, unflipped: vec4<u32>, unflipped_supply: vec4<u32>, joined: vec2<bool>) -> vec4<u32> {
    let chemistry = draw(FOR_CHEMISTRY, block);
    let diffusion = draw(FOR_DIFFUSION, block);
    let corners = flip(unflipped);
    let supply = flip(unflipped_supply);
    let first = select(joined.x, joined.y, tick.transposed != 0u);
    let second = select(joined.y, joined.x, tick.transposed != 0u);

    var a = react(corners.x, supply.x, chemistry);
    var b = react(corners.y, supply.y, chemistry >> 16u);
    var c = react(corners.z, supply.z, chemistry >> 16u);
    var d = react(corners.w, supply.w, chemistry);
    mingle(&a, &b, first, diffusion);
    mingle(&c, &d, first, diffusion);
    mingle(&a, &c, second, diffusion >> 16u);
    mingle(&b, &d, second, diffusion >> 16u);
    return flip(vec4(pack(a), pack(b), pack(c), pack(d)));
}

// A block's two lines along one axis.
struct Span {
    first: u32,
    // The same as the first for the last block of an odd side, which has one line.
    second: u32,
    joined: bool,
}

fn span_of(from_start: u32, start: u32, side: u32) -> Span {
    let unwrapped = from_start + start;
    let first = select(unwrapped, unwrapped - side, unwrapped >= side);
    let second = select(first + 1u, 0u, first + 1u == side);
    return Span(first, select(first, second, from_start + 1u < side), world.walled == 0u || second != 0u);
}

fn corners_of(across: Span, down: Span) -> vec4<u32> {
    return vec2(down.first, down.second).xxyy * world.pitch + vec2(across.first, across.second).xyxy;
}

fn read_block(index: vec4<u32>) -> vec4<u32> {
    return vec4(ground[index.x], ground[index.y], ground[index.z], ground[index.w]);
}

// A corner that a short block lacks acts as a wall.
fn seal_missing(corners: vec4<u32>, across: Span, down: Span) -> vec4<u32> {
    let narrow = across.first == across.second;
    let flat = down.first == down.second;
    return select(corners, vec4(SEALED), vec4(false, narrow, flat, narrow | flat));
}

// Such a corner shares its index with a real one, which is written after it.
fn write_block(index: vec4<u32>, corners: vec4<u32>) {
    ground[index.w] = corners.w;
    ground[index.z] = corners.z;
    ground[index.y] = corners.y;
    ground[index.x] = corners.x;
}

fn supply_at(at: vec2<u32>) -> u32 {
    return level_now(seasons_at(block_at(at).supply, SUPPLY_VARIES, supply_patches, at));
}

fn supply_of_block(across: Span, down: Span) -> vec4<u32> {
    return vec4(
        supply_at(vec2(across.first, down.first)),
        supply_at(vec2(across.second, down.first)),
        supply_at(vec2(across.first, down.second)),
        supply_at(vec2(across.second, down.second)),
    );
}

// A column of blocks. The next is read before this one is worked on, to hide the wait.
fn turn_column(x: u32, top: u32) {
    let across = span_of(x, tick.block_x, world.width);
    let bottom = min(top + TILE_ROWS, world.height);
    var next = read_block(corners_of(across, span_of(top, tick.block_y, world.height)));
    for (var y = top; y < bottom; y += 2u) {
        let down = span_of(y, tick.block_y, world.height);
        let corners = seal_missing(next, across, down);
        if y + 2u < bottom {
            next = read_block(corners_of(across, span_of(y + 2u, tick.block_y, world.height)));
        }
        let turned = turn_block(position_at(vec2(x, y)), corners, supply_of_block(across, down), vec2(across.joined, down.joined));
        write_block(corners_of(across, down), turned);
    }
}

fn turn_ground(tile: vec2<u32>, thread: u32) {
    for (var x = tile.x + 2u * thread; x < min(tile.x + 4u * THREADS, world.width); x += 2u * THREADS) {
        turn_column(x, tile.y);
    }
    count(SUPPLIED, flows.supplied);
    count(WASHED_OUT, flows.washed_out);
    count(HEAT, flows.heat);
}
