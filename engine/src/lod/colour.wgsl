// The colour model. In the usual view diet picks a family of colours, lineage a colour in it, and
// energy its glow.

var<uniform> frame: Frame;

fn rgb(hex: u32) -> vec3<u32> {
    return vec3(hex >> 16u, (hex >> 8u) & 255u, hex & 255u);
}

// `weight` is out of 256.
fn towards(start: vec3<u32>, to: vec3<u32>, weight: u32) -> vec3<u32> {
    return (start * (256u - weight) + to * weight) >> vec3(8u);
}

// A point on the closed path through three colours, for `turn` out of 256.
fn round_trip(a: u32, b: u32, c: u32, turn: u32) -> vec3<u32> {
    let leg = 3u * turn / 256u;
    let ends = select(select(vec2(a, b), vec2(b, c), leg == 1u), vec2(c, a), leg == 2u);
    return towards(rgb(ends.x), rgb(ends.y), 3u * turn % 256u);
}

// How far `value` has come from `start` over `span`, out of 256.
fn ramp(value: u32, start: u32, span: u32) -> u32 {
    return min((max(value, start) - start) * 256u / span, 256u);
}

fn life_colour(cell: u32, own: u32, inherited: u32, hue: u32) -> vec3<u32> {
    let turn = (hue + 4u * tag_of(cell)) % 256u;
    let grazer = round_trip(GRAZER_A, GRAZER_B, GRAZER_C, turn);
    let scavenger = round_trip(SCAVENGER_A, SCAVENGER_B, SCAVENGER_C, turn);
    let hunter = round_trip(HUNTER_A, HUNTER_B, HUNTER_C, turn);
    var guild = towards(grazer, scavenger, ramp(diet_of(inherited), 10u, 14u));
    guild = towards(guild, hunter, ramp(diet_of(inherited), 52u, 14u));
    return towards(rgb(AGAR), guild, 176u + ramp(energy_of(own), 0u, 240u) * 80u / 256u);
}

// The first eight labels have the palette's colours, and later ones mixtures of them.
fn label_colour(label: u32) -> vec3<u32> {
    let mixed = towards(rgb(PALETTE[label % 8u]), rgb(PALETTE[(label + label / 8u) % 8u]), 96u);
    return towards(mixed, rgb(AGAR), 32u * (label / 64u % 4u));
}

// Species of one resistance differ in brightness, so that each breakthrough shows as a fan.
fn resistance_colour(resistance: u32, slot: u32) -> vec3<u32> {
    const LEG = TOP_RESISTANCE / 3u;
    var colour = towards(rgb(SENSITIVE), rgb(TOLERANT), ramp(resistance, 0u, LEG));
    colour = towards(colour, rgb(RESISTANT), ramp(resistance, LEG, LEG));
    colour = towards(colour, rgb(IMPERVIOUS), ramp(resistance, 2u * LEG, LEG));
    return towards(colour, rgb(AGAR), slot * 29u % 80u);
}

fn cell_colour(cell: u32, own: u32, inherited: u32, genome: Species) -> vec3<u32> {
    if frame.view == RESISTANCE_VIEW {
        return resistance_colour(resistance_of(genome.physiology), slot_of(cell));
    }
    if frame.view == FOUNDER_VIEW || frame.view == MARKER_VIEW || frame.view == SPECIES_VIEW {
        return label_colour(select(select(slot_of(cell), marker_of(own), frame.view == MARKER_VIEW), genome.founder, frame.view == FOUNDER_VIEW));
    }
    return life_colour(cell, own, inherited, genome.hue);
}

// The node of a single position.
fn node_of(cell: u32, own: u32, inherited: u32, underfoot: u32, genome: Species) -> Node {
    let terrain = vec4(wall_of(cell), nutrient_of(underfoot), detritus_of(underfoot), toxin_of(underfoot));
    return Node(vec4(1u, cell_colour(cell, own, inherited, genome)) * alive_of(cell), terrain);
}

// How strongly a mean level tints, out of 256: half at `half`.
fn saturation(level: u32, half: u32) -> u32 {
    return 256u * level / (level + half);
}

// The pixel of a node that covers `area` positions, as RGBA from the low byte up.
fn shade(node: Node, area: u32, in_summer: u32) -> u32 {
    let cells = node.life.x;
    let walls = node.terrain.x;
    let open = max(area - walls, 1u);
    var floor = towards(rgb(AGAR), rgb(NUTRIENT_TINT), saturation(node.terrain.y / open, 120u));
    floor = towards(floor, rgb(DETRITUS_TINT), saturation(node.terrain.z / open, 160u));
    if frame.view == RESISTANCE_VIEW {
        floor = towards(rgb(AGAR), rgb(DOSE_TINT), ramp(dose_of(in_summer), BASE_MIC - 20u, TOP_RESISTANCE));
    }
    let mean = (node.life.yzw + walls * rgb(WALL_COLOUR) + (area - walls - cells) * floor) / area;
    let haze = saturation(node.terrain.w / area, 100u) / 2u;
    let colour = towards(mean, rgb(TOXIN_TINT), haze);
    return colour.x | (colour.y << 8u) | (colour.z << 16u) | (255u << 24u);
}
