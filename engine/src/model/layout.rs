//! How positions, intents and species are packed into words, for Rust and WGSL alike.

use crate::common::wgsl::{constants, packed, shared_struct};
pub(crate) use crate::model::biology::compiled::{
    BASE_MIC, FULL_LEVEL, GROUND_DIET, HUNTER_DIET, PERCENT,
};
use crate::model::species_id::SpeciesId;

packed! {
    /// The cell or wall at a position, or zero if it is empty. The top byte is the cell's surface:
    /// all that its neighbours can see.
    Occupancy {
        /// The index of its species in the backend's table. No rule or result depends on the
        /// number.
        slot, with_slot: 0..24,
        tag, with_tag: 24..30,
        wall, with_wall: 30..31,
        alive, with_alive: 31..32,
    }
}

packed! {
    /// The state of a cell that changes every tick. Where no cell lives it is stale, and never
    /// read.
    Vitals {
        energy, with_energy: 0..10,
        age, with_age: 10..21,
        last_action, with_last_action: 21..24,
        heading, with_heading: 24..27,
        memory, with_memory: 27..28,
        /// The marker is split over the spare bits of two words. See [`marker`].
        marker_low, with_marker_low: 28..32,
    }
}

packed! {
    /// The traits that drift at birth. Where no cell lives they are stale, and never read.
    Traits {
        /// 0 lives on light, [`GROUND_DIET`] on the ground, and from [`HUNTER_DIET`] on prey.
        diet, with_diet: 0..7,
        /// Percent of a bite that is stopped.
        armour, with_armour: 7..14,
        /// The tag that this cell can attack.
        key, with_key: 14..20,
        marker_high, with_marker_high: 20..24,
        /// In quarters of a degree.
        optimum, with_optimum: 24..32,
    }
}

packed! {
    /// The chemicals at a position.
    Ground {
        nutrient, with_nutrient: 0..12,
        detritus, with_detritus: 12..22,
        toxin, with_toxin: 22..31,
        /// Set under a wall, so that diffusion needs no other plane.
        sealed, with_sealed: 31..32,
    }
}

packed! {
    /// One byte: what a cell means to do. A position's claim is the intent that won it, or zero.
    Intent {
        direction, with_direction: 0..3,
        action, with_action: 3..6,
        /// Whether the cell flips its memory.
        toggle, with_toggle: 6..7,
    }
}

packed! {
    /// The level of each map at one position and tick.
    Environment {
        /// Out of [`FULL_LEVEL`].
        light, with_light: 0..8,
        /// In quarters of a degree.
        temperature, with_temperature: 8..16,
        /// Out of [`FULL_LEVEL`].
        supply, with_supply: 16..24,
        /// The antibiotic, in tenths of a doubling. [`BASE_MIC`] is the MIC of a cell with no
        /// resistance.
        dose, with_dose: 24..32,
    }
}

packed! {
    /// One map's summer and winter values at a position, in [`SUBLEVELS`] to a level of
    /// [`Environment`].
    Seasons {
        summer, with_summer: 0..16,
        winter, with_winter: 16..32,
    }
}

packed! {
    /// The stepwise traits of a genome.
    Physiology {
        /// Tenths of a doubling of the MIC.
        resistance, with_resistance: 0..8,
        /// Percent of the toxin's harm that is stopped.
        immunity, with_immunity: 8..16,
        /// Percent of the standard affinity for nutrient.
        affinity, with_affinity: 16..24,
        /// Percent of the standard rates of intake and division.
        growth, with_growth: 24..32,
    }
}

packed! {
    /// One rule of a genome, as a mask of its requirements. A fact is something that a condition
    /// can test, such as "prey nearby". The action counts as a requirement, so a rule whose action
    /// is impossible does not match.
    Rule {
        /// Facts that must hold.
        required, with_required: 0..12,
        /// Facts that must not hold.
        forbidden, with_forbidden: 12..24,
        /// A bit for each action from [`FEED`] on. With none set, the action is rest.
        action_bits, with_action_bits: 24..30,
        /// Whether a move picks a new heading even when the way ahead is free.
        turns, with_turns: 30..31,
        /// Whether the rule flips the cell's memory.
        toggles, with_toggles: 31..32,
    }
}

packed! {
    /// What one [`Rule`] says about the things that a scenario declares. With no sense, the
    /// threshold and the negation are zero too.
    RuleExtension {
        /// A level of the sense. The rule requires a level above it, or if negated forbids one.
        threshold, with_threshold: 0..16,
        /// The index in the scenario's senses plus one, or zero for no such condition.
        sense, with_sense: 16..20,
        negated, with_negated: 20..21,
        /// The index in the scenario's actions plus one, or zero. The standard action of a rule
        /// with one is rest.
        declared_action, with_declared_action: 21..25,
    }
}

