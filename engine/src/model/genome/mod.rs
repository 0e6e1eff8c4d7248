//! A genome, and the text form that people read and edit.

mod action;
mod clause;
mod extension;
mod parse;
mod sites;
#[cfg(test)]
mod tests;

use std::fmt;

pub use self::action::Action;
use self::clause::{Clause, ClauseId, Role};
use crate::common::error::{Error, Result};
use crate::common::text::stored_as_text;
use crate::model::declared::declarations::Declarations;
use crate::model::layout::*;
use crate::model::rates::DOUBLING;

/// The stepwise traits, thresholds and ordered rules that a species shares.
///
/// It prints as text, and parses back from that text with nothing lost. A semicolon may stand
/// for a line break. A rule may name what a scenario declares, as in `when acetate above 50:
/// overflow`. Such names are checked when the genome is given to a world.
///
/// ```
/// let text = "when energy above 160: divide\nwhen not space nearby and prey nearby: attack\n";
/// let genome: gigaplate_engine::Genome = text.parse()?;
/// assert_eq!(genome.to_string(), text);
/// # Ok::<(), gigaplate_engine::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Genome {
    rules: [u32; MAX_RULES as usize],
    clauses: [ClauseId; MAX_RULES as usize],
    thresholds: [u16; THRESHOLDS as usize],
    physiology: Physiology,
}

/// The text of each fact that a condition can test. Those with a threshold are followed by a
/// number.
const PHRASES: [&str; FACTS as usize] = [
    "energy above",
    "energy below",
    "age above",
    "neighbours above",
    "nutrient above",
    "toxin above",
    "light above",
    "chance",
    "space nearby",
    "prey nearby",
    "stranger nearby",
    "memory set",
];
/// The standard quantities that a condition can compare with a number.
const SENSES: [&str; 6] = ["energy", "age", "neighbours", "nutrient", "toxin", "light"];
/// "Energy below N" is stored as "not energy above N − 1".
const ENERGY_BELOW: usize = 1;
const NEIGHBOURS: usize = 3;
/// "Chance P%" is stored as "a roll from 1 to 100 is above 100 − P".
const CHANCE: usize = 7;

/// The number that the text shows for a stored threshold.
fn shown_number(fact: usize, threshold: u16) -> u32 {
    match fact {
        ENERGY_BELOW => u32::from(threshold) + 1,
        CHANCE => PERCENT - u32::from(threshold),
        _ => threshold.into(),
    }
}

impl Genome {
    /// The genome of an empty text: no rules, and the default thresholds and traits.
    pub(crate) const BLANK: Self = Self {
        rules: [NO_RULE; _],
        clauses: [ClauseId::EMPTY; _],
        thresholds: [160, 39, 200, 5, 20, 10, 50, 50],
        physiology: Physiology(0).with_affinity(PERCENT).with_growth(PERCENT),
    };

    /// The genome of a species in a world with these declarations.
    pub(crate) fn of(species: &Species, declarations: &Declarations) -> Self {
        let clause = |extension| match extension {
            0 => ClauseId::EMPTY,
            _ => ClauseId::of(Clause::decode(RuleExtension(extension), declarations)),
        };
        Self {
            rules: *species.rule_list(),
            clauses: species.extension_list().map(clause),
            thresholds: *species.threshold_list(),
            physiology: Physiology(species.physiology),
        }
    }

    /// Fails if it names something that a world with these declarations lacks.
    pub(crate) fn species(&self, declarations: &Declarations) -> Result<Species, String> {
        let mut extensions = [0; MAX_RULES as usize];
        for (extension, id) in extensions.iter_mut().zip(self.clauses) {
            *extension = id.clause().encode(declarations)?.0;
        }
        Ok(Species {
            rules: bytemuck::cast(self.rules),
            thresholds: bytemuck::cast(self.thresholds),
            physiology: self.physiology.0,
            extensions: bytemuck::cast(extensions),
            ..Species::default()
        })
    }

    /// It as its cells will report it in a world with these declarations, where `at least 51` may be
    /// `above 50`. Fails like [`Self::species`].
    pub(crate) fn fitted_to(&self, declarations: &Declarations) -> Result<Self, String> {
        Ok(Self::of(&self.species(declarations)?, declarations))
    }

    pub(crate) fn physiology(&self) -> Physiology {
        self.physiology
    }

