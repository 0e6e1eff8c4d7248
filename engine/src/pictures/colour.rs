//! The colour model, in integers so that both backends give the same bytes. In the view of life,
//! diet picks a family of colours, lineage a colour in that family, and energy the brightness.

use std::sync::LazyLock;

use super::Node;
use super::colouring::*;
use crate::common::wgsl::constants;
use crate::model::layout::*;
use crate::model::palette::{
    self, Colour, PALETTE, SCALE, bytes, hex, label_colour, mix_colours, rgb, scale_colour,
};
use crate::model::quantities;

// Colours are 0xRRGGBB.
constants! { constants_wgsl:
    AGAR = palette::AGAR;
    NUTRIENT_TINT = 0x3b3020;
    DETRITUS_TINT = 0x6b4a32;
    TOXIN_TINT = 0xf5f0ff;
    WALL_COLOUR = 0x39404f;
    DOSE_TINT = 0x4a3560;
    /// What cells fade to when others are highlighted.
    DIMMED = 0x161b28;

    // The scale of resistance, from the bottom up.
    SENSITIVE = 0x3f6fd8;
    TOLERANT = 0xd9468f;
    RESISTANT = 0xff9a3c;
    MOST_RESISTANT = 0xfff6b8;
    /// Species of one resistance are darkened by up to this much, out of 256.
    SPECIES_SHADING = 80;
    TOP_RESISTANCE = quantities::TOP_RESISTANCE;
    BOTTOM_DOSE = quantities::BOTTOM_DOSE;

    /// A GPU keeps the colours of [`DIET_COLOURS`] at the start of the buffer of clade colours.
    FIRST_CLADE_COLOUR = (PERCENT + 1) * 256;
}

// Each feeding guild has a cycle of three colours. A lineage's hue drifts along it.
const GRAZER: [u32; 3] = [0x0fa3a0, 0xb4e04a, 0x1c7a3c];
const SCAVENGER: [u32; 3] = [0x3d7bff, 0xa78bfa, 0x5fd0ff];
const HUNTER: [u32; 3] = [0xff3b4e, 0xffa62b, 0xff5fa8];

/// For each diet, 256 colours along its guild's cycle.
pub static DIET_COLOURS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let colour = |nth: u32| {
        let (diet, phase) = (nth / 256, nth % 256);
        let guild = mix_colours(
            cycle_colour(GRAZER, phase),
            cycle_colour(SCAVENGER, phase),
            ramp(diet, 10, 14),
        );
        hex(bytes(mix_colours(guild, cycle_colour(HUNTER, phase), ramp(diet, 52, 14))))
    };
    (0..FIRST_CLADE_COLOUR).map(colour).collect()
});

pub(crate) fn wgsl() -> String {
    let palette = PALETTE.map(|colour| format!("{colour}u")).join(", ");
    let scale = SCALE.map(|colour| format!("{colour}u")).join(", ");
    let constants = constants_wgsl();
    format!("{constants}const PALETTE = array({palette});\nconst SCALE = array({scale});\n")
}

