//! The third pass: winners act, losers pay, and every cell lives its tick.
//!
//! A cell first [`deal`]s with its neighbours, then [lives](super::metabolism::live), and then may
//! [`enter`] a position. It reads nothing but its own position and what the earlier passes wrote.

use super::compass::neighbour;
use super::context::Context;
use super::heredity::inherit;
use super::life::Exchange;
use super::random::round_fine;
use crate::common::wgsl::select;
use crate::model::layout::*;
use crate::model::rates::Rates;

/// What the earlier passes wrote that bears on one cell.
#[derive(Clone, Copy)]
pub struct Plans {
    pub intent: Intent,
    /// Of its own bite or gift.
    pub amount: u32,
    /// On its own position.
    pub claim: Intent,
    /// On the position that it aims at.
    pub claim_on_target: Intent,
    /// On the neighbour that won its position, and that neighbour's amount.
    pub claim_on_source: Intent,
    pub amount_of_source: u32,
}

/// A mover or a child, on its way into an empty position.
#[derive(Clone, Copy)]
pub struct Entrant {
    pub at: [u32; 2],
    pub occupancy: Occupancy,
    pub vitals: Vitals,
    pub traits: Traits,
    pub newborn: bool,
}

/// What passes between a cell and the neighbour that won its position, and the one that it aims at.
#[inline(always)]
pub fn deal(rates: &Rates, plans: Plans, energy: u32, draw: u32) -> Exchange {
    let action = plans.intent.action();
    let struck = plans.claim.action() == ATTACK;
    let won = (action >= MOVE) & !struck & (plans.claim_on_target == plans.intent);
    // Nothing passes from a neighbour that was struck itself.
    let arrives = (plans.claim.0 != 0) & (plans.claim_on_source.action() != ATTACK);
    let incoming = select(0, plans.amount_of_source, arrives);
    let eaten = select(0, plans.amount, won & (action == ATTACK));
    Exchange {
        received: select(incoming, 0, struck),
        bitten: select(0, incoming, struck),
        given: select(0, plans.amount, won & (action == SHARE)),
        eaten,
        digested: round_fine(eaten * rates.digestion, draw),
        struck,
        devoured: struck & (incoming != 0) & (incoming == energy),
        won,
    }
}

/// Sends a cell that has lived its tick, or its child, into the position that it won.
#[inline(always)]
pub fn enter(
    cx: &Context,
    at: [u32; 2],
    intent: Intent,
    (occupancy, vitals, traits): (&mut Occupancy, &mut Vitals, Traits),
) -> Entrant {
    let there = neighbour(&cx.world, at, intent.direction());
    if intent.action() == MOVE {
        let occupancy = std::mem::take(occupancy);
        return Entrant { at: there, occupancy, vitals: *vitals, traits, newborn: false };
    }
    let dowry = vitals.energy() / 2;
    *vitals = vitals.with_energy(vitals.energy() - dowry);
    let (occupancy, traits) = inherit(cx, *occupancy, traits, cx.world.position_at(there));
    let vitals = vitals.with_energy(dowry).with_age(0).with_last_action(IDLE).with_memory(0);
    Entrant { at: there, occupancy, vitals, traits, newborn: true }
}
