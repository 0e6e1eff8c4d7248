//! A resolved scenario as files hold it, and the checks that what comes back is one.
//!
//! The rules trust a scenario, and the shaders run unchecked, so every range that the reader of
//! TOML enforces is enforced here too.

use std::io::Cursor;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use base64::prelude::*;
use image::ImageFormat;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::events::{MAX_EVENTS, MAX_ROUNDS};
use super::read::{MAX_CENSUS_INTERVAL, MAX_REGIONS, is_plain};
use super::stops::{Condition, MAX_CONDITIONS};
use super::{Pruning, Scenario, files};
use crate::common::error::{Result, sound};
use crate::common::size::Size;
use crate::model::climate::Paint;
use crate::model::command::{Command, Event, Inoculum, Operation, Portion, Strain};
use crate::model::layout::*;
use crate::model::parameters::{Amount, Parameters};
use crate::model::pattern::{Image, Pattern, TOP};
use crate::model::region::Region;
use crate::model::rules::edit::AMONG_ALL;
use crate::model::world::Slots;
use crate::pictures::View;

#[derive(Serialize, Deserialize)]
#[serde(remote = "Scenario", deny_unknown_fields)]
pub struct Stored {
    name: String,
    description: String,
    size: Size,
    walled: bool,
    seed: u64,
    terrain_seed: u64,
    census_interval: u64,
    species_slots: Slots,
    view: View,
    lineage: Pruning,
    parameters: Parameters,
    organisms: Vec<Strain>,
    events: Vec<Event>,
    markers: Vec<u32>,
    regions: Vec<(String, Region)>,
    stops: Vec<Condition>,
    #[serde(serialize_with = "write_images", deserialize_with = "read_images")]
    images: Vec<Arc<Image>>,
}

impl Serialize for Scenario {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let species_slots = Slots::Count(self.species_slots.for_size(self.size));
        Stored::serialize(&Self { species_slots, ..self.clone() }, serializer)
    }
}

#[cfg(feature = "wire")]
impl<'de> Deserialize<'de> for Scenario {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)
    }
}

/// Each is a PNG file in Base64.
fn write_images<S: Serializer>(images: &[Arc<Image>], serializer: S) -> Result<S::Ok, S::Error> {
    let encode = |image: &Arc<Image>| {
        let mut png = Cursor::new(Vec::new());
        image.write_to(&mut png, ImageFormat::Png).map_err(ser::Error::custom)?;
        Ok(BASE64_STANDARD.encode(png.into_inner()))
    };
    images.iter().map(encode).collect::<Result<Vec<_>, S::Error>>()?.serialize(serializer)
}

fn read_images<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Arc<Image>>, D::Error> {
    let mut images = Vec::new();
    for text in Vec::<String>::deserialize(deserializer)? {
        let png = BASE64_STANDARD.decode(text).map_err(de::Error::custom)?;
        let image = files::brightness(|| Ok(Cursor::new(&png)), &images);
        images.push(Arc::new(image.map_err(de::Error::custom)?));
    }
    Ok(images)
}

fn spans(range: &RangeInclusive<u32>, most: u32) -> bool {
    range.start() <= range.end() && *range.end() <= most
}

impl Scenario {
    pub(crate) fn check(&self) -> Result<()> {
        let slots = matches!(self.species_slots, Slots::Count(count) if count > RESERVED_SLOTS && count <= Slots::MOST);
        sound(slots, "the size of the species table")?;
        sound((1..=MAX_CENSUS_INTERVAL).contains(&self.census_interval), "the census interval")?;
        sound(Pruning::BUDGETS.contains(&self.lineage.budget), "the lineage's budget")?;
        sound(self.stops.len() <= MAX_CONDITIONS, "the stop conditions")?;
        let organism = |Strain { traits, tag, .. }: &Strain| traits.is_sound() && *tag <= MAX_TAG;
        sound(
            self.organisms.len() <= RESERVED_SLOTS as usize && self.organisms.iter().all(organism),
            "the organisms",
        )?;
        sound(
            self.markers.is_sorted_by(|a, b| a < b) && self.markers.last() < Some(&MARKERS),
            "the markers",
        )?;
        let region = |(name, region): &(String, Region)| is_plain(name) && self.holds(region);
        sound(self.regions.len() <= MAX_REGIONS && self.regions.iter().all(region), "the regions")?;
        let event = |event: &Event| event.every > 0 && self.can_run(&event.command);
        sound(self.events.len() <= MAX_EVENTS && self.events.iter().all(event), "the events")
    }

    pub(crate) fn can_run(&self, command: &Command) -> bool {
        match command {
            Command::Edit(selection, operation) => {
                self.holds(&selection.region)
                    && selection.among <= AMONG_ALL
                    && !matches!(selection.portion, Portion::Share(share) if share > Amount::ONE)
                    && self.can_do(operation)
            }
            Command::Paint(Paint { map, levels, pattern, band, region, .. }) => {
                levels.iter().all(|&level| level <= map.most())
                    && pattern.as_ref().is_none_or(|pattern| self.can_lay(pattern))
                    && spans(&(band[0]..=band[1]), TOP)
                    && self.holds(region)
            }
            Command::Set(key, value) => Parameters::default().set(key, *value).is_ok(),
            Command::Stir(region, rounds) => self.holds(region) && *rounds <= MAX_ROUNDS,
            Command::Reseed(_) | Command::Lift(_) => true,
        }
    }

    fn can_do(&self, operation: &Operation) -> bool {
        match operation {
            Operation::Inoculate(Inoculum { organism, energy, headings, ages, markers }) => {
                (*organism as usize) < self.organisms.len()
                    && *energy <= MAX_ENERGY
                    && spans(headings, 7)
                    && spans(ages, MAX_AGE)
                    && spans(markers, MARKERS - 1)
            }
            Operation::SetNutrient(nutrient) => *nutrient <= MAX_NUTRIENT,
            Operation::Relabel(markers) => spans(markers, MARKERS - 1),
            Operation::Kill | Operation::Wall | Operation::Erase => true,
        }
    }

    fn holds(&self, Region { columns, rows, disc, band, .. }: &Region) -> bool {
        let within = |lines: &Range<u32>, side: u32| lines.start.max(lines.end) <= side;
        within(columns, self.size.width())
            && within(rows, self.size.height())
            && disc.is_none_or(|([x, y], radius)| x.max(y).max(radius) <= Size::MAX_SIDE)
            && band.as_ref().is_none_or(|(pattern, _)| self.can_lay(pattern))
    }

    fn can_lay(&self, pattern: &Pattern) -> bool {
        match *pattern {
            Pattern::Noise { scale, .. } => (2..=Size::MAX_SIDE).contains(&scale),
            Pattern::Image(nth) => nth < self.images.len(),
            Pattern::East | Pattern::South | Pattern::Equator | Pattern::Meridian => true,
        }
    }
}
