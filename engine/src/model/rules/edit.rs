//! What a command does to one position, between ticks.

use super::random::{keyed_draw, random_below};
use super::tally::*;
use crate::common::wgsl::{constants, shared_struct};
use crate::model::layout::*;
use crate::model::rates::HAZARD_BITS;

constants! { constants_wgsl:
    INOCULATE = 0;
    KILL = 1;
    BUILD_WALL = 2;
    ERASE_WALL = 3;
    SET_NUTRIENT = 4;
    RELABEL = 5;

    // Which positions an edit applies to. It skips those whose alive bit equals the value.
    AMONG_CELLS = 0;
    AMONG_SPACE = 1;
    AMONG_ALL = 2;
}

shared_struct! {
    /// One operation over a stencil.
    Edit {
        key: [u32; 4],
        operation: u32,
        /// The chance that it touches each position, out of `CERTAIN`.
        chance: u32,
        among: u32,
        nutrient: u32,
        /// The cell to inoculate.
        occupancy: u32,
        vitals: u32,
        traits: u32,
        marker: u32,
        /// How many headings, ages and markers to draw from, counting up from those of that cell.
        headings: u32,
        ages: u32,
        markers: u32,
        padding: u32,
    }
}

/// Mutable references to a position's word in each plane.
pub type WordsMut<'a> = (&'a mut Occupancy, &'a mut Vitals, &'a mut Traits, &'a mut Ground);

/// Whether the edit can act on a position with this occupancy.
#[inline(always)]
pub fn acts_on(edit: &Edit, cell: Occupancy) -> bool {
    let needs_cell = edit.operation == KILL || edit.operation == RELABEL;
    cell.alive() != edit.among
        && (cell.wall() != 0) == (edit.operation == ERASE_WALL)
        && (cell.alive() != 0 || !needs_cell)
}

/// Whether the edit passes its chance at this position, and can act on it.
#[inline(always)]
pub fn selects(edit: &Edit, position: u32, cell: Occupancy) -> bool {
    keyed_draw(edit.key, 0, position) >> (32 - HAZARD_BITS) < edit.chance && acts_on(edit, cell)
}

#[inline(always)]
pub fn edit_position(edit: &Edit, position: u32, words: WordsMut<'_>, tallies: &mut Tallies) {
    let (occupancy, vitals, traits, ground) = words;
    if !selects(edit, position, *occupancy) {
        return;
    }
    if occupancy.alive() != 0 && edit.operation <= BUILD_WALL {
        tallies.count(DIED_BY_COMMAND, 1);
        tallies.count(TAKEN_AWAY, vitals.energy());
        *occupancy = Occupancy(0);
    }
    let draw = keyed_draw(edit.key, 1, position);
    let inoculum = Vitals(edit.vitals);
    let marker = edit.marker + random_below(edit.markers, keyed_draw(edit.key, 2, position));
    match edit.operation {
        INOCULATE => {
            *occupancy = Occupancy(edit.occupancy);
            let age = inoculum.age() + random_below(edit.ages, draw >> 16);
            let drawn = inoculum
                .with_age(age)
                .with_heading(inoculum.heading() + random_below(edit.headings, draw));
            (*vitals, *traits) = with_marker(drawn, Traits(edit.traits), marker);
            tallies.count(INOCULATED, 1);
            tallies.count(ADDED, inoculum.energy());
        }
        ERASE_WALL => (*occupancy, *ground) = (Occupancy(0), Ground(0)),
        BUILD_WALL => {
            tallies.count(TAKEN_AWAY, ground.nutrient() + ground.detritus());
            (*occupancy, *ground) = (Occupancy(WALL), Ground(SEALED));
        }
        SET_NUTRIENT => {
            tallies.count_change(ground.nutrient(), edit.nutrient);
            *ground = ground.with_nutrient(edit.nutrient);
        }
        RELABEL => (*vitals, *traits) = with_marker(*vitals, *traits, marker),
        _ => {}
    }
}
