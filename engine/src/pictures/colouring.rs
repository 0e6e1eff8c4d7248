//! A view in the form that both backends draw from: how to colour, and what to highlight.

use crate::common::wgsl::{constants, shared_struct};

constants! { constants_wgsl:
    // Kinds. Their order matters: those before `BY_CELL_FIELD` show toxin as a haze, and those from
    // `BY_DENSITY` on colour the ground and hide the cells.
    BY_LIFE = 0;
    BY_CLADE = 1;
    BY_FOUNDER = 2;
    BY_MARKER = 3;
    BY_SPECIES = 4;
    BY_RESISTANCE = 5;
    /// A linear scale over a bit field of the cell.
    BY_CELL_FIELD = 6;
    /// The colours that a declared view's kernel has left in the `COLOUR_PLANES`. The cell's is read
    /// in place of the traits, and the ground's in place of the ground.
    BY_COLOUR_PLANES = 7;
    BY_DENSITY = 8;
    /// A scale over a component of a node's terrain. It saturates, unless it has a range.
    BY_GROUND_FIELD = 9;
    /// A linear scale over a byte of the maps at a position.
    BY_MAP = 10;
    /// Not a picture: each pixel is the number of highlighted cells in it.
    COUNT_HIGHLIGHTED = 11;

    HIGHLIGHT_ALL = 0;
    HIGHLIGHT_SPECIES = 1;
    HIGHLIGHT_CLADE = 2;
    /// The bit above 0xRRGGBB that marks a slot's clade colour as highlighted.
    HIGHLIGHTED = 1 << 24;
}

shared_struct! {
    /// How the pyramid colours cells, and how its nodes become pixels.
    Colouring {
        /// One of the kinds above.
        kind: u32,
        /// Which word of the cell, or which component of the terrain, a scale reads. For a declared
        /// view, its place in `Declarations::view_names`.
        word: u32,
        /// The bit field in that word.
        shift: u32,
        mask: u32,
        /// The level at the bottom of a scale.
        low: u32,
        /// The levels from there to the top of a linear scale, or to the middle of a saturating one.
        span: u32,
        highlight: u32,
        /// The id of the highlighted species.
        species_born_low: u32,
        species_born_high: u32,
        species_site: u32,
        /// The energy of a full cell.
        capacity: u32,
        /// How far toward winter the maps stand, out of 256.
        winter: u32,
        /// The tick of the collection at which the host coloured the slots.
        coloured_at_low: u32,
        coloured_at_high: u32,
        /// 1 if `low` and `span` replace the view's standard scale with a linear one.
        has_range: u32,
        padding: u32,
    }
}

impl Colouring {
    /// With a linear scale from one level up to another.
    pub fn between(self, [low, high]: [u32; 2]) -> Self {
        Self { low, span: high - low, has_range: 1, ..self }
    }

    /// The levels that were given to [`Self::between`].
    pub fn range(&self) -> Option<[u32; 2]> {
        (self.has_range != 0).then_some([self.low, self.low + self.span])
    }

    pub fn needs_clade_colours(&self) -> bool {
        self.kind == BY_CLADE || self.highlight != HIGHLIGHT_ALL
    }

    #[inline(always)]
    pub fn field_in(&self, word: u32) -> u32 {
        (word >> self.shift) & self.mask
    }
}
