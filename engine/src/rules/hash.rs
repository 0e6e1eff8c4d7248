//! A 64-bit digest of each position and each slot. Their sum, in any order, stands for the state.
//!
//! Digests take logical fields, with what is stale as zero, so the packing is free to change.

use super::random::{GOLDEN, mix_word};
use crate::layout::*;
use crate::twin::select;

type Digest = [u32; 2];

#[inline(always)]
fn absorb([low, high]: Digest, value: u32) -> Digest {
    [high, mix_word(high.wrapping_add(GOLDEN) ^ value).wrapping_add(low)]
}

/// Three more rounds, so that the last value reaches both words.
#[inline(always)]
fn finish(digest: Digest) -> Digest {
    absorb(absorb(absorb(digest, 0), 0), 0)
}

#[inline(always)]
pub fn position_digest(
    position: u32,
    (cell, own, inherited, ground): (Occupancy, Vitals, Traits, Ground),
) -> Digest {
    let own = Vitals(select(0, own.0, cell.alive() != 0));
    let inherited = Traits(select(0, inherited.0, cell.alive() != 0));
    let mut digest = absorb([0, 0], position);
    digest = absorb(digest, cell.alive() | cell.wall() << 1 | cell.slot() << 2);
    digest = absorb(digest, cell.heading() | cell.memory() << 8 | cell.tag() << 16);
    digest = absorb(digest, own.energy() | own.age() << 16);
    digest = absorb(digest, own.last_action() | own.marker() << 16);
    digest = absorb(digest, inherited.diet() | inherited.armour() << 16);
    digest = absorb(digest, inherited.key() | inherited.optimum() << 16);
    digest = absorb(digest, ground.nutrient() | ground.detritus() << 16);
    finish(absorb(digest, ground.toxin()))
}

/// The hue is left out: it only colours pictures.
pub fn slot_digest(slot: u32, genome: &Species, origin: &Origin) -> Digest {
    if genome.taken == 0 {
        return [0, 0];
    }
    let mut digest = absorb([1, 0], slot);
    for rule in genome.rule_list().map(Rule) {
        digest = absorb(digest, rule.wanted() | rule.unwanted() << 16);
        digest = absorb(digest, rule.action() | rule.turns() << 8 | rule.toggles() << 16);
    }
    let physiology = Physiology(genome.physiology);
    let rest = [
        physiology.resistance() | physiology.immunity() << 16,
        physiology.affinity() | physiology.growth() << 16,
        genome.founder,
        origin.born_low,
        origin.born_high,
        origin.parent,
        origin.position,
    ];
    finish(genome.thresholds.into_iter().chain(rest).fold(digest, absorb))
}
