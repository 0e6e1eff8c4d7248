//! The ground's turn: supply, washout and decay, then diffusion within disjoint 2×2 blocks.

use super::context::Context;
use super::random::{FOR_CHEMISTRY, FOR_DIFFUSION, round_fine};
use crate::common::wgsl::select;
use crate::model::layout::{Ground, MAX_NUTRIENT, Weather};
use crate::model::rates::{FINE_BITS, FINE_MASK, Rates};

/// Energy that enters and leaves the ground.
#[derive(Clone, Copy, Default)]
pub struct Flows {
    pub supplied: u32,
    pub washed_out: u32,
    pub heat: u32,
}

#[derive(Clone, Copy)]
struct Patch {
    nutrient: u32,
    toxin: u32,
    /// Detritus and the seal, which stay put.
    settled: Ground,
}

#[inline(always)]
fn react(rates: &Rates, ground: Ground, weather: Weather, draw: u32, flows: &mut Flows) -> Patch {
    let supply = round_fine((rates.supply * weather.supply() + (rates.dither[0] >> 8)) >> 8, draw);
    let supplied = select(supply, 0, ground.sealed() != 0);
    let washed_out = round_fine(ground.nutrient() * rates.washout, draw);
    let decayed = round_fine(ground.detritus() * rates.detritus_decay, draw);
    let faded = round_fine(ground.toxin() * rates.toxin_decay, draw);
    let total = ground.nutrient() - washed_out + supplied + decayed;
    let nutrient = total.min(MAX_NUTRIENT);
    flows.supplied += supplied;
    flows.washed_out += washed_out;
    flows.heat += total - nutrient;
    let settled = Ground(0).with_sealed(ground.sealed()).with_detritus(ground.detritus() - decayed);
    Patch { nutrient, toxin: ground.toxin() - faded, settled }
}

/// What moves from `a` to `b`. It is at most half of the difference, so no field overflows.
#[inline(always)]
fn flow(a: u32, b: u32, rate: u32, draw: u32) -> u32 {
    (((a as i32 - b as i32) * rate as i32 + (draw & FINE_MASK) as i32) >> FINE_BITS) as u32
}

#[inline(always)]
fn mingle(rates: &Rates, a: Patch, b: Patch, joined: bool, draw: u32) -> (Patch, Patch) {
    let open = joined & (a.settled.sealed() | b.settled.sealed() == 0);
    let nutrient = flow(a.nutrient, b.nutrient, select(0, rates.nutrient_diffusion, open), draw);
    let toxin = flow(a.toxin, b.toxin, select(0, rates.toxin_diffusion, open), draw);
    (
        Patch {
            nutrient: a.nutrient.wrapping_sub(nutrient),
            toxin: a.toxin.wrapping_sub(toxin),
            ..a
        },
        Patch {
            nutrient: b.nutrient.wrapping_add(nutrient),
            toxin: b.toxin.wrapping_add(toxin),
            ..b
        },
    )
}

/// Beside a wall the axis that mixes first matters, so they take turns.
#[inline(always)]
fn flip<T: Copy>([a, b, c, d]: [T; 4], transposed: bool) -> [T; 4] {
    [a, select(b, c, transposed), select(c, b, transposed), d]
}

/// One block, in reading order. `joined` is false along an axis on which it spans a walled edge.
#[inline(always)]
pub fn turn_block(
    cx: &Context,
    block: u32,
    corners: [Ground; 4],
    weather: [Weather; 4],
    joined: [bool; 2],
    flows: &mut Flows,
) -> [Ground; 4] {
    let rates = &cx.rates;
    let chemistry = cx.draw(FOR_CHEMISTRY, block);
    let diffusion = cx.draw(FOR_DIFFUSION, block);
    let transposed = cx.tick.transposed != 0;
    let corners = flip(corners, transposed);
    let weather = flip(weather, transposed);
    let first = select(joined[0], joined[1], transposed);
    let second = select(joined[1], joined[0], transposed);

    let a = react(rates, corners[0], weather[0], chemistry, flows);
    let b = react(rates, corners[1], weather[1], chemistry >> 16, flows);
    let c = react(rates, corners[2], weather[2], chemistry >> 16, flows);
    let d = react(rates, corners[3], weather[3], chemistry, flows);
    let (a, b) = mingle(rates, a, b, first, diffusion);
    let (c, d) = mingle(rates, c, d, first, diffusion);
    let (a, c) = mingle(rates, a, c, second, diffusion >> 16);
    let (b, d) = mingle(rates, b, d, second, diffusion >> 16);
    let pack = |patch: Patch| patch.settled.with_nutrient(patch.nutrient).with_toxin(patch.toxin);
    flip([pack(a), pack(b), pack(c), pack(d)], transposed)
}
