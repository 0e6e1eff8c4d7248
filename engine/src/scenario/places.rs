//! Reading where something happens: lengths, patterns and regions.

use std::ops::Range;

use super::document::Node;
use crate::parameters::Amount;
use crate::pattern::{Pattern, TOP};
use crate::region::Region;
use crate::{Result, Size};

pub const PATTERN_KEYS: [&str; 3] = ["pattern", "scale", "layer"];

/// A number of positions, or a percentage of `side`. Negative ones count back from `side`.
fn length(node: &Node, side: u32) -> Result<u32> {
    let longest = i64::from(Size::MAX_SIDE);
    let positions = match node.text() {
        Ok(text) => {
            let percent =
                text.trim().strip_suffix('%').and_then(|number| number.trim().parse::<f64>().ok());
            let percent = percent.filter(|percent| (0.0..=100.0).contains(percent));
            let cause = "expected a number of positions, or a share from \"0%\" to \"100%\"";
            Amount::of(percent.ok_or_else(|| node.error(cause))?).scaled(side.into(), 100).into()
        }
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
    Ok(start.min(side)..end.min(side))
}

pub fn pattern(table: &Node, size: Size) -> Result<Option<Pattern>> {
    let longer = size.width().max(size.height());
    let noise = Pattern::Noise {
        scale: table.optional("scale", |node| length(node, longer))?.unwrap_or(longer / 4).max(2),
        layer: table.optional("layer", |node| node.whole(0..=u32::MAX))?.unwrap_or(0),
    };
    let choices = [
        ("noise", noise),
        ("east", Pattern::East),
        ("south", Pattern::South),
        ("equator", Pattern::Equator),
    ];
    let pattern = table.optional("pattern", |node| node.choice(&choices))?;
    match table.get("scale").or(table.get("layer")) {
        Some(node) if pattern != Some(noise) => {
            Err(node.error("this goes with pattern = \"noise\""))
        }
        _ => Ok(pattern),
    }
}

/// The region under the key `where`, or else the whole world.
pub fn region(parent: &Node, size: Size) -> Result<Region> {
    let mut region = Region::everywhere(size);
    let Some(table) = parent.get("where") else { return Ok(region) };
    table.only(&[&["x", "y", "centre", "radius", "band", "invert"][..], &PATTERN_KEYS].concat())?;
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
    if let Some(pattern) = pattern(table, size)? {
        let [low, high] = table.require("band")?.ends()?;
        let low = low.number(0.0..=1.0)?;
        let [low, high] =
            [low, high.number(low..=1.0)?].map(|share| Amount::of(share).scaled(TOP.into(), 1));
        region.band = Some((pattern, low..=high));
    } else if let Some(band) = table.get("band") {
        return Err(band.error("a band needs a pattern"));
    }
    Ok(region)
}
