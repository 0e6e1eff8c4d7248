//! The clade colour of each slot. The host sets them at a collection, and a species born since then
//! takes the colour of its nearest ancestor that has one.

use super::lens::{HIGHLIGHT_SPECIES, LIT, Lens};
use crate::common::wgsl::{constants, select};
use crate::model::layout::{Origin, RESERVED_SLOTS};

constants! { constants_wgsl:
    /// How far back a species looks for an ancestor with a colour.
    MOST_GENERATIONS = 8;
    /// For the few species whose parent has died out and lost its slot.
    UNKNOWN_TINT = 0x808080;
}

fn inherited_colour(lens: &Lens, origins: &[Origin], tints: &[u32], mut slot: u32) -> u32 {
    let coloured_at = u64::from(lens.coloured_at_high) << 32 | u64::from(lens.coloured_at_low);
    for _ in 0..MOST_GENERATIONS {
        let origin = origins[slot as usize];
        if slot < RESERVED_SLOTS || origin.born() <= coloured_at {
            return tints[slot as usize];
        }
        slot = origin.parent.min(origins.len() as u32 - 1);
    }
    UNKNOWN_TINT
}

pub fn clade_colour(lens: &Lens, origins: &[Origin], tints: &[u32], slot: u32) -> u32 {
    let (inherited, origin) =
        (inherited_colour(lens, origins, tints, slot), origins[slot as usize]);
    let is_highlighted = [origin.born_low, origin.born_high, origin.site]
        == [lens.species_born_low, lens.species_born_high, lens.species_site];
    select(
        inherited,
        (inherited % LIT) | select(0, LIT, is_highlighted),
        lens.highlight == HIGHLIGHT_SPECIES,
    )
}
