//! The parameters in the fixed-point forms that the rules compute with.
//!
//! The ranges in `parameters.rs` keep every product in the rules within 32 bits.

use crate::layout::{FULL_LEVEL, GROUND_DIET, MAX_TAG, PERCENT};
use crate::parameters::{Amount, Parameters};
use crate::twin::{constants, shared_struct};

constants! { constants_wgsl:
    /// Rates carry this many bits below the point.
    FINE_BITS = 16;
    FINE_MASK = (1 << FINE_BITS) - 1;
    /// Hazards are probabilities out of [`CERTAIN`], so that four of them can add.
    HAZARD_BITS = 28;
    CERTAIN = 1 << HAZARD_BITS;
    /// Rates of intake carry this many bits beyond fine, since skill and growth multiply them.
    VIGOUR_SHIFT = 6;

    // The order of `Rates::drift`.
    DRIFT_DIET = 0;
    DRIFT_ARMOUR = 1;
    DRIFT_OPTIMUM = 2;
    DRIFT_KEY = 3;
    DRIFT_TAG = 4;
    DRIFTS = 5;

    // The order of `Rates::mutation`. The first four are the bytes of `Physiology`.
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
    /// Costs and shares are fine, hazards are out of [`CERTAIN`], and the rest say what they are.
    Rates {
        /// For each drifting trait: two words of odds, the largest step, and the largest value.
        drift: [[u32; 4]; DRIFTS as usize],
        /// The same for each kind of genome mutation, with the odds as running totals.
        mutation: [[u32; 4]; MUTATIONS as usize],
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
        /// Fine 256ths of divisions for each step up the ramp.
        inhibition: u32,
        /// For each step up the ramp.
        antibiotic_hazard: u32,
        /// Out of 2^24, for one point of growth.
        division_chance: u32,
        division_energy: u32,
        diagonal_division: u32,
        diagonal_chance: u32,
        gift: u32,
        attack_diet: u32,
        bite_base: u32,
        /// For the square of the diet. In a straight line, omnivores would crowd out hunters.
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
        starvation: u32,
        predation: u32,
        lifespan: u32,
        age_hazard: u32,
        background_hazard: u32,
        capacity: u32,
        padding_a: u32,
        padding_b: u32,
    }
}

impl Rates {
    pub fn new(p: &Parameters) -> Self {
        const FINE: u64 = 1 << FINE_BITS;
        const HUNDRED: u64 = PERCENT as u64;
        const SKILL: u64 = GROUND_DIET as u64;
        const LEVELS: u64 = FULL_LEVEL as u64;
        let fine = |amount: Amount| amount.scaled(FINE, 1);
        let certain = u64::from(CERTAIN);
        let dose_ramp = p.dose_ramp.scaled(DOUBLING, 1);
        let bite_base = p.bite.scaled(fine(p.weakest_bite).into(), 1);
        Self {
            drift: drift(p),
            mutation: mutation(p),
            light: p.light.scaled((FINE << VIGOUR_SHIFT) * 256, SKILL * HUNDRED * LEVELS),
            supply: p.supply.scaled(FINE * 256, LEVELS),
            washout: fine(p.washout),
            nutrient_diffusion: p.nutrient_diffusion.scaled(2 * FINE, 1),
            mouthful: p.mouthful.scaled(FINE << VIGOUR_SHIFT, SKILL * HUNDRED),
            half_saturation: p.half_saturation.scaled(HUNDRED, 1),
            detritus_decay: fine(p.detritus_decay),
            secretion: p.secretion.whole(),
            toxin_diffusion: p.toxin_diffusion.scaled(2 * FINE, 1),
            toxin_decay: fine(p.toxin_decay),
            toxin_hazard: p.toxin_lethality.scaled(certain, HUNDRED),
            dose_ramp,
            inhibition: p.inhibition.scaled_up(256 * FINE, dose_ramp.into()),
            antibiotic_hazard: p.antibiotic_kill.scaled_up(certain, dose_ramp.into()),
            division_chance: p.division_chance.scaled_up(256 * FINE, HUNDRED),
            division_energy: p.division_energy.whole(),
            diagonal_division: fine(p.diagonal_division),
            diagonal_chance: fine(p.diagonal_chance),
            gift: p.gift.whole(),
            attack_diet: p.attack_diet.whole(),
            bite_base,
            bite_per_diet: (fine(p.bite) - bite_base).div_ceil(PERCENT * PERCENT),
            digestion: fine(p.digestion),
            reach: p.reach.whole(),
            satiation: p.satiation.whole(),
            cover: p.cover.scaled_up(FINE, 7),
            upkeep: fine(p.upkeep),
            move_cost: fine(p.move_cost),
            divide_cost: fine(p.divide_cost),
            feed_cost: fine(p.feed_cost),
            attack_cost: fine(p.attack_cost),
            share_cost: fine(p.share_cost),
            secrete_cost: fine(p.secrete_cost),
            diet_cost: fine(p.diet_cost),
            armour_cost: fine(p.armour_cost),
            mismatch_cost: p.mismatch_cost.scaled(FINE, DEGREE * DEGREE),
            resistance_cost: p.resistance_cost.scaled(FINE, DOUBLING),
            immunity_cost: fine(p.immunity_cost),
            affinity_cost: fine(p.affinity_cost),
            growth_cost: fine(p.growth_cost),
            starvation: p.starvation.whole(),
            predation: p.predation.whole(),
            lifespan: p.lifespan.whole(),
            age_hazard: p.age_hazard.scaled(certain, 1),
            background_hazard: p.background_hazard.scaled(certain, 1),
            capacity: p.capacity.whole(),
            ..Self::default()
        }
    }
}

/// A probability after `mutation.scale`, in trillionths.
fn scaled(p: &Parameters, probability: Amount) -> u128 {
    u128::from(probability.0) * u128::from(p.mutation_scale.0) / u128::from(Amount::ONE.0)
}

/// An entry of `drift` or `mutation`, for a probability of `part / whole`.
fn odds(part: u128, whole: u128, step: u32, limit: u32) -> [u32; 4] {
    let odds = u64::try_from((part << 64) / whole).unwrap_or(u64::MAX);
    [(odds >> 32) as u32, odds as u32, step, limit]
}

fn drift(p: &Parameters) -> [[u32; 4]; DRIFTS as usize] {
    [
        (p.diet_mutation, p.diet_step.whole(), PERCENT),
        (p.armour_mutation, p.armour_step.whole(), PERCENT),
        (p.optimum_mutation, p.optimum_step.scaled(DEGREE, 1), 255),
        (p.key_mutation, p.key_step.whole(), MAX_TAG),
        (p.tag_mutation, p.tag_step.whole(), MAX_TAG),
    ]
    .map(|(chance, step, limit)| odds(scaled(p, chance), Amount::ONE.0.into(), step, limit))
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
        odds(running, total.max(Amount::ONE.0.into()), step, limit)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_in_a_billion_keeps_its_accuracy_beside_a_common_mutation() {
        let parameters = Parameters {
            resistance_mutation: Amount::of(0.5),
            immunity_mutation: Amount::of(1e-9),
            diet_mutation: Amount::of(1e-9),
            ..Parameters::default()
        };
        let rates = Rates::new(&parameters);
        let odds = |[high, low, ..]: [u32; 4]| u64::from(high) << 32 | u64::from(low);
        for rare in [odds(rates.drift[0]), odds(rates.mutation[1]) - odds(rates.mutation[0])] {
            assert!((rare as f64 / 2_f64.powi(64) / 1e-9 - 1.0).abs() < 1e-6);
        }
    }
}
