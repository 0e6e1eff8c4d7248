//! A clade's name and colour, which follow from its founder's id.

use crate::model::rules::random::hash_combine;
use crate::model::species_id::SpeciesId;

const ONSETS: [&str; 24] = [
    "B", "Br", "C", "Chl", "D", "Dr", "F", "G", "Gl", "H", "L", "M", "N", "P", "Ph", "Qu", "R",
    "S", "St", "T", "Th", "V", "X", "Z",
];
const VOWELS: [&str; 5] = ["a", "e", "i", "o", "u"];
const MIDDLES: [&str; 14] =
    ["b", "d", "l", "lv", "m", "mb", "n", "nd", "r", "rm", "s", "sp", "th", "v"];
const ENDINGS: [&str; 14] = [
    "ella", "ina", "ium", "ora", "ix", "ops", "ula", "ites", "aria", "on", "ys", "idia", "anthus",
    "omonas",
];

/// Lightness in percent. The last two are for when the others are crowded.
const SHADES: [u32; 5] = [42, 55, 68, 33, 77];
/// Two colours look different when one of their channels differs by this much.
const MIN_CONTRAST: u8 = 16;

fn seed(id: SpeciesId) -> u64 {
    (id.born << 20).wrapping_add(id.site)
}

/// A word that could be a genus, and that is not `taken`.
pub fn invent_name(id: SpeciesId, taken: impl Fn(&str) -> bool) -> String {
    let mut state = seed(id);
    loop {
        let name: String = [&ONSETS[..], &VOWELS, &MIDDLES, &ENDINGS]
            .into_iter()
            .map(|parts| {
                state = hash_combine(state, 0);
                parts[(state % parts.len() as u64) as usize]
            })
            .collect();
        if !taken(&name) {
            return name;
        }
    }
}

/// An organism's hue and shade. Steps of the golden angle keep any number of hues apart.
pub fn organism_colour(organism: u32) -> (u32, u32) {
    ((195 + 137 * organism) % 360, 1)
}

/// A hue near the parent's, in another shade so that the two can be told apart.
pub fn inherit_colour(id: SpeciesId, hue: u32, shade: u32) -> (u32, u32) {
    let draw = hash_combine(seed(id), 1) as u32;
    let step = 15 + draw % 40;
    let turn = if draw >> 31 == 0 { step } else { 360 - step };
    ((hue % 360 + turn) % 360, (shade % 3 + 1 + (draw >> 30 & 1)) % 3)
}

/// The nearest hue and shade that look different from every `taken` colour, or failing that the
/// most different.
pub fn distinct_colour((hue, shade): (u32, u32), taken: &[[u8; 3]]) -> (u32, u32) {
    let turns = (0..180).flat_map(|turn| [turn, 359 - turn]);
    let shades = || (0..SHADES.len() as u32).map(|nth| (shade + nth) % SHADES.len() as u32);
    let mut best = (0, (hue, shade));
    for colour in turns.flat_map(|turn| shades().map(move |shade| ((hue + turn) % 360, shade))) {
        let own = rgb(colour.0, colour.1);
        let distance = |other: &[u8; 3]| (0..3).map(|n| own[n].abs_diff(other[n])).fold(0, u8::max);
        match taken.iter().map(distance).min().unwrap_or(MIN_CONTRAST) {
            MIN_CONTRAST.. => return colour,
            nearest if nearest > best.0 => best = (nearest, colour),
            _ => {}
        }
    }
    best.1
}

/// Converts from HSL, at a saturation of 60%.
pub fn rgb(hue: u32, shade: u32) -> [u8; 3] {
    let (hue, lightness) = ((hue % 360) as i32, SHADES[shade as usize % SHADES.len()] as i32);
    [0, 240, 120].map(|offset| {
        let angle = (hue + offset) % 360;
        let weight = (angle - 90).min(270 - angle).clamp(-30, 30);
        (255 * (50 * lightness - lightness.min(100 - lightness) * weight) / 5000) as u8
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lineage::clades::MAX_CLADES;
    use crate::model::layout::RESERVED_SLOTS;

    #[test]
    fn every_clade_gets_its_own_colour_even_at_the_limit() {
        let mut taken = Vec::new();
        for _ in 0..MAX_CLADES + RESERVED_SLOTS + 100 {
            let (hue, shade) = distinct_colour((200, 1), &taken);
            assert!(!taken.contains(&rgb(hue, shade)), "after {}", taken.len());
            taken.push(rgb(hue, shade));
        }
    }
}
