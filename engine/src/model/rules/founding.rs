//! Gives a cell that a declared rule listed a new species, with the genome that it has.

use super::context::Context;
use super::speciate::{drift_hue, origin};
use crate::model::layout::{Origin, Species, UNLISTED};

/// `parent_slot` holds `parent`. The sites of founders follow those of mutants, since a cell can be
/// both in one tick.
pub fn founded_species(
    cx: &Context,
    parent_slot: u32,
    parent: &Species,
    position: u32,
) -> (Species, Origin) {
    let species = Species { taken: UNLISTED, hue: drift_hue(cx, parent.hue, position), ..*parent };
    let mut id = origin(cx, parent_slot, position).id();
    id.site += cx.world.whole_area();
    (species, Origin::new(id, parent_slot, position))
}
