//! What the host learns of a world: counts at one moment, and totals since the start.

mod survey;
mod totals;

use std::fmt;

pub(crate) use self::survey::TRAITS;
#[cfg(feature = "wire")]
pub(crate) use self::survey::trait_name;
pub use self::survey::{Leader, Spread, Survey};
pub use self::totals::Totals;
use crate::model::species_id::SpeciesId;

/// A world at one tick. The fields of its [`Survey`] of the whole world read as its own.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Statistics {
    /// Ticks done.
    pub tick: u64,
    /// What is in the world.
    pub whole: Survey,
    /// What is in each region that the scenario names.
    pub regions: Vec<(String, Survey)>,
    /// Everything that has happened since the start.
    pub totals: Totals,
    /// What has happened since the last census before this tick. A command that follows a census
    /// counts toward the next.
    pub recent: Totals,
}

impl std::ops::Deref for Statistics {
    type Target = Survey;

    fn deref(&self) -> &Survey {
        &self.whole
    }
}

/// One entry in a table of statistics. It prints as it stands in a CSV file.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Figure {
    /// A whole number.
    Count(u64),
    /// Any other number.
    Measure(f64),
    /// A species.
    Species(SpeciesId),
    /// A figure of the cells, where there are none.
    Missing,
}

impl Figure {
    /// Its value, if it is a number.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Count(count) => Some(count as f64),
            Self::Measure(value) => Some(value),
            Self::Species(_) | Self::Missing => None,
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => count.fmt(f),
            Self::Measure(value) => write!(f, "{value:.6}"),
            Self::Species(id) => id.fmt(f),
            Self::Missing => Ok(()),
        }
    }
}

impl Statistics {
    /// A row of a table: each figure with its name, which for a region's is `REGION.NAME`. The
    /// counts of events are those of `span`, such as its own `recent` or `totals`.
    pub fn figures(&self, span: &Totals) -> Vec<(String, Figure)> {
        let totals = span.named();
        let regions = self.regions.iter().flat_map(|(region, survey)| {
            survey.figures().map(move |(name, figure)| (format!("{region}.{name}"), figure))
        });
        [("tick".to_owned(), Figure::Count(self.tick))]
            .into_iter()
            .chain(self.whole.figures())
            .chain(totals.map(|(name, count)| (name.to_owned(), Figure::Count(count))))
            .chain(regions)
            .collect()
    }
}
