//! The parameters in the fixed-point forms that the rules compute with.
//!
//! The ranges in `parameters.rs` keep each within what `biology/inputs.rules` declares. A rate that
//! falls between two fixed-point values alternates between them from tick to tick, so that its mean
//! is exact.

use crate::common::wgsl::{constants, shared_struct};
pub(crate) use crate::model::biology::compiled::{CERTAIN, FRACTION_BITS, HAZARD_BITS};
use crate::model::biology::compiled::{FRACTION_MASK, INTAKE_EXTRA_BITS, RAMP_OVERSHOOT};
use crate::model::layout::{FULL_LEVEL, GROUND_DIET, MAX_TAG, PERCENT};
use crate::model::parameters::{Decimal, Parameters};

constants! { constants_wgsl:
    HALF = 1 << (FRACTION_BITS - 1);

    // The order of `Heredity::drift`.
    DRIFT_DIET = 0;
    DRIFT_ARMOUR = 1;
    DRIFT_OPTIMUM = 2;
    DRIFT_KEY = 3;
    DRIFT_TAG = 4;
    DRIFTS = 5;

    // The order of `Heredity::mutation`. The first four are the bytes of `Physiology`.
    MUTATE_POINT = 4;
    MUTATE_INSERT = 5;
    MUTATE_DELETE = 6;
    MUTATE_DUPLICATE = 7;
    MUTATE_REORDER = 8;
    MUTATIONS = 9;
}

/// Steps of temperature in a degree.
pub(crate) const DEGREE: u64 = 4;
/// Steps of dose and resistance in a doubling.
pub(crate) const DOUBLING: u64 = 10;

shared_struct! {
    /// How often, and how far, a child differs from its parent.
    Heredity {
        /// For each drifting trait: the high and low words of its 64-bit probability of mutating,
        /// the largest step, and the largest value.
        drift: [[u32; 4]; DRIFTS as usize],
        /// The same for each kind of genome mutation, with cumulative probabilities.
        mutation: [[u32; 4]; MUTATIONS as usize],
    }
}

shared_struct! {
    /// The rates of one tick. Costs and shares are in fixed point, hazards are out of [`CERTAIN`],
    /// and the rest are whole numbers unless they say otherwise.
    Rates {
        /// The [`Dither::for_products`] of this tick.
        first_dither: u32,
        second_dither: u32,
        third_dither: u32,
        /// For one point each of skill and growth, and 256 levels of the map.
        light: u32,
        /// For 256 levels of the map.
        supply: u32,
        washout: u32,
        /// The share of a difference that one exchange evens out, each way.
        nutrient_diffusion: u32,
        /// For one point each of skill and growth.
        mouthful: u32,
        /// Nutrient times affinity.
        half_saturation: u32,
        detritus_decay: u32,
        secretion: u32,
        toxin_diffusion: u32,
        toxin_decay: u32,
        /// For one unit of toxin and one point of missing immunity.
        toxin_hazard: u32,
        dose_ramp: u32,
        /// The 256ths of divisions that each step up the ramp stops, in fixed point.
        inhibition: u32,
        /// For each step up the ramp.
        antibiotic_hazard: u32,
        /// Out of 2^24, for one point of growth.
        division_chance: u32,
        division_energy: u32,
        diagonal_division: u32,
        /// The chance that a diagonal action, other than a division, goes ahead.
        diagonal_chance: u32,
        gift: u32,
        attack_diet: u32,
        bite: u32,
        weakest_bite: u32,
        /// In 256ths, for the square of the diet. Were it linear, omnivores would crowd out
        /// hunters.
        bite_per_diet: u32,
        digestion: u32,
        reach: u32,
        satiation: u32,
        /// For each neighbour that is not prey.
        cover: u32,
        upkeep: u32,
        move_cost: u32,
        divide_cost: u32,
        feed_cost: u32,
        attack_cost: u32,
        share_cost: u32,
        secrete_cost: u32,
        diet_cost: u32,
        armour_cost: u32,
        mismatch_cost: u32,
        resistance_cost: u32,
        immunity_cost: u32,
        affinity_cost: u32,
        growth_cost: u32,
        /// Nonzero if a cell that cannot pay its upkeep dies.
        starvation: u32,
        /// Nonzero if a cell dies when a bite takes all its energy.
        predation: u32,
        lifespan: u32,
        age_hazard: u32,
        background_hazard: u32,
        capacity: u32,
        padding_a: u32,
        padding_b: u32,
    }
}

/// Offsets that a tick adds to numbers before it rounds them down. They change from tick to tick,
/// so that the mean of each rounded number is exact.
pub(crate) struct Dither {
    /// Added to the fractional part of every rate, out of 2^32.
    pub for_rates: u32,
    /// Added to products within a rule, in fixed point. There are three, since the roundings of one
    /// rule must be independent.
    pub for_products: [u32; 3],
    /// Added to the level of every map, in fixed point.
    pub for_maps: u32,
}

