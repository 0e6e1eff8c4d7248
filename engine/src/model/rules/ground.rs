//! The ground's update in each tick: supply, washout and decay, then diffusion within disjoint 2×2
//! blocks.

use super::context::Context;
use super::random::{FOR_CHEMISTRY, FOR_DIFFUSION};
use crate::common::wgsl::select;
use crate::model::biology::compiled::{chemistry, flow};
use crate::model::layout::{Environment, Ground};
use crate::model::rates::Rates;
use crate::model::world::World;

/// Energy that enters and leaves the ground.
#[derive(Clone, Copy, Default)]
pub struct Flows {
    pub supplied: u32,
    pub washed_out: u32,
    pub heat: u32,
}

/// One position's ground, unpacked.
#[derive(Clone, Copy)]
struct Chemicals {
    nutrient: u32,
    toxin: u32,
    /// Detritus and the seal, which do not diffuse.
    immobile: Ground,
}

/// Supply, washout and decay at one position.
#[inline(always)]
fn react(
    rates: &Rates,
    ground: Ground,
    environment: Environment,
    draw: u32,
    flows: &mut Flows,
) -> Chemicals {
    let result = chemistry(rates, ground, environment.supply(), draw);
    flows.supplied += result.supplied;
    flows.washed_out += result.washed_out;
    flows.heat += result.overflow;
    let immobile = Ground(0).with_sealed(ground.sealed()).with_detritus(result.detritus_left);
    Chemicals { nutrient: result.nutrient_left, toxin: result.toxin_left, immobile }
}

/// Diffuses nutrient and toxin between two positions, unless a wall stops it.
#[inline(always)]
fn diffuse(
    rates: &Rates,
    a: Chemicals,
    b: Chemicals,
    connected: bool,
    draw: u32,
) -> (Chemicals, Chemicals) {
    let open = connected & (a.immobile.sealed() | b.immobile.sealed() == 0);
    let nutrient = flow(a.nutrient, b.nutrient, select(0, rates.nutrient_diffusion, open), draw);
    let toxin = flow(a.toxin, b.toxin, select(0, rates.toxin_diffusion, open), draw);
    (
        Chemicals {
            nutrient: a.nutrient.wrapping_sub(nutrient),
            toxin: a.toxin.wrapping_sub(toxin),
            ..a
        },
        Chemicals {
            nutrient: b.nutrient.wrapping_add(nutrient),
            toxin: b.toxin.wrapping_add(toxin),
            ..b
        },
    )
}

/// Beside a wall it matters which axis diffuses first, so each tick chooses at random.
#[inline(always)]
fn transpose_if<T: Copy>([a, b, c, d]: [T; 4], transposed: bool) -> [T; 4] {
    [a, select(b, c, transposed), select(c, b, transposed), d]
}

/// Whether a strip counts the blocks that start in this row. One that starts beyond a walled edge
/// goes with its lower row.
pub fn owns_block(world: &World, upper: u32) -> bool {
    let is_own = |y| world.own_rows().contains(&y);
    is_own(upper) || (world.walled != 0 && world.whole_row(upper + 1) == 0 && is_own(upper + 1))
}

/// How far a row is below the one at which the whole world's blocks start. That numbers its blocks.
pub fn block_row_number(cx: &Context, upper: u32) -> u32 {
    (cx.world.whole_row(upper) + cx.world.whole_height - cx.tick.block_y) % cx.world.whole_height
}

/// Updates one 2×2 block, given in reading order. `connected` is false along an axis on which the
/// block spans a walled edge.
#[inline(always)]
pub fn update_block(
    cx: &Context,
    block: u32,
    corners: [Ground; 4],
    environment: [Environment; 4],
    connected: [bool; 2],
    flows: &mut Flows,
) -> [Ground; 4] {
    let rates = &cx.rates;
    let reaction = cx.draw(FOR_CHEMISTRY, block);
    let diffusion = cx.draw(FOR_DIFFUSION, block);
    let transposed = cx.tick.transposed != 0;
    let corners = transpose_if(corners, transposed);
    let environment = transpose_if(environment, transposed);
    let first = select(connected[0], connected[1], transposed);
    let second = select(connected[1], connected[0], transposed);

    let a = react(rates, corners[0], environment[0], reaction, flows);
    let b = react(rates, corners[1], environment[1], reaction >> 16, flows);
    let c = react(rates, corners[2], environment[2], reaction >> 16, flows);
    let d = react(rates, corners[3], environment[3], reaction, flows);
    let (a, b) = diffuse(rates, a, b, first, diffusion);
    let (c, d) = diffuse(rates, c, d, first, diffusion);
    let (a, c) = diffuse(rates, a, c, second, diffusion >> 16);
    let (b, d) = diffuse(rates, b, d, second, diffusion >> 16);
    let pack = |chemicals: Chemicals| {
        chemicals.immobile.with_nutrient(chemicals.nutrient).with_toxin(chemicals.toxin)
    };
    transpose_if([pack(a), pack(b), pack(c), pack(d)], transposed)
}
