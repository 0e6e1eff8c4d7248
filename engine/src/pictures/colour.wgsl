// The colour model. In the usual view diet picks a family of colours, lineage a colour in it, and
// energy its glow.

var<uniform> lens: Lens;
var<storage, read> species: array<Species>;
var<storage, read> tints: array<u32>;

fn rgb(hex: u32) -> vec3<u32> {
    return vec3(hex >> 16u, (hex >> 8u) & 255u, hex & 255u);
}

// `weight` is out of 256.
fn towards(start: vec3<u32>, to: vec3<u32>, weight: u32) -> vec3<u32> {
    return (start * (256u - weight) + to * weight) >> vec3(8u);
}

// How far `value` has come from `start` over `span`, out of 256.
fn ramp(value: u32, start: u32, span: u32) -> u32 {
    return min((max(value, start) - start) * 256u / span, 256u);
}

fn life_colour(cell: u32, own: u32, inherited: u32, hue: u32) -> vec3<u32> {
    let turn = (hue + 4u * tag_of(cell)) % 256u;
    let guild = rgb(tints[256u * diet_of(inherited) + turn]);
    return towards(rgb(AGAR), guild, 176u + ramp(energy_of(own), 0u, 240u) * 80u / 256u);
}

// The first eight labels have the palette's colours, and later ones mixtures of them.
fn label_colour(label: u32) -> vec3<u32> {
    let mixed = towards(rgb(PALETTE[label % 8u]), rgb(PALETTE[(label + label / 8u) % 8u]), 96u);
    return towards(mixed, rgb(AGAR), 32u * (label / 64u % 4u));
}

// Species of one resistance differ in brightness, so that each breakthrough shows as a fan.
fn resistance_colour(resistance: u32, hue: u32) -> vec3<u32> {
    const LEG = TOP_RESISTANCE / 3u;
    var colour = towards(rgb(SENSITIVE), rgb(TOLERANT), ramp(resistance, 0u, LEG));
    colour = towards(colour, rgb(RESISTANT), ramp(resistance, LEG, LEG));
    colour = towards(colour, rgb(IMPERVIOUS), ramp(resistance, 2u * LEG, LEG));
    return towards(colour, rgb(AGAR), hue * 29u % 80u);
}

// `height` is out of 256.
fn on_scale(height: u32) -> vec3<u32> {
    let nth = min(height / 32u, 7u);
    return towards(rgb(SCALE[nth]), rgb(SCALE[nth + 1u]), 8u * (height - 32u * nth));
}

fn field_in(word: u32) -> u32 {
    return (word >> lens.shift) & lens.mask;
}

fn cell_colour(cell: u32, own: u32, inherited: u32) -> vec3<u32> {
    let genome = &species[slot_of(cell)];
    switch lens.kind {
        case BY_LIVING: { return life_colour(cell, own, inherited, genome.hue); }
        case BY_TINT: { return rgb(tints[FIRST_TINT + slot_of(cell)] % LIT); }
        case BY_FOUNDER: { return label_colour(genome.founder); }
        case BY_MARKER: { return label_colour(marker(own, inherited)); }
        case BY_SPECIES: { return label_colour(genome.hue); }
        case BY_RESISTANCE: { return resistance_colour(resistance_of(genome.physiology), genome.hue); }
        case OF_CELLS: {
            let word = vec4(cell, own, inherited, genome.physiology)[lens.word];
            return on_scale(ramp(field_in(word), lens.low, lens.span));
        }
        default: { return vec3(0u); }
    }
}

// The node of a single position.
fn node_of(cell: u32, own: u32, inherited: u32, underfoot: u32) -> Node {
    let terrain = vec4(wall_of(cell), nutrient_of(underfoot), detritus_of(underfoot), toxin_of(underfoot));
    let is_lit = lens.highlight == ALL_LIT || tints[FIRST_TINT + slot_of(cell)] >= LIT;
    var colour = cell_colour(cell, own, inherited);
    if lens.kind == COUNTING {
        colour = vec3(u32(is_lit), 0u, 0u);
    } else if !is_lit {
        colour = towards(colour, rgb(UNLIT), 220u);
    }
    return Node(vec4(1u, colour) * alive_of(cell), terrain);
}

// How strongly a mean level tints, out of 256: half at `half`.
fn saturation(level: u32, half: u32) -> u32 {
    return 256u * level / (level + half);
}

// The colour of a node's `open` positions, were there no cells on them.
fn floor_colour(node: Node, open: u32, weather: u32) -> vec3<u32> {
    switch lens.kind {
        case BY_DENSITY: { return on_scale(256u * node.life.x / open); }
        case OF_GROUND: { return on_scale(saturation(node.terrain[lens.word] / open, lens.span)); }
        case OF_MAPS: { return on_scale(ramp(field_in(weather), lens.low, lens.span)); }
        case BY_RESISTANCE: {
            return towards(rgb(AGAR), rgb(DOSE_TINT), ramp(dose_of(weather), BASE_MIC - 20u, TOP_RESISTANCE));
        }
        case OF_CELLS: { return rgb(AGAR); }
        default: {
            let fed = towards(rgb(AGAR), rgb(NUTRIENT_TINT), saturation(node.terrain.y / open, 120u));
            return towards(fed, rgb(DETRITUS_TINT), saturation(node.terrain.z / open, 160u));
        }
    }
}

// The pixel of a node that covers `area` positions, as RGBA from the low byte up.
fn shade(node: Node, area: u32, weather: u32) -> u32 {
    if lens.kind == COUNTING {
        return node.life.y;
    }
    let life = select(vec4(0u), node.life, lens.kind < BY_DENSITY);
    let walls = node.terrain.x;
    let floor = floor_colour(node, max(area - walls, 1u), weather);
    let mean = (life.yzw + walls * rgb(WALL_COLOUR) + (area - walls - life.x) * floor) / area;
    // A haze would falsify a scale.
    let haze = select(0u, saturation(node.terrain.w / area, 100u) / 2u, lens.kind < OF_CELLS);
    let colour = towards(mean, rgb(TOXIN_TINT), haze);
    return colour.x | (colour.y << 8u) | (colour.z << 16u) | (255u << 24u);
}

fn with_alpha(pixel: u32, alpha: u32) -> u32 {
    return (pixel & 0xffffffu) | (alpha << 24u);
}

// The pixel of a single position, with its cell's energy.
fn vigour(node: Node, own: u32, weather: u32) -> u32 {
    let fullness = 1u + 254u * min(energy_of(own), lens.capacity) / lens.capacity;
    return with_alpha(shade(node, 1u, weather), fullness * node.life.x);
}

// The pixel of the ground beneath a single position, with its cell's last action and heading.
fn anatomy(node: Node, own: u32, weather: u32) -> u32 {
    let ground = shade(Node(vec4(0u), node.terrain), 1u, weather);
    return with_alpha(ground, (8u * last_action_of(own) + heading_of(own)) * node.life.x);
}
