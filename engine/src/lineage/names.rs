//! A clade's name and colour, which follow from its founder's id.

use crate::SpeciesId;
use crate::rules::random::fold;

const ONSETS: [&str; 24] = [
    "B", "Br", "C", "Chl", "D", "Dr", "F", "G", "Gl", "H", "L", "M", "N", "P", "Ph", "Qu", "R",
    "S", "St", "T", "Th", "V", "X", "Z",
];
const VOWELS: [&str; 5] = ["a", "e", "i", "o", "u"];
const LINKS: [&str; 14] =
    ["b", "d", "l", "lv", "m", "mb", "n", "nd", "r", "rm", "s", "sp", "th", "v"];
const ENDINGS: [&str; 14] = [
    "ella", "ina", "ium", "ora", "ix", "ops", "ula", "ites", "aria", "on", "ys", "idia", "anthus",
    "omonas",
];

/// Lightness in percent.
const SHADES: [u32; 3] = [42, 55, 68];

/// A word that could be a genus, and that is not `taken`.
pub fn coin(id: SpeciesId, taken: impl Fn(&str) -> bool) -> String {
    let mut state = id.number();
    loop {
        let name: String = [&ONSETS[..], &VOWELS, &LINKS, &ENDINGS]
            .into_iter()
            .map(|parts| {
                state = fold(state, 0);
                parts[(state % parts.len() as u64) as usize]
            })
            .collect();
        if !taken(&name) {
            return name;
        }
    }
}

/// Steps of the golden angle keep any number of organisms apart.
pub fn first_hue(organism: u32) -> u32 {
    (195 + 137 * organism) % 360
}

/// Near its parent's hue, and in another shade, so that it shows against it.
pub fn inherit_colour(id: SpeciesId, hue: u32, shade: u32) -> (u32, u32) {
    let draw = fold(id.number(), 1) as u32;
    let step = 15 + draw % 40;
    let turn = if draw >> 31 == 0 { step } else { 360 - step };
    ((hue % 360 + turn) % 360, (shade % 3 + 1 + (draw >> 30 & 1)) % 3)
}

/// At a saturation of 60%.
pub fn rgb(hue: u32, shade: u32) -> [u8; 3] {
    let (hue, lightness) = ((hue % 360) as i32, SHADES[shade as usize % 3] as i32);
    [0, 240, 120].map(|offset| {
        let angle = (hue + offset) % 360;
        let weight = (angle - 90).min(270 - angle).clamp(-30, 30);
        (255 * (50 * lightness - lightness.min(100 - lightness) * weight) / 5000) as u8
    })
}
