//! Statistics of a world: surveys of one moment, and totals of events since the start.

pub(crate) mod bins;
pub(crate) mod census;
pub(crate) mod declared;
mod figure;
mod firings;
pub(crate) mod generations;
mod sum;
pub(crate) mod survey;
mod totals;
pub(crate) mod traits;

use self::declared::{Biology, firings_column};
pub use self::figure::Figure;
pub use self::survey::{Leader, Spread, Survey};
pub use self::totals::Totals;
use crate::common::name::Name;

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
    /// Generations since the start, as doublings: the integral of births per cell, over ln 2.
    pub generations: f64,
    /// Cells of any species that was not inoculated.
    pub mutant_cells: u64,
    /// The scenario's reactions and contacts.
    pub(crate) rule_names: Vec<Name>,
}

impl std::ops::Deref for Statistics {
    type Target = Survey;

    fn deref(&self) -> &Survey {
        &self.whole
    }
}

impl Statistics {
    /// Each of the scenario's reactions and contacts, and how often it fired in `span`, which is
    /// usually `recent` or `totals`.
    pub fn firings(&self, span: &Totals) -> Vec<(&'static str, u64)> {
        self.rule_names.iter().map(|name| name.as_str()).zip(span.firings.0).collect()
    }

    /// A row of `stats.csv`, as column names and values. A region's columns are `REGION.NAME`.
    /// Events are counted from `span`, which is usually `recent` or `totals`.
    pub fn figures(&self, span: &Totals) -> Vec<(String, Figure)> {
        let by_rule =
            (self.biology != Biology::Standard).then_some(("deaths_rule", span.deaths_rule));
        let totals = span.named().filter(|(name, _)| self.biology.has_column(name)).chain(by_rule);
        let firings = self.firings(span).into_iter();
        let regions = self.regions.iter().flat_map(|(region, survey)| {
            survey.figures().map(move |(name, figure)| (format!("{region}.{name}"), figure))
        });
        [("tick".to_owned(), Figure::Count(self.tick))]
            .into_iter()
            .chain(self.whole.figures())
            .chain(totals.map(|(name, count)| (name.to_owned(), Figure::Count(count))))
            .chain(firings.map(|(rule, count)| (firings_column(rule), Figure::Count(count))))
            .chain(regions)
            .chain([
                ("generations".to_owned(), Figure::Measure(self.generations)),
                ("mutant_cells".to_owned(), Figure::Count(self.mutant_cells)),
            ])
            .collect()
    }
}
