//! The traits that statistics and histograms follow.

use super::tally::SURVEYED_TRAITS;
use crate::model::layout::{Physiology, Traits};

#[inline(always)]
pub fn surveyed(traits: Traits, physiology: Physiology) -> [u32; SURVEYED_TRAITS as usize] {
    [
        traits.diet(),
        traits.armour(),
        traits.optimum(),
        physiology.resistance(),
        physiology.immunity(),
        physiology.affinity(),
        physiology.growth(),
    ]
}
