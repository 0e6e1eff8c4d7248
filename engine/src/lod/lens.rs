//! A view as the colour model takes it: how to colour, by which field, and what to pick out.

use crate::twin::{constants, shared_struct};

constants! { constants_wgsl:
    BY_LIVING = 0;
    BY_TINT = 1;
    BY_FOUNDER = 2;
    BY_LABEL = 3;
    BY_RESISTANCE = 4;
    /// A scale over a field of occupancy, vitals, traits or physiology: words 0 to 3.
    OF_CELLS = 5;
    /// From here on the ground has the colour, and hides the cells.
    BY_DENSITY = 6;
    /// A scale over a component of a node's terrain, with its middle at the span.
    OF_GROUND = 7;
    OF_MAPS = 8;
    /// No picture: each pixel is the number of highlighted cells in it.
    COUNTING = 9;

    ALL_LIT = 0;
    SLOT_LIT = 1;
    TINTS_LIT = 2;
    /// Set in the tint of a highlighted species, above its 0xRRGGBB.
    LIT = 1 << 24;
}

shared_struct! {
    /// How the pyramid colours cells, and how its nodes become pixels.
    Lens {
        kind: u32,
        word: u32,
        shift: u32,
        mask: u32,
        low: u32,
        span: u32,
        highlight: u32,
        lit_slot: u32,
        /// The energy of a full cell.
        capacity: u32,
        winter: u32,
        /// The tick of the census that the tints are from.
        tinted_low: u32,
        tinted_high: u32,
    }
}

impl Lens {
    pub fn needs_tints(&self) -> bool {
        self.kind == BY_TINT || self.highlight == TINTS_LIT
    }

    #[inline(always)]
    pub fn field_in(&self, word: u32) -> u32 {
        (word >> self.shift) & self.mask
    }
}
