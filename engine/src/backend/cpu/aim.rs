//! The second half of the intent pass: the cells that chose an aimed action pick a direction, and
//! those that bite or give work out how much.
//!
//! Each step is a loop of its own over the whole queue, since in a long one the processor would
//! wait for one batch's gathers and draws before it reached the next batch.

use bytemuck::cast_slice;
use fearless_simd::prelude::*;

use super::intent::LineInputs;
use super::queue::{Entries, Queue, batches, entries};
use super::rows::gatherer;
use crate::common::wgsl::select;
use crate::model::biology::compiled::{bite_or_gift, division_chance};
use crate::model::layout::*;
use crate::model::rules::directions::neighbour;
use crate::model::rules::intent::{Choice, aim, is_ready};
use crate::model::rules::neighbours::Neighbourhood;
use crate::model::rules::random::{FOR_AIM, FOR_BITE, FOR_DECISION};

/// A cell that has aimed: its offset in its line, its intent, and its mask of prey.
#[derive(Clone, Copy)]
struct Aimed(u32);

impl Aimed {
    #[inline(always)]
    fn new(offset: u32, intent: Intent, prey: u32) -> Self {
        Self(offset | intent.0 << 16 | prey << 24)
    }

    #[inline(always)]
    fn parts(self) -> (u32, Intent, u32) {
        (self.0 & 0xffff, Intent(self.0 >> 16 & 0xff), self.0 >> 24)
    }
}

/// Cells that are yet to aim, each with its choice, its fallback, its masks of space, kin and prey,
/// and its heading.
pub type Aiming = Queue<6>;

/// Writes the intents and amounts of `count` queued cells into their line.
#[inline(always)]
pub fn aim_queued<S: Simd>(
    simd: S,
    inputs: &LineInputs<'_>,
    (queue, count): (&Aiming, usize),
    (intents, amounts): (&mut [u8], &mut [u8]),
) {
    // Local copies tell the compiler that these do not change within the loops.
    let (cx, line) = (&{ *inputs.setting.cx }, &inputs.line.clone());
    let [choices, fallbacks, space, kin, prey, headings] = &queue.bytes;
    let (mut words, mut chosen) = (entries(0), entries(Choice(0)));
    find_division_chances(inputs, (queue, count), &mut words);
    for batch in batches(count) {
        for nth in batch {
            let position = line.position(&cx.world, queue.offset(nth));
            let is_ready = is_ready(&cx.rates, words[nth], cx.draw(FOR_DECISION, position));
            chosen[nth] = Choice(select(fallbacks[nth], choices[nth], is_ready));
            words[nth] = cx.draw(FOR_AIM, position);
        }
    }
    let mut aimed = entries(0);
    for batch in batches(count) {
        for nth in batch {
            let (space, kin, prey) = (space[nth].into(), kin[nth].into(), prey[nth].into());
            let near = Neighbourhood { space, kin, prey, cells: 0 };
            let intent = aim(&cx.rates, chosen[nth], headings[nth].into(), near, words[nth]);
            aimed[nth] = Aimed::new(queue.offset(nth), intent, prey).0;
        }
    }
    for &cell in &aimed[..count] {
        let (offset, intent, _) = Aimed(cell).parts();
        intents[offset as usize] = intent.0 as u8;
    }
    if inputs.adjusted.blocked_rules.is_some() {
        for nth in 0..count {
            amounts[queue.offset(nth) as usize] = chosen[nth].resting_rule();
        }
    }
    let transfers = keep_transfers(simd, &mut aimed, count);
    find_amounts(inputs, (&aimed, transfers), &mut words);
    for (&cell, &amount) in aimed[..transfers].iter().zip(&words.0) {
        amounts[Aimed(cell).parts().0 as usize] = amount as u8;
    }
}

#[inline(always)]
fn find_division_chances(
    LineInputs { setting, line, planes, adjusted, environment, .. }: &LineInputs<'_>,
    (queue, count): (&Aiming, usize),
    words: &mut Entries<u32>,
) {
    // An adjusted plane takes the place of the steps before its own.
    let adjusted_plane = adjusted.division.or(adjusted.physiology);
    let word_at = gatherer(line.of(adjusted_plane.unwrap_or(cast_slice(&planes.occupancy))));
    for batch in batches(count) {
        for nth in batch {
            words[nth] = word_at(queue.offset(nth));
        }
    }
    if adjusted_plane.is_none() {
        let physiology_of = gatherer(&setting.table.physiologies);
        for batch in batches(count) {
            for nth in batch {
                words[nth] = physiology_of(Occupancy(words[nth]).slot()).0;
            }
        }
    }
    if adjusted.division.is_none() {
        let (rates, environment_at) = (&{ setting.cx.rates }, gatherer(environment));
        for batch in batches(count) {
            for nth in batch {
                let dose = environment_at(queue.offset(nth)).dose();
                words[nth] = division_chance(rates, Physiology(words[nth]), dose);
            }
        }
    }
}

/// Moves the cells that bite or give to the front, and returns how many they are.
#[inline(always)]
fn keep_transfers<S: Simd>(simd: S, aimed: &mut Entries<u32>, count: usize) -> usize {
    // Both of those actions have all the bits of the first.
    let (bits, length) = (Aimed::new(0, Intent(0).with_action(SHARE), 0).0, S::u32s::LEN);
    let mut kept = 0;
    for start in (0..count).step_by(length) {
        let cells = S::u32s::from_slice(simd, &aimed[start..][..length]);
        let is_queued = S::u32s::from_fn(simd, |lane| lane as u32).simd_lt((count - start) as u32);
        let transfers = (cells & bits).simd_eq(bits) & is_queued;
        cells.compress(transfers).store_slice(&mut aimed[kept..][..length]);
        kept += transfers.to_bitmask().count_ones() as usize;
    }
    kept
}

/// The size of each bite or gift.
#[inline(always)]
fn find_amounts(
    inputs: &LineInputs<'_>,
    (transfers, count): (&Entries<u32>, usize),
    amounts: &mut Entries<u32>,
) {
    let LineInputs { setting, planes, .. } = *inputs;
    let (cx, line) = (&{ *setting.cx }, &inputs.line.clone());
    let (traits_at, vitals_at) = (gatherer(&planes.traits), gatherer(&planes.vitals));
    for batch in batches(count) {
        for nth in batch {
            let (offset, intent, prey) = Aimed(transfers[nth]).parts();
            let (at, attacks) = (line.coordinates(&cx.world, offset), intent.action() == ATTACK);
            let there = cx.world.index_at(neighbour(&cx.world, at, intent.direction())) as u32;
            let here = line.first as u32 + offset;
            let donor = select(here, there, attacks);
            // A bite is computed for a giver too, and discarded. With no prey it would overflow.
            let prey = prey.count_ones().max(1);
            let draw = cx.draw(FOR_BITE, line.position(&cx.world, offset));
            let (attacker, victim) = (traits_at(here), traits_at(donor));
            let bite = setting.rules_version.bite(&cx.rates, attacker, victim, prey, draw);
            amounts[nth] =
                bite_or_gift(&cx.rates, intent.action(), bite, vitals_at(donor).energy());
        }
    }
}
