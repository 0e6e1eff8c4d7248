//! Commands as a world runs and records them, and the events that schedule them.
//!
//! Snapshots and recordings store these types under the names of their variants and fields.

use std::ops::RangeInclusive;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use serde::{Deserialize, Serialize};

use crate::common::error::Error;
use crate::common::name::Name;
use crate::common::optional_keys::has_optional_keys;
use crate::model::compressed::CompressedWords;
use crate::model::declared::Model;
use crate::model::declared::code::Code;
use crate::model::declared::declarations::Declarations;
use crate::model::declared::kernel::Kernel;
use crate::model::genome::Genome;
use crate::model::layout::{MARKERS, Occupancy, Traits, Vitals};
use crate::model::maps::Paint;
use crate::model::parameters::Decimal;
use crate::model::pattern::Pattern;
use crate::model::plane_update::PlaneUpdate;
use crate::model::quantities::MARKER;
use crate::model::rates::CERTAIN;
use crate::model::region::Region;
use crate::model::rules::edit::*;
use crate::model::sample::CellSample;

/// A [command](crate::Command) that has been fitted to one world.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ResolvedCommand {
    /// Changes cells, walls or the ground at the selected positions.
    Edit(Selection, Operation),
    /// Changes an environment map.
    Paint(Paint),
    /// Gives the parameter with this key a new value.
    Set(String, Decimal),
    /// Shuffles a region's cells and ground, in this many rounds.
    Stir(Region, u32),
    /// Draws all later randomness from this seed.
    Reseed(u64),
    /// Ends the stop conditions of this name. With `None`, it ends all of them.
    Lift(Option<String>),
    /// Changes one of the values that the scenario declares.
    SetValue(Name, f64),
    /// Gives a quantity a value of its own at each position.
    SetPlane(Box<PlaneUpdate>),
}

// Neither TOML's reader nor JSON lets a value be NaN.
impl Eq for ResolvedCommand {}

impl ResolvedCommand {
    /// The cells that it sows.
    pub fn inoculum(&self) -> Option<&Inoculum> {
        match self {
            Self::Edit(_, Operation::Inoculate(inoculum)) => Some(inoculum),
            Self::SetPlane(update) => update.inoculum.as_ref(),
            _ => None,
        }
    }

    pub fn sample(&self) -> Option<&CellSample> {
        self.inoculum()?.sample.as_deref()
    }

    /// The markers that it gives to cells.
    pub fn markers(&self, declarations: &Declarations) -> Vec<u32> {
        let mut is_given = [false; MARKERS as usize];
        let mut give = |marker: u32| is_given[marker as usize] = true;
        match (self, self.sample()) {
            (_, Some(sample)) if !sample.replaces(&MARKER) => {
                let (cells, bits) = (sample.cells(declarations), MARKER.source.bits());
                (0..sample.cell_count()).for_each(|nth| give(bits.read(&cells, nth)));
            }
            (Self::SetPlane(update), _) if update.quantity.as_str() == MARKER.key => {
                update.read(0..update.levels.len()).flatten().for_each(give);
            }
            (Self::Edit(_, Operation::Relabel(markers)), _) => markers.clone().for_each(give),
            _ => self.inoculum().into_iter().flat_map(|sown| sown.markers.clone()).for_each(give),
        }
        (0..MARKERS).filter(|&marker| is_given[marker as usize]).collect()
    }

    /// The size of the arrays, pictures and cells that it carries, as they are compressed.
    pub fn attached_bytes(&self) -> usize {
        let of_region = |region: &Region| region.band.as_ref().map_or(0, |band| band.0.bytes());
        let own = match self {
            Self::Edit(Selection { region, .. }, _) | Self::Stir(region, _) => of_region(region),
            Self::Paint(paint) => {
                of_region(&paint.region) + paint.pattern.as_ref().map_or(0, Pattern::bytes)
            }
            Self::SetPlane(update) => {
                update.levels.bytes() + update.skipped.as_ref().map_or(0, CompressedWords::bytes)
            }
            Self::Set(..) | Self::Reseed(_) | Self::Lift(_) | Self::SetValue(..) => 0,
        };
        own + self.sample().map_or(0, CellSample::bytes)
    }
}

/// The positions that an operation acts on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub(crate) struct Selection {
    pub region: Region,
    #[serde(rename = "portion")]
    pub sample: SampleSize,
    /// [`AMONG_ALL`], [`AMONG_CELLS`] or [`AMONG_SPACE`].
    pub among: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filter: Option<Box<Filter>>,
}

has_optional_keys!(Selection);

/// What a position must meet to be selected.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Filter {
    pub when: Option<Code>,
    /// If there are any, it must hold a cell of one of them.
    pub strains: Vec<Strain>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Strain {
    /// All that descend from the nth organism.
    Founder(u32),
    Marker(u32),
    /// The species with this birth tick and site.
    Species(u64, u64),
}

/// How many of a region's positions are selected.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SampleSize {
    /// Each position of the region, with this probability.
    Share(Decimal),
    /// This many of the positions that the operation can act on, at random.
    Count(u32),
    /// All but this many of them.
    AllBut(u32),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operation {
    Inoculate(Inoculum),
    Kill,
    Wall,
    Erase,
    SetNutrient(u32),
    Relabel(RangeInclusive<u32>),
    /// Runs statements of the model language.
    Run(Code),
}

/// An [`Organism`](crate::Organism), packed as its cells are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub(crate) struct PackedOrganism {
    pub name: String,
    pub genome: Genome,
    pub traits: Traits,
    pub tag: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<(Name, Code)>,
}

