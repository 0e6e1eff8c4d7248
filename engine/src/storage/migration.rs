//! Bringing the sections of an older file up to the newest format, one version at a time.
//!
//! A new format adds a step to [`STEPS`]. There it gives each new field and parameter the value at
//! which an old world stays as it was, since nothing in a file takes a default.

use std::io::Read;
use std::sync::Arc;

use serde_json::{Value, json};

use super::container::{FORMAT, Reader, Section};
use crate::common::error::Result;
use crate::common::size::Size;
use crate::model::layout::{Occupancy, Origin, SUBLEVELS, Seasons, Traits, Vitals, with_marker};
use crate::model::maps::{Grid, Maps};
use crate::model::planes::Planes;
use crate::statistics::Totals;

/// The changes from one format to the next.
struct Step {
    json: fn(Section, &mut Value),
    position: fn(&mut Occupancy, &mut Vitals, &mut Traits),
}

const STEPS: [Step; FORMAT as usize - 1] = [Step { json: json_from_1, position: position_from_1 }];

fn steps_from(format: u32) -> &'static [Step] {
    &STEPS[format as usize - 1..]
}

/// It stays text, since reading a section from a `Value` too would double serde's code.
pub fn json(format: u32, section: Section, text: Vec<u8>) -> serde_json::Result<Vec<u8>> {
    if format == FORMAT {
        return Ok(text);
    }
    let mut value = serde_json::from_slice(&text)?;
    steps_from(format).iter().for_each(|step| (step.json)(section, &mut value));
    serde_json::to_vec(&value)
}

pub fn positions(format: u32, Planes { occupancy, vitals, traits, .. }: &mut Planes) {
    for step in steps_from(format) {
        for ((cell, vitals), traits) in occupancy.iter_mut().zip(&mut *vitals).zip(&mut *traits) {
            (step.position)(cell, vitals, traits);
        }
    }
}

/// Format 1 has no section headings, and stores maps and origins differently.
pub fn has_headings(format: u32) -> bool {
    format > 1
}

/// Changes the values at a JSON pointer, in which `*` stands for each item of a list.
fn change(value: &mut Value, path: &str, with: &impl Fn(&mut Value)) {
    let (first, rest) =
        path.split_once("/*").map_or((path, None), |(first, rest)| (first, Some(rest)));
    match (value.pointer_mut(first), rest) {
        (Some(found), None) => with(found),
        (Some(Value::Array(items)), Some(rest)) => {
            items.iter_mut().for_each(|item| change(item, rest, with))
        }
        _ => {}
    }
}

fn json_from_1(section: Section, value: &mut Value) {
    let add = |value: &mut Value, key: &str, field| {
        value.as_object_mut().map(|all| all.insert(key.into(), field))
    };
    let word = |value: &Value| value.as_u64().map_or(u32::MAX, |word| word as u32);
    // Format 1 also counted the mutations that changed nothing.
    let recount = |totals: &mut Value| {
        let [kept, lost] =
            ["new_species", "mutations_lost"].map(|key| totals[key].as_u64().unwrap_or(0));
        add(totals, "mutations", json!(kept.saturating_add(lost)));
    };
    match section {
        Section::Recording => {
            add(value, "rules", json!(1));
            change(value, "/scenario/organisms/*/traits", &|traits| {
                *traits = json!(traits_from_1(word(traits)).0)
            });
            for levels in
                ["/scenario/events/*/command/paint/levels/*", "/journal/*/1/command/paint/levels/*"]
            {
                change(value, levels, &|level| {
                    *level = json!(word(level).saturating_mul(SUBLEVELS))
                });
            }
        }
        Section::State => {
            add(value, "lifted", json!([]));
            add(value, "unreported", json!(Totals::default()));
            ["/totals", "/marks/*"].into_iter().for_each(|totals| change(value, totals, &recount));
        }
        Section::Lineage => change(value, "/history/samples/*/totals", &recount),
        _ => {}
    }
}

/// Format 1 has a byte for each trait.
fn traits_from_1(word: u32) -> Traits {
    let [diet, armour, key, optimum] = word.to_le_bytes().map(u32::from);
    Traits(0)
        .with_diet(diet.min(127))
        .with_armour(armour.min(127))
        .with_key(key % 64)
        .with_optimum(optimum)
}

/// Format 1 has a slot of 20 bits, with the heading and the memory above it, and the marker in the
/// top byte of vitals.
fn position_from_1(cell: &mut Occupancy, vitals: &mut Vitals, traits: &mut Traits) {
    let own = vitals.with_heading(cell.0 >> 20 & 7).with_memory(cell.0 >> 23 & 1);
    (*vitals, *traits) = with_marker(own, traits_from_1(traits.0), vitals.0 >> 24);
    *cell = cell.with_slot(cell.0 % (1 << 20));
}

impl<R: Read> Reader<R> {
    /// In format 1 a block has a word for each season, with a byte for each map.
    pub(super) fn maps_from_1(&mut self, blocks: Size) -> Result<Maps> {
        let texels = self.records::<[[u8; 4]; 2]>(blocks.area() as usize)?;
        Ok(Maps(std::array::from_fn(|map| {
            let seasons = texels.iter().map(|texel| {
                let [summer, winter] = texel.map(|levels| u32::from(levels[map]) * SUBLEVELS);
                Seasons(0).with_summer(summer).with_winter(winter)
            });
            Arc::new(Grid::of_blocks(blocks, seasons))
        })))
    }

    /// In format 1 a species' id comes from its slot, so the slot becomes its `site`.
    pub(super) fn origins_from_1(&mut self, slots: usize) -> Result<Vec<Origin>> {
        let origin = |(site, [born_low, born_high, parent, position]): (u32, [u32; 4])| Origin {
            born_low,
            born_high,
            parent,
            position,
            site,
        };
        Ok((0..).zip(self.records(slots)?).map(origin).collect())
    }
}
