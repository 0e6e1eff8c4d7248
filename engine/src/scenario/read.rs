//! Reading a scenario's settings, parameters and organisms.

use super::document::Node;
use super::{Scenario, events};
use crate::climate::ROOM_TEMPERATURE;
use crate::command::Organism;
use crate::layout::{MAX_SLOTS, MAX_TAG, PERCENT, RESERVED_SLOTS, Traits};
use crate::parameters::{Amount, PARAMETERS, Parameter, ParameterKind, Parameters};
use crate::rates::DEGREE;
use crate::{Genome, Result, Size};

/// The newest version of the file format that this build reads.
const FORMAT: u32 = 1;

pub fn scenario(name: &str, document: &Node) -> Result<Scenario> {
    if let Some(node) = document.get("format")
        && node.whole(1..=u32::MAX)? > FORMAT
    {
        return Err(node.error(format!(
            "this version reads formats up to {FORMAT}; a newer Gigaplate is needed"
        )));
    }
    let mut keys = vec!["format", "description", "world", "organisms"];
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
        species_slots: None,
        parameters: parameters(document)?,
        organisms: document.optional("organisms", organisms)?.unwrap_or_default(),
        events: Vec::new(),
    };
    document.optional("world", |node| world(node, &mut scenario))?;
    scenario.events = events::read(document, &scenario)?;
    Ok(scenario)
}

fn world(table: &Node, scenario: &mut Scenario) -> Result<()> {
    table.only(&["size", "edges", "seed", "terrain_seed", "census_interval", "species_slots"])?;
    for (name, node) in table.entries()? {
        match name.as_str() {
            "size" => scenario.size = node.text()?.parse().map_err(|error| node.error(error))?,
            "edges" => scenario.walled = node.choice(&[("wrapped", false), ("walled", true)])?,
            "seed" => scenario.seed = node.whole(0..=u64::MAX)?,
            "terrain_seed" => scenario.terrain_seed = node.whole(0..=u64::MAX)?,
            "census_interval" => scenario.census_interval = node.whole(1..=1_000_000)?,
            _ => scenario.species_slots = Some(node.whole(RESERVED_SLOTS + 1..=MAX_SLOTS)?),
        }
    }
    Ok(())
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

pub fn parameter_value(parameter: &Parameter, node: &Node) -> Result<Amount> {
    Ok(Amount::of(match parameter.kind {
        ParameterKind::Number => node.number(parameter.least..=parameter.most)?,
        ParameterKind::Whole => node.whole(parameter.least as u32..=parameter.most as u32)?.into(),
        ParameterKind::Switch => node.switch()?.into(),
    }))
}

/// Degrees, as the steps that cells and maps store.
pub fn temperature(node: &Node) -> Result<u32> {
    Ok(Amount::of(node.number(0.0..=255.0 / DEGREE as f64)?).scaled(DEGREE, 1))
}

fn organisms(table: &Node) -> Result<Vec<Organism>> {
    if table.entries()?.len() > RESERVED_SLOTS as usize {
        return Err(table.error(format!("a scenario has at most {RESERVED_SLOTS} organisms")));
    }
    table.entries()?.iter().map(|(name, node)| organism(name, node)).collect()
}

fn organism(name: &str, table: &Node) -> Result<Organism> {
    table.only(&["genome", "diet", "armour", "optimum", "key", "tag"])?;
    let text = table.require("genome")?;
    let up_to = |name, most: u32| table.optional(name, |node| node.whole(0..=most));
    let optimum = table.optional("optimum", temperature)?;
    Ok(Organism {
        name: name.to_owned(),
        genome: Genome::parse(text.text()?)
            .map_err(|(line, cause)| text.error_within(line, cause))?,
        traits: Traits(0)
            .with_diet(up_to("diet", PERCENT)?.unwrap_or(0))
            .with_armour(up_to("armour", PERCENT)?.unwrap_or(0))
            .with_key(up_to("key", MAX_TAG)?.unwrap_or(0))
            .with_optimum(optimum.unwrap_or(ROOM_TEMPERATURE * DEGREE as u32)),
        tag: up_to("tag", MAX_TAG)?.unwrap_or(0),
    })
}