has_optional_keys!(PackedOrganism);

/// The hue of the nth organism's species, out of 256.
pub(crate) fn founder_hue(founder: u32) -> u32 {
    // 98/256 of a turn is the golden angle, which keeps the founders' hues far apart.
    founder * 98 % 256
}

/// Cells to sow. Each draws its own heading, age and marker from the ranges.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub(crate) struct Inoculum {
    /// An index into the scenario's organisms.
    pub organism: u32,
    pub energy: u32,
    pub headings: RangeInclusive<u32>,
    pub ages: RangeInclusive<u32>,
    pub markers: RangeInclusive<u32>,
    /// They take the place of the organism's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<(Name, Code)>,
    /// Cells from another world, which take the organism's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<Box<CellSample>>,
}

has_optional_keys!(Inoculum);

impl Inoculum {
    pub const MAX_HEADING: u32 = 7;

    /// It gives the new cells their variables.
    pub fn kernel(
        &self,
        model: &Model,
        organisms: &[PackedOrganism],
    ) -> Result<Option<Kernel>, Error> {
        let of_organism = &organisms[self.organism as usize].variables[..];
        let own = if self.sample.is_none() { of_organism } else { &[] };
        model.before_inoculation(&[own, &self.variables].concat())
    }
}

/// A command that runs when tick `at` is done, and then `every` so many ticks up to `until`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Event {
    pub at: u64,
    pub every: u64,
    pub until: u64,
    pub command: ResolvedCommand,
}

impl Event {
    /// The first tick from `tick` on at which it runs.
    pub fn next_from(&self, tick: u64) -> Option<u64> {
        let offset = tick.saturating_sub(self.at).checked_next_multiple_of(self.every)?;
        self.at.checked_add(offset).filter(|&next| next <= self.until)
    }

    /// The last tick up to `tick` at which it has run.
    pub fn last_by(&self, tick: u64) -> Option<u64> {
        let offset = tick.min(self.until).checked_sub(self.at)?;
        Some(self.at + offset - offset % self.every)
    }
}

fn length(range: &RangeInclusive<u32>) -> u32 {
    range.end() - range.start() + 1
}

impl Operation {
    /// The part of an [`Edit`] that says what to do. Only an inoculation uses the cell.
    pub fn edit(&self, (occupancy, traits): (Occupancy, Traits)) -> Edit {
        let base = |operation| Edit { operation, ..Edit::default() };
        match self {
            Self::Inoculate(Inoculum { energy, headings, ages, markers, .. }) => Edit {
                occupancy: occupancy.0,
                vitals: Vitals(0)
                    .with_energy(*energy)
                    .with_age(*ages.start())
                    .with_heading(*headings.start())
                    .0,
                traits: traits.0,
                marker: *markers.start(),
                headings: length(headings),
                ages: length(ages),
                markers: length(markers),
                ..base(INOCULATE)
            },
            Self::Kill => base(KILL),
            Self::Wall => base(BUILD_WALL),
            Self::Erase => base(ERASE_WALL),
            Self::SetNutrient(nutrient) => Edit { nutrient: *nutrient, ..base(SET_NUTRIENT) },
            Self::Relabel(markers) => {
                Edit { marker: *markers.start(), markers: length(markers), ..base(RELABEL) }
            }
            // The edit only selects, and this one can select any position without a wall.
            Self::Run(_) => base(SET_NUTRIENT),
        }
    }

    /// The kernel that runs where the edit selects: before the edit, or for statements in its place.
    pub fn kernel(
        &self,
        model: &Model,
        organisms: &[PackedOrganism],
    ) -> Result<Option<Kernel>, Error> {
        match self {
            Self::Inoculate(inoculum) => inoculum.kernel(model, organisms),
            Self::Wall => model.before_walls(),
            Self::Run(statements) => model.command(statements),
            Self::Kill | Self::Erase | Self::SetNutrient(_) | Self::Relabel(_) => Ok(None),
        }
    }
}

impl SampleSize {
    /// The probability of selecting each position under the stencil, out of [`CERTAIN`]. A count is
    /// applied to the stencil itself.
    pub fn chance(self) -> u32 {
        match self {
            Self::Share(share) => share.scaled(CERTAIN.into(), 1),
            Self::Count(_) | Self::AllBut(_) => CERTAIN,
        }
    }

    /// Thins a mask of the positions that an operation can act on to this many, chosen uniformly
    /// (selection sampling). It leaves a share to the edit.
    pub fn thin(self, mask: &mut [u32], key: [u32; 4]) {
        let mut remaining: u64 = mask.iter().map(|word| u64::from(word.count_ones())).sum();
        let mut wanted = match self {
            Self::Share(_) => return,
            Self::Count(count) => count.into(),
            Self::AllBut(spared) => remaining.saturating_sub(spared.into()),
        };
        let mut draws = Draws::new(key);
        for word in mask {
            let set = std::mem::take(word);
            for bit in (0..32).filter(|bit| set >> bit & 1 != 0) {
                let is_kept = draws.below(remaining) < wanted;
                *word |= u32::from(is_kept) << bit;
                (wanted, remaining) = (wanted - u64::from(is_kept), remaining - 1);
            }
        }
    }
}

/// The random numbers that the host draws for a command.
pub(crate) struct Draws(Pcg32);

impl Draws {
    pub fn new(key: [u32; 4]) -> Self {
        let [state, stream] =
            [0, 2].map(|half| u64::from(key[half]) << 32 | u64::from(key[half + 1]));
        Self(Pcg32::new(state, stream))
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(limit)) >> 64) as u64
    }
}
