// The colour model, in integers so that both backends give the same bytes. In the view of life,
// diet picks a family of colours, lineage a colour in that family, and energy the brightness.

var<uniform> colouring: Colouring;
var<storage, read> species: array<Species>;
var<storage, read> clade_colours: array<u32>;

fn rgb(hex: u32) -> vec3<u32> {
    return vec3(hex >> 16u, (hex >> 8u) & 255u, hex & 255u);
}

// Linear interpolation, with `weight` out of 256.
fn mix_colours(start: vec3<u32>, to: vec3<u32>, weight: u32) -> vec3<u32> {
    return (start * (256u - weight) + to * weight) >> vec3(8u);
}

// How far `value` has come from `start` over `span`, out of 256.
fn ramp(value: u32, start: u32, span: u32) -> u32 {
    return min((max(value, start) - start) * 256u / span, 256u);
}

fn life_colour(cell: u32, vitals_word: u32, traits_word: u32, hue: u32) -> vec3<u32> {
    let phase = (hue + 4u * tag_of(cell)) % 256u;
    let guild = rgb(clade_colours[256u * diet_of(traits_word) + phase]);
    return mix_colours(rgb(AGAR), guild, 176u + ramp(energy_of(vitals_word), 0u, 240u) * 80u / 256u);
}

// The first eight labels have the palette's colours, and later ones mixtures of them.
fn label_colour(label: u32) -> vec3<u32> {
    let mixed = mix_colours(rgb(PALETTE[label % 8u]), rgb(PALETTE[(label + label / 8u) % 8u]), 96u);
    return mix_colours(mixed, rgb(AGAR), 32u * (label / 64u % 4u));
}

// Species of one resistance differ in brightness, so that each resistant mutant's colony stands out.
fn resistance_colour(resistance: u32, hue: u32) -> vec3<u32> {
    const LEG = TOP_RESISTANCE / 3u;
    var colour = mix_colours(rgb(SENSITIVE), rgb(TOLERANT), ramp(resistance, 0u, LEG));
    colour = mix_colours(colour, rgb(RESISTANT), ramp(resistance, LEG, LEG));
    colour = mix_colours(colour, rgb(MOST_RESISTANT), ramp(resistance, 2u * LEG, LEG));
    return mix_colours(colour, rgb(AGAR), hue * 29u % SPECIES_SHADING);
}

// The colour at `height` on the scale, out of 256.
fn scale_colour(height: u32) -> vec3<u32> {
    let nth = min(height / 32u, 7u);
    return mix_colours(rgb(SCALE[nth]), rgb(SCALE[nth + 1u]), 8u * (height - 32u * nth));
}

fn field_in(word: u32) -> u32 {
    return (word >> colouring.shift) & colouring.mask;
}

fn cell_colour(cell: u32, vitals_word: u32, traits_word: u32) -> vec3<u32> {
    let genome = &species[slot_of(cell)];
    switch colouring.kind {
        case BY_LIFE: { return life_colour(cell, vitals_word, traits_word, genome.hue); }
        case BY_CLADE: { return rgb(clade_colours[FIRST_CLADE_COLOUR + slot_of(cell)] % HIGHLIGHTED); }
        case BY_FOUNDER: { return label_colour(genome.founder); }
        case BY_MARKER: { return label_colour(marker(vitals_word, traits_word)); }
        case BY_SPECIES: { return label_colour(genome.hue); }
        case BY_RESISTANCE: {
            let above = max(field_in(genome.physiology), colouring.low) - colouring.low;
            return resistance_colour(above * TOP_RESISTANCE / colouring.span, genome.hue);
        }
        case BY_CELL_FIELD: {
            let word = vec4(cell, vitals_word, traits_word, genome.physiology)[colouring.word];
            return scale_colour(ramp(field_in(word), colouring.low, colouring.span));
        }
        case BY_COLOUR_PLANES: { return rgb(traits_word & 0xffffffu); }
        default: { return vec3(0u); }
    }
}

// The terrain of a single position. Colours from the planes are summed only where they show.
fn position_terrain(cell: u32, ground_word: u32) -> vec4<u32> {
    if colouring.kind == BY_COLOUR_PLANES {
        return vec4(wall_of(cell), rgb(ground_word * (1u - (alive_of(cell) | wall_of(cell)))));
    }
    return vec4(wall_of(cell), nutrient_of(ground_word), detritus_of(ground_word), toxin_of(ground_word));
}

