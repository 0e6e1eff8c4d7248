// The ground's update in each tick: supply, washout and decay, then diffusion within disjoint 2×2
// blocks.

var<storage, read_write> ground: array<u32>;

// Energy that enters and leaves the ground.
struct Flows {
    supplied: u32,
    washed_out: u32,
    heat: u32,
}

var<private> flows: Flows;

// One position's ground, unpacked.
struct Chemicals {
    nutrient: u32,
    toxin: u32,
    // Detritus and the seal, which do not diffuse.
    immobile: u32,
}

// Supply, washout and decay at one position.
fn react(ground_word: u32, level: u32, drawn: u32, own: u32) -> Chemicals {
    let result = chemistry(ground_word, level, drawn);
    flows.supplied += own * result.supplied;
    flows.washed_out += own * result.washed_out;
    flows.heat += own * result.overflow;
    let immobile = with_detritus(ground_word & SEALED, result.detritus_left);
    return Chemicals(result.nutrient_left, result.toxin_left, immobile);
}

// Diffuses nutrient and toxin between two positions, unless a wall stops it.
fn diffuse(a: ptr<function, Chemicals>, b: ptr<function, Chemicals>, connected: bool, drawn: u32) {
    let open = connected & (sealed_of(a.immobile | b.immobile) == 0u);
    let nutrient = flow(a.nutrient, b.nutrient, select(0u, rates.nutrient_diffusion, open), drawn);
    let toxin = flow(a.toxin, b.toxin, select(0u, rates.toxin_diffusion, open), drawn);
    a.nutrient -= nutrient;
    b.nutrient += nutrient;
    a.toxin -= toxin;
    b.toxin += toxin;
}

fn pack(chemicals: Chemicals) -> u32 {
    return with_toxin(with_nutrient(chemicals.immobile, chemicals.nutrient), chemicals.toxin);
}

// Beside a wall it matters which axis diffuses first, so each tick chooses at random.
fn transpose_if(corners: vec4<u32>) -> vec4<u32> {
    return select(corners, corners.xzyw, tick.transposed != 0u);
}

// Whether a strip counts the block that starts in this row. One that starts beyond a walled edge
// goes with its lower row.
fn owns_block(upper: u32) -> bool {
    return is_own(upper) || (world.walled != 0u && whole_row(upper + 1u) == 0u && is_own(upper + 1u));
}

// The number of a block. `at` counts from where the blocks start, and `upper` is its first row.
fn block_number(at: vec2<u32>, upper: u32) -> u32 {
    let row = whole_row(upper) - tick.block_y;
    return select(at.y, min(row, row + world.whole_height), IS_STRIP) * world.width + at.x;
}

// Updates one 2×2 block. Its `corners` come and go as `transpose_if` orders them, and its supply is in
// reading order. `connected` is false along an axis on which the block spans a walled edge.
fn update_block(at: vec2<u32>, upper: u32, corners: vec4<u32>, block_supply: vec4<u32>, connected: vec2<bool>) -> vec4<u32> {
    let block = block_number(at, upper);
    let own = u32(owns_block(upper));
    let reaction = draw(FOR_CHEMISTRY, block);
    let diffusion = draw(FOR_DIFFUSION, block);
    let supply = transpose_if(block_supply);
    let first = select(connected.x, connected.y, tick.transposed != 0u);
    let second = select(connected.y, connected.x, tick.transposed != 0u);

    var a = react(corners.x, supply.x, reaction, own);
    var b = react(corners.y, supply.y, reaction >> 16u, own);
    var c = react(corners.z, supply.z, reaction >> 16u, own);
    var d = react(corners.w, supply.w, reaction, own);
    diffuse(&a, &b, first, diffusion);
    diffuse(&c, &d, first, diffusion);
    diffuse(&a, &c, second, diffusion >> 16u);
    diffuse(&b, &d, second, diffusion >> 16u);
    return vec4(pack(a), pack(b), pack(c), pack(d));
}