impl Dither {
    /// It rounds rates and products down, and maps to the nearest level.
    pub const NONE: Self = Self { for_rates: 0, for_products: [0; 3], for_maps: HALF };
}

/// Every rate with 32 more fractional bits, from which each tick's [`Rates`] are rounded.
///
/// All threads of a sweep read one copy. The alignment keeps it off the cache line of its `Arc`'s counts.
#[cfg_attr(feature = "ranks", derive(serde::Serialize, serde::Deserialize))]
#[repr(align(64))]
pub(crate) struct ExactRates {
    pub whole: Rates,
    pub fractions: Rates,
    /// It needs no rounding.
    pub heredity: Heredity,
}

type Words = [u32; size_of::<Rates>() / 4];

impl ExactRates {
    pub fn new(p: &Parameters) -> Self {
        Self {
            whole: Rates::convert(p, |exact| (exact >> 32) as u32),
            fractions: Rates::convert(p, |exact| exact as u32),
            heredity: Heredity { drift: drift(p), mutation: mutation(p) },
        }
    }

    /// The rates of one tick.
    pub fn round(&self, dither: &Dither) -> Rates {
        let [whole, fractions] = [self.whole, self.fractions].map(bytemuck::cast::<_, Words>);
        let carry = |nth: usize| u32::from(fractions[nth].overflowing_add(dither.for_rates).1);
        let words: Words = std::array::from_fn(|nth| whole[nth] + carry(nth));
        // Full inhibition overshoots by up to a unit for each step of the ramp. The dither is capped,
        // so that adding it cannot round that up past 100%.
        let [first_dither, second_dither, third_dither] =
            dither.for_products.map(|fixed| fixed.min(FRACTION_MASK - RAMP_OVERSHOOT));
        Rates { first_dither, second_dither, third_dither, ..bytemuck::cast(words) }
    }
}

impl Heredity {
    /// The chance that a birth has a mutation of the genome.
    pub fn mutation_chance(&self) -> f64 {
        let [high, low, ..] = self.mutation[MUTATIONS as usize - 1];
        (f64::from(high) + f64::from(low) / 2_f64.powi(32)) / 2_f64.powi(32)
    }
}

impl Rates {
    /// Converts each parameter with 32 more fractional bits, and keeps the word that `part`
    /// selects.
    fn convert(p: &Parameters, part: fn(u64) -> u32) -> Self {
        const ONE_FIXED: u64 = 1 << FRACTION_BITS;
        const HUNDRED: u64 = PERCENT as u64;
        const SKILL: u64 = GROUND_DIET as u64;
        const LEVELS: u64 = FULL_LEVEL as u64;
        let rate = |amount: Decimal, times, over| part(amount.fixed_point(times, over));
        // A chance of one must mean always, so it is rounded up and never dithered.
        let chance = |amount: Decimal, times: u64, over| match amount {
            Decimal::ONE => part(times.div_ceil(over) << 32),
            _ => rate(amount, times, over),
        };
        let fixed = |amount| rate(amount, ONE_FIXED, 1);
        let weakest = p.bite.times(p.weakest_bite);
        let certain = u64::from(CERTAIN);
        let dose_ramp = u64::from(p.dose_ramp.scaled(DOUBLING, 1));
        Self {
            light: rate(p.light, (ONE_FIXED << INTAKE_EXTRA_BITS) * 256, SKILL * HUNDRED * LEVELS),
            supply: rate(p.supply, ONE_FIXED * 256, LEVELS),
            washout: fixed(p.washout),
            nutrient_diffusion: rate(p.nutrient_diffusion, 2 * ONE_FIXED, 1),
            mouthful: rate(p.mouthful, ONE_FIXED << INTAKE_EXTRA_BITS, SKILL * HUNDRED),
            half_saturation: rate(p.half_saturation, HUNDRED, 1),
            detritus_decay: fixed(p.detritus_decay),
            secretion: rate(p.secretion, 1, 1),
            toxin_diffusion: rate(p.toxin_diffusion, 2 * ONE_FIXED, 1),
            toxin_decay: fixed(p.toxin_decay),
            toxin_hazard: rate(p.toxin_lethality, certain, HUNDRED),
            dose_ramp: part(dose_ramp << 32),
            inhibition: chance(p.inhibition, 256 * ONE_FIXED, dose_ramp),
            antibiotic_hazard: chance(p.antibiotic_kill, certain, dose_ramp),
            division_chance: chance(p.division_chance, 256 * ONE_FIXED, HUNDRED),
            division_energy: rate(p.division_energy, 1, 1),
            diagonal_division: fixed(p.diagonal_division),
            diagonal_chance: fixed(p.diagonal_chance),
            gift: rate(p.gift, 1, 1),
            attack_diet: rate(p.attack_diet, 1, 1),
            bite: fixed(p.bite),
            weakest_bite: fixed(weakest),
            bite_per_diet: part(
                Decimal(p.bite.0 - weakest.0)
                    .fixed_point(256 * ONE_FIXED, HUNDRED * HUNDRED)
                    .next_multiple_of(1 << 32),
            ),
            digestion: fixed(p.digestion),
            reach: rate(p.reach, 1, 1),
            satiation: rate(p.satiation, 1, 1),
            cover: chance(p.cover, ONE_FIXED, 7),
            upkeep: fixed(p.upkeep),
            move_cost: fixed(p.move_cost),
            divide_cost: fixed(p.divide_cost),
            feed_cost: fixed(p.feed_cost),
            attack_cost: fixed(p.attack_cost),
            share_cost: fixed(p.share_cost),
            secrete_cost: fixed(p.secrete_cost),
            diet_cost: fixed(p.diet_cost),
            armour_cost: fixed(p.armour_cost),
            mismatch_cost: rate(p.mismatch_cost, ONE_FIXED, DEGREE * DEGREE),
            resistance_cost: rate(p.resistance_cost, ONE_FIXED, DOUBLING),
            immunity_cost: fixed(p.immunity_cost),
            affinity_cost: fixed(p.affinity_cost),
            growth_cost: fixed(p.growth_cost),
            starvation: rate(p.starvation, 1, 1),
            predation: rate(p.predation, 1, 1),
            lifespan: rate(p.lifespan, 1, 1),
            age_hazard: rate(p.age_hazard, certain, 1),
            background_hazard: rate(p.background_hazard, certain, 1),
            capacity: rate(p.capacity, 1, 1),
            ..Self::default()
        }
    }
}

