//! One tick of one cell's life: it gains energy, pays its costs, ages, and may die.

use super::death::{cause_of_death, hazards};
use super::metabolism::{CellState, action_cost, mouthful, photosynthesis, upkeep};
use super::random::round_randomly;
use super::tally::SURVIVED;
use crate::common::wgsl::select;
use crate::model::layout::*;
use crate::model::rates::{HAZARD_BITS, Rates};

/// The energy that passed between a cell and its neighbours.
#[derive(Clone, Copy, Default)]
pub struct Exchange {
    /// A gift from a neighbour.
    pub received: u32,
    /// Lost to an attacker.
    pub bitten: u32,
    /// A gift to a neighbour.
    pub given: u32,
    /// Taken from prey.
    pub eaten: u32,
    /// The part of what it ate that it gains. The rest is detritus.
    pub digested: u32,
    /// An attack won this position, and cancels the cell's action.
    pub attacked: bool,
    /// The attack took all that the cell had.
    pub devoured: bool,
    /// The cell's own aimed action won its target.
    pub won: bool,
}

/// The cell and its ground after the tick, and the energy that it took in and lost.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub occupancy: Occupancy,
    pub vitals: Vitals,
    pub ground: Ground,
    /// The tally of its cause of death, or [`SURVIVED`].
    pub death: u32,
    pub light: u32,
    pub uptake: u32,
    pub heat: u32,
}

/// Runs one tick of a cell's life, apart from moving and dividing. It pays for its action even if
/// that lost or was cancelled.
#[inline(always)]
pub fn live(
    rates: &Rates,
    cell: CellState,
    intent: Intent,
    exchange: Exchange,
    environment: Environment,
    draw: u32,
) -> Outcome {
    let action = select(intent.action(), IDLE, exchange.attacked);
    let light =
        select(0, round_randomly(photosynthesis(rates, cell, environment), draw), action == REST);
    let uptake = select(0, mouthful(rates, cell, draw), action == FEED);
    let kept = cell.vitals.energy() - exchange.bitten - exchange.given;
    let income = kept + exchange.received + exchange.digested + light + uptake;
    let cost = round_randomly(
        upkeep(rates, cell, environment) + action_cost(rates, intent.action()),
        draw,
    );
    let energy = (income - cost.min(income)).min(rates.capacity);

    let starved = (cost > income) & (rates.starvation != 0);
    let killed = exchange.devoured & (rates.predation != 0);
    let death = cause_of_death(
        hazards(rates, cell, environment),
        draw >> (32 - HAZARD_BITS),
        starved,
        killed,
    );
    let dead = death != SURVIVED;

    // A dead cell's energy, and the undigested part of a bite, become detritus.
    let remains =
        cell.ground.detritus() + (exchange.eaten - exchange.digested) + select(0, energy, dead);
    let detritus = remains.min(MAX_DETRITUS);
    let toxin =
        (cell.ground.toxin() + select(0, rates.secretion, action == SECRETE)).min(MAX_TOXIN);
    let nutrient = cell.ground.nutrient() - uptake;
    let memory = cell.vitals.memory() ^ select(intent.toggle(), 0, exchange.attacked);
    let heading = select(cell.vitals.heading(), intent.direction(), action >= MOVE);
    let age = (cell.vitals.age() + 1).min(MAX_AGE);
    Outcome {
        occupancy: Occupancy(select(cell.occupancy.0, 0, dead)),
        vitals: cell
            .vitals
            .with_energy(energy)
            .with_age(age)
            .with_last_action(action)
            .with_heading(heading)
            .with_memory(memory),
        ground: Ground(0).with_nutrient(nutrient).with_detritus(detritus).with_toxin(toxin),
        death,
        light,
        uptake,
        heat: (income - energy) + (remains - detritus),
    }
}
