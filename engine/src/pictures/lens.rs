//! A view as the colour model takes it: how to colour, by which field, and what to pick out.

use crate::common::wgsl::{constants, shared_struct};

constants! { constants_wgsl:
    BY_LIVING = 0;
    BY_TINT = 1;
    BY_FOUNDER = 2;
    BY_MARKER = 3;
    BY_SPECIES = 4;
    BY_RESISTANCE = 5;
    /// A scale over a field of occupancy, vitals, traits or physiology: words 0 to 3.
    OF_CELLS = 6;
    /// From here on the ground has the colour, and hides the cells.
    BY_DENSITY = 7;
    /// A scale over a component of a node's terrain, with its middle at the span.
    OF_GROUND = 8;
    OF_MAPS = 9;
    /// No picture: each pixel is the number of highlighted cells in it.
    COUNTING = 10;

    ALL_LIT = 0;
    SPECIES_LIT = 1;
    CLADE_LIT = 2;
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
        /// The id of the highlighted species.
        lit_born_low: u32,
        lit_born_high: u32,
        lit_site: u32,
        /// The energy of a full cell.
        capacity: u32,
        winter: u32,
        /// The tick of the collection that the tints are from.
        tinted_low: u32,
        tinted_high: u32,
        padding_a: u32,
        padding_b: u32,
    }
}

impl Lens {
    pub fn needs_tints(&self) -> bool {
        self.kind == BY_TINT || self.highlight != ALL_LIT
    }

    #[inline(always)]
    pub fn field_in(&self, word: u32) -> u32 {
        (word >> self.shift) & self.mask
    }
}