/// What [`scaled`] gives for a probability of one.
const ALWAYS: u128 = (Decimal::ONE.0 as u128).pow(2);

/// A probability after `mutation.scale`.
fn scaled(p: &Parameters, probability: Decimal) -> u128 {
    u128::from(probability.0) * u128::from(p.mutation_scale.0)
}

/// An entry of [`Heredity::drift`] or [`Heredity::mutation`], for a probability of `part / whole`.
fn mutation_entry(part: u128, whole: u128, step: u32, limit: u32) -> [u32; 4] {
    // Long division, since shifting by 64 at once would overflow.
    let digit = |(quotient, rest): (u128, u128), _| {
        ((quotient << 16) + (rest << 16) / whole, (rest << 16) % whole)
    };
    let threshold = if part < whole { (0..4).fold((0, part), digit).0 as u64 } else { u64::MAX };
    [(threshold >> 32) as u32, threshold as u32, step, limit]
}

fn drift(p: &Parameters) -> [[u32; 4]; DRIFTS as usize] {
    [
        (p.diet_mutation, p.diet_step.whole(), PERCENT),
        (p.armour_mutation, p.armour_step.whole(), PERCENT),
        (p.optimum_mutation, p.optimum_step.scaled(DEGREE, 1), 255),
        (p.key_mutation, p.key_step.whole(), MAX_TAG),
        (p.tag_mutation, p.tag_step.whole(), MAX_TAG),
    ]
    .map(|(chance, step, limit)| mutation_entry(scaled(p, chance), ALWAYS, step, limit))
}

/// A birth has at most one genome mutation. Probabilities that sum past one share it in proportion.
fn mutation(p: &Parameters) -> [[u32; 4]; MUTATIONS as usize] {
    let kinds = [
        (p.resistance_mutation, p.resistance_step.scaled(DOUBLING, 1), 255),
        (p.immunity_mutation, p.immunity_step.whole(), PERCENT),
        (p.affinity_mutation, p.affinity_step.whole(), 255),
        (p.growth_mutation, p.growth_step.whole(), 255),
        (p.point_mutation, 0, 0),
        (p.insert_mutation, 0, 0),
        (p.delete_mutation, 0, 0),
        (p.duplicate_mutation, 0, 0),
        (p.reorder_mutation, 0, 0),
    ];
    let total: u128 = kinds.iter().map(|&(chance, ..)| scaled(p, chance)).sum();
    let mut running = 0;
    kinds.map(|(chance, step, limit)| {
        running += scaled(p, chance);
        mutation_entry(running, total.max(ALWAYS), step, limit)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_in_a_billion_keeps_its_accuracy_beside_a_common_mutation() {
        let parameters = Parameters {
            resistance_mutation: Decimal::of(0.5),
            immunity_mutation: Decimal::of(1e-9),
            diet_mutation: Decimal::of(1e-9),
            ..Parameters::default()
        };
        let rates = ExactRates::new(&parameters).heredity;
        let threshold = |[high, low, ..]: [u32; 4]| u64::from(high) << 32 | u64::from(low);
        for rare in
            [threshold(rates.drift[0]), threshold(rates.mutation[1]) - threshold(rates.mutation[0])]
        {
            assert!((rare as f64 / 2_f64.powi(64) / 1e-9 - 1.0).abs() < 1e-6);
        }
    }
}
