//! Reading a scenario's settings, parameters and named regions.

use std::collections::BTreeSet;

use super::document::Node;
use super::files::Images;
use super::places::{self, Atlas};
use super::roster::Roster;
use super::units::{parameter_value, percentage};
use super::{Scenario, events, pruning, stops};
use crate::common::error::Result;
use crate::common::size::Size;
use crate::model::layout::RESERVED_SLOTS;
use crate::model::parameters::{PARAMETERS, Parameter, Parameters};
use crate::model::region::Region;
use crate::model::world::Slots;
use crate::pictures::View;

/// Each census counts every region, and the host keeps a mask for each.
pub const MAX_REGIONS: usize = 64;
pub const MAX_CENSUS_INTERVAL: u64 = 1_000_000;

/// The newest version of the file format that this build reads.
pub const FORMAT: u32 = 1;

pub fn scenario(name: &str, document: &Node, images: Images) -> Result<Scenario> {
    document.check_format(FORMAT)?;
    let mut keys =
        vec!["format", "description", "view", "world", "organisms", "regions", "stop", "lineage"];
    keys.extend(events::LISTS);
    keys.extend(sections().map(|(section, _)| section));
    document.only(&keys)?;

    let mut scenario = Scenario {
        name: name.to_owned(),
        description: document
            .optional("description", Node::text)?
            .unwrap_or_default()
            .trim()
            .to_owned(),
        size: Size::FULL,
        walled: false,
        seed: 1,
        terrain_seed: 1,
        census_interval: 100,
        species_slots: Slots::Usual,
        parameters: parameters(document)?,
        view: document.optional("view", |node| node.choice(View::NAMED))?.unwrap_or_default(),
        organisms: Vec::new(),
        events: Vec::new(),
        markers: Vec::new(),
        regions: Vec::new(),
        stops: Vec::new(),
        lineage: document.optional("lineage", pruning::read)?.unwrap_or_default(),
        images: Vec::new(),
    };
    document.optional("world", |node| world(node, &mut scenario))?;
    let (mut atlas, mut roster) =
        (Atlas { size: scenario.size, images }, Roster::read(document, Vec::new())?);
    scenario.events = events::read(document, &mut atlas, &mut roster)?;
    scenario.organisms = roster.enrolled;
    let markers = scenario.events.iter().filter_map(|event| event.command.markers());
    scenario.markers = markers.flatten().collect::<BTreeSet<_>>().into_iter().collect();
    scenario.regions =
        document.optional("regions", |node| regions(node, &mut atlas))?.unwrap_or_default();
    scenario.images = atlas.images.read;
    scenario.stops = stops::read(document, &scenario)?;
    let checked = scenario.events.iter().try_for_each(|event| scenario.check_lift(&event.command));
    document.get("events").unwrap_or(document).blame(checked)?;
    Ok(scenario)
}

/// Whether a region's name can go into the names of columns and files.
pub fn is_plain(name: &str) -> bool {
    let plain = |letter: char| letter.is_alphanumeric() || "_- ".contains(letter);
    name.starts_with(char::is_alphanumeric) && name.chars().all(plain) && name.len() <= 100
}

fn regions(table: &Node, atlas: &mut Atlas) -> Result<Vec<(String, Region)>> {
    if table.entries()?.len() > MAX_REGIONS {
        return Err(table.error(format!("a scenario names at most {MAX_REGIONS} regions")));
    }
    let region = |(name, node): &(String, Node)| {
        if !is_plain(name) {
            return Err(node.error(
                "a region's name is a letter or digit, and then up to 99 more, or spaces, _ and -",
            ));
        }
        Ok((name.clone(), places::region(node, atlas)?))
    };
    table.entries()?.iter().map(region).collect()
}

fn world(table: &Node, scenario: &mut Scenario) -> Result<()> {
    table.only(&["size", "edges", "seed", "terrain_seed", "census_interval", "species_slots"])?;

    for (name, node) in table.entries()? {
        match name.as_str() {
            "size" => scenario.size = node.text()?.parse().map_err(|error| node.error(error))?,
            "edges" => scenario.walled = node.choice(&[("wrapped", false), ("walled", true)])?,
            "seed" => scenario.seed = node.whole(0..=u64::MAX)?,
            "terrain_seed" => scenario.terrain_seed = node.whole(0..=u64::MAX)?,
            "census_interval" => scenario.census_interval = node.whole(1..=MAX_CENSUS_INTERVAL)?,
            _ => scenario.species_slots = slots(node)?,
        }
    }
    Ok(())
}

fn slots(node: &Node) -> Result<Slots> {
    match node.text() {
        Ok(_) => percentage(node).map(Slots::Percent),
        Err(_) => node.whole(RESERVED_SLOTS + 1..=Slots::MOST).map(Slots::Count),
    }
}

fn split(parameter: &Parameter) -> (&'static str, &'static str) {
    parameter.key.split_once('.').unwrap_or_default()
}

fn sections() -> impl Iterator<Item = (&'static str, &'static [Parameter])> {
    PARAMETERS.chunk_by(|a, b| split(a).0 == split(b).0).map(|group| (split(&group[0]).0, group))
}

fn parameters(document: &Node) -> Result<Parameters> {
    let mut parameters = Parameters::default();
    for (section, known) in sections() {
        let Some(table) = document.get(section) else { continue };
        table.only(&known.iter().map(|parameter| split(parameter).1).collect::<Vec<_>>())?;
        for parameter in known {
            if let Some(node) = table.get(split(parameter).1) {
                *(parameter.field)(&mut parameters) = parameter_value(parameter, node)?;
            }
        }
    }
    Ok(parameters)
}
