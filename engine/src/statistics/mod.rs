//! Statistics of a world: surveys of one moment, and totals of events since the start.

pub(crate) mod census;
mod figure;
mod sum;
pub(crate) mod survey;
mod totals;
pub(crate) mod traits;

pub use self::figure::Figure;
pub use self::survey::{Leader, Spread, Survey};
pub use self::totals::Totals;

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

impl Statistics {
    /// A row of `stats.csv`, as column names and values. A region's columns are `REGION.NAME`.
    /// Events are counted from `span`, which is usually `recent` or `totals`.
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
