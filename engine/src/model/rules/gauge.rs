//! A cell's traits as numbers for one histogram, in which each trait has a range of bins.

use crate::common::wgsl::constants;
use crate::model::layout::{Physiology, Traits};
use crate::model::rules::surveyed::surveyed;
use crate::model::rules::tally::SURVEYED_TRAITS;

constants! { constants_wgsl:
    /// Every trait is a byte.
    TRAIT_STEPS = 256;
}

/// With no cell, they lie below every bin.
pub fn gauge(
    alive: bool,
    traits: Traits,
    physiology: Physiology,
) -> [f32; SURVEYED_TRAITS as usize] {
    let steps = surveyed(traits, physiology);
    std::array::from_fn(
        |nth| if alive { (nth as u32 * TRAIT_STEPS + steps[nth]) as f32 } else { -1.0 },
    )
}
