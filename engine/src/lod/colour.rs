//! The colour model. In the usual view diet picks a family of colours, lineage a colour in it, and
//! energy its glow.

use super::{Node, View};
use crate::layout::*;
use crate::twin::constants;

// Colours are 0xRRGGBB. Each guild has three, and lineages wander round them.
constants! { constants_wgsl:
    GRAZER_A = 0x0fa3a0;
    GRAZER_B = 0xb4e04a;
    GRAZER_C = 0x1c7a3c;
    SCAVENGER_A = 0x3d7bff;
    SCAVENGER_B = 0xa78bfa;
    SCAVENGER_C = 0x5fd0ff;
    HUNTER_A = 0xff3b4e;
    HUNTER_B = 0xffa62b;
    HUNTER_C = 0xff5fa8;
    AGAR = 0x070b16;
    NUTRIENT_TINT = 0x3b3020;
    DETRITUS_TINT = 0x6b4a32;
    TOXIN_TINT = 0xf5f0ff;
    WALL_COLOUR = 0x39404f;
    DOSE_TINT = 0x4a3560;

    SENSITIVE = 0x3f6fd8;
    TOLERANT = 0xd9468f;
    RESISTANT = 0xff9a3c;
    IMPERVIOUS = 0xfff6b8;
    /// Resistance, and dose beyond the base MIC, at the top of their scales.
    TOP_RESISTANCE = 120;
}

/// Told apart with any kind of colour vision: the palette of Okabe and Ito, with white for black.
const PALETTE: [u32; 8] =
    [0x56b4e9, 0xe69f00, 0x009e73, 0xcc79a7, 0xf0e442, 0x0072b2, 0xd55e00, 0xe8e8e8];

pub(crate) fn wgsl() -> String {
    let palette = PALETTE.map(|colour| format!("{colour}u")).join(", ");
    format!("{}const PALETTE = array({palette});\n", constants_wgsl())
}

type Colour = [u32; 3];

#[inline(always)]
fn rgb(hex: u32) -> Colour {
    [hex >> 16, (hex >> 8) & 255, hex & 255]
}

/// `weight` is out of 256.
#[inline(always)]
fn towards(from: Colour, to: Colour, weight: u32) -> Colour {
    std::array::from_fn(|nth| (from[nth] * (256 - weight) + to[nth] * weight) >> 8)
}

/// A point on the closed path through three colours, for `turn` out of 256.
#[inline(always)]
fn round_trip(a: u32, b: u32, c: u32, turn: u32) -> Colour {
    let (from, to) = [(a, b), (b, c), (c, a)][(3 * turn / 256) as usize];
    towards(rgb(from), rgb(to), 3 * turn % 256)
}

/// How far `value` has come from `from` over `span`, out of 256.
#[inline(always)]
fn ramp(value: u32, from: u32, span: u32) -> u32 {
    (value.saturating_sub(from) * 256 / span).min(256)
}

#[inline(always)]
fn life_colour(cell: Occupancy, own: Vitals, inherited: Traits, hue: u32) -> Colour {
    let turn = (hue + 4 * cell.tag()) % 256;
    let grazer = round_trip(GRAZER_A, GRAZER_B, GRAZER_C, turn);
    let scavenger = round_trip(SCAVENGER_A, SCAVENGER_B, SCAVENGER_C, turn);
    let hunter = round_trip(HUNTER_A, HUNTER_B, HUNTER_C, turn);
    let guild = towards(grazer, scavenger, ramp(inherited.diet(), 10, 14));
    let guild = towards(guild, hunter, ramp(inherited.diet(), 52, 14));
    towards(rgb(AGAR), guild, 176 + ramp(own.energy(), 0, 240) * 80 / 256)
}

/// The first eight labels have the palette's colours, and later ones mixtures of them.
#[inline(always)]
fn label_colour(label: u32) -> Colour {
    let entry = |nth: u32| rgb(PALETTE[nth as usize % 8]);
    let mixed = towards(entry(label), entry(label + label / 8), 96);
    towards(mixed, rgb(AGAR), 32 * (label / 64 % 4))
}

/// Species of one resistance differ in brightness, so that each breakthrough shows as a fan.
#[inline(always)]
fn resistance_colour(resistance: u32, slot: u32) -> Colour {
    let leg = |nth: u32| ramp(resistance, nth * TOP_RESISTANCE / 3, TOP_RESISTANCE / 3);
    let colour = towards(rgb(SENSITIVE), rgb(TOLERANT), leg(0));
    let colour = towards(towards(colour, rgb(RESISTANT), leg(1)), rgb(IMPERVIOUS), leg(2));
    towards(colour, rgb(AGAR), slot * 29 % 80)
}

#[inline(always)]
fn cell_colour(
    view: View,
    cell: Occupancy,
    own: Vitals,
    inherited: Traits,
    genome: &Species,
) -> Colour {
    match view {
        View::Life => life_colour(cell, own, inherited, genome.hue),
        View::Founder => label_colour(genome.founder),
        View::Marker => label_colour(own.marker()),
        View::Species => label_colour(cell.slot()),
        View::Resistance => {
            resistance_colour(Physiology(genome.physiology).resistance(), cell.slot())
        }
    }
}

/// The node of a single position.
#[inline(always)]
pub fn node_of(
    view: View,
    (cell, own, inherited, ground): (Occupancy, Vitals, Traits, Ground),
    genome: &Species,
) -> Node {
    let terrain = [cell.wall(), ground.nutrient(), ground.detritus(), ground.toxin()];
    if cell.alive() == 0 {
        return Node { life: [0; 4], terrain };
    }
    let [red, green, blue] = cell_colour(view, cell, own, inherited, genome);
    Node { life: [1, red, green, blue], terrain }
}

/// How strongly a mean level tints, out of 256: half at `half`.
fn saturation(level: u32, half: u32) -> u32 {
    256 * level / (level + half)
}

/// The pixel of a node that covers `area` positions, as RGBA from the low byte up.
pub fn shade(view: View, node: Node, area: u32, in_summer: Weather) -> u32 {
    let [cells, life @ ..] = node.life;
    let [walls, nutrient, detritus, toxin] = node.terrain;
    let open = (area - walls).max(1);
    let mut floor = towards(rgb(AGAR), rgb(NUTRIENT_TINT), saturation(nutrient / open, 120));
    floor = towards(floor, rgb(DETRITUS_TINT), saturation(detritus / open, 160));
    if view == View::Resistance {
        floor = towards(
            rgb(AGAR),
            rgb(DOSE_TINT),
            ramp(in_summer.dose(), BASE_MIC - 20, TOP_RESISTANCE),
        );
    }
    let wall = rgb(WALL_COLOUR);
    let mean =
        |nth: usize| (life[nth] + walls * wall[nth] + (area - walls - cells) * floor[nth]) / area;
    let haze = saturation(toxin / area, 100) / 2;
    let [red, green, blue] = towards([mean(0), mean(1), mean(2)], rgb(TOXIN_TINT), haze);
    red | green << 8 | blue << 16 | 255 << 24
}
