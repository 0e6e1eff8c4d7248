//! Every rate and cost of the model, in the units that scenarios use.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::description::Description;
use crate::model::precision::Precision;

/// An exact decimal: a whole number of trillionths, so that a scenario holds only integers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Decimal(pub u64);

impl Decimal {
    pub const ONE: Self = Self(1_000_000_000_000);

    pub const fn of(number: f64) -> Self {
        Self((number * Self::ONE.0 as f64).round() as u64)
    }

    pub fn number(self) -> f64 {
        self.0 as f64 / Self::ONE.0 as f64
    }

    pub fn times(self, other: Self) -> Self {
        Self((u128::from(self.0) * u128::from(other.0) / u128::from(Self::ONE.0)) as u64)
    }

    /// The value times `numerator / denominator`, in fixed point with 32 fractional bits.
    pub fn fixed_point(self, numerator: u64, denominator: u64) -> u64 {
        let divisor = u128::from(denominator) * u128::from(Self::ONE.0);
        (((u128::from(self.0) * u128::from(numerator)) << 32) / divisor) as u64
    }

    /// The value times `numerator / denominator`, to the nearest whole number.
    pub fn scaled(self, numerator: u64, denominator: u64) -> u32 {
        ((self.fixed_point(numerator, denominator) + (1 << 31)) >> 32) as u32
    }

    pub fn whole(self) -> u32 {
        self.scaled(1, 1)
    }
}

/// What a parameter accepts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// Any number in its range.
    Number,
    /// A whole number in its range.
    Whole,
    /// `true` or `false`, which its range and default give as 1 and 0.
    Switch,
}

impl ParameterKind {
    const fn precision(self) -> Precision {
        match self {
            Self::Number => Precision::steps(Decimal::ONE.0),
            Self::Whole | Self::Switch => Precision::steps(1),
        }
    }
}

/// One rate or cost that a scenario can set.
///
/// The fields of its [`Description`] read as its own.
#[derive(Debug)]
#[non_exhaustive]
pub struct Parameter {
    description: Description,
    /// What it accepts.
    pub kind: ParameterKind,
    /// Its value if a scenario does not set it.
    pub default: f64,
    pub(crate) precision: Precision,
    pub(crate) field: fn(&mut Parameters) -> &mut Decimal,
}

impl std::ops::Deref for Parameter {
    type Target = Description;

    fn deref(&self) -> &Description {
        &self.description
    }
}

impl Parameter {
    /// Its smallest value above zero.
    pub fn finest(&self) -> f64 {
        self.precision.finest.max(self.least)
    }

    /// The value itself if it is accepted, and otherwise the nearest that is.
    pub fn nearest(&self, value: f64) -> f64 {
        self.precision.nearest(value.clamp(self.least, self.most))
    }
}

impl Parameters {
    pub fn set(&mut self, key: &str, value: Decimal) -> Result<(), String> {
        let found = PARAMETERS.iter().find(|parameter| parameter.key == key);
        let parameter = found.ok_or_else(|| format!("no parameter is called {key:?}"))?;
        if !(Decimal::of(parameter.least)..=Decimal::of(parameter.most)).contains(&value) {
            return Err(format!("{key} is out of its range"));
        }
        *(parameter.field)(self) = value;
        Ok(())
    }
}

type ByKey = BTreeMap<String, Decimal>;

impl From<Parameters> for ByKey {
    fn from(mut parameters: Parameters) -> Self {
        // Collecting would sort, which adds kilobytes to the web's modules.
        let mut by_key = Self::new();
        for known in PARAMETERS {
            by_key.insert(known.key.to_owned(), *(known.field)(&mut parameters));
        }
        by_key
    }
}

impl TryFrom<ByKey> for Parameters {
    type Error = String;

    /// Every parameter must be present, since a later version could change its default.
    fn try_from(stored: ByKey) -> Result<Self, String> {
        let mut parameters = Self::default();
        stored.iter().try_for_each(|(key, &value)| parameters.set(key, value))?;
        match PARAMETERS.iter().find(|known| !stored.contains_key(known.key)) {
            Some(missing) => Err(format!("{} is missing", missing.key)),
            None => Ok(parameters),
        }
    }
}

