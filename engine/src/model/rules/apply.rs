//! The third pass: winners act, losers pay, and every cell lives its tick.
//!
//! For each cell, `transfers` settles bites and gifts, [`live`](super::life::live) updates its energy,
//! `fate` decides whether it dies, and [`move_or_divide`] fills the position that it won. A cell reads
//! only its own position and what the earlier passes wrote.

use crate::common::wgsl::select;
use crate::model::biology::compiled::{SplitEnergy, split_energy};
use crate::model::layout::*;

/// A mover or a child, on its way into an empty position.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub occupancy: Occupancy,
    pub vitals: Vitals,
    pub traits: Traits,
}

/// Takes a surviving cell from its position, or else divides it. The child has yet to
/// [`inherit`](super::heredity::inherit). There is no branch, since either is as likely.
#[inline(always)]
pub fn move_or_divide(
    moves: bool,
    (occupancy, vitals, traits): (&mut Occupancy, &mut Vitals, Traits),
) -> Arrival {
    let SplitEnergy { parent_energy, child_energy } = split_energy(*vitals);
    let child = vitals.with_energy(child_energy).with_age(0).with_last_action(IDLE).with_memory(0);
    let arrival = Arrival { occupancy: *occupancy, vitals: select(child, *vitals, moves), traits };
    *occupancy = select(*occupancy, Occupancy(0), moves);
    *vitals = select(vitals.with_energy(parent_energy), *vitals, moves);
    arrival
}