// The node of a single position.
fn position_node(cell: u32, vitals_word: u32, traits_word: u32, ground_word: u32) -> Node {
    let terrain = position_terrain(cell, ground_word);
    let is_highlighted = colouring.highlight == HIGHLIGHT_ALL || clade_colours[FIRST_CLADE_COLOUR + slot_of(cell)] >= HIGHLIGHTED;
    var colour = cell_colour(cell, vitals_word, traits_word);
    if colouring.kind == COUNT_HIGHLIGHTED {
        colour = vec3(u32(is_highlighted), 0u, 0u);
    } else if !is_highlighted {
        colour = mix_colours(colour, rgb(DIMMED), 220u);
    }
    return Node(vec4(1u, colour) * alive_of(cell), terrain);
}

// `level / (level + half)`, out of 256.
fn saturation(level: u32, half: u32) -> u32 {
    return 256u * level / (level + half);
}

// The colour of a node's ground. `open` counts its positions without a wall.
fn ground_colour(node: Node, open: u32, environment: u32) -> vec3<u32> {
    switch colouring.kind {
        case BY_DENSITY: { return scale_colour(256u * node.life.x / open); }
        case BY_GROUND_FIELD: {
            let mean = node.terrain[colouring.word] / open;
            return scale_colour(select(saturation(mean, colouring.span), ramp(mean, colouring.low, colouring.span), colouring.has_range != 0u));
        }
        case BY_MAP: { return scale_colour(ramp(field_in(environment), colouring.low, colouring.span)); }
        case BY_RESISTANCE: {
            return mix_colours(rgb(AGAR), rgb(DOSE_TINT), ramp(dose_of(environment), BOTTOM_DOSE, TOP_RESISTANCE));
        }
        case BY_CELL_FIELD: { return rgb(AGAR); }
        case BY_COLOUR_PLANES: { return node.terrain.yzw / max(open - node.life.x, 1u); }
        default: {
            let fed = mix_colours(rgb(AGAR), rgb(NUTRIENT_TINT), saturation(node.terrain.y / open, 120u));
            return mix_colours(fed, rgb(DETRITUS_TINT), saturation(node.terrain.z / open, 160u));
        }
    }
}

// The pixel of a node that covers `area` positions, as RGBA from the low byte up.
fn block_pixel(node: Node, area: u32, environment: u32) -> u32 {
    if colouring.kind == COUNT_HIGHLIGHTED {
        return node.life.y;
    }
    let life = select(vec4(0u), node.life, colouring.kind < BY_DENSITY);
    let walls = node.terrain.x;
    let ground_rgb = ground_colour(node, max(area - walls, 1u), environment);
    let mean = (life.yzw + walls * rgb(WALL_COLOUR) + (area - walls - life.x) * ground_rgb) / area;
    // Views with a colour scale have no haze of toxin, which would shift their colours.
    let haze = select(0u, saturation(node.terrain.w / area, 100u) / 2u, colouring.kind < BY_CELL_FIELD);
    let colour = mix_colours(mean, rgb(TOXIN_TINT), haze);
    return colour.x | (colour.y << 8u) | (colour.z << 16u) | (255u << 24u);
}

fn with_alpha(pixel: u32, alpha: u32) -> u32 {
    return (pixel & 0xffffffu) | (alpha << 24u);
}

// The pixel of a single position, with its cell's energy in alpha.
fn cell_pixel(node: Node, vitals_word: u32, environment: u32) -> u32 {
    let fullness = 1u + 254u * min(energy_of(vitals_word), colouring.capacity) / colouring.capacity;
    return with_alpha(block_pixel(node, 1u, environment), fullness * node.life.x);
}

// The pixel of the ground at a single position, with its cell's last action and heading in alpha.
fn ground_pixel(cell: u32, vitals_word: u32, ground_word: u32, environment: u32) -> u32 {
    let vacated = cell * wall_of(cell);
    let ground = block_pixel(Node(vec4(0u), position_terrain(vacated, ground_word)), 1u, environment);
    return with_alpha(ground, (8u * last_action_of(vitals_word) + heading_of(vitals_word)) * alive_of(cell));
}

// The same, with the pose that lies above a cell's colour in alpha.
fn pose_pixel(beneath: u32, colour_word: u32) -> u32 {
    return with_alpha(beneath, colour_word >> 24u);
}
