//! The colour model. In the usual view diet picks a family of colours, lineage a colour in it, and
//! energy its glow.

use std::sync::LazyLock;

use super::Node;
use super::lens::*;
use crate::common::wgsl::constants;
use crate::model::layout::*;

// Colours are 0xRRGGBB.
constants! { constants_wgsl:
    AGAR = 0x070b16;
    NUTRIENT_TINT = 0x3b3020;
    DETRITUS_TINT = 0x6b4a32;
    TOXIN_TINT = 0xf5f0ff;
    WALL_COLOUR = 0x39404f;
    DOSE_TINT = 0x4a3560;
    /// What cells fade to when others are highlighted.
    UNLIT = 0x161b28;

    SENSITIVE = 0x3f6fd8;
    TOLERANT = 0xd9468f;
    RESISTANT = 0xff9a3c;
    IMPERVIOUS = 0xfff6b8;
    /// Resistance, and dose beyond the base MIC, at the top of their scales.
    TOP_RESISTANCE = 120;

    /// A GPU keeps the colours of [`BY_DIET`] before the tints, in the same buffer.
    FIRST_TINT = (PERCENT + 1) * 256;
}

/// Each guild has three colours, and lineages wander round them.
const GRAZER: [u32; 3] = [0x0fa3a0, 0xb4e04a, 0x1c7a3c];
const SCAVENGER: [u32; 3] = [0x3d7bff, 0xa78bfa, 0x5fd0ff];
const HUNTER: [u32; 3] = [0xff3b4e, 0xffa62b, 0xff5fa8];

/// The colour of each diet, at 256 turns round its guild's.
pub static BY_DIET: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let colour = |nth: u32| {
        let (diet, turn) = (nth / 256, nth % 256);
        let guild =
            towards(round_trip(GRAZER, turn), round_trip(SCAVENGER, turn), ramp(diet, 10, 14));
        hex(bytes(towards(guild, round_trip(HUNTER, turn), ramp(diet, 52, 14))))
    };
    (0..FIRST_TINT).map(colour).collect()
});

/// Told apart with any kind of colour vision: the palette of Okabe and Ito, with white for black.
const PALETTE: [u32; 8] =
    [0x56b4e9, 0xe69f00, 0x009e73, 0xcc79a7, 0xf0e442, 0x0072b2, 0xd55e00, 0xe8e8e8];

/// Viridis, which rises evenly in lightness, less its darkest end, which is lost against the agar.
static SCALE: LazyLock<[u32; 9]> = LazyLock::new(|| {
    std::array::from_fn(|nth| {
        let colour = colorous::VIRIDIS.eval_rational(1 + 2 * nth, 18);
        hex(colour.as_array())
    })
});

pub(crate) fn wgsl() -> String {
    let palette = PALETTE.map(|colour| format!("{colour}u")).join(", ");
    let scale = SCALE.map(|colour| format!("{colour}u")).join(", ");
    let constants = constants_wgsl();
    format!("{constants}const PALETTE = array({palette});\nconst SCALE = array({scale});\n")
}

type Colour = [u32; 3];

pub fn bytes(colour: Colour) -> [u8; 3] {
    colour.map(|level| level as u8)
}