/// A [`RuleExtension`] for each rule of a genome.
pub(crate) type Extensions = [[u32; 4]; 2];
pub(crate) const NO_EXTENSIONS: Extensions = [[0; 4]; 2];
/// The words of a [`Species`] before its extensions. Lists, the tree of life and files hold the two
/// apart, so that a world with no extensions spends nothing on them.
pub(crate) type SpeciesCore = [[u32; 4]; 4];

shared_struct! {
    /// One slot of the species table. Its 96 bytes are three sectors of a GPU's cache, and the
    /// standard passes read only the first two.
    Species {
        rules: [[u32; 4]; 2],
        /// Sixteen bits for each of the first [`THRESHOLDS`] facts.
        thresholds: [u32; 4],
        physiology: u32,
        /// Zero marks a free slot. A species is [`UNLISTED`] until the host has it, then [`LISTED`].
        taken: u32,
        /// Which inoculated organism it descends from.
        founder: u32,
        /// Inherited with drift, for pictures only.
        hue: u32,
        extensions: Extensions,
    }
}

packed! {
    /// What a species' birth tick and its site have above their first words.
    HighBits {
        tick_bits, with_tick_bits: 0..24,
        site_bits, with_site_bits: 24..32,
    }
}

shared_struct! {
    /// Where a species came from. Its birth tick and its site are its permanent id.
    Origin {
        born_low: u32,
        /// A [`HighBits`].
        born_high: u32,
        /// The parent's slot, or [`NO_PARENT`].
        parent: u32,
        /// Its birthplace. For a founder it is instead the number of founders inoculated before it.
        position: u32,
        /// Distinguishes species born in the same tick: a founder's organism number, or for a
        /// mutant [`RESERVED_SLOTS`] plus its birthplace. These are its low 32 bits.
        site: u32,
    }
}

shared_struct! {
    /// A species born since the last collection, in the form that the backend hands to the host.
    NewSpecies {
        core: SpeciesCore,
        origin: Origin,
        slot: u32,
        /// If it is 1, the next entry of the list is no species. Its `core` starts with this one's
        /// extensions.
        is_extended: u32,
        padding: u32,
    }
}

constants! { constants_wgsl:
    /// The action of an empty position, a newborn, or a cell that an attack stopped.
    IDLE = 0;
    REST = 1;
    FEED = 2;
    SECRETE = 3;
    /// Actions from here on aim at a neighbour.
    MOVE = 4;
    DIVIDE = 5;
    SHARE = 6;
    ATTACK = 7;

    MAX_ENERGY = Vitals(u32::MAX).energy();
    MAX_AGE = Vitals(u32::MAX).age();
    MARKERS = marker(Vitals(u32::MAX), Traits(u32::MAX)) + 1;
    MAX_NUTRIENT = Ground(u32::MAX).nutrient();
    MAX_DETRITUS = Ground(u32::MAX).detritus();
    MAX_TOXIN = Ground(u32::MAX).toxin();
    /// Tags and keys lie on a circle.
    MAX_TAG = Occupancy(u32::MAX).tag();
    MAX_SLOTS = Occupancy(u32::MAX).slot() + 1;
    /// The largest bite or gift, since an amount is stored in a byte.
    MAX_AMOUNT = 255;

    WALL = Occupancy(0).with_wall(1).0;
    SEALED = Ground(0).with_sealed(1).0;
    SURFACE_SHIFT = Occupancy(0).with_tag(1).0.trailing_zeros();
    SURFACE_ALIVE = Occupancy(0).with_alive(1).0 >> SURFACE_SHIFT;
    SURFACE_WALL = WALL >> SURFACE_SHIFT;
    /// The one bit of an intent that all aimed actions share.
    AIMED = Intent(0).with_action(MOVE).0;
    /// The bits of an intent that say whether it aims, and where.
    AIM_BITS = Intent(AIMED).with_direction(7).0;

    /// Positions along the side of one block of the environment maps.
    MAP_BLOCK = 8;
    /// Maps are stored this many times finer than the levels that the rules see.
    SUBLEVELS = 256;
    /// A block's word from this value up is the number of a patch, and not a [`Seasons`].
    FIRST_PATCH = Seasons(0).with_winter(255 * SUBLEVELS + 1).0;

    MAX_RULES = 8;
    /// Added to an action, it gives the index of that action's bit in a [`Rule`].
    ACTION_BIT_SHIFT = Rule(0).with_action_bits(1).0.trailing_zeros() - FEED;
    /// Multiplying a mask of facts by this makes them both required and forbidden.
    REQUIRED_AND_FORBIDDEN = Rule(0).with_required(1).with_forbidden(1).0;
    /// Pads a genome's rules. It both requires and forbids a fact, so it never matches.
    NO_RULE = REQUIRED_AND_FORBIDDEN;
    /// Facts before this one compare a sense with a threshold: energy (twice), age, neighbours,
    /// nutrient, toxin, light, and a roll for chance.
    THRESHOLDS = 8;
    SPACE_NEARBY = THRESHOLDS;
    PREY_NEARBY = 9;
    STRANGER_NEARBY = 10;
    MEMORY_SET = 11;
    FACTS = 12;

    /// Slots before this one are kept for inoculated organisms, and never freed.
    RESERVED_SLOTS = 256;
    NO_PARENT = u32::MAX;
    LISTED = 1;
    UNLISTED = 2;
}

