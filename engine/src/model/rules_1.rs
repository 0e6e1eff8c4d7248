//! Everything that version 1 of the rules did differently, so that its recordings still replay to
//! their hashes.
//!
//! A world is under rules 1 only while it replays such a recording, or has not moved on from such a
//! snapshot. It then runs on the CPU.

use std::sync::Arc;

use crate::model::biology::compiled;
use crate::model::layout::*;
use crate::model::maps::{BlockChange, Grid, Maps, Paint, interpolate};
use crate::model::parameters::{Decimal, PARAMETERS, Parameters};
use crate::model::pattern::{PatternSampler, Terrain};
use crate::model::rates::{CERTAIN, Dither, ExactRates, FRACTION_BITS, Rates};
use crate::model::rules::random::mix_word;
use crate::model::rules::{Context, RULES_VERSION};

const FOR_BID: u32 = 6;
const FOR_PROBES: std::ops::Range<u32> = 32..48;

/// The version of the rules that a world is under. Each method is a rule that depends on it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "wire", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct RulesVersion(pub u32);

impl RulesVersion {
    pub const CURRENT: Self = Self(RULES_VERSION);

    #[inline(always)]
    pub fn is_current(self) -> bool {
        self == Self::CURRENT
    }

    /// The surface bit of a wall that blocks a diagonal. Under rules 1 there is none, so cells pass
    /// between walls that touch at a corner.
    #[inline(always)]
    pub fn corner_wall(self) -> u8 {
        if self.is_current() { SURFACE_WALL as u8 } else { 0 }
    }

    /// The mask on the draw that rounds digestion. Rules 1 always round down.
    #[inline(always)]
    pub fn digestion_rounding(self) -> u32 {
        if self.is_current() { u32::MAX } else { 0 }
    }

    /// The size of a bite, with this many prey around the attacker. Rules 1 round it down, and take
    /// their rates from [`context`].
    #[inline(always)]
    pub fn bite(
        self,
        rates: &Rates,
        attacker: Traits,
        victim: Traits,
        prey: u32,
        draw: u32,
    ) -> u32 {
        if self.is_current() {
            return compiled::bite(rates, attacker, victim, prey, draw);
        }
        let strength = (rates.weakest_bite + rates.bite_per_diet * attacker.diet().pow(2)) >> 8;
        let exposed = 256 - ((rates.cover * (8 - prey)) >> 8);
        (strength * exposed * (PERCENT - victim.armour()) / PERCENT) >> FRACTION_BITS
    }

    /// The mutants that may found a species, each with its slot if the rules fix one. Under rules 1
    /// each mutant bids for the first free slot among 16 random probes, and only the highest bidder
    /// for a slot founds a species.
    pub fn assign_slots(
        self,
        cx: &Context,
        table: &[Species],
        mutants: Vec<u32>,
    ) -> Vec<(u32, Option<u32>)> {
        if self.is_current() {
            return mutants.into_iter().map(|position| (position, None)).collect();
        }
        let open_slots = table.len() as u32 - RESERVED_SLOTS;
        let bid = |position: u32| {
            let mut probes =
                FOR_PROBES.map(|probe| RESERVED_SLOTS + cx.draw(probe, position) % open_slots);
            let slot = probes.find(|&slot| table[slot as usize].taken == 0)?;
            Some((slot, mix_word(position.wrapping_add(cx.draw(FOR_BID, 0))), position))
        };
        let mut bids: Vec<_> =
            mutants.into_iter().filter_map(bid).filter(|bid| bid.1 != 0).collect();
        bids.sort_unstable_by(|a, b| b.cmp(a));
        bids.dedup_by_key(|bid| bid.0);
        bids.into_iter().map(|(slot, _, position)| (position, Some(slot))).collect()
    }

    /// Under rules 1 a census frees an extinct founder's slot, so that its next inoculation is a
    /// new species.
    pub fn free_founders<T: Default>(self, founders: &mut [T], cell_counts: &[u32]) {
        let reserved = founders.iter_mut().zip(&cell_counts[..RESERVED_SLOTS as usize]);
        for (founder, _) in reserved.filter(|&(_, &cells)| cells == 0 && !self.is_current()) {
            *founder = T::default();
        }
    }
}

/// Rules 1 round each rate once, and have no dither.
pub fn rates(p: &Parameters) -> ExactRates {
    let (one, mut scaled) = (u128::from(Decimal::ONE.0), p.clone());
    for chance in PARAMETERS.iter().filter(|known| known.key.starts_with("mutation.")) {
        let value = (chance.field)(&mut scaled);
        *value = value.times(p.mutation_scale);
    }
    scaled.mutation_scale = Decimal::ONE;
    let exact = ExactRates::new(&scaled);
    let nearest = exact.round(&Dither { for_rates: 1 << 31, ..Dither::NONE });
    let up = |amount: Decimal, times: u32, over: u32| {
        (u128::from(amount.0) * u128::from(times)).div_ceil(u128::from(over) * one) as u32
    };
    let weakest_bite = p.bite.scaled(p.weakest_bite.scaled(1 << FRACTION_BITS, 1).into(), 1);
    let whole = Rates {
        inhibition: up(p.inhibition, 256 << FRACTION_BITS, nearest.dose_ramp),
        antibiotic_hazard: up(p.antibiotic_kill, CERTAIN, nearest.dose_ramp),
        division_chance: up(p.division_chance, 256 << FRACTION_BITS, PERCENT),
        cover: up(p.cover, 1 << FRACTION_BITS, 7),
        bite_per_diet: (nearest.bite - weakest_bite).div_ceil(PERCENT * PERCENT),
        weakest_bite,
        ..nearest
    };
    ExactRates { whole, fractions: Rates::default(), heredity: exact.heredity }
}

/// Paints as rules 1 do: a whole block takes one whole level, if the region contains its middle.
pub fn paint(maps: &mut Maps, paint: &Paint, terrain: Terrain<'_>) {
    let (size, footprint) = (terrain.size, paint.region.footprint(terrain));
    let sampler = paint.pattern.clone().map(|pattern| PatternSampler::new(pattern, terrain));
    let grid = &mut maps.0[paint.map as usize];
    *grid = Arc::new(Grid::changed(grid, |[left, top], block| {
        let at = [(left, size.width()), (top, size.height())]
            .map(|(line, side)| (line + MAP_BLOCK / 2).min(side - 1));
        let fraction = paint.band_fraction(sampler.as_ref().map_or(0, |sampler| sampler.at(at)));
        let level = SUBLEVELS * interpolate(paint.levels.map(|level| level / SUBLEVELS), fraction);
        if footprint.contains(at) {
            BlockChange::Fill(paint.applied_to(block.patch()[0], level))
        } else {
            BlockChange::Keep
        }
    }));
}
