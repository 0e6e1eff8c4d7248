//! Areas: where a command acts, in terms that fit a world of any size.

use std::ops::{Range, RangeInclusive};

use super::array::{Array, shape_text};
use super::files::{self, Loader, Picture};
use super::input::InputValue;
use super::location::{Located, Location};
use super::units::percentage;
use crate::common::error::Result;
use crate::common::size::Size;
use crate::model::parameters::Decimal;
use crate::model::pattern::{PATTERN_MAX, Pattern};
use crate::model::region::{BRIGHT, DARK, Region};

pub const PATTERN_KEYS: [&str; 5] = ["pattern", "scale", "layer", "image", "band"];

/// The positions that a [`Command`](crate::Command) acts on: the `where` of an event.
///
/// The origin is the top left. Any part that lies outside the world is ignored.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct Area {
    columns: Option<Interval>,
    rows: Option<Interval>,
    /// A centre, which defaults to the middle of the world, and a radius.
    disc: Option<(Option<[Length; 2]>, Length)>,
    /// Where a pattern's height lies within a range.
    band: Option<(PatternSpec, RangeInclusive<u32>)>,
    inverted: bool,
}

impl Area {
    /// The whole world.
    pub fn everywhere() -> Self {
        Self { columns: None, rows: None, disc: None, band: None, inverted: false }
    }

    /// The positions within `radius` of `centre`. A radius of 0 gives one position.
    pub fn disc(centre: [u32; 2], radius: u32) -> Result<Self> {
        let length = |key, positions: u32| Length::read(&InputValue::argument(key, positions));
        let centre = [length("centre", centre[0])?, length("centre", centre[1])?];
        Ok(Self { disc: Some((Some(centre), length("radius", radius)?)), ..Self::everywhere() })
    }

    /// The positions with `x` and `y` in these ranges.
    pub fn rectangle(x: Range<u32>, y: Range<u32>) -> Result<Self> {
        let interval = |key, range: Range<u32>| {
            let [start, end] =
                [range.start, range.end].map(|bound| InputValue::argument(key, bound));
            Interval::between(&start, Some(&end), start.location()).map(Some)
        };
        Ok(Self { columns: interval("x", x)?, rows: interval("y", y)?, ..Self::everywhere() })
    }

    /// The positions at which an array of values from 0 to 1 holds a half or more. It is stretched
    /// over the world, and must have the same proportions.
    pub fn mask(array: &Array) -> Result<Self> {
        let location = Location::argument("mask");
        let image = files::image_of(array, &[]).map_err(|error| location.error(error))?;
        let array_shape = Some(location.holding(array.shape()));
        let picture = Picture { pattern: Pattern::attached(&image), array_shape };
        Ok(Self { band: Some((PatternSpec::Picture(picture), BRIGHT)), ..Self::everywhere() })
    }

    pub(super) fn read(table: &InputValue, loader: &mut Loader<'_>) -> Result<Self> {
        table
            .check_keys(&[&["x", "y", "centre", "radius", "invert"][..], &PATTERN_KEYS].concat())?;
        let mut area = Self {
            columns: table.optional("x", Interval::read)?,
            rows: table.optional("y", Interval::read)?,
            inverted: table.optional("invert", InputValue::switch)?.unwrap_or(false),
            ..Self::everywhere()
        };
        if table.get("centre").or(table.get("radius")).is_some() {
            let centre = table.optional("centre", |value| {
                let [x, y] = value.pair()?;
                Ok([Length::read(x)?, Length::read(y)?])
            })?;
            area.disc = Some((centre, Length::read(table.require("radius")?)?));
        }
        if let Some(pattern) = PatternSpec::read(table, loader)? {
            let heights = match (table.get("band"), &pattern) {
                (None, PatternSpec::Picture(Picture { array_shape: None, .. })) => DARK,
                (None, PatternSpec::Picture(_)) => BRIGHT,
                _ => band(table.require("band")?).map(|[low, high]| low..=high)?,
            };
            area.band = Some((pattern, heights));
        }
        Ok(area)
    }

    pub(super) fn resolve(&self, size: Size) -> Result<Region> {
        let (width, height) = (size.width(), size.height());
        let lines = |interval: &Option<Interval>, side| {
            interval.as_ref().map_or(Ok(0..side), |interval| interval.resolve(side))
        };
        let middle = [width / 2, height / 2];
        Ok(Region {
            columns: lines(&self.columns, width)?,
            rows: lines(&self.rows, height)?,
            disc: self.disc.map(|(centre, radius)| {
                let centre = centre.map_or(middle, |[x, y]| [x.resolve(width), y.resolve(height)]);
                (centre, radius.resolve(width.min(height)))
            }),
            band: match &self.band {
                Some((pattern, heights)) => Some((pattern.resolve(size)?, heights.clone())),
                None => None,
            },
            inverted: self.inverted,
        })
    }
}

/// A distance along one side of the world.
#[derive(Debug, Clone, Copy)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub enum Length {
    /// A negative number counts back from the far edge.
    Positions(i64),
    Percent(Decimal),
}

impl Length {
    const MAX: i64 = Size::MAX_SIDE as i64;

