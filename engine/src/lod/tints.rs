//! The host tints each species by its clade at a census. Younger species take an ancestor's tint.

use super::lens::Lens;
use crate::layout::{Origin, RESERVED_SLOTS};
use crate::twin::constants;

constants! { constants_wgsl:
    MOST_GENERATIONS = 8;
    /// For the few whose parent has died out and lost its slot.
    UNKNOWN_TINT = 0x808080;
}

pub fn inherit_tint(lens: &Lens, origins: &[Origin], tints: &[u32], mut slot: u32) -> u32 {
    let tinted = u64::from(lens.tinted_high) << 32 | u64::from(lens.tinted_low);
    for _ in 0..MOST_GENERATIONS {
        let origin = origins[slot as usize];
        if slot < RESERVED_SLOTS || origin.born() <= tinted {
            return tints[slot as usize];
        }
        slot = origin.parent.min(origins.len() as u32 - 1);
    }
    UNKNOWN_TINT
}
