//! What a picture shows.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::painter::{PICTURE_SIDE, Painter};
use crate::common::size::Size;
use crate::experiment::error::{Error, Result};
use crate::pictures::View;
use crate::scenario::Scenario;
use crate::simulation::Layer;

/// What a picture or a film shows. The default is the whole world, in its scenario's view.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct PictureOptions {
    /// What the colours show.
    pub view: Option<View>,
    /// Pixels to a position, within [`ZOOMS`](Self::ZOOMS). By default the region fits 2048 pixels,
    /// or 768 in a GIF.
    pub zoom: Option<f64>,
    /// Pixels across the map, in place of a zoom.
    pub width: Option<u32>,
    /// The part to draw, by its top left corner and its size.
    pub region: Option<([u32; 2], Size)>,
    /// The values that the colours span. By default an annotated picture fits them, unless its
    /// scenario declares their `scale`. A film and a bare picture have the standard scale.
    pub range: Option<ColourRange>,
    /// Whether a band beneath the map has the tick, a scale bar and the legend. By default a film
    /// has one, and so has a picture whose range is [`ColourRange::Fit`].
    pub annotated: Option<bool>,
    /// Whether to replace the file if it exists.
    pub overwrite: bool,
}

impl PictureOptions {
    /// The zooms that a picture can have.
    pub const ZOOMS: RangeInclusive<f64> = 1.0 / Layer::LARGEST_BLOCK as f64..=1024.0;

    /// Finds any mistake in them, before ticks are run for a picture of this scenario.
    pub fn check(&self, scenario: &Scenario) -> Result<()> {
        Painter::still(scenario, self, PICTURE_SIDE).map(drop)
    }
}

/// The values at the ends of a view's colour scale. Values beyond an end take its colour.
///
/// It parses from `standard`, `fit` or two numbers such as `100,112`, and prints as those.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum ColourRange {
    /// Those of the viewer, whatever the world holds.
    Standard,
    /// Round numbers that hold all of the values in the picture, but for a thousandth at each end.
    /// In a film they only ever widen.
    Fit,
    /// From the first value up to the second, in the units of the quantity's plane.
    Between([f64; 2]),
}

impl FromStr for ColourRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let between = || {
            let (low, high) = text.split_once(',')?;
            Some(Self::Between([low.trim().parse().ok()?, high.trim().parse().ok()?]))
        };
        match text.trim().to_lowercase().as_str() {
            "standard" => Ok(Self::Standard),
            "fit" => Ok(Self::Fit),
            _ => between().ok_or_else(|| {
                Error::input("a range is fit, standard, or two numbers such as 100,112")
            }),
        }
    }
}

impl fmt::Display for ColourRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Standard => f.write_str("standard"),
            Self::Fit => f.write_str("fit"),
            Self::Between([low, high]) => write!(f, "{low},{high}"),
        }
    }
}
