//! Setting a whole plane from an array, as a world runs and records it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::common::name::Name;
use crate::model::command::Inoculum;
use crate::model::compressed::CompressedWords;
use crate::model::layout::SUBLEVELS;
use crate::model::quantity::{Quantity, Source};
use crate::model::region::Region;

/// New values of one quantity over the rectangle that holds a region, row by row.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PlaneUpdate {
    pub quantity: Name,
    pub region: Region,
    /// Levels, or for a map sublevels.
    pub levels: CompressedWords,
    /// 1 at each position that is left as it is, if there are any.
    pub skipped: Option<CompressedWords>,
    /// For a map, whether it sets the summer value, and the winter one. With none it sets both,
    /// but only where the map now differs.
    pub seasons: Option<[bool; 2]>,
    /// The cells that `alive` sows.
    pub inoculum: Option<Inoculum>,
}

impl PlaneUpdate {
    /// The level at each of these indices, unless it is skipped.
    pub fn read(&self, indices: Range<usize>) -> impl Iterator<Item = Option<u32>> + use<> {
        let skipped = self.skipped.as_ref().map(|flags| flags.read(indices.clone()));
        let skipped = skipped.unwrap_or_default().into_iter().chain(std::iter::repeat(0));
        let levels = self.levels.read(indices).into_iter();
        levels.zip(skipped).map(|(level, skipped)| (skipped == 0).then_some(level))
    }
}

impl Quantity {
    /// The nearest of [`PlaneUpdate::levels`] to a value, which is moved into the range.
    pub(crate) fn stored_level(&self, value: f64) -> u32 {
        let parts = if let Source::Map(_) = self.source { SUBLEVELS } else { 1 };
        // Halves round up, and a negative level becomes zero.
        (self.unit.level(value.clamp(self.least, self.most)) * f64::from(parts) + 0.5) as u32
    }

    pub(crate) fn max_stored_level(&self) -> u32 {
        self.stored_level(self.most)
    }
}
