//! Reading a scenario's settings, parameters and named regions.

use super::area::Area;
use super::files::Loader;
use super::input::InputValue;
use super::organism_list::OrganismList;
use super::units::{parameter_value, percentage};
use super::{Scenario, blank, declarations, events, pruning, stops, views};
use crate::common::error::Result;
use crate::common::size::Size;
use crate::model::layout::RESERVED_SLOTS;
use crate::model::parameters::{PARAMETERS, Parameter, Parameters};
use crate::model::region::Region;
use crate::model::world::InitialSlots;
use crate::pictures::View;

/// Limited because each region costs a mask in memory and a count in every census.
pub const MAX_REGIONS: usize = 64;
pub const MAX_CENSUS_INTERVAL: u64 = 1_000_000;

/// The newest version of the file format that this build reads.
pub const FORMAT: u32 = 1;

pub fn scenario(name: &str, document: &InputValue, mut loader: Loader<'_>) -> Result<Scenario> {
    document.check_format(FORMAT)?;
    let mut keys =
        vec!["format", "description", "view", "world", "organisms", "regions", "stop", "lineage"];
    keys.extend(events::LISTS.map(|(list, _)| list));
    keys.extend(declarations::KEYS);
    keys.extend(sections().map(|(section, _)| section));
    let is_value =
        |key: &str| document.get("values").is_some_and(|values| values.get(key).is_some());
    if let Some((key, input)) =
        document.entries()?.iter().find(|(key, _)| is_value(key) && !keys.contains(&key.as_str()))
    {
        return Err(input.error(format!("unknown key; did you mean \"values.{key}\"?")));
    }
    document.check_keys(&keys)?;

    let mut scenario = Scenario {
        name: name.to_owned(),
        description: document
            .optional("description", InputValue::text)?
            .unwrap_or_default()
            .trim()
            .to_owned(),
        size: Size::FULL,
        walled: false,
        seed: 1,
        terrain_seed: 1,
        census_interval: 100,
        species_slots: InitialSlots::Usual,
        parameters: parameters(document)?,
        declarations: declarations::read(document)?.into(),
        view: View::default(),
        organisms: Vec::new(),
        events: Vec::new(),
        markers: Vec::new(),
        regions: Vec::new(),
        stops: Vec::new(),
        lineage: document.optional("lineage", pruning::read)?.unwrap_or_default(),
        images: Vec::new(),
    };
    document.optional("world", |input| read_world(input, &mut scenario))?;
    let (size, mut organisms) =
        (scenario.size, OrganismList::read(document, Some(&scenario.declarations))?);
    if !scenario.has_standard_biology() {
        check_blank(document, &organisms)?;
    }
    let requests = events::read(document, &mut loader)?;
    scenario.regions = document
        .optional("regions", |input| regions(input, size, &mut loader))?
        .unwrap_or_default();
    scenario.images = loader.images;
    let events = events::resolve(requests, &scenario, &mut organisms)?;
    let declarations = scenario.declarations.clone();
    scenario.add_markers(events.iter().flat_map(|event| event.command.markers(&declarations)));
    scenario.events = events;
    scenario.organisms = organisms.all;
    scenario.view = views::read(document, &scenario)?;
    scenario.check_code()?;
    scenario.check_columns().map_err(|clash| clash.in_document(document))?;
    scenario.stops = stops::read(document, &scenario)?;
    let checked = scenario.events.iter().try_for_each(|event| scenario.check_lift(&event.command));
    document.get("events").unwrap_or(document).locate_error(checked)?;
    Ok(scenario)
}

/// Refuses parameters and organisms that would do nothing on a blank lattice.
fn check_blank(document: &InputValue, organisms: &OrganismList) -> Result<()> {
    let given = sections().filter(|&(section, _)| section != blank::SEASONS);
    let mut given = given.filter_map(|(section, _)| document.get(section)?.entries().ok()?.first());
    if let Some((_, input)) = given.next() {
        return Err(input.error(blank::without_effect("this parameter of the standard biology")));
    }
    let tables = document.optional("organisms", InputValue::entries)?.unwrap_or_default();
    (tables.iter().zip(&organisms.all))
        .try_for_each(|((_, table), organism)| table.locate_error(blank::check_organism(organism)))
}

/// A region's name becomes part of the names of columns and files.
pub fn is_valid_region_name(name: &str) -> bool {
    let allowed = |letter: char| letter.is_alphanumeric() || "_- ".contains(letter);
    name.starts_with(char::is_alphanumeric) && name.chars().all(allowed) && name.len() <= 100
}

fn regions(
    table: &InputValue,
    size: Size,
    loader: &mut Loader<'_>,
) -> Result<Vec<(String, Region)>> {
    if table.entries()?.len() > MAX_REGIONS {
        return Err(table.error(format!("a scenario names at most {MAX_REGIONS} regions")));
    }
    let region = |(name, input): &(String, InputValue)| {
        if !is_valid_region_name(name) {
            return Err(input.error(
                "a region's name is a letter or digit, and then up to 99 more, or spaces, _ and -",
            ));
        }
        Ok((name.clone(), Area::read(input, loader)?.resolve(size)?))
    };
    table.entries()?.iter().map(region).collect()
}

fn read_world(table: &InputValue, scenario: &mut Scenario) -> Result<()> {
    table.check_keys(&[
        "size",
        "edges",
        "seed",
        "terrain_seed",
        "census_interval",
        "species_slots",
        "biology",
        "neighbours",
    ])?;

    for (name, input) in table.entries()? {
        match name.as_str() {
            "size" => scenario.size = input.text()?.parse().map_err(|error| input.error(error))?,
            "edges" => scenario.walled = input.choice(&[("wrapped", false), ("walled", true)])?,
            "seed" => scenario.seed = input.whole(0..=u64::MAX)?,
            "terrain_seed" => scenario.terrain_seed = input.whole(0..=u64::MAX)?,
            "census_interval" => scenario.census_interval = input.whole(1..=MAX_CENSUS_INTERVAL)?,
            "species_slots" => scenario.species_slots = slots(input)?,
            // The rest belong to the declarations.
            _ => {}
        }
    }
    Ok(())
}

fn slots(input: &InputValue) -> Result<InitialSlots> {
    match input.text() {
        Ok(_) => percentage(input).map(InitialSlots::Percent),
        Err(_) => input.whole(RESERVED_SLOTS + 1..=InitialSlots::MOST).map(InitialSlots::Count),
    }
}

/// A parameter's section and its name there.
fn split_key(parameter: &Parameter) -> (&'static str, &'static str) {
    parameter.key.split_once('.').unwrap_or_default()
}

/// The parameters, grouped by the first part of their keys.
fn sections() -> impl Iterator<Item = (&'static str, &'static [Parameter])> {
    PARAMETERS
        .chunk_by(|a, b| split_key(a).0 == split_key(b).0)
        .map(|group| (split_key(&group[0]).0, group))
}

fn parameters(document: &InputValue) -> Result<Parameters> {
    let mut parameters = Parameters::default();
    for (section, known) in sections() {
        let Some(table) = document.get(section) else { continue };
        table.check_keys(
            &known.iter().map(|parameter| split_key(parameter).1).collect::<Vec<_>>(),
        )?;
        for parameter in known {
            if let Some(input) = table.get(split_key(parameter).1) {
                *(parameter.field)(&mut parameters) = parameter_value(parameter, input)?;
            }
        }
    }
    Ok(parameters)
}