pub fn hex([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

/// The colours that each way of life can have, and its name. The first is that of the first founder.
pub fn guilds() -> [(Vec<[u8; 3]>, &'static str); 5] {
    let shade = |diet: u32, nth: u32| bytes(rgb(BY_DIET[(256 * diet + nth * 256 / 9) as usize]));
    [(0, "light"), (17, "light and ground"), (33, "ground"), (59, "ground and prey"), (100, "prey")]
        .map(|(diet, name)| ((0..9).map(|nth| shade(diet, nth)).collect(), name))
}

/// What shows where no cell is, in a kind of view.
pub fn terrain(kind: u32) -> Vec<([u8; 3], String)> {
    let colours = [WALL_COLOUR, AGAR, NUTRIENT_TINT, DETRITUS_TINT, TOXIN_TINT];
    let names = ["wall", "bare ground", "nutrient", "detritus", "toxin"];
    let shown = match kind {
        ..BY_RESISTANCE => 5,
        BY_RESISTANCE | OF_CELLS => 2,
        _ => 1,
    };
    let entry = |(colour, name): (u32, &str)| (bytes(rgb(colour)), name.to_owned());
    colours.into_iter().zip(names).take(shown).map(entry).collect()
}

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
fn round_trip([a, b, c]: [u32; 3], turn: u32) -> Colour {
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
    let guild = rgb(BY_DIET[(256 * inherited.diet() + turn) as usize]);
    towards(rgb(AGAR), guild, 176 + ramp(own.energy(), 0, 240) * 80 / 256)
}

/// The first eight labels have the palette's colours, and later ones mixtures of them.
#[inline(always)]
pub fn label_colour(label: u32) -> Colour {
    let entry = |nth: u32| rgb(PALETTE[nth as usize % 8]);
    let mixed = towards(entry(label), entry(label + label / 8), 96);
    towards(mixed, rgb(AGAR), 32 * (label / 64 % 4))
}

/// Species of one resistance differ in brightness, so that each breakthrough shows as a fan.
#[inline(always)]
pub fn resistance_colour(resistance: u32, hue: u32) -> Colour {
    let leg = |nth: u32| ramp(resistance, nth * TOP_RESISTANCE / 3, TOP_RESISTANCE / 3);
    let colour = towards(rgb(SENSITIVE), rgb(TOLERANT), leg(0));
    let colour = towards(towards(colour, rgb(RESISTANT), leg(1)), rgb(IMPERVIOUS), leg(2));
    towards(colour, rgb(AGAR), hue * 29 % 80)
}

/// `height` is out of 256.
#[inline(always)]
pub fn on_scale(height: u32) -> Colour {
    let nth = (height / 32).min(7);
    towards(rgb(SCALE[nth as usize]), rgb(SCALE[nth as usize + 1]), 8 * (height - 32 * nth))
}

#[inline(always)]
fn cell_colour(
    lens: &Lens,
    (cell, own, inherited): (Occupancy, Vitals, Traits),
    genome: &Species,
    tints: &[u32],
) -> Colour {
    let field =
        || lens.field_in([cell.0, own.0, inherited.0, genome.physiology][lens.word as usize]);
    match lens.kind {
        BY_LIVING => life_colour(cell, own, inherited, genome.hue),
        BY_TINT => rgb(tints[cell.slot() as usize] % LIT),
        BY_FOUNDER => label_colour(genome.founder),
        BY_MARKER => label_colour(marker(own, inherited)),
        BY_SPECIES => label_colour(genome.hue),
        BY_RESISTANCE => resistance_colour(Physiology(genome.physiology).resistance(), genome.hue),
        OF_CELLS => on_scale(ramp(field(), lens.low, lens.span)),
        _ => [0; 3],
    }
}

/// The node of a single position.
#[inline(always)]
pub fn node_of(
    lens: &Lens,
    (cell, own, inherited, ground): (Occupancy, Vitals, Traits, Ground),
    species: &[Species],
    tints: &[u32],
) -> Node {
    let terrain = [cell.wall(), ground.nutrient(), ground.detritus(), ground.toxin()];
    if cell.alive() == 0 {
        return Node { life: [0; 4], terrain };
    }
    let is_lit = lens.highlight == ALL_LIT || tints[cell.slot() as usize] >= LIT;
    let colour = cell_colour(lens, (cell, own, inherited), &species[cell.slot() as usize], tints);
    let [red, green, blue] = match lens.kind {
        COUNTING => [is_lit.into(), 0, 0],
        _ if is_lit => colour,
        _ => towards(colour, rgb(UNLIT), 220),
    };
    Node { life: [1, red, green, blue], terrain }
}

/// How strongly a mean level tints, out of 256: half at `half`.
#[inline(always)]
fn saturation(level: u32, half: u32) -> u32 {
    256 * level / (level + half)
}

/// The colour of a node's `open` positions, were there no cells on them.
#[inline(always)]
fn floor_colour(lens: &Lens, node: Node, open: u32, weather: Weather) -> Colour {
    let mean = |nth: u32| node.terrain[nth as usize] / open;
    match lens.kind {
        BY_DENSITY => on_scale(256 * node.life[0] / open),
        OF_GROUND => on_scale(saturation(mean(lens.word), lens.span)),
        OF_MAPS => on_scale(ramp(lens.field_in(weather.0), lens.low, lens.span)),
        BY_RESISTANCE => {
            towards(rgb(AGAR), rgb(DOSE_TINT), ramp(weather.dose(), BASE_MIC - 20, TOP_RESISTANCE))
        }
        OF_CELLS => rgb(AGAR),
        _ => {
            let fed = towards(rgb(AGAR), rgb(NUTRIENT_TINT), saturation(mean(1), 120));
            towards(fed, rgb(DETRITUS_TINT), saturation(mean(2), 160))
        }
    }
}

/// The pixel of a node that covers `area` positions, as RGBA from the low byte up.
#[inline(always)]
pub fn shade(lens: &Lens, node: Node, area: u32, weather: Weather) -> u32 {
    if lens.kind == COUNTING {
        return node.life[1];
    }
    let [cells, life @ ..] = if lens.kind < BY_DENSITY { node.life } else { [0; 4] };
    let [walls, .., toxin] = node.terrain;
    let (wall, floor) =
        (rgb(WALL_COLOUR), floor_colour(lens, node, (area - walls).max(1), weather));
    let mean =
        |nth: usize| (life[nth] + walls * wall[nth] + (area - walls - cells) * floor[nth]) / area;
    // A haze would falsify a scale.
    let haze = if lens.kind < OF_CELLS { saturation(toxin / area, 100) / 2 } else { 0 };
    let [red, green, blue] = towards([mean(0), mean(1), mean(2)], rgb(TOXIN_TINT), haze);
    red | green << 8 | blue << 16 | 255 << 24
}

#[inline(always)]
fn with_alpha(pixel: u32, alpha: u32) -> u32 {
    pixel & 0xff_ffff | alpha << 24
}

/// The pixel of a single position, with its cell's energy.
#[inline(always)]
pub fn vigour(lens: &Lens, node: Node, own: Vitals, weather: Weather) -> u32 {
    let fullness = 1 + 254 * own.energy().min(lens.capacity) / lens.capacity;
    with_alpha(shade(lens, node, 1, weather), fullness * node.life[0])
}

/// The pixel of the ground beneath a single position, with its cell's last action and heading.
#[inline(always)]
pub fn anatomy(lens: &Lens, node: Node, own: Vitals, weather: Weather) -> u32 {
    let ground = shade(lens, Node { life: [0; 4], ..node }, 1, weather);
    with_alpha(ground, (8 * own.last_action() + own.heading()) * node.life[0])
}
