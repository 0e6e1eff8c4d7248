//! The host tints each species by its clade at a collection. Younger species take an ancestor's tint.

use super::lens::{LIT, Lens, SPECIES_LIT};
use crate::common::wgsl::{constants, select};
use crate::model::layout::{Origin, RESERVED_SLOTS};

constants! { constants_wgsl:
    MOST_GENERATIONS = 8;
    /// For the few whose parent has died out and lost its slot.
    UNKNOWN_TINT = 0x808080;
}

fn inherit_tint(lens: &Lens, origins: &[Origin], tints: &[u32], mut slot: u32) -> u32 {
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

pub fn tint(lens: &Lens, origins: &[Origin], tints: &[u32], slot: u32) -> u32 {
    let (inherited, own) = (inherit_tint(lens, origins, tints, slot), origins[slot as usize]);
    let is_lit = [own.born_low, own.born_high, own.site]
        == [lens.lit_born_low, lens.lit_born_high, lens.lit_site];
    select(inherited, (inherited % LIT) | select(0, LIT, is_lit), lens.highlight == SPECIES_LIT)
}
