//! The clade colour of each slot. The host sets them at a collection, and a species born since then
//! takes the colour of its nearest ancestor that has one.

use super::colouring::{Colouring, HIGHLIGHT_SPECIES, HIGHLIGHTED};
use crate::common::wgsl::{constants, select};
use crate::model::layout::{Origin, RESERVED_SLOTS};

constants! { constants_wgsl:
    /// How far back a species looks for an ancestor with a colour.
    MAX_GENERATIONS = 8;
    /// For the few species whose parent has died out and lost its slot.
    UNKNOWN_CLADE_COLOUR = 0x808080;
}

fn inherited_colour(
    colouring: &Colouring,
    origins: &[Origin],
    clade_colours: &[u32],
    mut slot: u32,
) -> u32 {
    let coloured_at =
        u64::from(colouring.coloured_at_high) << 32 | u64::from(colouring.coloured_at_low);
    for _ in 0..MAX_GENERATIONS {
        let origin = origins[slot as usize];
        if slot < RESERVED_SLOTS || origin.born() <= coloured_at {
            return clade_colours[slot as usize];
        }
        slot = origin.parent.min(origins.len() as u32 - 1);
    }
    UNKNOWN_CLADE_COLOUR
}

pub fn clade_colour(
    colouring: &Colouring,
    origins: &[Origin],
    clade_colours: &[u32],
    slot: u32,
) -> u32 {
    let (inherited, origin) =
        (inherited_colour(colouring, origins, clade_colours, slot), origins[slot as usize]);
    let is_highlighted = [origin.born_low, origin.born_high, origin.site]
        == [colouring.species_born_low, colouring.species_born_high, colouring.species_site];
    select(
        inherited,
        (inherited % HIGHLIGHTED) | select(0, HIGHLIGHTED, is_highlighted),
        colouring.highlight == HIGHLIGHT_SPECIES,
    )
}
