//! Checking a scenario or a command that was read from a snapshot or a recording.
//!
//! The rules trust a scenario, and the shaders have no bounds checks, so every range that is enforced
//! on TOML is enforced here too.

use std::ops::{Range, RangeInclusive};

use super::compile::{MAX_VALUE_EVENTS, sets_value};
use super::events::MAX_EVENTS;
use super::files::MAX_PIXELS;
use super::read::{MAX_CENSUS_INTERVAL, MAX_REGIONS, is_valid_region_name};
use super::stops::MAX_CONDITIONS;
use super::units::{MAX_ROUNDS, MAX_SAMPLE, MAX_STRAINS};
use super::{Pruning, Scenario};
use crate::common::error::{Result, ensure_valid};
use crate::common::size::Size;
use crate::model::command::{
    Event, Filter, Inoculum, Operation, PackedOrganism, ResolvedCommand, SampleSize, Strain,
};
use crate::model::compressed::CompressedWords;
use crate::model::declared::declarations::{MAX_VALUE, MAX_VARIABLES};
use crate::model::layout::*;
use crate::model::maps::Paint;
use crate::model::parameters::{Decimal, Parameters};
use crate::model::pattern::{PATTERN_MAX, Pattern};
use crate::model::plane_update::PlaneUpdate;
use crate::model::quantities::ALIVE;
use crate::model::quantity::Owner;
use crate::model::region::Region;
use crate::model::rules::edit::AMONG_ALL;
use crate::model::world::InitialSlots;

fn is_valid_range(range: &RangeInclusive<u32>, most: u32) -> bool {
    range.start() <= range.end() && *range.end() <= most
}

impl Scenario {
    pub(crate) fn check(&self) -> Result<()> {
        if let Err((key, cause)) = self.declarations.check() {
            return ensure_valid(false, &format!("{key}: {cause}"));
        }
        let slots = matches!(self.species_slots, InitialSlots::Count(count) if count > RESERVED_SLOTS && count <= InitialSlots::MOST);
        ensure_valid(slots, "the size of the species table")?;
        ensure_valid(
            (1..=MAX_CENSUS_INTERVAL).contains(&self.census_interval),
            "the census interval",
        )?;
        ensure_valid(Pruning::BUDGETS.contains(&self.lineage.budget), "the lineage's budget")?;
        ensure_valid(self.views().contains(&self.view), "the view")?;
        ensure_valid(self.stops.len() <= MAX_CONDITIONS, "the stop conditions")?;
        let organism = |PackedOrganism { genome, traits, tag, variables, .. }: &PackedOrganism| {
            traits.is_valid()
                && *tag <= MAX_TAG
                && genome.species(&self.declarations).is_ok()
                && variables.len() <= MAX_VARIABLES
        };
        ensure_valid(
            self.organisms.len() <= RESERVED_SLOTS as usize && self.organisms.iter().all(organism),
            "the organisms",
        )?;
        ensure_valid(
            self.markers.is_sorted_by(|a, b| a < b) && self.markers.last() < Some(&MARKERS),
            "the markers",
        )?;
        let region = |(name, region): &(String, Region)| {
            is_valid_region_name(name) && self.is_valid_region(region)
        };
        ensure_valid(
            self.regions.len() <= MAX_REGIONS && self.regions.iter().all(region),
            "the regions",
        )?;
        let event = |event: &Event| event.every > 0 && self.is_valid_command(&event.command);
        let are_few = self.events.len() <= MAX_EVENTS
            && self.events.iter().filter(|event| sets_value(event)).count() <= MAX_VALUE_EVENTS;
        ensure_valid(are_few && self.events.iter().all(event), "the events")?;
        ensure_valid(self.check_columns().is_ok(), "the names of its statistics")?;
        self.check_code()
    }