/// For the legend: each feeding guild's colours and name. Its first colour is the first founder's.
pub fn guilds() -> [(Vec<[u8; 3]>, &'static str); 5] {
    let colour =
        |diet: u32, nth: u32| bytes(rgb(DIET_COLOURS[(256 * diet + nth * 256 / 9) as usize]));
    [(0, "light"), (17, "light and ground"), (33, "ground"), (59, "ground and prey"), (100, "prey")]
        .map(|(diet, name)| ((0..9).map(|nth| colour(diet, nth)).collect(), name))
}

/// For the legend: the colours that a kind of view has where there is no cell.
pub fn terrain(kind: u32, is_blank: bool) -> Vec<([u8; 3], String)> {
    let colours = [WALL_COLOUR, AGAR, NUTRIENT_TINT, DETRITUS_TINT, TOXIN_TINT];
    let names = ["wall", "bare ground", "nutrient", "detritus", "toxin"];
    let shown = match kind {
        ..BY_RESISTANCE if !is_blank => 5,
        ..=BY_CELL_FIELD => 2,
        _ => 1,
    };
    let entry = |(colour, name): (u32, &str)| (bytes(rgb(colour)), name.to_owned());
    colours.into_iter().zip(names).take(shown).map(entry).collect()
}

/// A point on the closed path through three colours, for `phase` out of 256.
fn cycle_colour([a, b, c]: [u32; 3], phase: u32) -> Colour {
    let (from, to) = [(a, b), (b, c), (c, a)][(3 * phase / 256) as usize];
    mix_colours(rgb(from), rgb(to), 3 * phase % 256)
}

/// How far `value` has come from `from` over `span`, out of 256.
#[inline(always)]
fn ramp(value: u32, from: u32, span: u32) -> u32 {
    (value.saturating_sub(from) * 256 / span).min(256)
}

#[inline(always)]
fn life_colour(cell: Occupancy, vitals: Vitals, traits: Traits, hue: u32) -> Colour {
    let phase = (hue + 4 * cell.tag()) % 256;
    let guild = rgb(DIET_COLOURS[(256 * traits.diet() + phase) as usize]);
    mix_colours(rgb(AGAR), guild, 176 + ramp(vitals.energy(), 0, 240) * 80 / 256)
}

/// Species of one resistance differ in brightness, so that each resistant mutant's colony stands out.
#[inline(always)]
pub fn resistance_colour(resistance: u32, hue: u32) -> Colour {
    let leg = |nth: u32| ramp(resistance, nth * TOP_RESISTANCE / 3, TOP_RESISTANCE / 3);
    let colour = mix_colours(rgb(SENSITIVE), rgb(TOLERANT), leg(0));
    let colour =
        mix_colours(mix_colours(colour, rgb(RESISTANT), leg(1)), rgb(MOST_RESISTANT), leg(2));
    mix_colours(colour, rgb(AGAR), hue * 29 % SPECIES_SHADING)
}

#[inline(always)]
fn cell_colour(
    colouring: &Colouring,
    (cell, vitals, traits): (Occupancy, Vitals, Traits),
    genome: &Species,
    clade_colours: &[u32],
) -> Colour {
    let field = || {
        colouring.field_in([cell.0, vitals.0, traits.0, genome.physiology][colouring.word as usize])
    };
    match colouring.kind {
        BY_LIFE => life_colour(cell, vitals, traits, genome.hue),
        BY_CLADE => rgb(clade_colours[cell.slot() as usize] % HIGHLIGHTED),
        BY_FOUNDER => label_colour(genome.founder),
        BY_MARKER => label_colour(marker(vitals, traits)),
        BY_SPECIES => label_colour(genome.hue),
        BY_RESISTANCE => {
            let above = field().saturating_sub(colouring.low);
            resistance_colour(above * TOP_RESISTANCE / colouring.span, genome.hue)
        }
        BY_CELL_FIELD => scale_colour(ramp(field(), colouring.low, colouring.span)),
        BY_COLOUR_PLANES => rgb(traits.0 & 0xff_ffff),
        _ => [0; 3],
    }
}

/// The terrain of a single position. Colours from the planes are summed only where they show.
#[inline(always)]
fn position_terrain(colouring: &Colouring, cell: Occupancy, ground: Ground) -> [u32; 4] {
    if colouring.kind == BY_COLOUR_PLANES {
        let [red, green, blue] = rgb(ground.0 * (1 - (cell.alive() | cell.wall())));
        return [cell.wall(), red, green, blue];
    }
    [cell.wall(), ground.nutrient(), ground.detritus(), ground.toxin()]
}

/// The node of a single position.
#[inline(always)]
pub fn position_node(
    colouring: &Colouring,
    (cell, vitals, traits, ground): (Occupancy, Vitals, Traits, Ground),
    species: &[Species],
    clade_colours: &[u32],
) -> Node {
    let terrain = position_terrain(colouring, cell, ground);
    if cell.alive() == 0 {
        return Node { life: [0; 4], terrain };
    }
    let is_highlighted =
        colouring.highlight == HIGHLIGHT_ALL || clade_colours[cell.slot() as usize] >= HIGHLIGHTED;
    let colour = cell_colour(
        colouring,
        (cell, vitals, traits),
        &species[cell.slot() as usize],
        clade_colours,
    );
    let [red, green, blue] = match colouring.kind {
        COUNT_HIGHLIGHTED => [is_highlighted.into(), 0, 0],
        _ if is_highlighted => colour,
        _ => mix_colours(colour, rgb(DIMMED), 220),
    };
    Node { life: [1, red, green, blue], terrain }
}

/// `level / (level + half)`, out of 256.
#[inline(always)]
fn saturation(level: u32, half: u32) -> u32 {
    256 * level / (level + half)
}

/// The colour of a node's ground. `open` counts its positions without a wall.
#[inline(always)]
fn ground_colour(colouring: &Colouring, node: Node, open: u32, environment: Environment) -> Colour {
    let mean = |nth: u32| node.terrain[nth as usize] / open;
    match colouring.kind {
        BY_DENSITY => scale_colour(256 * node.life[0] / open),
        BY_GROUND_FIELD if colouring.has_range != 0 => {
            scale_colour(ramp(mean(colouring.word), colouring.low, colouring.span))
        }
        BY_GROUND_FIELD => scale_colour(saturation(mean(colouring.word), colouring.span)),
        BY_MAP => {
            scale_colour(ramp(colouring.field_in(environment.0), colouring.low, colouring.span))
        }
        BY_RESISTANCE => mix_colours(
            rgb(AGAR),
            rgb(DOSE_TINT),
            ramp(environment.dose(), BOTTOM_DOSE, TOP_RESISTANCE),
        ),
        BY_CELL_FIELD => rgb(AGAR),
        BY_COLOUR_PLANES => {
            std::array::from_fn(|nth| node.terrain[1 + nth] / (open - node.life[0]).max(1))
        }
        _ => {
            let fed = mix_colours(rgb(AGAR), rgb(NUTRIENT_TINT), saturation(mean(1), 120));
            mix_colours(fed, rgb(DETRITUS_TINT), saturation(mean(2), 160))
        }
    }
}

/// The pixel of a node that covers `area` positions, as RGBA from the low byte up.
#[inline(always)]
pub fn block_pixel(colouring: &Colouring, node: Node, area: u32, environment: Environment) -> u32 {
    if colouring.kind == COUNT_HIGHLIGHTED {
        return node.life[1];
    }
    let [cells, life @ ..] = if colouring.kind < BY_DENSITY { node.life } else { [0; 4] };
    let [walls, .., toxin] = node.terrain;
    let (wall, ground_rgb) =
        (rgb(WALL_COLOUR), ground_colour(colouring, node, (area - walls).max(1), environment));
    let mut mean = [0; 3];
    for nth in 0..3 {
        mean[nth] =
            (life[nth] + walls * wall[nth] + (area - walls - cells) * ground_rgb[nth]) / area;
    }
    // Views with a colour scale have no haze of toxin, which would shift their colours.
    let haze = if colouring.kind < BY_CELL_FIELD { saturation(toxin / area, 100) / 2 } else { 0 };
    let [red, green, blue] = mix_colours(mean, rgb(TOXIN_TINT), haze);
    red | green << 8 | blue << 16 | 255 << 24
}

#[inline(always)]
fn with_alpha(pixel: u32, alpha: u32) -> u32 {
    pixel & 0xff_ffff | alpha << 24
}

/// The pixel of a single position, with its cell's energy in alpha.
#[inline(always)]
pub fn cell_pixel(
    colouring: &Colouring,
    node: Node,
    vitals: Vitals,
    environment: Environment,
) -> u32 {
    let fullness = 1 + 254 * vitals.energy().min(colouring.capacity) / colouring.capacity;
    with_alpha(block_pixel(colouring, node, 1, environment), fullness * node.life[0])
}

/// The pixel of the ground at a single position, with its cell's last action and heading in alpha.
#[inline(always)]
pub fn ground_pixel(
    colouring: &Colouring,
    (cell, vitals, _, ground): (Occupancy, Vitals, Traits, Ground),
    environment: Environment,
) -> u32 {
    let vacated = Occupancy(cell.0 * cell.wall());
    let node = Node { life: [0; 4], terrain: position_terrain(colouring, vacated, ground) };
    let pixel = block_pixel(colouring, node, 1, environment);
    with_alpha(pixel, (8 * vitals.last_action() + vitals.heading()) * cell.alive())
}

/// The same, with the pose that lies above a cell's colour in alpha.
#[inline(always)]
pub fn pose_pixel(beneath: u32, colour_word: u32) -> u32 {
    with_alpha(beneath, colour_word >> 24)
}