    fn read(value: &InputValue) -> Result<Self> {
        match value.text() {
            Ok(_) => percentage(value).map(Self::Percent),
            Err(_) => value.whole(-Self::MAX..=Self::MAX).map(Self::Positions),
        }
    }

    fn resolve(self, side: u32) -> u32 {
        let positions = match self {
            Self::Positions(back @ ..0) => i64::from(side) + back,
            Self::Positions(positions) => positions,
            Self::Percent(percent) => percent.scaled(side.into(), 100).into(),
        };
        positions.clamp(0, Self::MAX) as u32
    }
}

/// A range of columns or rows.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
struct Interval {
    start: Length,
    /// Exclusive. Without it the interval is one line.
    end: Option<Length>,
    /// Ends that are measured differently, such as 10 and "5%", may cross in a small world. The
    /// interval is then empty, which is not an error.
    may_cross: bool,
    location: Location,
}

impl Interval {
    fn read(value: &InputValue) -> Result<Self> {
        let [start, end] = value.pair()?;
        Self::between(start, (value.items().len() == 2).then_some(end), value.location())
    }

    fn between(start: &InputValue, end: Option<&InputValue>, location: Location) -> Result<Self> {
        let measure = |bound: &InputValue| (bound.text().is_ok(), bound.is_negative());
        Ok(Self {
            start: Length::read(start)?,
            end: end.map(Length::read).transpose()?,
            may_cross: end.is_some_and(|end| measure(start) != measure(end)),
            location,
        })
    }

    /// Clipped to the world.
    fn resolve(&self, side: u32) -> Result<Range<u32>> {
        let start = self.start.resolve(side);
        let end = self.end.map_or(start + 1, |end| end.resolve(side));
        if end < start && !self.may_cross {
            return Err(self.location.error("this range ends before it starts"));
        }
        Ok(start.min(side)..end.min(side))
    }
}

/// A [`Pattern`] before the world's size is known.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub enum PatternSpec {
    Gradient(Pattern),
    Noise { scale: Option<Length>, layer: u32 },
    Picture(Picture),
}

impl PatternSpec {
    /// From those keys of a table that are [`PATTERN_KEYS`].
    pub fn read(table: &InputValue, loader: &mut Loader<'_>) -> Result<Option<Self>> {
        if let Some(image) = table.get("image") {
            return match ["pattern", "scale", "layer"].into_iter().find_map(|key| table.get(key)) {
                Some(value) => Err(value.error("this does not go with an image")),
                None => Ok(Some(Self::Picture(loader.picture(image)?))),
            };
        }
        let noise = Self::Noise {
            scale: table.optional("scale", Length::read)?,
            layer: table.optional("layer", |value| value.whole(0..=u32::MAX))?.unwrap_or(0),
        };
        let choices = [
            ("noise", &noise),
            ("east", &Self::Gradient(Pattern::East)),
            ("south", &Self::Gradient(Pattern::South)),
            ("equator", &Self::Gradient(Pattern::Equator)),
            ("meridian", &Self::Gradient(Pattern::Meridian)),
        ];
        let pattern = table.optional("pattern", |value| value.choice(&choices))?;
        if let (Some(band), None) = (table.get("band"), pattern) {
            return Err(band.error("a band needs a pattern or an image"));
        }
        match table.get("scale").or(table.get("layer")) {
            Some(value) if !matches!(pattern, Some(Self::Noise { .. })) => {
                Err(value.error("this goes with pattern = \"noise\""))
            }
            _ => Ok(pattern.cloned()),
        }
    }

    pub fn resolve(&self, size: Size) -> Result<Pattern> {
        let longer = size.width().max(size.height());
        Ok(match self {
            Self::Gradient(pattern) => pattern.clone(),
            Self::Noise { scale, layer } => Pattern::Noise {
                scale: scale.map_or(longer / 4, |scale| scale.resolve(longer)).max(2),
                layer: *layer,
            },
            Self::Picture(Picture { pattern, array_shape }) => {
                array_shape.iter().try_for_each(|shape| check_proportions(shape, size))?;
                pattern.clone()
            }
        })
    }
}

/// An array of other proportions than the world's has most likely been transposed.
fn check_proportions(shape: &Located<[u32; 2]>, size: Size) -> Result<()> {
    let [[rows, columns], [height, width]] =
        [shape.value, [size.height(), size.width()]].map(|sides| sides.map(u64::from));
    if rows * width == columns * height {
        return Ok(());
    }
    let [found, wanted] = [[rows, columns], [height, width]].map(|sides| shape_text(&sides));
    Err(shape.location.error(format!(
        "the array's shape is {found}; a {size} world needs {wanted}, or the same proportions"
    )))
}

/// A low and a high height of a pattern, out of [`PATTERN_MAX`].
pub fn band(value: &InputValue) -> Result<[u32; 2]> {
    let [low, high] = value.pair()?;
    let low = low.number(0.0..=1.0)?;
    Ok([low, high.number(low..=1.0)?].map(|share| Decimal::of(share).scaled(PATTERN_MAX.into(), 1)))
}