macro_rules! parameters {
    ($($field:ident $key:literal $kind:ident $default:literal in $least:literal..=$most:literal
        $(from $finest:literal)? $(by $step:literal)? $meaning:literal;)*) => {
        /// A value for every [`Parameter`].
        #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(into = "ByKey", try_from = "ByKey")]
        pub(crate) struct Parameters {
            $(pub $field: Decimal,)*
        }

        impl Default for Parameters {
            fn default() -> Self {
                Self { $($field: Decimal::of($default as f64),)* }
            }
        }

        /// Every parameter of the model, grouped by section.
        pub static PARAMETERS: &[Parameter] = &[$(Parameter {
            description: Description {
                key: $key,
                unit: "",
                least: $least as f64,
                most: $most as f64,
                meaning: $meaning,
            },
            kind: ParameterKind::$kind,
            default: $default as f64,
            precision: ParameterKind::$kind.precision()$(.with_finest($finest))?$(.with_step($step))?,
            field: |parameters| &mut parameters.$field,
        },)*];
    };
}

// `from` gives the smallest value above zero, which is about one step of the fixed-point rate. `by`
// gives the step, for a value that the model holds only in whole steps.
parameters! {
    light "light.rate" Number 8 in 0..=255 from 1e-3
        "energy a tick for a resting cell of diet 0 in full light";
    season_length "seasons.length" Whole 0 in 0..=1_000_000
        "ticks in a year; 0 keeps it summer";

    supply "nutrient.supply" Number 1 in 0..=64 from 2e-5
        "energy a tick added to a position where the supply map is full";
    washout "nutrient.washout" Number 0.005 in 0..=1 from 2e-5
        "share of the nutrient removed each tick";
    nutrient_diffusion "nutrient.diffusion" Number 0.2 in 0..=0.25 from 2e-5
        "positions squared a tick";
    mouthful "nutrient.mouthful" Number 24 in 0..=255 from 1e-3
        "energy a tick for a feeding cell of diet 33 at saturation";
    half_saturation "nutrient.half_saturation" Number 40 in 0..=4095 from 0.1
        "nutrient at which a cell of affinity 100 feeds at half that rate";
    detritus_decay "detritus.decay" Number 0.05 in 0..=1 from 2e-5
        "share of the detritus that becomes nutrient each tick";

    secretion "toxin.secretion" Whole 64 in 0..=511
        "toxin released by one secretion";
    toxin_diffusion "toxin.diffusion" Number 0.15 in 0..=0.25 from 2e-5
        "positions squared a tick";
    toxin_decay "toxin.decay" Number 0.1 in 0..=1 from 2e-5
        "share of the toxin that fades each tick";
    toxin_lethality "toxin.lethality" Number 0.0005 in 0..=0.02 from 4e-7
        "chance of death a tick for each unit of toxin, without immunity";

    dose_ramp "antibiotic.ramp" Number 2 in 0.1..=6 by 0.1
        "doublings of dose over which inhibition rises to the MIC, and killing rises beyond it";
    inhibition "antibiotic.inhibition" Number 1 in 0..=1 from 1e-3
        "share of divisions stopped at the MIC and above";
    antibiotic_kill "antibiotic.kill" Number 0.1 in 0..=1 from 3e-7
        "chance of death a tick at the top of the ramp";

    capacity "cell.capacity" Whole 250 in 0..=1023
        "most energy that a cell can hold; the rest is heat";
    division_chance "division.chance" Number 0.25 in 0..=1 from 2e-5
        "chance a tick that a cell of growth 100 is ready to divide";
    division_energy "division.energy" Whole 60 in 0..=1023
        "least energy that a cell needs to divide";
    diagonal_division "division.diagonal" Number 0.25 in 0..=1 from 2e-5
        "chance that a division aimed diagonally goes ahead; this value makes colonies round";
    diagonal_chance "aim.diagonal" Number 0.707 in 0..=1 from 2e-5
        "chance that any other action aimed diagonally goes ahead";
    gift "share.gift" Whole 20 in 0..=255
        "energy passed by one act of sharing";

    attack_diet "attack.diet" Whole 0 in 0..=100
        "least diet that a cell needs to attack";
    bite "attack.bite" Number 200 in 0..=255 from 0.1
        "energy that a cell of diet 100 bites from unarmoured prey";
    weakest_bite "attack.weakest" Number 0.1 in 0..=1 from 1e-3
        "share of that bite left at diet 0";
    digestion "attack.digestion" Number 0.6 in 0..=1 from 2e-5
        "share of a bite that the attacker gains; the rest is detritus";
    reach "attack.reach" Whole 8 in 0..=32
        "how far a tag may lie from a key and still be prey; 32 reaches all";
    satiation "attack.satiation" Whole 300 in 0..=1024
        "energy from which a cell cannot attack; 1024 turns satiation off";
    cover "attack.cover" Number 0.5 in 0..=1 from 1e-3
        "share of a bite lost when only one neighbour is prey; none is lost when all eight are";

    upkeep "cost.upkeep" Number 1.5 in 0..=1023 from 2e-5
        "energy a tick for being alive";
    move_cost "cost.move" Number 1 in 0..=1023 from 2e-5
        "energy for each attempt";
    divide_cost "cost.divide" Number 10 in 0..=1023 from 2e-5
        "energy for each attempt";
    feed_cost "cost.feed" Number 0.5 in 0..=1023 from 2e-5
        "energy for each attempt";
    attack_cost "cost.attack" Number 4 in 0..=1023 from 2e-5
        "energy for each attempt";
    share_cost "cost.share" Number 0.5 in 0..=1023 from 2e-5
        "energy for each attempt";
    secrete_cost "cost.secrete" Number 4 in 0..=1023 from 2e-5
        "energy for each attempt";
    diet_cost "cost.diet" Number 0 in 0..=4 from 2e-5
        "energy a tick for each point of diet";
    armour_cost "cost.armour" Number 0.03 in 0..=4 from 2e-5
        "energy a tick for each point of armour";
    mismatch_cost "cost.temperature" Number 0.01 in 0..=0.5 from 2.5e-4
        "energy a tick for each squared degree between the optimum and the temperature";
    resistance_cost "cost.resistance" Number 0.05 in 0..=40 from 2e-4
        "energy a tick for each doubling of the MIC";
    immunity_cost "cost.immunity" Number 0.004 in 0..=4 from 2e-5
        "energy a tick for each point of immunity";
    affinity_cost "cost.affinity" Number 0.001 in 0..=4 from 2e-5
        "energy a tick for each point of affinity";
    growth_cost "cost.growth" Number 0 in 0..=4 from 2e-5
        "energy a tick for each point of growth";

    starvation "death.starvation" Switch 1 in 0..=1
        "whether a cell that cannot pay its costs dies";
    predation "death.attack" Switch 1 in 0..=1
        "whether a bite that takes all of a cell's energy kills it";
    lifespan "death.lifespan" Whole 400 in 0..=2047
        "age in ticks from which a cell may die of age";
    age_hazard "death.age" Number 0.02 in 0..=1 from 4e-9
        "chance of death a tick past the lifespan";
    background_hazard "death.background" Number 0.001 in 0..=1 from 4e-9
        "chance of death a tick for every cell";

    mutation_scale "mutation.scale" Number 1 in 0..=1_000_000 from 1e-5
        "multiplies every mutation probability; 0 turns mutation off";
    diet_mutation "mutation.diet" Number 0.1 in 0..=1 "probability a birth";
    armour_mutation "mutation.armour" Number 0.05 in 0..=1 "probability a birth";
    optimum_mutation "mutation.optimum" Number 0.1 in 0..=1 "probability a birth";
    key_mutation "mutation.key" Number 0.05 in 0..=1 "probability a birth";
    tag_mutation "mutation.tag" Number 0.01 in 0..=1 "probability a birth";
    resistance_mutation "mutation.resistance" Number 0 in 0..=1 "probability a birth";
    immunity_mutation "mutation.immunity" Number 0.00002 in 0..=1 "probability a birth";
    affinity_mutation "mutation.affinity" Number 0.00002 in 0..=1 "probability a birth";
    growth_mutation "mutation.growth" Number 0 in 0..=1 "probability a birth";
    point_mutation "mutation.point" Number 0.0004 in 0..=1
        "probability a birth of changing one condition, action or threshold";
    insert_mutation "mutation.insert" Number 0.0003 in 0..=1
        "probability a birth of gaining a new rule";
    delete_mutation "mutation.delete" Number 0.0002 in 0..=1
        "probability a birth of losing a rule";
    duplicate_mutation "mutation.duplicate" Number 0.00005 in 0..=1
        "probability a birth of copying a rule";
    reorder_mutation "mutation.reorder" Number 0.00005 in 0..=1
        "probability a birth of swapping two rules";

    diet_step "step.diet" Whole 8 in 1..=100 "largest change in one mutation";
    armour_step "step.armour" Whole 6 in 1..=100 "largest change in one mutation";
    optimum_step "step.optimum" Number 1.5 in 0.25..=63.75 by 0.25
        "largest change in one mutation, in degrees";
    key_step "step.key" Whole 4 in 1..=32 "largest change in one mutation";
    tag_step "step.tag" Whole 4 in 1..=32 "largest change in one mutation";
    resistance_step "step.resistance" Number 1 in 0.1..=25.5 by 0.1
        "change in one mutation, in doublings of the MIC";
    immunity_step "step.immunity" Whole 50 in 1..=100 "change in one mutation";
    affinity_step "step.affinity" Whole 10 in 1..=255 "change in one mutation";
    growth_step "step.growth" Whole 1 in 1..=255 "change in one mutation";
}
