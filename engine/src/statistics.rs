//! What the host learns of a world: counts at one moment, and totals since the start.

use crate::Size;
use crate::layout::{ATTACK, DIVIDE, FEED, MOVE, REST, SECRETE, SHARE};
use crate::rates::{DEGREE, DOUBLING};
use crate::rules::tally::*;

/// A world at one tick.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// Ticks done.
    pub tick: u64,
    /// Living cells.
    pub population: u64,
    /// Species with a living cell.
    pub species: u64,
    /// Cells of diet 67 or more, which are better at hunting than at anything else.
    pub hunters: u64,
    /// Positions without a wall.
    pub open_ground: u64,
    /// Energy in cells.
    pub in_cells: u64,
    /// Energy in the ground as nutrient.
    pub in_nutrient: u64,
    /// Energy in the ground as detritus.
    pub in_detritus: u64,
    /// Toxin in the ground.
    pub toxin: u64,
    /// Diet, armour, optimum, resistance, immunity, affinity and growth over all cells.
    pub traits: Vec<Spread>,
    /// Everything that has happened since the start.
    pub totals: Totals,
}

/// One trait over all living cells, in the units of scenarios. With no cells, both figures are zero.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Spread {
    /// The trait.
    pub name: &'static str,
    /// Its mean.
    pub mean: f64,
    /// Its standard deviation.
    pub deviation: f64,
}

/// Each surveyed trait, and its steps in one unit.
const TRAITS: [(&str, u64); SURVEYED_TRAITS as usize] = [
    ("diet", 1),
    ("armour", 1),
    ("optimum", DEGREE),
    ("resistance", DOUBLING),
    ("immunity", 1),
    ("affinity", 1),
    ("growth", 1),
];

macro_rules! totals {
    (|$tally:ident| $($(#[$meta:meta])* $field:ident = $value:expr;)*) => {
        /// Counts of events, and sums of energy, over a span of ticks.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Totals {
            $($(#[$meta])* pub $field: u64,)*
        }

        impl Totals {
            fn new($tally: impl Fn(u32) -> u64) -> Self {
                Self { $($field: $value,)* }
            }

            /// What happened after `earlier`, which is from the same run.
            #[must_use]
            pub fn since(&self, earlier: &Self) -> Self {
                Self { $($field: self.$field.saturating_sub(earlier.$field),)* }
            }

            /// Every field, with its name.
            pub fn named(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                [$((stringify!($field), self.$field)),*].into_iter()
            }
        }
    };
}

totals! { |tally|
    /// Cells born by division.
    births = tally(BIRTHS);
    /// Cells put there by a command.
    inoculated = tally(SOWN);
    /// Cells that could not pay their costs.
    deaths_starvation = tally(DIED_OF_STARVATION);
    /// Cells bitten of all their energy.
    deaths_attack = tally(DIED_OF_ATTACK);
    /// Cells that died past their lifespan.
    deaths_age = tally(DIED_OF_AGE);
    /// Cells killed by toxin.
    deaths_toxin = tally(DIED_OF_TOXIN);
    /// Cells killed by the antibiotic.
    deaths_antibiotic = tally(DIED_OF_ANTIBIOTIC);
    /// Cells killed by background chance.
    deaths_background = tally(DIED_BY_CHANCE);
    /// Cells removed by a command.
    deaths_command = tally(DIED_BY_COMMAND);
    /// Positions that more than one neighbour aimed at.
    conflicts = tally(CONFLICTS);
    /// Cells that chose to rest. Like the other actions, it counts whether or not they got to.
    rests = tally(ACTIONS);
    /// Cells that chose to feed.
    feeds = tally(ACTIONS + FEED - REST);
    /// Cells that chose to secrete.
    secretions = tally(ACTIONS + SECRETE - REST);
    /// Cells that chose to move.
    moves = tally(ACTIONS + MOVE - REST);
    /// Cells that chose to divide.
    divisions = tally(ACTIONS + DIVIDE - REST);
    /// Cells that chose to share.
    shares = tally(ACTIONS + SHARE - REST);
    /// Cells that chose to attack.
    attacks = tally(ACTIONS + ATTACK - REST);
    /// Attacks that won their target and were not cancelled.
    bites = tally(BITES);
    /// Births with a genome mutation, including those that changed nothing.
    mutations = tally(MUTANTS);
    /// Mutations that founded a species.
    new_species = tally(SPECIATIONS);
    /// Mutations that won no slot in the species table, so that the child is a clone.
    mutations_lost = tally(MUTANTS) - tally(SILENT_MUTANTS) - tally(SPECIATIONS);
    /// Inflow: energy that cells took from the light.
    energy_light = tally(LIGHT_INTAKE);
    /// Inflow: nutrient supplied to the ground.
    energy_supplied = tally(SUPPLIED);
    /// Inflow: energy that commands added.
    energy_added = tally(ADDED);
    /// Costs paid, and whatever overflowed a field.
    energy_heat = tally(HEAT);
    /// Removal: nutrient washed out.
    energy_washed_out = tally(WASHED_OUT);
    /// Removal: energy that commands took away.
    energy_taken_away = tally(TAKEN_AWAY);
    /// Transfer: nutrient that cells fed on.
    energy_ground = tally(GROUND_INTAKE);
    /// Transfer: energy that cells digested from prey.
    energy_prey = tally(PREY_INTAKE);
    /// Transfer: gifts.
    energy_shared = tally(SHARED);
}

impl Totals {
    /// Deaths by each cause, with its name.
    pub fn deaths_by_cause(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
        self.named().filter_map(|(name, count)| Some((name.strip_prefix("deaths_")?, count)))
    }

    /// Deaths by all causes.
    pub fn deaths(&self) -> u64 {
        self.deaths_by_cause().map(|(_, count)| count).sum()
    }

    /// Inflow, less heat and removal: by how much the stored energy must have changed.
    pub fn net_energy(&self) -> i128 {
        let sum = |terms: [u64; 3]| terms.map(i128::from).iter().sum::<i128>();
        sum([self.energy_light, self.energy_supplied, self.energy_added])
            - sum([self.energy_heat, self.energy_washed_out, self.energy_taken_away])
    }
}

impl Statistics {
    pub(crate) fn new(tick: u64, size: Size, survey: &Tallies, totals: &Tallies) -> Self {
        let population = survey.get(POPULATION);
        let spread = |(nth, (name, steps)): (u32, (&'static str, u64))| {
            let [cells, sum, squares] =
                [population.max(1), survey.get(TRAIT_SUMS + nth), survey.get(TRAIT_SQUARES + nth)]
                    .map(u128::from);
            let scale = cells as f64 * steps as f64;
            let deviation = ((cells * squares - sum * sum) as f64).sqrt() / scale;
            Spread { name, mean: sum as f64 / scale, deviation }
        };
        Self {
            tick,
            population,
            species: survey.get(LIVING_SPECIES),
            hunters: survey.get(HUNTERS),
            open_ground: size.area() - survey.get(WALLS),
            in_cells: survey.get(IN_CELLS),
            in_nutrient: survey.get(IN_NUTRIENT),
            in_detritus: survey.get(IN_DETRITUS),
            toxin: survey.get(TOXIN),
            traits: (0..).zip(TRAITS).map(spread).collect(),
            totals: Totals::new(|tally| totals.get(tally)),
        }
    }

    /// All the energy in cells and in the ground. It always equals [`Totals::net_energy`].
    pub fn stored_energy(&self) -> u64 {
        self.in_cells + self.in_nutrient + self.in_detritus
    }
}
