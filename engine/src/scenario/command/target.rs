//! Which positions a command acts on: an area, conditions, and how many of those that meet them.

use super::parse::area_of;
use super::{Command, Request, not_taken};
use crate::common::error::{Result, suggestion};
use crate::common::size::Size;
use crate::model::command::{Filter, PackedOrganism, SampleSize, Selection, Strain};
use crate::model::declared::code::Code;
use crate::model::layout::MARKERS;
use crate::model::parameters::Decimal;
use crate::model::rules::edit::AMONG_ALL;
use crate::model::species_id::SpeciesId;
use crate::scenario::area::Area;
use crate::scenario::declarations::AMONG;
use crate::scenario::files::Loader;
use crate::scenario::input::{InputValue, fold_case};
use crate::scenario::location::Located;
use crate::scenario::units::{self, MAX_STRAINS};

/// Resolves to a [`Selection`].
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub struct Target {
    area: Area,
    /// With none, it acts on all.
    pub sample: Option<SampleSize>,
    among: u32,
    when: Option<Code>,
    strains: Vec<StrainSpec>,
}

/// Resolves to a [`Strain`].
#[derive(Debug, Clone)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
enum StrainSpec {
    Marker(u32),
    /// An organism, or else a species.
    Named(Located<String>),
}

impl Target {
    pub const KEYS: [&str; 7] = ["where", "among", "when", "strain", "share", "count", "keep"];

    pub fn all_of(area: Area) -> Self {
        Self { area, sample: None, among: AMONG_ALL, when: None, strains: Vec::new() }
    }

    pub fn read(table: &InputValue, loader: &mut Loader<'_>) -> Result<Self> {
        let among = table.optional("among", |value| value.choice(&AMONG))?.unwrap_or(AMONG_ALL);
        let sample = match ["share", "count", "keep"].map(|key| table.get(key)) {
            [None, None, None] => None,
            [Some(share), None, None] => Some(SampleSize::Share(units::share(share)?)),
            [None, Some(count), None] => Some(SampleSize::Count(count.whole(0..=u32::MAX)?)),
            [None, None, Some(keep)] => Some(SampleSize::AllBut(keep.whole(0..=u32::MAX)?)),
            [_, Some(count), None] => return Err(count.error("give a share or a count, not both")),
            [.., Some(keep)] => {
                return Err(keep.error("this takes the place of a share or a count"));
            }
        };
        let when = table.optional("when", InputValue::code)?;
        let mut target = Self { sample, among, when, ..Self::all_of(area_of(table, loader)?) };
        table.optional("strain", |list| match list.items() {
            [] => Err(list.error("the list is empty")),
            strains => strains.iter().try_for_each(|strain| target.add_strain(strain)),
        })?;
        Ok(target)
    }

    fn add_strain(&mut self, input: &InputValue) -> Result<()> {
        if self.strains.len() == MAX_STRAINS {
            return Err(input.error(format!("a command lists at most {MAX_STRAINS} strains")));
        }
        self.strains.push(match input.text() {
            Ok(name) => StrainSpec::Named(input.location().holding(fold_case(name))),
            Err(_) => StrainSpec::Marker(input.whole(0..=MARKERS - 1)?),
        });
        Ok(())
    }

    pub fn resolve(&self, size: Size, organisms: &[PackedOrganism]) -> Result<Selection> {
        let strains = self.strains.iter().map(|strain| strain.resolve(organisms));
        let filter = Filter { when: self.when.clone(), strains: strains.collect::<Result<_>>()? };
        Ok(Selection {
            region: self.area.resolve(size)?,
            sample: self.sample.unwrap_or(SampleSize::Share(Decimal::ONE)),
            among: self.among,
            filter: (filter.when.is_some() || !filter.strains.is_empty()).then(|| filter.into()),
        })
    }
}

impl StrainSpec {
    fn resolve(&self, organisms: &[PackedOrganism]) -> Result<Strain> {
        let Located { value: name, location } = match self {
            Self::Marker(marker) => return Ok(Strain::Marker(*marker)),
            Self::Named(name) => name,
        };
        let names = || organisms.iter().map(|known| known.name.as_str());
        let founder =
            names().position(|known| known == name).map(|nth| Strain::Founder(nth as u32));
        let species = || SpeciesId::parse(name).map(|id| Strain::Species(id.born, id.site));
        founder.or_else(species).ok_or_else(|| {
            location.error(format!(
                "\"{name}\" is neither an organism of this world nor a species such as t1200s4567; {}",
                suggestion(name, names())
            ))
        })
    }
}

/// These are for a command that inoculates, kills, builds or erases walls, sets nutrient, assigns,
/// or runs statements.
impl Command {
    /// Acts on each position with this probability.
    pub fn share(mut self, share: f64) -> Result<Self> {
        let share = units::share(&InputValue::argument("share", share))?;
        self.target("share")?.sample = Some(SampleSize::Share(share));
        Ok(self)
    }

    /// Acts on this many positions, chosen at random. It is an alternative to a [`share`](Self::share).
    pub fn count(mut self, count: u32) -> Result<Self> {
        self.target("count")?.sample = Some(SampleSize::Count(count));
        Ok(self)
    }

    /// Acts on all but this many positions, chosen at random, so that a kill leaves that many cells.
    /// It is an alternative to a [`share`](Self::share).
    pub fn keep(mut self, count: u32) -> Result<Self> {
        self.target("keep")?.sample = Some(SampleSize::AllBut(count));
        Ok(self)
    }

    /// Acts only where a condition in the model language holds, such as `resistance < 3`.
    pub fn when(mut self, condition: &str) -> Result<Self> {
        self.target("when")?.when = Some(Code::new("when", condition));
        Ok(self)
    }

    /// Acts only on the descendants of the organism of this name, or on a species such as
    /// `t1200s4567`. With several strains it acts on each.
    pub fn strain(mut self, name: &str) -> Result<Self> {
        self.target("strain")?.add_strain(&InputValue::argument("strain", name))?;
        Ok(self)
    }

    /// Like [`Self::strain`], for the cells that have a marker.
    pub fn marked(mut self, marker: u32) -> Result<Self> {
        self.target("strain")?.add_strain(&InputValue::argument("strain", marker))?;
        Ok(self)
    }

    fn target(&mut self, key: &str) -> Result<&mut Target> {
        match &mut *self.0 {
            Request::Inoculate(target, _)
            | Request::Edit(target, _)
            | Request::Assign(target, ..) => Ok(target),
            _ => Err(not_taken(key)),
        }
    }
}