    /// Resistance in doublings of the MIC, and then immunity, affinity and growth in percent.
    pub fn stepwise_traits(&self) -> impl Iterator<Item = (&'static str, f64)> + use<> {
        self.physiology.fields().map(|(name, value)| {
            let steps = if name == "resistance" { DOUBLING as f64 } else { 1.0 };
            (name, f64::from(value) / steps)
        })
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = Rule> {
        self.rules.into_iter().take_while(|&rule| rule != NO_RULE).map(Rule)
    }

    /// A bit for each fact that any rule tests.
    fn tested_facts(&self) -> u32 {
        self.rules().fold(0, |all, rule| all | rule.required() | rule.forbidden())
    }

    fn phrase(&self, fact: usize) -> String {
        match self.thresholds.get(fact) {
            Some(&threshold) if fact == CHANCE => {
                format!("{} {}%", PHRASES[fact], shown_number(fact, threshold))
            }
            Some(&threshold) => format!("{} {}", PHRASES[fact], shown_number(fact, threshold)),
            None => PHRASES[fact].to_owned(),
        }
    }

    /// The text of a rule's condition on one fact.
    pub(crate) fn condition(&self, rule: Rule, fact: usize) -> String {
        let negated = (rule.forbidden() >> fact & 1 != 0) != (fact == ENERGY_BELOW);
        format!("{}{}", if negated { "not " } else { "" }, self.phrase(fact))
    }

    fn write_rule(&self, f: &mut fmt::Formatter<'_>, nth: usize, last: bool) -> fmt::Result {
        let (rule, clause) = (Rule(self.rules[nth]), self.clauses[nth].clause());
        let declared = clause.condition.iter().map(ToString::to_string);
        let condition = |fact| self.condition(rule, fact);
        let tested =
            (0..PHRASES.len()).filter(|fact| (rule.required() | rule.forbidden()) >> fact & 1 != 0);
        match declared.chain(tested.map(condition)).collect::<Vec<_>>().join(" and ").as_str() {
            "" if last => write!(f, "otherwise: ")?,
            "" => write!(f, "when possible: ")?,
            conditions => write!(f, "when {conditions}: ")?,
        }
        let turn = if rule.turns() != 0 { " and turn" } else { "" };
        let toggle = if rule.toggles() != 0 { " and flip memory" } else { "" };
        let action = match clause.action {
            Some(name) => &Role::Action.write(name),
            None => Action::NAMED[(rule.action() - REST) as usize].0,
        };
        writeln!(f, "{action}{turn}{toggle}")
    }
}

impl Species {
    /// Whether some text gives its genome, in a world with these declarations. That is true of every
    /// genome that evolves.
    pub fn has_valid_genome(&self, declarations: &Declarations) -> bool {
        let count = self.rule_list().iter().take_while(|&&rule| rule != NO_RULE).count();
        let is_valid = |nth: usize| {
            let rule = Rule(self.rule_list()[nth]);
            let extension = RuleExtension(self.extension_list()[nth]);
            if nth >= count {
                return rule.0 == NO_RULE && extension.0 == 0;
            }
            let actions = rule.action_bits().count_ones() + extension.declared_action().min(1);
            rule.required() & rule.forbidden() == 0
                && actions <= 1
                && extension.is_valid(declarations)
        };
        let mut thresholds = self.threshold_list().iter().zip(SENSE_LIMITS);
        (0..MAX_RULES as usize).all(is_valid)
            && thresholds.all(|(&threshold, limit)| u32::from(threshold) <= limit)
            && Physiology(self.physiology).immunity() <= PERCENT
    }
}

impl fmt::Display for Genome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ((name, value), (_, default)) in
            self.stepwise_traits().zip(Self::BLANK.stepwise_traits())
        {
            if value != default {
                writeln!(f, "{name} {value}")?;
            }
        }
        let count = self.rules().count();
        (0..count).try_for_each(|nth| self.write_rule(f, nth, nth + 1 == count))?;
        let tested = self.tested_facts();
        for (fact, (threshold, default)) in
            self.thresholds.into_iter().zip(Self::BLANK.thresholds).enumerate()
        {
            if tested >> fact & 1 == 0 && threshold != default {
                writeln!(f, "unused {}", self.phrase(fact))?;
            }
        }
        Ok(())
    }
}

impl std::str::FromStr for Genome {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let in_line = |(line, cause): (usize, String)| {
            Error::input(cause).in_file(&format!("line {}", line + 1))
        };
        Self::parse(text, None).map_err(in_line)
    }
}

stored_as_text!(Genome);
