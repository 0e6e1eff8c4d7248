//! The third pass, for a cell that aims or is aimed at. The others only [`live`].
//!
//! It reads nothing but its own position and what the earlier passes wrote.

use super::Context;
use super::compass::{neighbour, opposite};
use super::heredity::inherit;
use super::metabolism::{Exchange, Outcome, Resident, live};
use super::random::{FINE_BITS, FOR_FATE};
use super::tally::*;
use crate::layout::*;
use crate::twin::select;

/// What intent and resolve wrote, a byte for each position.
#[derive(Clone, Copy)]
pub struct Plans<'a> {
    pub intents: &'a [u8],
    pub amounts: &'a [u8],
    pub claims: &'a [u8],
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

/// Sorts a cell's intent: first if it neither aims nor is aimed at, and otherwise second.
#[inline(always)]
pub fn triage(intent: u8, claim: u8) -> (u8, u8) {
    let solitary = (intent | claim) & AIMED as u8 == 0;
    (select(0, intent, solitary), select(intent, 0, solitary))
}

impl Plans<'_> {
    #[inline(always)]
    fn claim(&self, index: usize) -> Intent {
        Intent(self.claims[index].into())
    }

    /// A bite or a gift from the neighbour that won this position, unless it was struck itself.
    #[inline(always)]
    fn receive(&self, cx: &Context, at: [u32; 2], energy: u32) -> Exchange {
        let claim = self.claim(cx.world.index_at(at));
        let mut exchange = Exchange { struck: claim.action() == ATTACK, ..Exchange::default() };
        if claim.0 == 0 {
            return exchange;
        }
        let source = cx.world.index_at(neighbour(&cx.world, at, opposite(claim.direction())));
        if self.claim(source).action() == ATTACK {
            return exchange;
        }
        let amount = self.amounts[source].into();
        if exchange.struck {
            exchange.lost = amount;
            exchange.devoured = amount != 0 && amount == energy;
        } else {
            exchange.gained = amount;
        }
        exchange
    }
}

/// Settles a cell's dealings with its neighbours, lives its tick, and then lets it move or divide.
#[inline(always)]
pub fn interact(
    cx: &Context,
    plans: Plans<'_>,
    at: [u32; 2],
    mut cell: Resident,
    weather: Weather,
    tallies: &mut Tallies,
) -> (Outcome, Option<Entrant>) {
    let here = cx.world.index_at(at);
    let intent = Intent(plans.intents[here].into());
    let action = intent.action();
    let mut exchange = plans.receive(cx, at, cell.vitals.energy());
    let there = neighbour(&cx.world, at, intent.direction());
    let acts = action >= MOVE && !exchange.struck;
    let won = acts && plans.claim(cx.world.index_at(there)) == intent;
    if acts {
        cell.occupancy = cell.occupancy.with_heading(intent.direction());
    }
    if won && action >= SHARE {
        let amount = u32::from(plans.amounts[here]);
        if action == SHARE {
            exchange.lost = amount;
            tallies.count(SHARED, amount);
        } else {
            let digested = (amount * cx.rates.digestion) >> FINE_BITS;
            exchange.gained += digested;
            exchange.droppings = amount - digested;
            tallies.count(PREY_INTAKE, digested);
            tallies.count(BITES, 1);
        }
    }
    tallies.count(ACTIONS + action - REST, 1);

    let fate = cx.draw(FOR_FATE, cx.world.position_at(at));
    let mut outcome = live(&cx.rates, cell, intent, exchange, weather, fate);
    if !won || action >= SHARE || outcome.death != SURVIVED {
        return (outcome, None);
    }
    let Outcome { occupancy, vitals, .. } = outcome;
    if action == MOVE {
        outcome.occupancy = Occupancy(0);
        let mover = Entrant { at: there, occupancy, vitals, traits: cell.traits, newborn: false };
        return (outcome, Some(mover));
    }
    let dowry = vitals.energy() / 2;
    outcome.vitals = vitals.with_energy(vitals.energy() - dowry);
    let (occupancy, traits) = inherit(cx, occupancy, cell.traits, cx.world.position_at(there));
    let vitals = Vitals(0).with_marker(vitals.marker()).with_energy(dowry);
    tallies.count(BIRTHS, 1);
    (outcome, Some(Entrant { at: there, occupancy, vitals, traits, newborn: true }))
}
