//! Reading where something happens: lengths, patterns and regions.

use std::ops::Range;

use super::document::Node;
use super::files::Images;
use super::units::percentage;
use crate::common::error::Result;
use crate::common::size::Size;
use crate::model::parameters::Amount;
use crate::model::pattern::{Pattern, TOP};
use crate::model::region::{DARK, Region};

pub const PATTERN_KEYS: [&str; 5] = ["pattern", "scale", "layer", "image", "band"];

/// What places are measured against.
pub struct Atlas {
    pub size: Size,
    pub images: Images,
}

/// A number of positions, or a percentage of `side`. Negative ones count back from `side`.
fn length(node: &Node, side: u32) -> Result<u32> {
    let longest = i64::from(Size::MAX_SIDE);
    let positions = match node.text() {
        Ok(_) => percentage(node)?.scaled(side.into(), 100).into(),
        Err(_) => node.whole(-longest..=longest)?,
    };
    let from_start = if positions < 0 { positions + i64::from(side) } else { positions };
    Ok(from_start.clamp(0, longest) as u32)
}

/// One line, or those from the first up to the second, cut to the world.
fn lines(node: &Node, side: u32) -> Result<Range<u32>> {
    let [first, last] = node.ends()?;
    let start = length(first, side)?;
    let end = if node.items().len() == 1 { start + 1 } else { length(last, side)? };
    // A mixture of shares and positions may cross in a small world, and is then merely empty.
    let alike = first.text().is_ok() == last.text().is_ok()
        && first.to_string().starts_with('-') == last.to_string().starts_with('-');
    if end < start && alike {
        return Err(node.error("this range ends before it starts"));
    }
    Ok(start.min(side)..end.min(side))
}

pub fn pattern(table: &Node, atlas: &mut Atlas) -> Result<Option<Pattern>> {
    if let Some(image) = table.get("image") {
        return match ["pattern", "scale", "layer"].into_iter().find_map(|key| table.get(key)) {
            Some(node) => Err(node.error("this does not go with an image")),
            None => Ok(Some(Pattern::Image(atlas.images.named(image)?))),
        };
    }
    let longer = atlas.size.width().max(atlas.size.height());
    let noise = Pattern::Noise {
        scale: table.optional("scale", |node| length(node, longer))?.unwrap_or(longer / 4).max(2),
        layer: table.optional("layer", |node| node.whole(0..=u32::MAX))?.unwrap_or(0),
    };
    let choices = [
        ("noise", &noise),
        ("east", &Pattern::East),
        ("south", &Pattern::South),
        ("equator", &Pattern::Equator),
        ("meridian", &Pattern::Meridian),
    ];
    let pattern = table.optional("pattern", |node| node.choice(&choices))?;
    if let (Some(band), None) = (table.get("band"), pattern) {
        return Err(band.error("a band needs a pattern or an image"));
    }
    match table.get("scale").or(table.get("layer")) {
        Some(node) if pattern != Some(&noise) => {
            Err(node.error("this goes with pattern = \"noise\""))
        }
        _ => Ok(pattern.cloned()),
    }
}

/// Two heights of a pattern.
pub fn band(node: &Node) -> Result<[u32; 2]> {
    let [low, high] = node.ends()?;
    let low = low.number(0.0..=1.0)?;
    Ok([low, high.number(low..=1.0)?].map(|share| Amount::of(share).scaled(TOP.into(), 1)))
}

/// The region under the key `where`, or else the whole world.
pub fn place(parent: &Node, atlas: &mut Atlas) -> Result<Region> {
    parent.get("where").map_or(Ok(Region::everywhere(atlas.size)), |table| region(table, atlas))
}

pub fn region(table: &Node, atlas: &mut Atlas) -> Result<Region> {
    let size = atlas.size;
    let mut region = Region::everywhere(size);
    table.only(&[&["x", "y", "centre", "radius", "invert"][..], &PATTERN_KEYS].concat())?;
    let (width, height) = (size.width(), size.height());
    region.columns = table.optional("x", |node| lines(node, width))?.unwrap_or(region.columns);
    region.rows = table.optional("y", |node| lines(node, height))?.unwrap_or(region.rows);
    region.inverted = table.optional("invert", Node::switch)?.unwrap_or(false);

    if table.get("centre").or(table.get("radius")).is_some() {
        let centre = table.optional("centre", |node| {
            let [x, y] = node.ends()?;
            Ok([length(x, width)?, length(y, height)?])
        })?;
        let radius = length(table.require("radius")?, width.min(height))?;
        region.disc = Some((centre.unwrap_or([width / 2, height / 2]), radius));
    }
    if let Some(pattern) = pattern(table, atlas)? {
        let heights = match (table.get("band"), &pattern) {
            (None, Pattern::Image(_)) => DARK,
            _ => band(table.require("band")?).map(|[low, high]| low..=high)?,
        };
        region.band = Some((pattern, heights));
    }
    Ok(region)
}