    pub(crate) fn is_valid_command(&self, command: &ResolvedCommand) -> bool {
        match command {
            ResolvedCommand::Edit(selection, operation) => {
                self.is_valid_region(&selection.region)
                    && selection.among <= AMONG_ALL
                    && !matches!(selection.sample, SampleSize::Share(share) if share > Decimal::ONE)
                    && selection.filter.as_deref().is_none_or(|filter| self.is_valid_filter(filter))
                    && self.is_valid_operation(operation)
                    && command.sample().is_none_or(|sample| {
                        selection.sample == SampleSize::Count(sample.cell_count() as u32)
                    })
            }
            ResolvedCommand::SetPlane(update) => self.is_valid_update(update),
            ResolvedCommand::Paint(Paint { map, levels, pattern, band, region, .. }) => {
                levels.iter().all(|&level| level <= map.max_sublevel())
                    && pattern.as_ref().is_none_or(|pattern| self.is_valid_pattern(pattern))
                    && is_valid_range(&(band[0]..=band[1]), PATTERN_MAX)
                    && self.is_valid_region(region)
            }
            ResolvedCommand::Set(key, value) => Parameters::default().set(key, *value).is_ok(),
            ResolvedCommand::Stir(region, rounds) => {
                self.is_valid_region(region) && *rounds <= MAX_ROUNDS
            }
            ResolvedCommand::SetValue(name, value) => {
                self.values().any(|(known, _)| known == name.as_str()) && value.abs() <= MAX_VALUE
            }
            ResolvedCommand::Reseed(_) | ResolvedCommand::Lift(_) => true,
        }
    }

    fn is_valid_filter(&self, Filter { strains, .. }: &Filter) -> bool {
        let is_valid = |strain: &Strain| match *strain {
            Strain::Founder(nth) => (nth as usize) < self.organisms.len(),
            Strain::Marker(marker) => marker < MARKERS,
            Strain::Species(..) => true,
        };
        strains.len() <= MAX_STRAINS && strains.iter().all(is_valid)
    }

    fn is_valid_update(&self, update: &PlaneUpdate) -> bool {
        let PlaneUpdate { quantity: name, region, levels, skipped, inoculum, .. } = update;
        let Some(quantity) = self.quantities().find(|known| known.key == name.as_str()) else {
            return false;
        };
        let fills_rectangle = |words: &CompressedWords| {
            let [width, height] = region.rectangle(self.size).map(|lines| lines.len() as u64);
            words.len() > 0 && words.len() as u64 == width * height
        };
        let most = quantity.max_stored_level();
        quantity.owner != Owner::Species
            && self.is_valid_region(region)
            && skipped.iter().chain([levels]).all(fills_rectangle)
            && levels.all(|level| level <= most)
            && inoculum.is_some() == (quantity.key == ALIVE.key)
            && inoculum.iter().all(|sown| sown.sample.is_none() && self.is_valid_inoculum(sown))
    }

    fn is_valid_inoculum(&self, inoculum: &Inoculum) -> bool {
        let Inoculum { organism, energy, headings, ages, markers, variables, sample } = inoculum;
        (*organism as usize) < self.organisms.len()
            && variables.len() <= MAX_VARIABLES
            && *energy <= MAX_ENERGY
            && is_valid_range(headings, Inoculum::MAX_HEADING)
            && is_valid_range(ages, MAX_AGE)
            && is_valid_range(markers, MARKERS - 1)
            && sample.iter().all(|sample| {
                sample.cell_count() <= MAX_SAMPLE as usize
                    && sample.is_valid(&self.declarations, self.organisms.len())
            })
    }

    fn is_valid_operation(&self, operation: &Operation) -> bool {
        match operation {
            Operation::Inoculate(inoculum) => self.is_valid_inoculum(inoculum),
            Operation::SetNutrient(nutrient) => *nutrient <= MAX_NUTRIENT,
            Operation::Relabel(markers) => is_valid_range(markers, MARKERS - 1),
            Operation::Kill | Operation::Wall | Operation::Erase | Operation::Run(_) => true,
        }
    }

    fn is_valid_region(&self, Region { columns, rows, disc, band, .. }: &Region) -> bool {
        let within = |lines: &Range<u32>, side: u32| lines.start.max(lines.end) <= side;
        within(columns, self.size.width())
            && within(rows, self.size.height())
            && disc.is_none_or(|([x, y], radius)| x.max(y).max(radius) <= Size::MAX_SIDE)
            && band.as_ref().is_none_or(|(pattern, _)| self.is_valid_pattern(pattern))
    }

    fn is_valid_pattern(&self, pattern: &Pattern) -> bool {
        match *pattern {
            Pattern::Noise { scale, .. } => (2..=Size::MAX_SIDE).contains(&scale),
            Pattern::Image(nth) => nth < self.images.len(),
            Pattern::Attached(width, ref heights) => {
                (1..=MAX_PIXELS).contains(&(heights.len() as u64))
                    && heights.len().is_multiple_of(width as usize)
            }
            Pattern::East | Pattern::South | Pattern::Equator | Pattern::Meridian => true,
        }
    }
}
