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

fn react(underfoot: u32, weather: u32, drawn: u32) -> Patch {
    let supply = round_fine((rates.supply * supply_of(weather)) >> 8u, drawn);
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
fn turn_block(block: u32, unflipped: vec4<u32>, unflipped_weather: vec4<u32>, joined: vec2<bool>) -> vec4<u32> {
    let chemistry = draw(FOR_CHEMISTRY, block);
    let diffusion = draw(FOR_DIFFUSION, block);
    let corners = flip(unflipped);
    let weather = flip(unflipped_weather);
    let first = select(joined.x, joined.y, tick.transposed != 0u);
    let second = select(joined.y, joined.x, tick.transposed != 0u);

    var a = react(corners.x, weather.x, chemistry);
    var b = react(corners.y, weather.y, chemistry >> 16u);
    var c = react(corners.z, weather.z, chemistry >> 16u);
    var d = react(corners.w, weather.w, chemistry);
    mingle(&a, &b, first, diffusion);
    mingle(&c, &d, first, diffusion);
    mingle(&a, &c, second, diffusion >> 16u);
    mingle(&b, &d, second, diffusion >> 16u);
    return flip(vec4(pack(a), pack(b), pack(c), pack(d)));
}

// A block's two lines along one axis.
struct Span {
    first: u32,
    second: u32,
    // False for the last block of an odd side, which has one line.
    paired: bool,
    joined: bool,
}

fn span_of(from_start: u32, start: u32, side: u32) -> Span {
    let unwrapped = from_start + start;
    let first = select(unwrapped, unwrapped - side, unwrapped >= side);
    let second = along(first, 2u, side);
    return Span(first, second, from_start + 1u < side, world.walled == 0u || second != 0u);
}

fn read_block(across: Span, down: Span) -> vec4<u32> {
    var corners = vec4(ground[index_at(vec2(across.first, down.first))], SEALED, SEALED, SEALED);
    if across.paired {
        corners.y = ground[index_at(vec2(across.second, down.first))];
    }
    if down.paired {
        corners.z = ground[index_at(vec2(across.first, down.second))];
    }
    if across.paired & down.paired {
        corners.w = ground[index_at(vec2(across.second, down.second))];
    }
    return corners;
}

fn write_block(across: Span, down: Span, corners: vec4<u32>) {
    ground[index_at(vec2(across.first, down.first))] = corners.x;
    if across.paired {
        ground[index_at(vec2(across.second, down.first))] = corners.y;
    }
    if down.paired {
        ground[index_at(vec2(across.first, down.second))] = corners.z;
    }
    if across.paired & down.paired {
        ground[index_at(vec2(across.second, down.second))] = corners.w;
    }
}

fn weather_of_block(across: Span, down: Span) -> vec4<u32> {
    return vec4(
        weather_at(vec2(across.first, down.first)),
        weather_at(vec2(across.second, down.first)),
        weather_at(vec2(across.first, down.second)),
        weather_at(vec2(across.second, down.second)),
    );
}

// A column of blocks. The next is read before this one is worked on, to hide the wait.
fn turn_column(x: u32, top: u32) {
    let across = span_of(x, tick.block_x, world.width);
    let bottom = min(top + TILE_ROWS, world.height);
    var next_down = span_of(top, tick.block_y, world.height);
    var next = read_block(across, next_down);
    for (var y = top; y < bottom; y += 2u) {
        let down = next_down;
        let corners = next;
        if y + 2u < bottom {
            next_down = span_of(y + 2u, tick.block_y, world.height);
            next = read_block(across, next_down);
        }
        let joined = vec2(across.joined, down.joined);
        write_block(across, down, turn_block(position_at(vec2(x, y)), corners, weather_of_block(across, down), joined));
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
