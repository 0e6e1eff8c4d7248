//! Where each plane lies on the device.
//!
//! A shader may bind only eight storage buffers, and the standard passes use them all. So the planes
//! of a model follow the standard ones in their buffers: variables after traits, fields after the
//! ground, and scratch planes after vitals and occupancy in turn. That place is a plane's *home*.
//!
//! A plane that a kernel cannot store in place also has a place in the buffer of spares. Each such
//! kernel moves it from one to the other. It is *away* while it lies in its spare, and is copied
//! home for a hand-written shader that needs it, and at the end of a submission.

use crate::model::declared::kernel::Plane;
use crate::model::declared::plane_layout::{COLOUR_PLANES, PlaneLayout};

/// The buffers of planes, by their names in shaders.
pub const PLANE_BUFFERS: [&str; 4] = ["occupancy", "vitals", "traits", "ground"];

/// A plane's place on the device.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub buffer: &'static str,
    /// The planes before it in that buffer.
    pub nth: u32,
}

pub fn home(plane: Plane) -> Location {
    let (buffer, nth) = match plane {
        Plane::Occupancy => (0, 0),
        Plane::Vitals => (1, 0),
        Plane::Traits => (2, 0),
        Plane::Ground => (3, 0),
        Plane::Variables(nth) => (2, 1 + nth),
        Plane::Fields(nth) => (3, 1 + nth),
        Plane::Scratch(nth) => (1 - usize::from(nth % 2), 1 + nth / 2),
    };
    Location { buffer: PLANE_BUFFERS[buffer], nth: nth.into() }
}

/// Where each plane lies at some point of a submission.
#[derive(Clone, Copy)]
pub struct Placement<'a> {
    /// The planes that have a spare, in the order of those.
    pub spared: &'a [Plane],
    /// A bit for each of them that is away.
    pub away: u32,
}

impl Placement<'_> {
    pub fn of(self, plane: Plane) -> Location {
        match self.bits([plane]) & self.away {
            0 => home(plane),
            bit => Location { buffer: "spares", nth: bit.ilog2() },
        }
    }

    /// The bits of those of these planes that have a spare.
    pub fn bits(self, planes: impl IntoIterator<Item = Plane>) -> u32 {
        let nth = |plane| self.spared.iter().position(|&spared| spared == plane);
        planes.into_iter().filter_map(nth).fold(0, |bits, nth| bits | 1 << nth)
    }
}

/// How many planes each of the [`PLANE_BUFFERS`] holds.
pub fn planes_in_buffers(layout: PlaneLayout) -> [u32; 4] {
    [layout.scratch / 2, layout.scratch.div_ceil(2), layout.variables, layout.fields]
        .map(|further| 1 + u32::from(further))
}

/// What a hand-written shader may use to reach a model's planes:
///
/// - `VARIABLE_PLANES` and `FIELD_PLANES`, and `variable_index(nth, index)` into `traits` and
///   `field_index(nth, index)` into `ground`;
/// - for each of the adjusted planes, such as `upkeep`, `HAS_ADJUSTED_UPKEEP` and
///   `adjusted_upkeep(index)`;
/// - `declared_cell_colour(index)` and `declared_ground_colour(index)`.
///
/// A function that reads a scratch plane gives zero if there is none. The shader must declare
/// `occupancy` and `vitals`, as arrays of words or of vectors.
///
/// Only what `source` mentions is defined, so that most shaders are the same for every model.
pub fn planes_wgsl(layout: PlaneLayout, source: &str) -> String {
    let mut text = String::new();
    let mut define = |kind: &str, name: &str, rest: String| {
        if source.contains(name) {
            text += &format!("{kind} {name}{rest}\n");
        }
    };
    define("const", "VARIABLE_PLANES", format!(" = {}u;", layout.variables));
    define("const", "FIELD_PLANES", format!(" = {}u;", layout.fields));
    for name in ["variable_index", "field_index"] {
        let body = "return (1u + nth) * world.padded_area + index;";
        define("fn", name, format!("(nth: u32, index: u32) -> u32 {{ {body} }}"));
    }
    let colours = COLOUR_PLANES.map(|nth| (nth < layout.scratch).then_some(nth));
    for (name, nth) in [
        ("adjusted_physiology", layout.adjusted.physiology),
        ("adjusted_environment", layout.adjusted.environment),
        ("adjusted_upkeep", layout.adjusted.upkeep),
        ("adjusted_division", layout.adjusted.division),
        ("adjusted_blocked_rules", layout.adjusted.blocked_rules),
        ("declared_cell_colour", colours[0]),
        ("declared_ground_colour", colours[1]),
    ] {
        define("const", &format!("HAS_{}", name.to_uppercase()), format!(" = {};", nth.is_some()));
        let word = nth.map_or("0u".to_owned(), |nth| word_in(home(Plane::Scratch(nth)), source));
        define("fn", name, format!("(index: u32) -> u32 {{ return {word}; }}"));
    }
    text
}

/// The word at `index` of a plane, through the elements with which `source` declares its buffer.
fn word_in(Location { buffer, nth }: Location, source: &str) -> String {
    let index = format!("({nth}u * world.padded_area + index)");
    match [2, 4].into_iter().find(|lanes| source.contains(&format!(" {buffer}: array<vec{lanes}")))
    {
        Some(lanes) => format!("{buffer}[{index} / {lanes}u][index % {lanes}u]"),
        None => format!("{buffer}[{index}]"),
    }
}
