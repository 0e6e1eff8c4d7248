//! The colours of the charts. Each reads on white and on the report's dark theme.

use crate::experiment::files::pictures::hex_colour;

pub const INK: &str = "currentColor";
pub const BLUE: &str = "#1f83c6";
pub const GREEN: &str = "#009e73";
pub const RED: &str = "#d55e00";
pub const GREY: &str = "#999999";
/// For the lines of one chart, in order. They follow the palette of Okabe and Ito.
pub const LINE_COLOURS: [&str; 8] = ["#e69f00", BLUE, GREEN, "#cc79a7", RED, "#7cc4f0", INK, GREY];

/// How bright a colour looks, out of 255.
pub fn brightness([red, green, blue]: [u8; 3]) -> f64 {
    0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue)
}

/// A colour of the map, darkened if a line of it would not show on white.
pub fn line_colour(colour: [u8; 3]) -> String {
    let dimming = (175.0 / brightness(colour)).min(1.0);
    hex_colour(colour.map(|level| (f64::from(level) * dimming) as u8))
}
