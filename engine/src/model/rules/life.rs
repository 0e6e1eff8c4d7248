//! One tick of one cell's life, on its packed words.

use crate::model::biology::compiled::{Transfers, whole_life};
use crate::model::layout::*;
use crate::model::rates::Rates;

/// What a cell would pay and take in, whatever it does.
#[derive(Clone, Copy)]
pub struct Budget {
    pub upkeep: u32,
    /// What it takes if it rests, and if it feeds.
    pub photosynthesis: u32,
    pub mouthful: u32,
}

/// The cell and its ground after the tick, and the energy that it took in and lost.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub vitals: Vitals,
    pub ground: Ground,
    /// Either of these may kill it.
    pub cannot_pay: bool,
    pub devoured: bool,
    pub light: u32,
    pub uptake: u32,
    pub digested: u32,
    pub spent: u32,
    pub spilled: u32,
}

/// Runs one tick of a cell's life as if it survives, apart from moving and dividing. For the few
/// that may not, `fate` then gives the detritus and what is spilled.
#[inline(always)]
pub fn live(
    rates: &Rates,
    (vitals, ground): (Vitals, Ground),
    (intent, transfers): (Intent, Transfers),
    budget: Budget,
    [draw, digestion_draw]: [u32; 2],
) -> Outcome {
    let life = whole_life(
        rates,
        vitals,
        ground,
        intent,
        transfers.attacked,
        transfers.incoming,
        transfers.given,
        transfers.eaten,
        budget.upkeep,
        budget.photosynthesis,
        budget.mouthful,
        false,
        draw,
        digestion_draw,
    );
    // Each field is set alone, since in a chain the compiler would mask those set before it.
    let (blank, bare) = (Vitals(0), Ground(0));
    Outcome {
        vitals: Vitals(
            blank.with_marker_low(vitals.marker_low()).0
                | blank.with_energy(life.next_energy).0
                | blank.with_age(life.next_age).0
                | blank.with_last_action(life.action_taken).0
                | blank.with_heading(life.next_heading).0
                | blank.with_memory(life.next_memory).0,
        ),
        ground: Ground(
            bare.with_nutrient(life.next_nutrient).0
                | bare.with_detritus(life.next_detritus).0
                | bare.with_toxin(life.next_toxin).0,
        ),
        cannot_pay: life.cannot_pay,
        devoured: life.devoured,
        light: life.light_intake,
        uptake: life.ground_intake,
        digested: life.digested,
        spent: life.spent,
        spilled: life.spilled,
    }
}