/// The most slots that the tables of a world's strips have together.
pub(crate) const MAX_WORLD_SLOTS: usize = (1 << 31) - 1;

/// The largest value of each sense that has a threshold.
pub(crate) const SENSE_LIMITS: [u32; THRESHOLDS as usize] =
    [MAX_ENERGY, MAX_ENERGY, MAX_AGE, 8, MAX_NUTRIENT, MAX_TOXIN, PERCENT, PERCENT];

#[inline(always)]
pub(crate) const fn marker(vitals: Vitals, traits: Traits) -> u32 {
    traits.marker_high() << 4 | vitals.marker_low()
}

#[inline(always)]
pub(crate) fn with_marker(vitals: Vitals, traits: Traits, marker: u32) -> (Vitals, Traits) {
    (vitals.with_marker_low(marker & 15), traits.with_marker_high(marker >> 4))
}

const MARKER_WGSL: &str = "
fn marker(vitals_word: u32, traits_word: u32) -> u32 {
    return (marker_high_of(traits_word) << 4u) | marker_low_of(vitals_word);
}
fn with_marker(vitals_word: u32, traits_word: u32, label: u32) -> vec2<u32> {
    return vec2(with_marker_low(vitals_word, label & 15u), with_marker_high(traits_word, label >> 4u));
}
";

impl Traits {
    /// Whether every field is within its range.
    pub fn is_valid(self) -> bool {
        self.diet().max(self.armour()) <= PERCENT
    }
}

impl Rule {
    #[inline(always)]
    pub fn action(self) -> u32 {
        (self.action_bits() << FEED | 1 << REST).ilog2()
    }

    pub fn with_action(self, action: u32) -> Self {
        self.with_action_bits((1 << action) >> FEED)
    }
}

const RULE_WGSL: &str = "
fn rule_action(rule: u32) -> u32 { return firstLeadingBit((action_bits_of(rule) << FEED) | (1u << REST)); }
fn with_rule_action(rule: u32, action: u32) -> u32 { return with_action_bits(rule, (1u << action) >> FEED); }
";

impl Species {
    pub fn from_parts([a, b, c, d]: SpeciesCore, [e, f]: Extensions) -> Self {
        bytemuck::cast([a, b, c, d, e, f])
    }

    pub fn core(&self) -> SpeciesCore {
        let [core @ .., _, _]: [[u32; 4]; 6] = bytemuck::cast(*self);
        core
    }

    #[inline(always)]
    pub fn rule_list(&self) -> &[u32; MAX_RULES as usize] {
        bytemuck::cast_ref(&self.rules)
    }

    #[inline(always)]
    pub fn extension_list(&self) -> &[u32; MAX_RULES as usize] {
        bytemuck::cast_ref(&self.extensions)
    }

    #[inline(always)]
    pub fn threshold_list(&self) -> &[u16; THRESHOLDS as usize] {
        bytemuck::cast_ref(&self.thresholds)
    }
}

impl NewSpecies {
    /// The most entries that one species takes in their list.
    pub fn most_entries(extends_genomes: bool) -> usize {
        1 + usize::from(extends_genomes)
    }
}

impl Origin {
    /// `parent` is a slot.
    pub fn new(SpeciesId { born, site }: SpeciesId, parent: u32, position: u32) -> Self {
        let high = HighBits((born >> 32) as u32).with_site_bits((site >> 32) as u32);
        Self { born_low: born as u32, born_high: high.0, parent, position, site: site as u32 }
    }

    pub fn born(&self) -> u64 {
        u64::from(HighBits(self.born_high).tick_bits()) << 32 | u64::from(self.born_low)
    }

    pub fn id(&self) -> SpeciesId {
        let site = u64::from(HighBits(self.born_high).site_bits()) << 32 | u64::from(self.site);
        SpeciesId { born: self.born(), site }
    }
}

/// All of the above, in WGSL.
pub(crate) fn wgsl() -> String {
    let limits = SENSE_LIMITS.map(|limit| format!("{limit}u")).join(", ");
    [
        constants_wgsl(),
        format!("const SENSE_LIMITS = array({limits});\n"),
        Occupancy::wgsl(),
        Vitals::wgsl(),
        Traits::wgsl(),
        MARKER_WGSL.to_owned(),
        Ground::wgsl(),
        Intent::wgsl(),
        Environment::wgsl(),
        Seasons::wgsl(),
        Physiology::wgsl(),
        Rule::wgsl(),
        RULE_WGSL.to_owned(),
        RuleExtension::wgsl(),
        Species::wgsl(),
        HighBits::wgsl(),
        Origin::wgsl(),
        NewSpecies::wgsl(),
    ]
    .concat()
}
