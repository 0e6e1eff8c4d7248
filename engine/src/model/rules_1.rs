//! All that rules 1 did differently, so that their recordings still replay to their own hashes.
//!
//! A world is under them only while it follows such a recording or stands as such a snapshot left
//! it, and then it lives on the CPU.

use std::sync::Arc;

use crate::model::climate::{Change, Climate, Grid, Paint, between};
use crate::model::layout::*;
use crate::model::parameters::{Amount, PARAMETERS, Parameters};
use crate::model::pattern::{Field, Terrain};
use crate::model::rates::{CERTAIN, Dither, ExactRates, FINE_BITS, HALF, Rates};
use crate::model::rules::random::mix_word;
use crate::model::rules::{Context, RULES_VERSION, Tick, intent};

const FOR_BID: u32 = 6;
const FOR_PROBES: std::ops::Range<u32> = 32..48;

/// The version of the rules that a world is under. Each method is one rule, under either.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Edition(pub u32);

impl Edition {
    pub const CURRENT: Self = Self(RULES_VERSION);

    #[inline(always)]
    pub fn is_current(self) -> bool {
        self == Self::CURRENT
    }

    /// Cells passed between two walls that touch at a corner.
    #[inline(always)]
    pub fn corner_wall(self) -> u8 {
        if self.is_current() { SURFACE_WALL as u8 } else { 0 }
    }

    /// The bits of a draw that round digestion. It rounded down.
    #[inline(always)]
    pub fn digestion_rounding(self) -> u32 {
        if self.is_current() { u32::MAX } else { 0 }
    }

    /// It rounded down, and its rates are as [`context`] makes them.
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
            return intent::bite(rates, attacker, victim, prey, draw);
        }
        let strength = (rates.weakest_bite + rates.bite_per_diet * attacker.diet().pow(2)) >> 8;
        let exposed = 256 - ((rates.cover * (8 - prey.count_ones())) >> 8);
        (strength * exposed * (PERCENT - victim.armour()) / PERCENT) >> FINE_BITS
    }

    /// The mutants that may found a species, each with its slot if the rules say which. Each bid
    /// for the first free slot among its probes, and all but the highest bidders were lost.
    pub fn admit(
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

    /// A census freed an extinct founder's slot, and its next inoculation was another species.
    pub fn free_founders<T: Default>(self, founders: &mut [T], heads: &[u32]) {
        let reserved = founders.iter_mut().zip(&heads[..RESERVED_SLOTS as usize]);
        for (founder, _) in reserved.filter(|&(_, &cells)| cells == 0 && !self.is_current()) {
            *founder = T::default();
        }
    }
}

/// A tick as it was: with no dither, and each rate at one step for good.
pub fn context(cx: Context, p: &Parameters) -> Context {
    let (one, mut scaled) = (u128::from(Amount::ONE.0), p.clone());
    for chance in PARAMETERS.iter().filter(|known| known.key.starts_with("mutation.")) {
        let value = (chance.field)(&mut scaled);
        *value = value.times(p.mutation_scale);
    }
    scaled.mutation_scale = Amount::ONE;
    let nearest = ExactRates::new(&scaled).round(&Dither {
        for_rates: 1 << 31,
        for_products: [0; 3],
        maps: 0,
    });
    let up = |amount: Amount, times: u32, over: u32| {
        (u128::from(amount.0) * u128::from(times)).div_ceil(u128::from(over) * one) as u32
    };
    let weakest_bite = p.bite.scaled(p.weakest_bite.scaled(1 << FINE_BITS, 1).into(), 1);
    let rates = Rates {
        inhibition: up(p.inhibition, 256 << FINE_BITS, nearest.dose_ramp),
        antibiotic_hazard: up(p.antibiotic_kill, CERTAIN, nearest.dose_ramp),
        division_chance: up(p.division_chance, 256 << FINE_BITS, PERCENT),
        cover: up(p.cover, 1 << FINE_BITS, 7),
        bite_per_diet: (nearest.bite - weakest_bite).div_ceil(PERCENT * PERCENT),
        weakest_bite,
        ..nearest
    };
    Context { rates, tick: Tick { map_dither: HALF, ..cx.tick }, ..cx }
}

/// A block took one whole level, if the region held its middle.
pub fn paint(climate: &mut Climate, paint: &Paint, terrain: Terrain<'_>) {
    let (size, footprint) = (terrain.size, paint.region.footprint(terrain));
    let field = paint.pattern.clone().map(|pattern| Field::new(pattern, terrain));
    let grid = &mut climate.0[paint.map as usize];
    *grid = Arc::new(Grid::changed(grid, |[left, top], block| {
        let at = [(left, size.width()), (top, size.height())]
            .map(|(line, side)| (line + MAP_BLOCK / 2).min(side - 1));
        let rise = paint.rise(field.as_ref().map_or(0, |field| field.at(at)));
        let level = SUBLEVELS * between(paint.levels.map(|level| level / SUBLEVELS), rise);
        if footprint.contains(at) {
            Change::Fill(paint.over(block.patch()[0], level))
        } else {
            Change::Keep
        }
    }));
}