// A block's two columns, or its two rows.
struct Span {
    first: u32,
    // The same as the first for the last block of an odd side, which has one line.
    second: u32,
    connected: bool,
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

// A missing corner has the index of a real one, so the real one is written later.
fn write_block(index: vec4<u32>, corners: vec4<u32>) {
    ground[index.w] = corners.w;
    ground[index.z] = corners.z;
    ground[index.y] = corners.y;
    ground[index.x] = corners.x;
}

// The words of the supply's map at the corners of a rectangle.
fn supply_words(across: Span, top: u32, bottom: u32) -> vec4<u32> {
    return vec4(
        block_at(vec2(across.first, top)).supply,
        block_at(vec2(across.second, top)).supply,
        block_at(vec2(across.first, bottom)).supply,
        block_at(vec2(across.second, bottom)).supply,
    );
}

fn supply_levels(words: vec4<u32>, has_patches: bool, across: Span, down: Span) -> vec4<u32> {
    return vec4(
        current_level(seasons_at(words.x, has_patches, supply_patches, vec2(across.first, down.first))),
        current_level(seasons_at(words.y, has_patches, supply_patches, vec2(across.second, down.first))),
        current_level(seasons_at(words.z, has_patches, supply_patches, vec2(across.first, down.second))),
        current_level(seasons_at(words.w, has_patches, supply_patches, vec2(across.second, down.second))),
    );
}

// Updates a column of blocks. The next is read before this one is computed, to hide latency.
fn update_column(x: u32, top: u32) {
    let across = span_of(x, tick.block_x, world.width);
    let bottom = min(top + TILE_ROWS, world.height);
    var next = read_block(corners_of(across, span_of(top, tick.first_block_row, world.height)));
    for (var y = top; y < bottom; y += 2u) {
        let down = span_of(y, tick.first_block_row, world.height);
        let corners = seal_missing(next, across, down);
        if y + 2u < bottom {
            next = read_block(corners_of(across, span_of(y + 2u, tick.first_block_row, world.height)));
        }
        let updated = update_block(
            vec2(x, y),
            down.first,
            transpose_if(corners),
            supply_levels(supply_words(across, down.first, down.second), SUPPLY_VARIES, across, down),
            vec2(across.connected, down.connected),
        );
        write_block(corners_of(across, down), transpose_if(updated));
    }
}

// `update_column` with less work, where both sides are even and the rows neither wrap nor end. All the
// rows but the last then lie in one row of the map's blocks.
fn update_inner_column(x: u32, top: u32) {
    let across = span_of(x, tick.block_x, world.width);
    let y = top + tick.first_block_row;
    var index = transpose_if(corners_of(across, Span(y, y + 1u, true)));
    var next = read_block(index);
    let words = supply_words(across, y, y + TILE_ROWS - 1u);
    let has_patches = SUPPLY_VARIES && any(words >= vec4(FIRST_PATCH));
    let uniform_supply = supply_levels(words, false, across, Span());
    for (var row = 0u; row < TILE_ROWS; row += 2u) {
        let corners = next;
        let here = index;
        let is_last = row == TILE_ROWS - 2u;
        if !is_last {
            index += 2u * world.pitch;
            next = read_block(index);
        }
        var supply = select(uniform_supply.xyxy, uniform_supply, is_last);
        if has_patches {
            supply = supply_levels(select(words.xyxy, words, is_last), true, across, Span(y + row, y + row + 1u, true));
        }
        write_block(here, update_block(vec2(x, top + row), y + row, corners, supply, vec2(across.connected, true)));
    }
}

fn update_ground(tile: vec2<u32>, thread: u32) {
    let is_inner = ((world.width | world.height) & 1u) == 0u && tile.y + tick.first_block_row + TILE_ROWS <= world.height;
    for (var x = tile.x + 2u * thread; x < min(tile.x + 4u * THREADS, world.width); x += 2u * THREADS) {
        if is_inner {
            update_inner_column(x, tile.y);
        } else {
            update_column(x, tile.y);
        }
    }
    count(SUPPLIED, flows.supplied);
    count(WASHED_OUT, flows.washed_out);
    count(HEAT, flows.heat);
}
